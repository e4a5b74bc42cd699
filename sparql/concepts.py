"""How surely each passage uses a concept. A concept's hits and a document's tags both come from this score."""

from collections import defaultdict

import numpy as np

from kg.index import Index
from kg.vocabulary import term_of
from sparql.evidence import INSIDE, Evidence, quality_marks, strongest
from sparql.plans import Clue, Plan


def concept_evidence(index: Index, plan: Plan, concept: str) -> Evidence:
    names = [term_of(iri) for iri in plan.values("name", concept)]
    narrower = [term_of(iri) for iri in plan.values("narrower name", concept)]
    context = _weights(plan.clues("term", concept))
    terms = [term for term in context if term not in names]
    weights = np.array([context[term] for term in terms]) * index.rarity(index.frequencies(terms))
    support = index.bm25(terms, weights / (weights.sum() or 1), INSIDE)
    named = np.minimum(index.bm25(names, np.ones(len(names)), INSIDE), 1)
    marks = [quality_marks(index, form) for form in plan.values("form", concept)]
    formulas = index.zeros()
    for mark in marks:
        formulas = np.maximum(formulas, strongest(index, mark))
    scores = 0.4 * named + 0.3 * support + 0.3 * formulas * np.minimum(1, 0.2 + 4 * support)
    kinds = {"name": dict.fromkeys(names, 5.0), "context": dict(zip(terms, weights.tolist(), strict=True))}
    return Evidence(scores, concept, marks, kinds)


def _weights(clues: list[Clue]) -> dict[str, float]:
    weights: defaultdict[str, float] = defaultdict(float)
    for clue in clues:
        weights[term_of(clue.value)] += clue.weight
    return weights
