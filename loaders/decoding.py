"""Bytes to text."""

import io
from typing import IO

import chardet

SAMPLE_BYTES = 200_000


def text_stream(stream: IO[bytes], encoding: str) -> IO[str]:
    """Undecodable bytes become U+FFFD, which is reported where it stands; line ends become `\\n`."""
    encoding = encoding or chardet.detect(stream.read(SAMPLE_BYTES), prefer_superset=True)["encoding"] or "utf-8"
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")


def decode(data: bytes, encoding: str) -> str:
    return text_stream(io.BytesIO(data), encoding).read()
