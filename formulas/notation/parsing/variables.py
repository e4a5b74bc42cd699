"""Letters and the signs that bind to them: segments, figures, increments, differentials and quantifiers."""

from formulas.notation import build
from formulas.notation.build import BLANK, wrap
from formulas.notation.chemistry.reactions import read_substance
from formulas.notation.lexing import letters
from formulas.notation.lexing.cursor import RELATION, Cursor
from formulas.notation.lexing.letters import CAPITALS
from formulas.notation.lexing.tokens import Token
from formulas.notation.lexing.units import read_unit
from formulas.notation.parsing import commands, scripts
from formulas.tree import Node, branch, leaf

_STARTS_BODY = ("[", "forall", "exists")


def letter(cursor: Cursor, token: Token) -> Node:
    tokens = cursor.tokens
    after = tokens[cursor.at + 1]
    starts_term = token.value in CAPITALS and after.kind in ("letter", "sub", "sup") and _starts_term(cursor)
    if (token.font == "chemical" or (starts_term and not cursor.segments)) and (substance := read_substance(cursor)):
        return substance
    if token.font == "unit" and (unit := read_unit(tokens, cursor.at)):
        cursor.at = unit[1]
        return leaf("const", unit[0], token.start, cursor.end)
    if token.value == "C" and after.kind == "sub" and _at_complement(cursor):
        return commands.function(cursor, Token("function", "∁", token.start, token.end))
    if token.value in CAPITALS:
        if token.value in "SC" and after.value in ("triangle", "Δ") and _names_triangle(cursor, cursor.at + 2):
            # S△ABC is an area whose subscript was typed on the line.
            return build.indexed(cursor.symbol(token), cursor.factor(), cursor.end)
        if letters.is_solid(tokens, cursor.at):
            return _solid(cursor)
        if (after.value in CAPITALS or after.kind in ("sub", "sup", "prime")) and _at_segment(cursor, token):
            return _points(cursor)
    elif token.value == "Δ":
        return _increment(cursor, token)
    elif token.value == "d" and cursor.at_differential(token, after):
        return _differential(cursor, token, "diff")
    return cursor.symbol(token)


def _names_triangle(cursor: Cursor, at: int) -> bool:
    return len(letters.points_at(cursor.tokens, at)) == 4


def _starts_term(cursor: Cursor) -> bool:
    at = cursor.at - 1 - (cursor.tokens[cursor.at - 1].kind == "number")
    return cursor.tokens[at].kind in ("end", "open", "sign", "relation", "arrow", "connective")


