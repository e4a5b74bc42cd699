r"""Carries Word's fields through LibreOffice, which would drop an EQ field such as `eq \f(1,2)` without a word.

Before the conversion each field is made plain text between two marks, so that its code keeps its fonts and its
superscripts. Afterwards the text between the marks is made a field again.
"""

import io
import re
import struct
from bisect import bisect_right

import olefile
from lxml import etree

from loaders.documents.elements import Element

# A .doc may keep its text in Windows-1252, so the marks are letters of that code page which no paper uses.
_BEGIN, _SEPARATE, _END = "Œ", "Š", "Ž"
_FIELD_CHARACTERS = {_BEGIN: "begin", _SEPARATE: "separate", _END: "end"}
# In a run of the Symbol font, LibreOffice moves each byte into the private use area.
_FROM_SYMBOL_FONT = {0xF000 + mark.encode("cp1252")[0]: mark for mark in _FIELD_CHARACTERS}
_MARK = re.compile(f"({_BEGIN}|{_SEPARATE}|{_END})")
_OPENING = re.compile(rf"{_BEGIN}\s*(?:(?i:eq|symbol)|[A-Z]{{3}}|=)[^{_BEGIN}]*[{_BEGIN}{_SEPARATE}{_END}]")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

# [MS-DOC] 2.5: offsets in the file information block. The texts of a document follow each other in this order, and
# each has a length and a table of fields: body, footnotes, headers, comments, endnotes, text boxes.
_STORIES = ((0x4C, 0x11A), (0x50, 0x12A), (0x54, 0x122), (0x5C, 0x132), (0x60, 0x21A), (0x64, 0x262))
_FLAGS, _PIECE_TABLE = 0x0A, 0x1A2
_ENCRYPTED, _SECOND_TABLE, _ONE_BYTE_TEXT = 0x100, 0x200, 1 << 30
_WORD_97 = 0xC1
_EQ = 0x31
_DOC_MARKS = {0x13: _BEGIN, 0x14: _SEPARATE, 0x15: _END}

_RTF_TOKEN = re.compile(rb"\\[\\{}]|[{}]|(?:\\\*\s*)?\\(field|fldinst|fldrslt)(?![a-z])-?\d* ?")


def hide_in_doc(data: bytes) -> bytes:
    """A file that is not a sound Word 97 document stays as it is, and LibreOffice judges it."""
    file = io.BytesIO(data)
    try:
        with olefile.OleFileIO(file, write_mode=True) as storage:
            text = bytearray(storage.openstream("WordDocument").read())
            version, flags = struct.unpack_from("<H", text, 2)[0], struct.unpack_from("<H", text, _FLAGS)[0]
            if version < _WORD_97 or flags & _ENCRYPTED:
                return data
            table_name = "1Table" if flags & _SECOND_TABLE else "0Table"
            table = bytearray(storage.openstream(table_name).read())
            marks, start = [], 0
            for length, fields in _STORIES:
                marks += [(start + position, mark) for position, mark in _take_fields(text, table, fields)]
                start += struct.unpack_from("<I", text, length)[0]
            if not marks or _has_loop(storage, ("WordDocument", table_name)):
                return data
            _write_marks(text, table, marks)
            storage.write_stream("WordDocument", bytes(text))
            storage.write_stream(table_name, bytes(table))
            return file.getvalue()
    except Exception:  # olefile meets damage with many kinds of error.
        return data


def _has_loop(storage: olefile.OleFileIO, streams: tuple[str, ...]) -> bool:
    """In writing, olefile would follow a circular chain of sectors without end."""
    for entry in (storage.root, *(storage.root.kids_dict[name.lower()] for name in streams)):
        following = storage.minifat if entry.is_minifat else storage.fat
        sector, seen = entry.isectStart, set()
        while sector < len(following):
            if sector in seen:
                return True
            seen.add(sector)
            sector = following[sector]
    return False


