"""What one concept, formula or set of words gives each passage, with the rows that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from formulas.matching.sfe import Level
from kg.index.lookup import Index, Marks, Mask
from kg.index.postings import Floats
from sparql.findings import TermKind

# How much a term counts when it stands inside a longer one: 三角形 in 等腰三角形, but also 方差 in 平方差.
INSIDE = 0.5
# A translation may have other senses, so it counts a little less than the word that was typed.
TRANSLATED = 0.8
SIMILAR_DOCUMENTS = 200
# The share of a formula's score that comes from holding it; the rest is from the likeness of the nearest formula.
HOLDING = 0.6
# Look-alikes score up to the first, rearrangements from there to the second, and the formula itself from there to 1.
REARRANGED, ITSELF = 0.9, 0.95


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
    matched = matched._replace(strength=_in_band(matched.strength, matched.level == Level.EXACT))
    rearranged = index.rearrangements(form)
    rearranged = rearranged._replace(strength=REARRANGED + (ITSELF - REARRANGED) * rearranged.strength)
    scores = np.maximum(_in_band(scores, strongest(index, matched) >= ITSELF), strongest(index, rearranged))
    return Evidence(scores, marks=[matched, rearranged, similar._replace(strength=similar.strength**2 / 3)])


def _in_band(scores: Floats, is_itself: Mask) -> Floats:
    return np.where(is_itself, ITSELF + (1 - ITSELF) * scores, REARRANGED * scores)


def word_evidence(index: Index, words: list[str], translations: Sequence[tuple[str, str]] = ()) -> Evidence:
    """BM25, as a share of the most that these words could earn. A word and its translations are one word."""
    pairs = [(word, word) for word in words] + [(word, other) for word, other in translations if other not in words]
    terms = [term for _, term in pairs]
    owners = np.array([words.index(word) for word, _ in pairs], dtype=np.intp)
    frequencies = np.minimum(np.bincount(owners, index.frequencies(terms), len(words)), index.size)
    rarities = np.where(frequencies > 0, index.rarity(frequencies), 0.0)
    weights = rarities[owners]
    weights[len(words) :] *= TRANSLATED
    scores = np.minimum(index.bm25(terms, weights / (rarities.sum() or 1.0), INSIDE), 1.0)
    return Evidence(scores, terms={"word": dict(zip(terms, weights.tolist(), strict=True))})
