"""What one concept, formula or set of words gives each passage, with the rows that explain it."""

from dataclasses import dataclass, field

import numpy as np

from kg.index.lookup import Index, Marks, Mask
from kg.index.postings import Floats
from sparql.findings import TermKind

# How much a term counts when it stands inside a longer one: 三角形 in 等腰三角形, but also 方差 in 平方差.
INSIDE = 0.5
SIMILAR_DOCUMENTS = 200
# The share of a formula's score that comes from holding it; the rest is from the likeness of the nearest formula.
HOLDING = 0.6


@dataclass
class Evidence:
    scores: Floats
    concept: str = ""
    marks: list[Marks] = field(default_factory=list)
    # By kind, the terms with their weights.
    terms: dict[TermKind, dict[str, float]] = field(default_factory=dict)
    # The passages of documents that a user tagged with the concept.
    confirmed: frozenset[int] = frozenset()
    # The forms that belong to narrower concepts.
    narrower_forms: frozenset[str] = frozenset()
    # Whether the query only may mean the concept. A hit mentions the one guess that fits it best, if any does.
    is_guess: bool = False


def strongest(index: Index, marks: Marks) -> Floats:
    scores = index.zeros()
    np.maximum.at(scores, index.passage_of[marks.paragraph], marks.strength)
    return scores


def formula_evidence(index: Index, form: str, allowed: Mask | None) -> Evidence:
    matched, similar = index.qualities(form), index.neighbours(form, SIMILAR_DOCUMENTS, allowed)
    scores = HOLDING * strongest(index, matched) + (1 - HOLDING) * strongest(index, similar) ** 2
    return Evidence(scores, marks=[matched, similar._replace(strength=similar.strength**2 / 3)])


def word_evidence(index: Index, words: list[str]) -> Evidence:
    """BM25, as a share of the most that these words could earn."""
    frequencies = index.frequencies(words)
    weights = index.rarity(frequencies) * (frequencies > 0)
    scores = index.bm25(words, weights / (weights.sum() or 1.0), INSIDE)
    return Evidence(scores, terms={"word": dict(zip(words, weights.tolist(), strict=True))})
