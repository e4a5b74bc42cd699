"""The symbols, operators and small subtrees of a formula, as terms. Tagging and feedback compare formulas by them."""

import re
from functools import lru_cache

from formulas.matching.sfe import Features
from kg.triples import writable
from kg.vocabulary import SHAPE

# In the SFE feature o: each operator or constant, and each subtree of at most two levels.
_OPERATOR = re.compile(r"[^ ()]++\(|[^ ()]{2,}")
_SMALL_SUBTREE = re.compile(r"(?<![^ (])(?=([^ ()]++\((?>(?:[^()]++|\([^()]*+\))*)\)))")


def shape_terms(sfe: Features) -> set[str]:
    return {*(SHAPE + symbol for symbol in writable(sfe.v).split()), *_outline_terms(sfe.o)}


@lru_cache(maxsize=1 << 14)
def _outline_terms(outline: str) -> list[str]:
    outline = writable(outline)
    return [SHAPE + shape for shape in {*_OPERATOR.findall(outline), *_SMALL_SUBTREE.findall(outline)}]
