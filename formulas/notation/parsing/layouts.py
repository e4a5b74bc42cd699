"""Brackets whose content is laid out in rows or parts: matrices, cases, and sets given by a condition."""

from collections.abc import Callable, Iterator

from formulas.notation import build
from formulas.notation.lexing.cursor import Cursor
from formulas.notation.lexing.statements import Splitter
from formulas.notation.lexing.tokens import Token
from formulas.notation.symbols import CASES, MATRICES
from formulas.tree import Node, branch, leaf

Parse = Callable[[list[Token]], Node]


def read_layout(cursor: Cursor, parse: Parse) -> Node | None:
    """Read the group that opens at the cursor, if it is one of these."""
    opener = cursor.tokens[cursor.at]
    if len(opener.value) == 1:
        return None
    last = cursor.at + opener.size
    inner = cursor.tokens[cursor.at + 1 : last]
    start, end = opener.start, cursor.tokens[last].end
    cursor.descend()
    if opener.value != "\\{":
        node: Node | None = _environment(opener.value[6:], inner, parse, start, end)
    elif inner and inner[0].value.startswith("begin ") and inner[0].size == len(inner) - 1:
        node = _cases(inner[1:-1], parse, start, end)
    elif cursor.tokens[last].value == ".":
        node = _cases(inner, parse, start, end)
    else:
        node = _set_builder(inner, parse, start, end)
    cursor.depth -= 1
    if node:
        cursor.at = last + 1
    return node


def _environment(name: str, inner: list[Token], parse: Parse, start: int, end: int) -> Node:
    if name in CASES:
        return _cases(inner, parse, start, end)
    if name not in MATRICES and name != "array":
        return _statements(inner, parse, start)
    rows = [
        branch("row", [_statements(cell, parse, start) for cell in _parts(row, "cell")], row[0].start, row[-1].end)
        for row in _parts(inner, "row")
        if row
    ]
    if not rows:
        return leaf("const", build.BLANK, start, end)
    matrix = branch("matrix", rows, start, end)
    return branch("fn", (matrix,), start, end, "det") if name == "vmatrix" else matrix


def _cases(inner: list[Token], parse: Parse, start: int, end: int) -> Node:
    while inner and inner[0].value.startswith("begin ") and inner[0].size == len(inner) - 1:
        inner = inner[1:-1]
    rows = [_statements(row, parse, start) for row in _parts(inner, "row") if row]
    return branch("cases", rows, start, end) if rows else leaf("const", build.BLANK, start, end)


def _set_builder(inner: list[Token], parse: Parse, start: int, end: int) -> Node | None:
    marks: dict[str, int] = {}
    index = 0
    while index < len(inner):
        if inner[index].value in ("mid", ":") and 0 < index < len(inner) - 1:
            marks.setdefault(inner[index].value, index)
        index += inner[index].size + 1
    if not marks:
        return None
    # In {p: p∣n} the colon comes first and follows a bare variable.
    index = marks[":"] if marks.get(":", 9) < min(4, marks.get("mid", 4)) else marks.get("mid") or marks[":"]
    parts = (_statements(inner[:index], parse, start), _statements(inner[index + 1 :], parse, start))
    return branch("setof", parts, start, end)


def _statements(tokens: list[Token], parse: Parse, start: int) -> Node:
    split = Splitter(tokens)
    if split.statements:
        return build.listed("list", [parse(statement) for statement in split.statements])
    if split.words:
        return leaf("text", "_".join(split.words[0].value.split()), tokens[0].start, tokens[-1].end)
    return leaf("const", build.BLANK, start, start)


def _parts(tokens: list[Token], separator: str) -> Iterator[list[Token]]:
    first = index = 0
    while index < len(tokens):
        if tokens[index].kind == separator:
            yield tokens[first:index]
            first = index + 1
        index += tokens[index].size + 1
    yield tokens[first:]
