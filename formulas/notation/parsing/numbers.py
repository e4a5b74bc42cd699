"""Numbers: spaced digits, mixed numbers, recurring decimals, and the units that follow them."""

import re

from formulas.notation.lexing.cursor import Cursor
from formulas.notation.lexing.tokens import Token
from formulas.notation.lexing.units import read_unit
from formulas.notation.parsing import commands, scripts
from formulas.tree import Node, branch, leaf

# Two arguments among the values of tokens, each a number in braces or one digit.
_FRACTION = re.compile(r"(?:\{ ([\d.]+) \} |(\d) ?)(?:\{ ([\d.]+) \} |(\d) )")


def unit(cursor: Cursor, previous: Node) -> Node | None:
    token = cursor.tokens[cursor.at]
    if token.kind not in ("letter", "function", "const"):
        return None
    if "var:" in previous.key or ("num:" not in previous.key and previous.name != "π"):
        return None
    unit = read_unit(cursor.tokens, cursor.at)
    if unit is None:
        return None
    cursor.at = unit[1]
    return leaf("const", unit[0], token.start, cursor.end)


def number(cursor: Cursor, token: Token) -> Node:
    tokens = cursor.tokens
    cursor.at += 1
    digits = token.value
    while (after := tokens[cursor.at]).kind in ("number", "stop") or after.value in ("dot", "bar"):
        if after.kind == "stop" and tokens[cursor.at + 1].kind == "number" and "." not in digits:
            digits += "." + tokens[cursor.at + 1].value.replace(".", "")
            cursor.at += 2
            continue
        if (after.value == "." and tokens[cursor.at + 1].kind in ("accent", "wild")) or (
            after.kind == "accent" and "." in digits
        ):
            return _recurring(cursor, leaf("num", digits, token.start, cursor.end))
        # MathType writes 10³ as 1{{0}^{3}}, and long numbers are spaced in threes.
        if after.kind != "number" or (after.start > cursor.end and len(after.value.partition(".")[0]) != 3):
            break
        digits += after.value.replace(".", "") if "." in digits else after.value
        cursor.at += 1
    node = Node("num", digits, (), token.start, cursor.end)
    if after.value == "circ":
        cursor.at += 1
        return scripts.postfix(cursor, node, "degree")
    # Editors put braces round the fraction of a mixed number.
    at = cursor.at + 1 if after.value == "{" and after.size == 8 else cursor.at
    if tokens[at].value == tokens[at].kind == "frac" and digits.isdecimal() and _is_proper_fraction(cursor, at):
        part = commands.fraction(cursor, after) if at == cursor.at else cursor.group()
        return branch("add", (node, part), token.start, cursor.end)
    return node


def _is_proper_fraction(cursor: Cursor, at: int) -> bool:
    ahead = [
        token.value if token.kind in ("number", "open", "close") else "?" for token in cursor.tokens[at + 1 : at + 7]
    ]
    found = _FRACTION.match(" ".join(ahead) + " ")
    return found is not None and float(found[1] or found[2]) < float(found[3] or found[4])


def _recurring(cursor: Cursor, head: Node) -> Node:
    """A decimal with marked digits."""
    cursor.at += cursor.tokens[cursor.at].kind == "stop"
    parts = [head]
    while (token := cursor.tokens[cursor.at]).kind in ("number", "accent", "wild"):
        parts.append(commands.accent(cursor, token) if token.kind == "accent" else cursor.symbol(token))
    return branch("decimal", parts, head.start, cursor.end)


def point_first(cursor: Cursor, token: Token) -> Node:
    if cursor.tokens[cursor.at + 1].kind != "number":
        cursor.unexpected()
    cursor.at += 2
    return leaf("num", "0." + cursor.tokens[cursor.at - 1].value, token.start, cursor.end)
