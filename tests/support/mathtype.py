"""Writes MathType objects record by record, and the pieces of a Word paragraph that hold equations."""

import struct
from html import escape

from tests.support.format_samples import math_run, word_run

TEXT, FUNCTION, VARIABLE, SYMBOL, VECTOR, NUMBER, MT_EXTRA, CHINESE, SPACE = 1, 2, 3, 6, 7, 8, 11, 12, 24
# As MathType begins an equation: an encoding, two fonts, sizes, spacings, the fonts of two styles, and a colour.
PREAMBLE = (
    b"\x13WinAllBasicCodePages\0\x11\5Times New Roman\0\x11\3Symbol\0"
    b"\x12\0\2\x21\x2f\x45\x8f\1\x41\x50\xf0\2\1\0\0\x10\4\0\0\0\0\0\0Black\0\x0f\1"
)


class Version5:
    """Text stands for its characters, in the variable style, and bytes for records that are already written."""

    header = b"\5\1\0\7\0DSMT7\0\0" + PREAMBLE
    empty = b"\1\1"

    def tag(self, kind, options=0):
        return bytes([kind, options])

    def chars(self, text, face=VARIABLE):
        units = struct.iter_unpack("2s", text.encode("utf-16-le"))
        return b"".join(self.tag(2) + bytes([128 + face]) + unit for (unit,) in units)

    def marked(self, letter, *marks):
        return self.tag(2, 1) + self.chars(letter)[2:] + b"".join(bytes([6, 0, mark]) for mark in marks) + b"\0"

    def line(self, *parts):
        return self.tag(1) + b"".join(self.chars(part) if isinstance(part, str) else part for part in parts) + b"\0"

    def slots(self, slots):
        return b"".join(self.line(slot) if slot else self.empty for slot in slots) + b"\0"

    def template(self, selector, variation, *slots):
        code = bytes([variation]) if variation < 0x80 else bytes([variation & 0x7F | 0x80, variation >> 8])
        return self.tag(3) + bytes([selector]) + code + b"\0" + self.slots(slots)

    def pile(self, *lines):
        return self.tag(4) + b"\1\1" + self.slots(lines)

    def matrix(self, *rows):
        lines = bytes(-(-(len(rows) + 1) // 4) + -(-(len(rows[0]) + 1) // 4))
        cells = [cell for row in rows for cell in row]
        return self.tag(5) + bytes([1, 1, 1, len(rows), len(rows[0])]) + lines + self.slots(cells)

    def equation(self, *parts):
        return self.header + b"\x0a" + self.line(*parts) + b"\0"


class Version3(Version5):
    header = b"\3\1\1\3\x0a"
    empty = b"\x11"

    def tag(self, kind, options=0):
        return bytes([kind | options << 4])

    def marked(self, letter, *marks):
        return self.tag(2, 2) + self.chars(letter)[1:] + b"".join(bytes([6, mark, 0]) for mark in marks) + b"\0"


def ole(equation):
    """A compound file with one stream, which is padded so that it needs no mini stream."""
    stream = (struct.pack("<HIHI16x", 28, 0x20000, 0, len(equation)) + equation).ljust(4096, b"\0")
    sectors = -(-len(stream) // 512)
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack(f"<{sectors + 2}I", 0xFFFFFFFD, end, *range(3, sectors + 2), end)

    def entry(name, kind, child, start, size):
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, free, child, start, size
        return struct.pack("<64sHBB3I36xIQ", *fields)

    directory = entry("Root Entry", 5, 1, end, 0) + entry("Equation Native", 2, free, 2, len(stream))
    blocks = header.ljust(512, b"\xff"), table.ljust(512, b"\xff"), directory.ljust(512, b"\0")
    return b"".join(blocks) + stream.ljust(512 * sectors, b"\0")


def wmf(*records):
    """Each record is its type and its data."""
    padded = [(kind, data + bytes(len(data) % 2)) for kind, data in (*records, (0, b""))]
    body = b"".join(struct.pack("<IH", 3 + len(data) // 2, kind) + data for kind, data in padded)
    return b"\xd7\xcd\xc6\x9a".ljust(22, b"\0") + b"\1\0\x09\0\0\3".ljust(18, b"\0") + body


def comment(data):
    return 0x0626, struct.pack("<HH", 15, len(data)) + data


def chunk(data, total, writer=b"Design Science, Inc.\0"):
    return comment(b"AppsMFCC\1\0" + struct.pack("<II", total, len(data)) + writer + data)


def m(name, *parts):
    return f"<m:{name}>{''.join(part if part.startswith('<') else math_run(part) for part in parts)}</m:{name}>"


def settings(name, **values):
    inner = "".join(f'<m:{key} m:val="{value}"/>' for key, value in values.items())
    return f"<m:{name}Pr>{inner}</m:{name}Pr>"


def p(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else word_run(part) for part in parts)}</w:p>"


def code(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:instrText xml:space="preserve">{escape(text)}</w:instrText></w:r>'


def field(*parts, result=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    runs = "".join(part if part.startswith("<") else code(part) for part in parts)
    return mark("begin") + runs + (result and mark("separate") + result) + mark("end")


def embedded(part, preview=""):
    shape = preview and f'<v:shape id="s" style="width:20pt;height:12pt"><v:imagedata r:id="{preview}"/></v:shape>'
    return f'<w:r><w:object>{shape}<o:OLEObject ProgID="Equation.DSMT4" ShapeID="s" r:id="{part}"/></w:object></w:r>'
