"""A question bank with one JSON record on each line, read as a stream."""

from collections.abc import Iterable, Iterator
from typing import IO

from loaders import limits
from loaders.decoding import text_stream
from loaders.json import cells_of, parse
from loaders.limits import Unreadable
from loaders.piece import Options, Record, Rejected


def records(stream: IO[bytes], options: Options) -> Iterator[Record | Rejected]:
    return records_of_lines(limits.lines(text_stream(stream, options.encoding)), options)


def records_of_lines(lines: Iterable[str], options: Options) -> Iterator[Record | Rejected]:
    for number, line in enumerate(lines, 1):
        try:
            limits.check_record(len(line))
            # Files that were joined keep their byte order marks, and lines cut from a list their commas.
            if text := line.strip("\ufeff\x1a\0, \t\n\u3000\xa0"):
                yield Record(cells_of(parse(text), options), number, f"line {number}")
        except Unreadable as error:
            yield Rejected(f"line {number}", str(error))
