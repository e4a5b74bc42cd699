"""The entries whose names are worded like a label that is no name itself, as 测定物体的加速度 is like 加速度的测量."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from kg.text.lexicon import Lexicon
from kg.text.words import as_term, grams_of

MOST_ALIKE = 5
# Only the names that have most of the label are compared with it in full.
COMPARED = 60
LEAST_FIT = 0.3


@lru_cache(maxsize=2)
def _listed(lexicon: Lexicon) -> tuple[str, str]:
    """The Chinese names and the Latin ones, a line each. Searching these is quicker than building an index of them."""
    chinese, latin = ("\n".join(name for name in lexicon.names if name.isascii() == kind) for kind in (False, True))
    return f"\n{chinese}\n", f"\n{latin}\n"


def _names_with(lexicon: Lexicon, gram: str) -> Iterator[str]:
    listed, piece = _listed(lexicon)[gram.isascii()], gram.removesuffix("*")
    at = listed.find(piece)
    while at >= 0:
        end = listed.find("\n", at)
        if not gram.isascii() or listed[at - 1] in " \n":
            yield listed[listed.rfind("\n", 0, at) + 1 : end]
        at = listed.find(piece, end)


def named_alike(lexicon: Lexicon, terms: list[str], label: str) -> list[tuple[str, float]]:
    """Concepts, best first, each with the share of the label and of its name that the two have in common."""
    grams = {gram for term in terms for gram in grams_of(term)}
    # A pair of characters may span two of the label's words.
    grams |= {gram for gram in grams_of(as_term(label)) if not gram.isascii()}
    holders = {gram: list(_names_with(lexicon, gram)) for gram in sorted(grams)}
    weights = {gram: math.log(len(lexicon.names) / len(names)) for gram, names in holders.items() if names}
    shared: Counter[str] = Counter()
    for gram, weight in weights.items():
        shared.update(dict.fromkeys(holders[gram], weight))
    fits: dict[str, float] = {}
    for name in sorted(shared, key=lambda name: (-shared[name], len(name), name))[:COMPARED]:
        own = grams_of(name)
        fit = math.sqrt(shared[name] / sum(weights.values()) * len(own & grams) / max(len(own), 1))
        for concept in lexicon.names[name]:
            fits[concept] = max(fits.get(concept, 0), round(fit, 2))
    best = sorted(fits.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_ALIKE]
    return [(concept, fit) for concept, fit in best if fit >= LEAST_FIT]
