"""A plan is everything that SPARQL gathered for one search: rows of clues, folded by the aggregate `gg:plan`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Clue(NamedTuple):
    kind: str
    # Text, LaTeX, a term or an IRI.
    value: str
    weight: float
    # The concept that it is evidence for, or "" for the query's own words, formulas and filters.
    concept: str


class Plan:
    def __init__(self, clues: Iterable[Clue]) -> None:
        self._clues: defaultdict[str, defaultdict[str, list[Clue]]] = defaultdict(lambda: defaultdict(list))
        # Sorted, so that scores never depend on the order in which SPARQL found the rows.
        for clue in sorted(clues):
            self._clues[clue.kind][clue.concept].append(clue)

    def clues(self, kind: str, concept: str = "") -> list[Clue]:
        return self._clues[kind].get(concept, [])

    def values(self, kind: str, concept: str = "") -> list[str]:
        return list(dict.fromkeys(clue.value for clue in self.clues(kind, concept)))

    def every(self, kind: str) -> list[Clue]:
        """The clues of a kind, whatever their concept."""
        return [clue for clues in self._clues[kind].values() for clue in clues]

    def setting(self, name: str, default: float = 0.0) -> float:
        return next((clue.weight for clue in self.clues("setting") if clue.value == name), default)