def _at_complement(cursor: Cursor) -> bool:
    """C_U A is how ∁_U A is typed."""
    at = cursor.at + 2
    size = cursor.tokens[at].size
    if size > 2 or cursor.tokens[at + size // 2].value not in ("U", "R", "ℝ"):
        return False
    return cursor.tokens[at + size + 1].value in CAPITALS or cursor.tokens[at + size + 1].value == "("


def _at_segment(cursor: Cursor, token: Token) -> bool:
    if cursor.segments is False and token.font != "points":
        return False
    after = letters.point_end(cursor.tokens, cursor.at)
    if cursor.tokens[after].value not in CAPITALS or "bold" in (token.font, cursor.tokens[after].font):
        return False
    if cursor.segments is None:
        cursor.segments = letters.names_segments(cursor.tokens)
    return cursor.segments or token.font == "points"


def _points(cursor: Cursor) -> Node:
    points = []
    while (end := letters.point_end(cursor.tokens, cursor.at)) > cursor.at:
        token = cursor.tokens[cursor.at]
        cursor.at += 1
        points.append(scripts.suffixed(cursor, leaf("var", token.value, token.start, token.end), token, end))
    return build.listed("seg", points)


def _solid(cursor: Cursor) -> Node:
    parts = [_points(cursor)]
    while cursor.tokens[cursor.at].value == "neg":
        cursor.at += 1
        parts.append(_points(cursor))
    return build.listed("solid", parts)


def _increment(cursor: Cursor, token: Token) -> Node:
    """Δx is one symbol, ΔABC a triangle, and Δ alone a variable."""
    cursor.at += 1
    after = cursor.tokens[cursor.at]
    if _names_triangle(cursor, cursor.at):
        return wrap("triangle", _points(cursor), token.start, cursor.end)
    if after.kind in ("letter", "accent", "wild") and after.value != "Δ":
        return build.accented("Δ", cursor.argument(), token.start, cursor.end)
    # The discriminant is often typed as a triangle: △=b²−4ac.
    if token.kind == "letter" or (cursor.at == 1 and after.kind == "relation"):
        return leaf("var", "Δ", token.start, token.end)
    return leaf("const", "△", token.start, token.end)


def _differential(cursor: Cursor, token: Token, op: str) -> Node:
    """dx, ∂²f or ∂ₓf. With nothing to act on, as above the line in d/dx, its operand is blank."""
    cursor.at += 1
    cursor.descend()
    below, above = scripts.limits(cursor)
    if not cursor.starts_factor():
        operand = leaf("const", BLANK, token.end, token.end)
    elif cursor.tokens[cursor.at].kind == "letter":
        first = cursor.tokens[cursor.at]
        operand = cursor.symbol(first)
        if cursor.tokens[cursor.at].kind in ("sub", "prime") or (
            cursor.tokens[cursor.at].value == "(" and first.value != "x"
        ):
            operand = scripts.suffixed(cursor, operand, first, powers=False)
    else:
        operand = cursor.factor()
    cursor.depth -= 1
    return branch(op, [operand, *build.bounds(below, above)], token.start, cursor.end)


def prefix(cursor: Cursor, token: Token) -> Node:
    op = token.value
    if op == "partial":
        return _differential(cursor, token, op)
    if op == "triangle" and len(letters.points_at(cursor.tokens, cursor.at + 1)) < 4:
        return _increment(cursor, token)
    cursor.at += 1
    if not cursor.starts_factor():
        return leaf("const", op, token.start, token.end)
    is_figure = op != "not" and cursor.tokens[cursor.at].value in CAPITALS
    cursor.descend()
    operand = _points(cursor) if is_figure else cursor.factor()
    cursor.depth -= 1
    return wrap(op, operand, token.start, cursor.end)


def quantifier(cursor: Cursor, token: Token) -> Node:
    cursor.at += 1 + (cursor.tokens[cursor.at + 1].value == "factorial")
    if not cursor.starts_factor():
        return leaf("const", token.value, token.start, token.end)
    cursor.descend()
    parts = [_range(cursor)] if cursor.tokens[cursor.at].kind == "letter" else []
    if not parts or cursor.starts_factor():
        parts.append(cursor.expression(RELATION - 1))
    cursor.depth -= 1
    return branch(token.value, parts, token.start, cursor.end)


def _range(cursor: Cursor) -> Node:
    """What a quantifier binds: x, or x,y∈A."""
    tokens = cursor.tokens
    names = [_bound(cursor)]
    while (
        tokens[cursor.at].kind == "comma"
        and tokens[cursor.at + 1].kind == "letter"
        and tokens[cursor.at + 2].value == "in"
    ):
        cursor.at += 1
        names.append(_bound(cursor))
    node, relation = build.listed("list", names), tokens[cursor.at]
    if relation.kind == "relation":
        cursor.at += 1
        is_short = tokens[cursor.at].kind in ("letter", "const") and tokens[cursor.at + 1].value in _STARTS_BODY
        return build.relation(relation.value, node, _bound(cursor) if is_short else cursor.expression(RELATION))
    return node


def _bound(cursor: Cursor) -> Node:
    first = cursor.tokens[cursor.at]
    node = cursor.symbol(first)
    return scripts.suffixed(cursor, node, first) if cursor.tokens[cursor.at].kind in ("sub", "sup", "prime") else node


def words(cursor: Cursor, token: Token) -> Node:
    first = cursor.at
    cursor.at += 1
    while token.font == "prose" and cursor.tokens[cursor.at].kind == "words":
        cursor.at += 1
    name = "_".join(word.value.replace(" ", "_") for word in cursor.tokens[first : cursor.at])
    return leaf("text" if name.isascii() else "var", name, token.start, cursor.end)
