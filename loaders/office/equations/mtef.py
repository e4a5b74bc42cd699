"""MTEF, the binary format of MathType (version 5) and Equation Editor (version 3), read into a tree.

The source is the makers' own description: "MathType MTEF v.5" and "MathType MTEF v.3" in the MathType SDK. The two
versions share their records. Version 3 packs a record's options into its tag and numbers its templates otherwise, so
its templates are given the numbers of version 5 here. Sizes, spacing and colours are read only to pass over them.
"""

from typing import NamedTuple

from loaders import limits, symbol_font
from loaders.office.equations.latex import Style


class MtefError(Exception):
    """The data is damaged, or holds something that the description does not define."""


class Character(NamedTuple):
    """`shrunk` is "_" for a character in the size of a script, and "^" if the author also moved it up."""

    text: str
    style: Style
    embellishments: tuple[int, ...]
    shrunk: str


class Line(NamedTuple):
    items: list["Item"]


class Template(NamedTuple):
    """`items` are its slots, and then the characters that it draws itself."""

    selector: int
    variation: int
    items: list["Item"]


class Grid(NamedTuple):
    """A matrix or, with no columns, a pile of lines."""

    columns: int
    items: list["Item"]


Item = Character | Line | Template | Grid
UNKNOWN = "\ufffd"
"""A private character with no known meaning. It does no harm as a piece of a template's own sign."""

_END, _LINE, _CHAR, _TEMPLATE, _PILE, _MATRIX, _EMBELLISHMENT, _RULER, _FONT_STYLE, _SIZE = range(10)
_FULL_SIZE, _SCRIPT_SIZES, _LAST_SIZE = 10, (11, 12), 14
_COLOUR, _COLOUR_DEFINITION, _FONT, _PREFERENCES, _ENCODING = range(15, 20)
_FUTURE = 100
_NUDGED = 0x08
# Nudges are in 32nds of a point, downwards. A script that is raised by hand is moved by more than a point.
_RAISED = -32

_SYMBOL_FACES = {4: "symbol", 5: "symbol", 6: "symbol", 11: "mt extra"}
_EXPANDING_FACE, _MARKER_FACE, _SPACE_FACE = 22, 23, 24
_STYLES: dict[int, Style] = {1: "text", 2: "upright", 7: "bold", 8: "upright", 12: "text"}
# A space by the low byte of its code. The others are marks of alignment, or too thin to part anything.
_SPACES = {2: " ", 3: " ", 4: " ", 5: "   ", 6: "   ", 7: "   "}
# MTCode is Unicode with more characters in the private use area. Its alphabets run from A to Z and from a to z.
_PRIVATE_SIGNS = {0xE98F: "⋅"}
_ALPHABETS: dict[int, Style] = {0xF000: "fraktur", 0xF080: "double-struck", 0xF100: "script"}
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

