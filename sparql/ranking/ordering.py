"""A scored plan: its documents in order, as deep as they are asked for."""

import numpy as np

from kg.index.lookup import Index
from kg.index.postings import Floats
from sparql.ranking.duplicates import fold_duplicates
from sparql.ranking.explaining import Explanation, explain
from sparql.ranking.plans import Plan
from sparql.ranking.scoring import Scorer
from sparql.ranking.support import Rows
from sparql.requests import FAINT_SCORE

# Sums in floating point may differ in their last bits between segments; rounding keeps ties as ties.
DECIMALS = 9
# Half of a corpus has some trace of a common concept. Faint hits are kept only down to this rank.
FAINT_DEPTH = 1000


def _faint_cut(scores: Floats) -> float:
    found = scores[scores > 0]
    return min(FAINT_SCORE, np.partition(found, -FAINT_DEPTH)[-FAINT_DEPTH]) if len(found) > FAINT_DEPTH else 0.0


class Ranking:
    def __init__(self, index: Index, plan: Plan, rows: Rows) -> None:
        scorer = Scorer(index, plan, rows)
        self._index = index
        self._plan = plan
        self._passages = scorer.scores()
        self._evidence = scorer.evidence
        wanted = index.live if scorer.allowed is None else index.live & scorer.allowed
        self.scores: Floats = np.round(index.best_of_passages(self._passages), DECIMALS) * wanted
        if least := plan.setting("least"):
            self.scores[self.scores < max(least, _faint_cut(self.scores))] = 0
        self._order: list[int] = []
        self._depth = 0
        self._duplicates: dict[int, list[int]] = {}
        self._explained: dict[int, Explanation] = {}

    def document(self, rank: int) -> int | None:
        while rank >= len(self._order) and self._depth < len(self.scores):
            self._depth = max(4 * self._depth, rank + 1, int(self._plan.setting("depth")), 10)
            self._order = self._index.best_documents(self.scores, self._depth)
            if len(self._order) < self._depth:
                self._depth = len(self.scores)
            if self._plan.setting("fold"):
                self._duplicates = fold_duplicates(self._index, self._order)
                self._order = list(self._duplicates)
        return self._order[rank] if 0 <= rank < len(self._order) else None

    def explanation(self, document: int) -> Explanation:
        if document not in self._explained:
            page = self._order[self._order.index(document) :] if document in self._order else [document]
            explained = explain(self._index, self._evidence, self._passages, np.array(page), self._duplicates)
            self._explained.update(zip(page, explained, strict=True))
        return self._explained[document]