def _take_fields(text: bytearray, table: bytearray, entry: int) -> list[tuple[int, str]]:
    """Takes the EQ fields out of one table of fields (a Plcfld), and returns where their characters stand."""
    offset, size = struct.unpack_from("<II", text, entry)
    if size < 4:
        return []
    count = (size - 4) // 6
    positions = struct.unpack_from(f"<{count + 1}I", table, offset)
    fields = struct.unpack_from("2s" * count, table, offset + 4 * (count + 1)) if size <= len(table) else ()
    taken, kept, are_equations = [], [], [False]
    for position, field in zip(positions, fields, strict=False):
        mark = _DOC_MARKS.get(field[0] & 0x1F, "")
        if mark == _BEGIN:
            are_equations.append(field[1] == _EQ)
        if are_equations[-1]:
            taken.append((position, mark))
        else:
            kept.append((position, field))
        if mark == _END and len(are_equations) > 1:
            are_equations.pop()
    rest = struct.pack(f"<{len(kept) + 1}I", *(position for position, _ in kept), positions[-1])
    rest += b"".join(field for _, field in kept)
    table[offset : offset + len(rest)] = rest
    struct.pack_into("<I", text, entry + 4, len(rest) if kept else 0)
    return taken


def _write_marks(text: bytearray, table: bytearray, marks: list[tuple[int, str]]) -> None:
    """The piece table (the Clx) says where in the stream each character is, and in which encoding."""
    (offset,) = struct.unpack_from("<I", text, _PIECE_TABLE)
    while table[offset] == 1:  # Lists of properties come first.
        offset += 3 + struct.unpack_from("<H", table, offset + 1)[0]
    count = (struct.unpack_from("<I", table, offset + 1)[0] - 4) // 12
    starts = struct.unpack_from(f"<{count + 1}I", table, offset + 5)
    for position, mark in marks:
        piece = bisect_right(starts, position) - 1
        (place,) = struct.unpack_from("<I", table, offset + 5 + 4 * (count + 1) + 8 * piece + 2)
        character = mark.encode("cp1252" if place & _ONE_BYTE_TEXT else "utf-16-le")
        at = (place - _ONE_BYTE_TEXT) // 2 if place & _ONE_BYTE_TEXT else place
        at += len(character) * (position - starts[piece])
        if text[at] in _DOC_MARKS:
            text[at : at + len(character)] = character


def hide_in_rtf(data: bytes) -> bytes:
    r"""A field is `{\field{\*\fldinst code}{\fldrslt result}}`.

    All are hidden, since LibreOffice would also load the file that an INCLUDEPICTURE field names.
    """
    depth = 0
    fields: list[int] = []  # For each open field, the depth of its group.

    def hidden(token: re.Match[bytes]) -> bytes:
        nonlocal depth
        if token[1] == b"fldinst":
            fields.append(depth - 1)
            return _in_rtf(_BEGIN)
        if token[1]:
            return _in_rtf(_SEPARATE) if token[1] == b"fldrslt" and fields else b"{}"
        if token[0] == b"{":
            depth += 1
        elif token[0] == b"}":
            depth -= 1
            if fields and fields[-1] > depth:
                fields.pop()
                return _in_rtf(_END) + b"}"
        return token[0]

    return _RTF_TOKEN.sub(hidden, data)


def _in_rtf(mark: str) -> bytes:
    return rb"{\uc1\u%d?}" % ord(mark)


def restore(part: Element) -> None:
    """Makes fields again of the marked text in a part of the converted file."""
    in_code: list[bool] = []  # A table of contents is one field over many paragraphs.
    for paragraph in part.iter(f"{_W}p"):
        texts = paragraph.xpath("*/*[local-name()='t'] | */*[local-name()='r']/*[local-name()='t']")
        if in_code or _OPENING.search("".join(text.text or "" for text in texts).translate(_FROM_SYMBOL_FONT)):
            for text in texts:
                _restore_run(text, in_code)
            # A code that is never closed must not swallow the paragraphs after it.
            in_code = [is_code for is_code in in_code if not is_code]


def _restore_run(text: Element, in_code: list[bool]) -> None:
    """`in_code` says of each open field whether its code, and not yet its result, is being read."""
    last = text
    for part in filter(None, _MARK.split((text.text or "").translate(_FROM_SYMBOL_FONT))):
        if part == _BEGIN or (in_code and part in _FIELD_CHARACTERS):
            element = etree.Element(f"{_W}fldChar", {f"{_W}fldCharType": _FIELD_CHARACTERS[part]})
            if part != _BEGIN:
                in_code.pop()
            if part != _END:
                in_code.append(part == _BEGIN)
        else:
            element = etree.Element(f"{_W}instrText" if any(in_code) else text.tag, text.attrib)
            element.text = part
        last.addnext(element)
        last = element
    text.getparent().remove(text)
