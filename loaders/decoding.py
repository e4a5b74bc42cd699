"""Bytes to text."""

import io
from typing import IO

import chardet

_SAMPLE_BYTES = 1 << 20
# What Chinese and English systems write. Among all code pages, a short file is too often taken for Greek or Cyrillic.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "gb18030",
    "big5hkscs",
    "cp1252",
)


def text_stream(stream: IO[bytes], encoding: str) -> IO[str]:
    """Undecodable bytes become U+FFFD, which is reported where it stands; line ends become `\\n`."""
    if not encoding:
        sample = stream.read(_SAMPLE_BYTES)
        stream.seek(0)
        found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False)
        # ASCII describes only the sample, and UTF-8 contains it.
        encoding = (found["encoding"] or "utf-8").replace("ascii", "utf-8")
    return io.TextIOWrapper(stream, encoding, errors="replace")


def decode(data: bytes, encoding: str) -> str:
    return text_stream(io.BytesIO(data), encoding).read().lstrip("\ufeff")
