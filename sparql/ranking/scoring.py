"""Scores a plan in its mode: a number for each passage, and the evidence behind it."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from formulas.errors import GouguError
from formulas.matching.sfe import Level
from kg.facets import FACETS
from kg.index.lookup import Index, Mask
from kg.index.postings import Floats
from kg.vocabulary import facet, term_of
from sparql.ranking.concepts import concept_evidence
from sparql.ranking.evidence import Evidence, formula_evidence, in_bands, strongest, word_evidence
from sparql.ranking.plans import Plan
from sparql.ranking.support import Rows
from sparql.requests import TAG_SCORE

# Added to each part of a mixed query before they are multiplied, so that a missing part lowers a hit but keeps it.
MISSING = 0.1
# The share of a formula's score that depends on its being used in one of its meanings, and what a meaning earns alone.
MEANING = 0.45
MEANING_ALONE = 0.25
# The concept score at which a meaning is beyond doubt.
SURE = 0.75
# What the concepts that words suggest can add to the words themselves.
SUGGESTION = 0.6
FORMULA_DEPTH = 1000


class Scorer:
    def __init__(self, index: Index, plan: Plan, rows: Rows) -> None:
        self.index = index
        self.plan = plan
        self.rows = rows
        self.evidence: list[Evidence] = []
        self._concepts: dict[str, Evidence] = {}

    def scores(self) -> Floats:
        modes: dict[str, Callable[[], Floats]] = {
            "ranked": self._ranked,
            "paper": self._by_levels,
            "sfe": self._by_levels,
            "formula": self._by_similarity,
            "keyword": self._by_keywords,
        }
        mode = next(iter(self.plan.values("mode")), "ranked")
        if mode not in modes:
            raise GouguError(f"there is no mode {mode!r}; choose from {', '.join(modes)}")
        return modes[mode]()

    @cached_property
    def allowed(self) -> Mask | None:
        """The documents that pass the filters. Values of one filter are alternatives; different filters all apply."""
        groups = defaultdict(list)
        for kind, row in FACETS.items():
            for value in self.plan.values(kind):
                groups[kind, row.group(value)].append(facet(kind, value))
        masks = [self.index.documents_with(facets) for facets in groups.values()]
        for role in ("in section", "required"):
            if concepts := {clue.concept for clue in self.plan.every(role)} or self.plan.values(role):
                masks.append(self._tagged([concept for concept in concepts if self.plan.clues(role, concept)]))
        if excluded := self.plan.values("except"):
            masks.append(np.ones(len(self.index.live), dtype=np.bool_))
            masks[-1][self.index.find(excluded)] = False
        return np.logical_and.reduce(masks) if masks else None

    def _tagged(self, concepts: list[str]) -> Mask:
        best = self.index.zeros()
        for concept in concepts:
            evidence = self._concepts.get(concept) or concept_evidence(self.index, self.plan, concept)
            np.maximum(best, evidence.scores, out=best)
        return self.index.best_of_passages(best) >= TAG_SCORE

    def _noted(self, evidence: Evidence) -> Floats:
        self.evidence.append(evidence)
        return evidence.scores

    def _best_concept(self, role: str, by: str) -> Floats:
        best = self.index.zeros()
        for clue in self.plan.every(role):
            if clue.value == by:
                if clue.concept not in self._concepts:
                    self._concepts[clue.concept] = concept_evidence(self.index, self.plan, clue.concept)
                    self._noted(replace(self._concepts[clue.concept], is_guess=role != "named"))
                # A high power, so that the usual meaning of a formula comes well before the others.
                np.maximum(
                    best, clue.weight ** (4 if role == "meant" else 1) * self._concepts[clue.concept].scores, out=best
                )
        return best

    def _ranked(self) -> Floats:
        """The weighted geometric mean of the query's parts. Many parts of one kind share their weight."""
        names = sorted({clue.value for clue in self.plan.every("named")})
        parts = [(self._best_concept("named", name), len(names) ** -0.5) for name in names]
        forms = self.plan.values("formula")
        for form in forms:
            own = self._noted(evidence := formula_evidence(self.index, form, self.allowed))
            meant = np.minimum(self._best_concept("meant", form) / SURE, 1)
            scores = own * (1 - MEANING + MEANING * meant) + (1 - own) * MEANING_ALONE * meant**2
            parts.append((in_bands(self.index, evidence, scores), len(forms) ** -0.5))
        if words := self.plan.values("word"):
            translations = [(word, term_of(iri)) for word in words for iri in self.plan.values("translation", word)]
            own = self._noted(word_evidence(self.index, words, translations))
            suggested = self._best_concept("suggested", "")
            parts.append((own + (1 - own) * SUGGESTION * suggested, math.sqrt(len(words))))
        if len(parts) < 2:
            return parts[0][0] if parts else self.index.zeros()
        total = sum(weight * np.log1p(scores / MISSING) for scores, weight in parts)
        result: Floats = MISSING * np.expm1(total / sum(weight for _, weight in parts))
        return result

    def _by_levels(self) -> Floats:
        """The paragraphs that SPARQL found relevant; or SFE hits of the query's formulas, and then its keywords."""
        index, scores = self.index, self.index.zeros()
        for concept in sorted({clue.concept for clue in self.plan.every("relevant")}):
            clues = self.plan.clues("relevant", concept)
            rows = np.array([self.rows.of(clue.value) for clue in clues])
            by_row = np.zeros(len(index.passage_of) + 1)
            by_row[rows] = [clue.weight for clue in clues]
            own = index.zeros()
            np.maximum.at(own, index.passage_of, by_row[:-1])
            marks = [self.rows.marks(form) for form in self.plan.values("form", concept)]
            # Only a relevant paragraph can be shown, and the best of them.
            marks = [m._replace(strength=by_row[m.paragraph] * (100 + m.strength)) for m in marks]
            context = {term_of(clue.value): clue.weight for clue in self.plan.clues("term", concept)}
            scores = np.maximum(scores, self._noted(Evidence(own, concept, marks, {"context": context})))
        for form in self.plan.values("formula"):
            found = index.levels(form, Level.STRUCTURE)
            scores = np.maximum(scores, self._noted(Evidence(strongest(index, found), marks=[found])))
        if words := self.plan.values("word"):
            scores = scores + self._noted(word_evidence(index, words))
        return scores

    def _by_similarity(self) -> Floats:
        forms = self.plan.values("formula")
        # One formula needs only the documents asked for. A mean of several must not change from page to page.
        is_exact = len(forms) == 1 and not self.plan.setting("fold")
        depth = max(1, int(self.plan.setting("depth", FORMULA_DEPTH))) if is_exact else FORMULA_DEPTH
        scores = self.index.zeros()
        for form in forms:
            marks = [self.index.neighbours(form, depth, self.allowed), self.index.rearrangements(form)]
            best = np.maximum(*(strongest(self.index, found) for found in marks))
            scores += self._noted(Evidence(best, marks=marks)) / len(forms)
        return scores

    def _by_keywords(self) -> Floats:
        """BM25. A formula is a keyword too, found only as it is written."""
        words = self.plan.values("word")
        scores = self._noted(word_evidence(self.index, words)) * len(words)
        for form in self.plan.values("formula"):
            found = self.index.levels(form, Level.EXACT)
            scores = scores + self._noted(Evidence(strongest(self.index, found) / 3, marks=[found]))
        return scores
