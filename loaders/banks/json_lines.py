"""A question bank with one JSON record on each line, read as a stream."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from loaders import limits
from loaders.banks import json
from loaders.decoding import text_stream
from loaders.piece import Options, Record, Rejected


def records(stream: IO[bytes], options: Options) -> Iterator[Record | Rejected]:
    lines = limits.lines(text_stream(stream, options.encoding))
    first = next(lines, "")
    if re.match(r"\s*\[\s*(?:\{|$)", first):  # One JSON list, under the wrong extension.
        stream.seek(0)
        yield from json.records(stream, options)
    else:
        yield from json.records_of_lines(chain([first], lines), options)
