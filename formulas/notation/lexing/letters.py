"""What do neighbouring letters mean: a segment AB or a product IR, a differential dx, f(x) or a(b+c)?

Each question is answered from the statement alone, so a formula reads the same wherever it stands.
"""

from itertools import pairwise
from string import ascii_uppercase

from formulas.notation.lexing.tokens import Token
from formulas.notation.symbols import INTEGRALS
from formulas.tree import SYMBOL_OPS, Node

CAPITALS = frozenset(ascii_uppercase)
# Capitals that physics multiplies, in either order. They name a segment only beside other signs of geometry.
_PRODUCTS = "IR PV RT GM BL BS BI IL FL FS FR FT LC RC SH NB CV VT IT EL BR KT IV LI NK PS PT IZ FV RV ST SL XY"
_PRODUCTS += " CT GT GR RS RR II VV TT QQ SS LL KK NN WW GG XX YY ZZ"
_QUANTITY_PAIRS = frozenset(pair for word in _PRODUCTS.split() for pair in (word, word[::-1]))
_GEOMETRY = frozenset({"angle", "triangle", "perp", "parallel", "circle", "parallelogram", "arc"})
# Capitals that stand beside segments as an area, a radius or a volume.
_MEASURES = frozenset("SRV")
_FUNCTION_LETTERS = frozenset("fghφψΓζΦΨ")
_EXPECTATIONS = frozenset("PED")


def point_end(tokens: list[Token], at: int) -> int:
    """The index after the point A, A′ or A₁ at `at`, or `at` if none stands there."""
    if tokens[at].value not in CAPITALS or tokens[at].kind != "letter":
        return at
    at += 1
    while True:
        kind = tokens[at].kind
        if kind == "prime":
            at += 1
        elif kind == "sub" and tokens[at + 1].kind != "end":
            at += 2 + tokens[at + 1].size
        elif kind == "sup" and tokens[at + 1].kind == "prime":
            at += 2
        elif kind == "sup" and (size := tokens[at + 1].size) and tokens[at + size].kind == "prime":
            at += 2 + size
        else:
            return at


def points_at(tokens: list[Token], at: int) -> list[int]:
    """Where each point of a run such as A₁BC starts, and then where the run ends."""
    starts = [at]
    while (end := point_end(tokens, at)) > at:
        starts.append(at := end)
    return starts


def names_segments(tokens: list[Token]) -> bool:
    """Whether the statement's runs of capitals are segments and figures."""
    segments: set[frozenset[str]] = set()
    pairs: set[frozenset[str]] = set()
    quantities = False
    at = 0
    while (token := tokens[at]).kind != "end":
        if token.value in _GEOMETRY and token.kind != "quantity":
            return True
        starts = points_at(tokens, at)
        if len(starts) == 1:
            at += 2 + tokens[at + 1].size if token.kind == "sub" and tokens[at + 1].kind != "end" else 1
            continue
        before, after = tokens[at - 1], tokens[starts[-1]]
        if len(starts) == 2:
            is_angle = before.kind == "function" or tokens[at - 2].kind == "function"
            quantities |= not (token.value in _MEASURES or is_angle or after.value == "(" or after.kind == "colon")
        elif (before.value == "|" == after.value) or (before.value == "{" and tokens[at - 2].kind == "accent"):
            return True
        elif before.kind != "letter" and after.kind != "letter":
            letters = [tokens[start].value for start in starts[:-1]]
            is_product = "U" in letters or any(a + b in _QUANTITY_PAIRS for a, b in pairwise(letters))
            is_event = before.value == "(" and tokens[at - 2].value in _EXPECTATIONS
            is_labelled = any(part.kind == "words" for part in tokens[at : starts[-1]])
            if len(letters) > 4 or not (is_product or is_event or is_labelled):
                segments.add(frozenset(letters))
            if len(letters) == 2 and letters[0] != letters[1]:
                pairs.add(frozenset(letters))
        at = starts[-1]
    # Three pairs of three letters are the sides of a triangle, whatever the letters.
    return len(segments) > quantities or len(pairs) == 3 == len(frozenset().union(*pairs))


def is_solid(tokens: list[Token], at: int) -> bool:
    """Whether a statement or subscript is just a name such as P-ABC, ABC-A₁B₁C₁, or the dihedral angle A-BC-D."""
    if at and (tokens[at - 1].value, tokens[at - 2].kind) != ("{", "sub"):
        return False
    counts = []
    while True:
        starts = points_at(tokens, at)
        counts.append(len(starts) - 1)
        at = starts[-1] + 1
        if tokens[at - 1].value != "neg" or not counts[-1]:
            break
    is_name = counts == [1, 2, 1] or (len(counts) == 2 and counts[1] > 2 and counts[0] in (1, counts[1]))
    return is_name and tokens[at - 1].kind in ("end", "close")


def applied_letters(tokens: list[Token]) -> set[str]:
    """Letters that the statement plainly uses as functions, so that T(n-1) reads like the T(n) beside it."""
    return {
        tokens[index - 1].value
        for index, token in enumerate(tokens)
        if token.size == 2
        and token.value == "("
        and tokens[index + 1].kind == "letter"
        and tokens[index - 2].kind not in ("sub", "sup")
    }


def has_differentials(tokens: list[Token]) -> bool:
    """Whether d before a letter is a differential: under an integral, in dy/dx, or in dy=2x dx."""
    count = 0
    for index, token in enumerate(tokens):
        if token.kind == "big" and token.value in INTEGRALS:
            return True
        if token.value != "d" or token.kind != "letter":
            continue
        before, after = tokens[index - 1], tokens[index + 1]
        below = (
            before.value == "slash" or before.kind == "over" or (before.value, tokens[index - 2].value) == ("{", "}")
        )
        if count and below and after.kind in ("letter", "accent"):
            return True
        count += before.kind not in ("letter", "sub") and after.kind != "sub"
    moving = [
        a.value for d, a in pairwise(tokens) if d.value == "d" and a.kind == "letter" and a.value not in "abcdefg"
    ]
    return len(set(moving)) > 1


def is_applied(head: Node, argument: Node, before: Token, after: Token) -> bool:
    """Whether a symbol before a parenthesis is a function of it, and not a factor."""
    letter = head
    while letter.op in SYMBOL_OPS or letter.op == "pow":
        letter = letter.children[0]
    if letter.op != "var" and (letter.op != "const" or (letter.name in "πe…□" and head.op != "sub")):
        return letter.op == "wild" and argument.op == "tuple"
    if argument.op in ("tuple", "mid", "eq", "lt", "le", "chain", "species", "ion"):
        return True
    name = letter.name
    if name in _FUNCTION_LETTERS or not (name.isascii() or "Α" <= name <= "ω"):
        follows_mass = before.value in ("m", "M", "ρ", "μ") or (before.value == "}" and "var:x" not in argument.key)
        is_gravity = name in "gh" and argument.op == "add" and (follows_mass or "var:θ" in argument.key)
        return not is_gravity
    if argument.op == "add":
        is_random = name in _EXPECTATIONS and any(f"var:{x}" in argument.key for x in "ABXYξ")
        return is_random or (name == "O" and head is letter)
    if argument.op == "var" or argument.op in SYMBOL_OPS:
        return after.kind != "sup" or argument.op == "var"
    if after.kind == "sup" or argument.op == "cross" or (head.op == "pow" and name.islower()):
        return False
    if name.isupper():
        return "neg(num:1)" not in argument.key or head.op != "sub"
    return not (name.isascii() and (argument.op == "neg" or "neg(num:1)" in argument.key))
