"""A plan is everything that SPARQL gathered for one search, folded into a literal that `gg:hit` can score."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from formulas.errors import GouguError


class Clue(NamedTuple):
    kind: str
    # The concept that it is evidence for, or "" for the query's own words, formulas and filters.
    concept: str
    value: str
    weight: float


def write_clue(clue: Clue) -> str:
    return json.dumps(clue, ensure_ascii=False)


def write_plan(clues: Iterable[str]) -> str:
    """Sorted, so that scores never depend on the order in which SPARQL found the rows."""
    return f"[{','.join(sorted(set(clues)))}]"


class Plan:
    def __init__(self, text: str) -> None:
        self._clues: defaultdict[tuple[str, str], list[Clue]] = defaultdict(list)
        try:
            for kind, concept, value, weight in json.loads(text):
                if not math.isfinite(weight):
                    raise ValueError(weight)
                self._clues[kind, concept].append(Clue(kind, concept, value + "", weight))
        except (ValueError, TypeError, RecursionError) as error:
            raise GouguError("this is not a plan; make one with gg:plan(gg:clue(…))") from error

    def clues(self, kind: str, concept: str = "") -> list[Clue]:
        return self._clues.get((kind, concept), [])

    def values(self, kind: str, concept: str = "") -> list[str]:
        return [clue.value for clue in self.clues(kind, concept)]

    def every(self, kind: str) -> list[Clue]:
        """The clues of a kind, whatever their concept."""
        return [clue for (other, _), clues in self._clues.items() if other == kind for clue in clues]

    def setting(self, name: str, default: float = 0.0) -> float:
        return next((clue.weight for clue in self.clues("setting") if clue.value == name), default)
