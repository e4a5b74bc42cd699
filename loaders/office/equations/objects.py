"""Where MathType and Equation Editor keep an equation: in an OLE object, and in the comments of its picture.

The source is "How MTEF is stored in files and objects" in the MathType SDK.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress

import olefile

from formulas.errors import GouguError
from formulas.notation import mathml_to_latex
from loaders.office.equations import mtef, templates
from loaders.office.package import OLE_SIGNATURE

_OLE_HEADER = 28
# The largest real equation seen has 12 kB. A larger one could not be parsed as one formula anyway.
_MOST_BYTES = 200_000
# A comment of MathType 6: a version, the length of all the data, the length of this chunk, and the writer's name.
_CHUNK = re.compile(rb"AppsMFCC..(.{8})(?:Design Science, Inc\.\0|Wiris[^\0]{0,30}\0|(?=(Apps-QBM)))", re.DOTALL)
_OLD_COMMENT = re.compile(rb"MathTypeUU(..)", re.DOTALL)
_BARE_HEADER = b"\5\1\0\6\0\0\0"
_FIRST_FONT = b"\0\x11"
_TEX = re.compile(rb"TeX Input Language\0([^\0]{1,20000})\0")
_MATHML = re.compile(rb"<(?:\w{1,9}:)?math[\s>][^\0]{1,100000}?</(?:\w{1,9}:)?math>")


def object_to_latex(data: bytes) -> str | None:
    """The equation in an OLE object or a WMF or EMF picture: "" if it is blank, and None if none can be read."""
    streams = [_equation_stream(data)] if data.startswith(OLE_SIGNATURE) else list(_comments(data))
    drawn = None
    for stream in streams:
        with suppress(mtef.MtefError):
            if len(stream) <= _MOST_BYTES and (drawn := templates.to_latex(mtef.read(stream))):
                return drawn
    return next(filter(None, map(_carried_source, streams or [data])), drawn)


def _equation_stream(data: bytes) -> bytes:
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            return bytes(storage.openstream("Equation Native").read())[_OLE_HEADER:]
    except Exception:  # olefile meets damage with many kinds of error.
        return b""


def _comments(picture: bytes) -> Iterator[bytes]:
    """The data of each comment, which is MTEF or MathML. Long data is spread over several comments."""
    gathered = b""
    at = 0
    while chunk := _CHUNK.search(picture, at):
        total, length = struct.unpack("<II", chunk[1])
        at = chunk.end() + length
        if chunk[2]:
            # The question site 学科网 writes its mark over the header. The records that matter begin at the fonts.
            first = picture.find(_FIRST_FONT, at, at + 100) + 1
            at += min(total, _MOST_BYTES)
            yield _BARE_HEADER + picture[first:at] if first else b""
            at = max(first, chunk.end())
            continue
        gathered += picture[chunk.end() : at]
        if len(gathered) >= min(total, _MOST_BYTES):
            yield gathered
            gathered = b""
    if old := _OLD_COMMENT.search(picture):
        yield picture[old.end() : old.end() + int.from_bytes(old[1], "little")]


def _carried_source(data: bytes) -> str:
    """The LaTeX or MathML that MathType may leave beside its own records."""
    if tex := _TEX.search(data):
        return re.sub(r"(?s)^\s*(?:\$+|\\[(\[])(.*?)(?:\$+|\\[)\]])\s*$", r"\1", tex[1].decode("utf-8", "replace"))
    if mathml := _MATHML.search(data[:_MOST_BYTES]):
        with suppress(GouguError):
            return mathml_to_latex(mathml[0].decode("utf-8", "replace"))
    return ""
