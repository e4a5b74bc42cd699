"""Compares two formulas as users write them."""

from typing import TypedDict

from formulas.equivalence.keys import equivalent
from formulas.matching.pairs import match, similarity
from formulas.matching.sfe import Level
from formulas.notation import parse_formula, to_latex


class Comparison(TypedDict):
    level: str
    contained: bool
    similarity: float
    equivalent: bool
    bindings: dict[str, str]
    spans: list[tuple[int, int]]


def compare_formulas(a: str, b: str) -> Comparison:
    """How `a` matches `b` or a part of it, with what `a`'s symbols stand for and where in `b` the match is."""
    pattern, tree = parse_formula(a), parse_formula(b)
    found = match(pattern, tree)
    return Comparison(
        level=(found.level if found else Level.NONE).name.lower(),
        contained=bool(found and found.contained),
        similarity=similarity(pattern, tree),
        equivalent=equivalent(pattern, tree),
        bindings={str(symbol): ", ".join(map(to_latex, nodes)) for symbol, nodes in found.bindings.items()}
        if found
        else {},
        spans=list(found.spans) if found else [],
    )
