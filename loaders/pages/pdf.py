"""The text layer of a PDF.

A PDF keeps glyphs and their places, not formulas. Lines, paragraphs, superscripts and subscripts are rebuilt from the
places, which is enough for an equation that is set on one line. The pages that have mathematics are reported.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from loaders.limits import Unreadable
from loaders.piece import Piece
from loaders.symbol_font import PRIVATE_CODES
from loaders.text.delimiters import mask
from loaders.text.manuscript import Manuscript
from loaders.text.marks import script
from loaders.text.tokens import LINE_BREAK, unwrap

_MATHEMATICS = re.compile("[=∑∏∫√≤≥≠∂∈⇌]")
# Mathematical italics, ligatures, and the radicals that some Chinese fonts give for whole characters.
_STYLED = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71b\u210e\ufb00-\ufb06\u2f00-\u2fd5]")
_OCR = "run text recognition (OCR) on it, for example with ocrmypdf, or index the file that it was made from"
_GLYPHS = (
    "a PDF keeps formulas only as glyphs: those set on one line were read, but fractions, roots and sums were not; "
    "index the Word or LaTeX source if you have it"
)


class _Glyph(NamedTuple):
    text: str
    x: float
    y: float
    size: float


@dataclass
class _Line:
    y: float
    size: float
    glyphs: list[_Glyph] = field(default_factory=list)

    def holds(self, glyph: _Glyph) -> bool:
        size = max(self.size, glyph.size)
        return abs(glyph.y - self.y) < 0.6 * size and glyph.x > self.glyphs[-1].x - 3 * size

    def text(self) -> str:
        parts = []
        for shift, glyphs in groupby(self.glyphs, key=self._shift):
            text = "".join(glyph.text for glyph in glyphs)
            parts.append(script(text.strip(), shift > 0) + (" " if text.endswith(" ") else "") if shift else text)
        return _STYLED.sub(lambda styled: unicodedata.normalize("NFKC", styled[0]), "".join(parts)).strip()

    def _shift(self, glyph: _Glyph) -> int:
        rise = (glyph.y - self.y) / self.size if glyph.size < 0.85 * self.size else 0
        return (rise > 0.15) - (rise < -0.08)


def read(piece: Piece, manuscript: Manuscript) -> None:
    try:
        with pypdfium2.PdfDocument(piece.content) as document:
            manuscript.title = _title(document)
            scans = [
                number
                for number in range(1, len(document) + 1)
                if not _read_page(document[number - 1], number, manuscript)
            ]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("it has a password; save a copy without one") from error
        raise Unreadable("it is damaged, or not a PDF; open it in a viewer and print it to a new PDF") from error
    if not manuscript.blocks:
        raise Unreadable(f"it has no text layer, so it is probably a scan; {_OCR}")
    if scans:
        manuscript.report("note", f"page {', '.join(map(str, scans[:50]))}", f"there is no text layer here; {_OCR}")


def _title(document: Any) -> str:
    try:
        title = str(document.get_metadata_value("Title"))
    except UnicodeError:
        return ""
    return "" if re.search(r"(?i)^untitled|^microsoft word|\.(?:docx?|dvi|tex|pdf)$", title) else title


def _read_page(page: Any, number: int, manuscript: Manuscript) -> bool:
    """Whether the page has text."""
    lines = _lines(page.get_textpage())
    page.close()
    if not lines:
        return False
    usual_size = median(glyph.size for line in lines for glyph in line.glyphs)
    texts = []
    for paragraph in _paragraphs(lines):
        texts.append(text := _joined(paragraph))
        is_heading = paragraph[0].size > 1.15 * usual_size and len(text) < 80 and not _MATHEMATICS.search(text)
        if not (text.isdigit() and paragraph[0] is lines[-1]):  # The page's number.
            manuscript.add(mask(text, manuscript), page=number, level=2 if is_heading and len(text) > 1 else 0)
    if any(map(_MATHEMATICS.search, texts)):
        manuscript.report("formula", f"page {number}", _GLYPHS)
    return True


def _glyphs(text_page: Any) -> Iterator[_Glyph]:
    handle = text_page.raw
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    high = 0
    for index in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        if 0xD800 <= code < 0xDC00:
            high = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (high & 0x3FF) * 0x400 + (code & 0x3FF)
        if code in (0x20, 0x0A):
            yield _Glyph(" " if code == 0x20 else "", 0, 0, 0)
        elif code == 2 or 0x20 < code < 0xF0000:  # pdfium gives 2 for a hyphen that ends a line.
            pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
            pdfium.FPDFText_GetMatrix(handle, index, matrix)
            scale = math.hypot(matrix.a, matrix.b) or 1
            cos, sin = matrix.a / scale, matrix.b / scale  # Measured along the text, which may be turned.
            size = abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d) or 1
            text = "\xad" if code == 2 else PRIVATE_CODES.get(code, chr(code))
            yield _Glyph(text, x.value * cos + y.value * sin, y.value * cos - x.value * sin, size)


def _lines(text_page: Any) -> list[_Line]:
    lines: list[_Line] = []
    for glyph in _glyphs(text_page):
        if not glyph.size:
            if lines:
                last = lines[-1].glyphs[-1]
                lines[-1].glyphs[-1] = last._replace(text=last.text + glyph.text)
            continue
        if not lines or not lines[-1].holds(glyph):
            lines.append(_Line(glyph.y, glyph.size))
        elif glyph.size > lines[-1].size:
            lines[-1].y, lines[-1].size = glyph.y, glyph.size
        lines[-1].glyphs.append(glyph)
    return lines


def _paragraphs(lines: list[_Line]) -> list[list[_Line]]:
    """A paragraph ends at a gap wider than the page's usual one, or where the size of type changes."""
    gaps = [above.y - below.y for above, below in pairwise(lines) if above.y - below.y > above.size]
    usual = sorted(gaps)[len(gaps) // 3] if gaps else 0
    paragraphs = [[lines[0]]]
    for above, below in pairwise(lines):
        gap = above.y - below.y
        resized = gap > above.size and not 0.87 < below.size / above.size < 1.15 and len(below.glyphs) > 3
        if gap > min(max(1.3 * usual, above.size), 2.4 * above.size) or gap < -3 * above.size or resized:
            paragraphs.append([])
        paragraphs[-1].append(below)
    return paragraphs


def _joined(lines: list[_Line]) -> str:
    """A line that reaches the margin was wrapped; a shorter one was ended."""
    margin = max(line.glyphs[-1].x for line in lines)
    ends = ("\n" if line.glyphs[-1].x > margin - 3 * line.size else LINE_BREAK for line in lines)
    text = "".join(line.text() + end for line, end in zip(lines, ends, strict=True))
    return unwrap(re.sub(r"\n(?=\d{1,3}[.．、]\D|[A-H][.．]|【)", LINE_BREAK, re.sub("\xad[\n\r]?", "", text))).strip()
