"""What one concept, formula or set of words gives each passage, with the rows that explain it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching.sfe import Level
from kg.index import Index
from kg.postings import Floats, Ints
from sparql.patterns import pattern_of, tree_of

# How much a term counts when it stands inside a longer one: 三角形 in 等腰三角形, but also 方差 in 平方差.
INSIDE = 0.5
# A hit's quality by level, when it keeps none of the form's letters and when it keeps them all.
_WITH_OTHER_LETTERS = np.array([0.0, 0.25, 0.2, 0.55, 1.0])
_WITH_SAME_LETTERS = np.array([0.0, 0.8, 0.55, 0.95, 1.0])
CONTAINED = 0.85
SIMILAR_DOCUMENTS = 200


class Marks(NamedTuple):
    """The hits of one form. The level of a hit that is only similar is NONE."""

    form: str
    paragraph: Ints
    formula: NDArray[np.uint64]
    level: NDArray[np.int8]
    strength: Floats


@dataclass
class Evidence:
    scores: Floats
    concept: str = ""
    marks: list[Marks] = field(default_factory=list)
    # By kind ("name", "narrower", "context" or "word"), the terms with their weights.
    terms: dict[str, dict[str, float]] = field(default_factory=dict)


def strongest(index: Index, marks: Marks) -> Floats:
    scores = index.zeros()
    np.maximum.at(scores, index.passage_of[marks.paragraph], marks.strength)
    return scores


def level_marks(index: Index, form: str, weakest: Level = Level.STRUCTURE) -> Marks:
    """Plain SFE: 3 for an exact hit, 2 for a renamed one and 1 for the structure alone."""
    found = index.occurrences(pattern_of(form), weakest)
    return Marks(form, found.paragraph, found.formula, found.level, found.level.astype(np.float64) - Level.INSTANCE)


def quality_marks(index: Index, form: str) -> Marks:
    """Hits at every level, from 0 to 1 by how much of the form they keep."""
    found = index.occurrences(pattern_of(form), Level.INSTANCE)
    least, most = _WITH_OTHER_LETTERS[found.level], _WITH_SAME_LETTERS[found.level]
    quality = (least + (most - least) * found.letters**2) * np.where(found.contained, CONTAINED, 1.0)
    return Marks(form, found.paragraph, found.formula, found.level, quality)


def similarity_marks(index: Index, form: str, documents: int, allowed: NDArray[np.bool_] | None) -> Marks:
    found = index.neighbours(pattern_of(form), documents, allowed)
    return Marks(form, found.paragraph, found.formula, np.zeros(len(found.formula), np.int8), found.similarity)


def formula_evidence(index: Index, form: str, allowed: NDArray[np.bool_] | None) -> Evidence:
    """For `ranked`: whether a passage holds the formula, and how like it its nearest one is."""
    matched, similar = quality_marks(index, form), similarity_marks(index, form, SIMILAR_DOCUMENTS, allowed)
    scores = 0.6 * strongest(index, matched) + 0.4 * strongest(index, similar) ** 2
    return Evidence(scores, marks=[matched, similar._replace(strength=similar.strength**2 / 2)])


def word_evidence(index: Index, words: list[str]) -> Evidence:
    """BM25, as a share of the most that these words could earn."""
    frequencies = index.frequencies(words)
    weights = index.rarity(frequencies) * (frequencies > 0)
    scores = index.bm25(words, weights / (weights.sum() or 1.0), INSIDE)
    return Evidence(scores, terms={"word": dict(zip(words, weights.tolist(), strict=True))})


def size_of(form: str) -> int:
    return tree_of(form).key.count(":") + tree_of(form).key.count("(")
