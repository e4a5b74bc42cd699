"""A scored plan: its documents in order, and for each the paragraph to show and what was found there."""

from typing import Any, NamedTuple

import numpy as np

from formulas.matching.sfe import Level
from kg.index.lookup import Index
from kg.index.postings import Floats, Ints
from kg.index.segments import spread
from kg.vocabulary import formula_iri
from sparql.ranking.duplicates import fold_duplicates
from sparql.ranking.evidence import Evidence
from sparql.ranking.plans import Plan
from sparql.ranking.scoring import Scorer
from sparql.ranking.support import Rows
from sparql.requests import FAINT_SCORE

# Sums in floating point may differ in their last bits between segments; rounding keeps ties as ties.
DECIMALS = 9
# A formula hit is worth this many of the best term when the paragraph to show is chosen.
FORMULA_WORTH = 4.0
# Evidence below this share of a hit's best goes unmentioned.
WORTH_MENTIONING = 0.3
# Beside a name, a weaker hit than this is more likely chance than the law at work.
SLIGHT_HIT = 0.12
# Half of a corpus has some trace of a common concept. Faint hits are kept only down to this rank.
FAINT_DEPTH = 1000
TERMS_SHOWN = 8


class Explanation(NamedTuple):
    row: int
    found: list[dict[str, Any]]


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
            self._explain(np.array(page))
        return self._explained[document]

    def _explain(self, documents: Ints) -> None:
        index = self._index
        firsts, lasts = index.first_passages[documents].tolist(), index.first_passages[documents + 1].tolist()
        passages = np.array([a + self._passages[a:b].argmax() for a, b in zip(firsts, lasts, strict=True)])
        starts, ends = index.first_paragraphs[passages], index.first_paragraphs[passages + 1]
        rows = spread(starts, ends).astype(np.int32)
        views = [_View(index, evidence, rows, passages) for evidence in self._evidence]
        done = 0
        for at, (document, size) in enumerate(zip(documents.tolist(), (ends - starts).tolist(), strict=True)):
            own = slice(done, done + size)
            done += size
            floor = WORTH_MENTIONING * max((view.scores[at] for view in views), default=0.0)
            relevant = [view for view in views if view.scores[at] > 0 and view.scores[at] >= floor]
            guess = max((view for view in relevant if view.is_guess), key=lambda view: view.scores[at], default=None)
            if guess and guess.scores[at] < FAINT_SCORE and not all(view.is_guess for view in relevant):
                guess = None
            relevant = [view for view in relevant if view is guess or not view.is_guess]
            worth = sum((view.worth[own] * view.scores[at] for view in relevant), np.zeros(size))
            # The title's row is never the one to show, unless there is no other.
            worth[0] -= 1e9 * (passages[at] == firsts[at])
            best = int(worth.argmax())
            found = [view.found(at, own, own.start + best) for view in relevant]
            if copies := self._duplicates.get(document):
                found.append({"duplicates": [index.id(copy) for copy in copies]})
            self._explained[document] = Explanation(int(rows[own.start + best]), found)


class _View:
    """One piece of evidence, cut down to the rows of the passages being explained."""

    def __init__(self, index: Index, evidence: Evidence, rows: Ints, passages: Ints) -> None:
        self._index = index
        self._evidence = evidence
        self.is_guess = evidence.is_guess
        self._rows = rows
        self._passages = passages.tolist()
        self.scores: list[float] = evidence.scores[passages].tolist()
        ranked = [(-weight, term, kind) for kind, terms in evidence.terms.items() for term, weight in terms.items()]
        ranked.sort()
        self._terms = [(kind, term) for _, term, kind in ranked]
        self._held = index.holds(rows, [term for _, term in self._terms])
        weights = -np.array([weight for weight, _, _ in ranked])
        self._strengths = np.zeros(len(rows))
        self._marks: dict[int, tuple[float, str, int, int]] = {}
        self._find_marks()
        self.worth = self._held @ (weights / (weights.max(initial=0) or 1)) + FORMULA_WORTH * self._strengths

    def _find_marks(self) -> None:
        """The strongest hit in each row."""
        places = np.full(len(self._index.passage_of), -1, dtype=np.int32)
        places[self._rows] = np.arange(len(self._rows))
        for marks in self._evidence.marks:
            found = np.flatnonzero(places[marks.paragraph] >= 0)
            own = places[marks.paragraph[found]]
            order = np.lexsort((marks.formula[found], marks.strength[found], own))
            best = found[order[np.diff(own[order], append=-1) != 0]]
            forms = marks.starts.searchsorted(best, "right") - 1
            columns = (
                places[marks.paragraph[best]],
                marks.strength[best],
                forms,
                marks.formula[best],
                marks.level[best],
            )
            for place, strength, form, formula, level in zip(*(column.tolist() for column in columns), strict=True):
                if strength > self._strengths[place]:
                    self._marks[place] = (strength, marks.forms[form], formula, level)
                    self._strengths[place] = strength

    def found(self, at: int, own: slice, shown: int) -> dict[str, Any]:
        """The terms of the whole passage, and its strongest formula hit, from the paragraph shown if that is close."""
        result: dict[str, Any] = {"concept": self._evidence.concept, "score": round(self.scores[at], 4)}
        for number in np.flatnonzero(self._held[own].any(axis=0)).tolist():
            kind, term = self._terms[number]
            if len(result.setdefault(kind, [])) < TERMS_SHOWN:
                result[kind].append(term)
        if self._passages[at] in self._evidence.confirmed:
            result["confirmed"] = True
        place = own.start + int(self._strengths[own].argmax())
        place = shown if self._strengths[shown] >= 0.8 * self._strengths[place] else place
        if place in self._marks and (self._strengths[place] >= SLIGHT_HIT or "name" not in result):
            strength, form, formula, level = self._marks[place]
            hit = {"form": form, "formula": formula_iri(formula), "level": Level(level).name.lower()}
            result["hit"] = hit | {"strength": round(strength, 4), "narrower": form in self._evidence.narrower_forms}
        return result