# For each template of version 3: the selector and variation in version 5 of each of its variations.
_VERSION_3: dict[int, tuple[tuple[int, int], ...]] = {
    **{fence: ((fence, 3), (fence, 1), (fence, 2)) for fence in range(8)},
    8: ((9, 0x22),),
    9: ((9, 0x33),),
    10: ((9, 0x23),),
    11: ((9, 0x12),),
    12: ((9, 0x30),),
    13: ((10, 0),),
    14: ((11, 0),),
    15: ((29, 0),),
    16: ((12, 0), (12, 1)),
    17: ((13, 0), (13, 1)),
    18: ((14, 0x14), (14, 0x18)),
    19: ((14, 0x24), (14, 0x28)),
    20: ((14, 0x34), (14, 0x38)),
    21: ((15, 1), (15, 1), (15, 1), (15, 5), (15, 5)),
    22: ((15, 2), (15, 2), (15, 6), (15, 6)),
    23: ((15, 3), (15, 3), (15, 7), (15, 7)),
    24: ((15, 1), (15, 1), (15, 5)),
    25: ((15, 6), (15, 2)),
    26: ((15, 7), (15, 3)),
    27: ((24, 1),),
    28: ((24, 0),),
    **{operator: ((16 + (operator - 29) // 2, 0),) for operator in range(29, 39)},
    39: ((23, 0),),
    40: ((26, 0),),
    41: ((11, 2),),
    42: ((21, 0),),
    43: ((22, 0),),
    44: ((29, 1),),
    45: ((30, 3), (30, 1), (30, 2)),
    46: ((31, 5), (31, 6), (31, 7)),
    47: ((31, 1), (31, 2), (31, 3)),
    48: ((34, 0),),
}


def read(data: bytes) -> list[Item]:
    """The line or pile that an equation is."""
    try:
        return _Reader(data).equation()
    except (IndexError, KeyError, ValueError) as error:
        raise MtefError from error


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._is_old = data[0] == 3
        self._at = 5
        self._small = self._raised = False
        self._fonts: list[str] = []
        # The name and style of each font that the author chose outright, by its typeface number.
        self._chosen: dict[int, tuple[str, Style]] = {}

    def equation(self) -> list[Item]:
        if self._data[0] not in (3, 5):
            raise MtefError
        if not self._is_old:
            self._string()
            self._at += 1
        return self._items(0)

    def _byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def _word(self) -> int:
        self._at += 2
        return self._data[self._at - 2] | self._data[self._at - 1] << 8

    def _unsigned(self) -> int:
        value = self._byte()
        return self._word() if value == 255 else value

    def _string(self) -> str:
        start = self._at
        self._at = self._data.index(0, start) + 1
        return self._data[start : self._at - 1].decode("latin-1")

    def _record(self) -> tuple[int, int]:
        """The type and options of the next record."""
        kind, options = self._byte(), 0
        if self._is_old:
            kind, options = kind & 0x0F, kind >> 4
        elif _LINE <= kind <= _EMBELLISHMENT:
            options = self._byte()
        self._raised = bool(options & _NUDGED) and _LINE <= kind <= _EMBELLISHMENT and self._nudge() < _RAISED
        return kind, options

    def _nudge(self) -> int:
        """How far a record is moved down."""
        right, down = self._byte(), self._byte()
        if right != 128 or down != 128:
            return down - 128
        self._at += 4
        return int.from_bytes(self._data[self._at - 2 : self._at], "little", signed=True)

    def _items(self, depth: int) -> list[Item]:
        if depth > limits.NESTING:
            raise MtefError
        items: list[Item] = []
        # Some writers leave out the equation's own last END.
        while depth or not items or self._at < len(self._data):
            kind, options = self._record()
            if kind == _CHAR:
                items.append(self._character(options))
            elif kind == _END:
                break
            elif kind == _LINE:
                if options & 0x04:
                    self._at += 2
                self._ruler_if(options)
                items.append(Line([] if options & 0x01 else self._items(depth + 1)))
            elif kind == _TEMPLATE:
                items.append(Template(*self._template(), self._items(depth + 1)))
            elif kind == _PILE:
                self._at += 2
                self._ruler_if(options)
                items.append(Grid(0, self._items(depth + 1)))
            elif kind == _MATRIX:
                self._at += 3
                rows, columns = self._byte(), self._byte()
                self._at += (rows + 4) // 4 + (columns + 4) // 4  # Two bits for each line between and round them.
                items.append(Grid(columns, self._items(depth + 1)))
            else:
                self._setting(kind)
        return items

    def _template(self) -> tuple[int, int]:
        selector, variation = self._byte(), self._byte()
        if self._is_old:
            variations = _VERSION_3[selector]
            selector, variation = variations[variation if variation < len(variations) else 0]
        elif variation & 0x80:
            variation = variation & 0x7F | self._byte() << 8
        self._at += 1
        return selector, variation

    def _character(self, options: int) -> Character:
        face = self._byte() - 128
        if self._is_old:
            code = self._word()
            position, embellished = code & 0xFF if code >> 8 == 0xF0 else 0, options & 0x02
        else:
            if face == 127:
                face = self._word() - 32768
            code = 0 if options & 0x20 else self._word()
            position = self._byte() if options & 0x04 else self._word() if options & 0x10 else 0
            embellished = options & 0x01
        font, style = self._chosen.get(face) or (_SYMBOL_FACES.get(face, ""), _STYLES.get(face, "italic"))
        if code >= 0xD800 or not code or face >= _EXPANDING_FACE:
            text, style = _unusual(code, position, face, font, style)
        else:
            text = chr(code)
        shrunk = "" if not self._small else "^" if self._raised else "_"
        return Character(text, style, self._embellishments() if embellished else (), shrunk)

    def _embellishments(self) -> tuple[int, ...]:
        found = []
        while (kind := self._record()[0]) != _END:
            if kind == _EMBELLISHMENT:
                # The description gives the number one byte, but in version 3 files give it two.
                found.append(self._word() if self._is_old else self._byte())
            else:
                self._setting(kind)
        return tuple(found)

    def _ruler_if(self, options: int) -> None:
        """The description gives this ruler a tag, which MathType does not write."""
        if options & 0x02:
            if self._data[self._at] == _RULER:
                self._at += 1
            self._setting(_RULER)

    def _setting(self, kind: int) -> None:
        if _FULL_SIZE <= kind <= _LAST_SIZE:
            self._small = kind in _SCRIPT_SIZES
        elif kind == _SIZE:
            size = self._byte()
            self._at += {100: 3, 101: 2}.get(size, 1)
            self._small = False
        elif kind == _FONT:
            self._unsigned()
            self._fonts.append(self._string())
        elif kind == _FONT_STYLE:
            self._choose_font()
        elif kind == _ENCODING:
            self._string()
        elif kind == _PREFERENCES:
            self._preferences()
        elif kind == _COLOUR:
            self._unsigned()
        elif kind == _COLOUR_DEFINITION:
            options = self._byte()
            self._at += 8 if options & 0x01 else 6
            if options & 0x04:
                self._string()
        elif kind == _RULER:
            stops = self._byte()
            self._at += 3 * stops
        elif kind >= _FUTURE:
            length = self._unsigned()
            self._at += length
        else:
            raise MtefError

    def _choose_font(self) -> None:
        if self._is_old:
            # The description's bits for bold and italic are the reverse of version 5's, so neither makes a vector.
            face, italic, bold, name = -self._byte(), self._byte(), 0, self._string()
        else:
            face, index, style = -len(self._chosen) - 1, self._unsigned(), self._byte()
            name, italic, bold = "".join(self._fonts[index - 1 : index]), style & 2, style & 1
        self._chosen[face] = name.lower(), "bold" if bold else "italic" if italic else "upright"

    def _preferences(self) -> None:
        """Sizes and spacings are strings of half-bytes that each end in 0xF. The fonts of the styles follow."""
        self._at += 1
        for _ in range(2):
            count = self._byte()
            digits = self._data[self._at : self._at + 16 * count].hex()
            self._at += (len(digits) - len(digits.split("f", count)[count]) + 1) // 2
        for _ in range(self._byte()):
            if self._unsigned():
                self._at += 1


def _unusual(code: int, position: int, face: int, font: str, style: Style) -> tuple[str, Style]:
    """A character that is no plain Unicode. Its place in its font tells what a private code does not."""
    if face == _SPACE_FACE or code >> 8 == 0xEF:
        return _SPACES.get(code & 0xFF, ""), style
    if face in (_EXPANDING_FACE, _MARKER_FACE):
        return chr(code) if code < 0xD800 else "", style
    if code >= 0xF900 or 0xD800 <= code < 0xE000:
        return chr(code), style
    if sign := _PRIVATE_SIGNS.get(code) or (position and symbol_font.FONTS.get(font, {}).get(position)):
        return sign, style
    if alphabet := _ALPHABETS.get(code & 0xFF80):
        return _LETTERS[code & 0x7F], alphabet
    if not code and position and font not in symbol_font.FONTS:
        return position.to_bytes(2).decode("gbk") if position > 0xFF else chr(position), style
    return UNKNOWN, style
