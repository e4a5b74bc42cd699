"""Chooses the paragraph that shows a hit best, and gathers what was found in its passage."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from formulas.matching.sfe import Level
from kg.index.lookup import Index
from kg.index.postings import Floats, Ints
from kg.index.segments import spread
from kg.vocabulary import formula_iri
from sparql.findings import Finding, FormulaHit, TermKind, write_findings
from sparql.ranking.evidence import Evidence
from sparql.requests import FAINT_SCORE

# A formula hit is worth this many of the best term when the paragraph to show is chosen.
FORMULA_WORTH = 4.0
# Evidence below this share of a hit's best goes unmentioned.
WORTH_MENTIONING = 0.3
# Beside a name, a weaker hit than this is more likely chance than the law at work.
SLIGHT_HIT = 0.12
NEARLY_AS_STRONG = 0.8
TERMS_SHOWN = 8


class Explanation(NamedTuple):
    row: int
    findings: list[Finding]
    # The ids of the documents that were folded into this one.
    duplicates: list[str]

    def dumps(self) -> str:
        return write_findings(self.findings, self.duplicates)


def explain(
    index: Index, evidence: list[Evidence], scores: Floats, documents: Ints, duplicates: Mapping[int, list[int]]
) -> Iterator[Explanation]:
    """`scores` are by passage. A whole page of documents is explained at once, since each look-up has a fixed cost."""
    firsts, lasts = index.first_passages[documents].tolist(), index.first_passages[documents + 1].tolist()
    passages = np.array([a + scores[a:b].argmax() for a, b in zip(firsts, lasts, strict=True)])
    starts, ends = index.first_paragraphs[passages], index.first_paragraphs[passages + 1]
    rows = spread(starts, ends).astype(np.int32)
    views = [_View(index, part, rows, passages) for part in evidence]
    done = 0
    for at, (document, size) in enumerate(zip(documents.tolist(), (ends - starts).tolist(), strict=True)):
        own = slice(done, done + size)
        done += size
        relevant = _worth_mentioning(views, at)
        worth = sum((view.worth[own] * view.scores[at] for view in relevant), np.zeros(size))
        if passages[at] == firsts[at]:
            # The first row of a document is its title, which is shown only if there is no other.
            worth[0] = -np.inf
        best = own.start + int(worth.argmax())
        findings = [view.finding(at, own, best) for view in relevant]
        yield Explanation(int(rows[best]), findings, [index.id(copy) for copy in duplicates.get(document, ())])


def _worth_mentioning(views: list["_View"], at: int) -> list["_View"]:
    """The strong evidence for one hit. Of the concepts that the query only may mean, the best one stays."""
    floor = WORTH_MENTIONING * max((view.scores[at] for view in views), default=0.0)
    relevant = [view for view in views if view.scores[at] > 0 and view.scores[at] >= floor]
    guess = max((view for view in relevant if view.is_guess), key=lambda view: view.scores[at], default=None)
    if guess and guess.scores[at] < FAINT_SCORE and not all(view.is_guess for view in relevant):
        guess = None
    return [view for view in relevant if view is guess or not view.is_guess]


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

    def finding(self, at: int, own: slice, shown: int) -> Finding:
        """The terms of the whole passage, and its strongest formula hit, from the paragraph shown if that is close."""
        terms: dict[TermKind, list[str]] = {}
        for number in np.flatnonzero(self._held[own].any(axis=0)).tolist():
            kind, term = self._terms[number]
            if len(terms.setdefault(kind, [])) < TERMS_SHOWN:
                terms[kind].append(term)
        place = own.start + int(self._strengths[own].argmax())
        place = shown if self._strengths[shown] >= NEARLY_AS_STRONG * self._strengths[place] else place
        hit = None
        if place in self._marks and (self._strengths[place] >= SLIGHT_HIT or "name" not in terms):
            strength, form, formula, level = self._marks[place]
            is_narrower = form in self._evidence.narrower_forms
            hit = FormulaHit(form, formula_iri(formula), Level(level).name.lower(), round(strength, 4), is_narrower)
        is_confirmed = self._passages[at] in self._evidence.confirmed
        return Finding(self._evidence.concept, round(self.scores[at], 4), terms, is_confirmed, hit)
