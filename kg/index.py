"""A generation's segments as one index, with documents, passages and paragraphs numbered across them.

Statistics count live documents only, so no score depends on how the store came to hold what it holds.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching.index import Pattern
from formulas.matching.sfe import Level
from kg import postings
from kg.postings import Floats, Ints
from kg.segments import Segment, hashes_of, spread, starts_of

# BM25's usual constants.
K1, B = 1.2, 0.75

Mask = NDArray[np.bool_]


class Occurrences(NamedTuple):
    """Where a pattern matches: one row for each formula in each live paragraph."""

    paragraph: Ints
    formula: NDArray[np.uint64]
    level: NDArray[np.int8]
    contained: Mask
    letters: NDArray[np.float32]


class Neighbours(NamedTuple):
    paragraph: Ints
    formula: NDArray[np.uint64]
    similarity: Floats


def _joined(parts: Sequence[NDArray[Any]], kind: type) -> NDArray[Any]:
    return np.concatenate(parts, dtype=kind) if parts else np.empty(0, dtype=kind)


class Index:
    def __init__(self, segments: list[Segment]) -> None:
        self._segments = segments
        self._documents = starts_of([len(segment.live) for segment in segments])
        self._passages = starts_of([len(segment.document_of) for segment in segments])
        self._paragraphs = starts_of([len(segment.passage_of) for segment in segments])
        self.live: Mask = _joined([segment.live for segment in segments], np.bool_)
        self.document_of = self._shifted([segment.document_of for segment in segments], self._documents)
        self.passage_of = self._shifted([segment.passage_of for segment in segments], self._passages)
        self.first_passages = self._bounds([segment.first_passages for segment in segments], self._passages)
        self.first_paragraphs = self._bounds([segment.first_paragraphs for segment in segments], self._paragraphs)
        self.live_passages: Mask = self.live[self.document_of]
        self.size = int(self.live_passages.sum())
        lengths = _joined([segment.lengths for segment in segments], np.float64)
        average = max(lengths[self.live_passages].sum() / max(self.size, 1), 1.0)
        # The frequency at which a term earns half of its weight.
        self.halves: Floats = K1 * (1 - B + B * lengths / average)

    @staticmethod
    def _shifted(parts: list[Ints], offsets: Ints) -> Ints:
        return _joined([part + offset for part, offset in zip(parts, offsets, strict=False)], np.int32)

    def _bounds(self, parts: list[Ints], offsets: Ints) -> Ints:
        return np.append(self._shifted([part[:-1] for part in parts], offsets), offsets[-1:])

    def zeros(self) -> Floats:
        """A score for each passage."""
        return np.zeros(len(self.document_of))

    # Documents

    def id(self, document: int) -> str:
        segment, number = self._place(document)
        return segment.id(number)

    def _place(self, document: int) -> tuple[Segment, int]:
        at = int(self._documents.searchsorted(document, "right")) - 1
        return self._segments[at], document - self._documents.item(at)

    def sketches(self, documents: list[int]) -> NDArray[np.uint16]:
        return np.array([segment.sketches[number] for segment, number in map(self._place, documents)])

    def find(self, ids: Sequence[str]) -> Ints:
        return self._shifted([segment.find(ids).astype(np.int32) for segment in self._segments], self._documents)

    def title_row(self, document: int) -> int:
        """The row before the document's first paragraph."""
        return int(self.first_paragraphs[self.first_passages[document]])

    def best_of_passages(self, scores: Floats) -> Floats:
        if len(scores) == len(self.live):
            return scores
        best = np.zeros(len(self.live))
        np.maximum.at(best, self.document_of, scores)
        return best

    def best_documents(self, scores: Floats, count: int) -> list[int]:
        """The documents with the highest positive scores, ties broken by id."""
        found = np.flatnonzero(scores > 0)
        if len(found) > count:
            found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
        cuts = found.searchsorted(self._documents)
        best = []
        for at, segment in enumerate(self._segments):
            own = found[cuts[at] : cuts[at + 1]]
            own = own[np.lexsort((segment.id_ranks[own - self._documents[at]], -scores[own]))[:count]]
            best += own.tolist()
        if len(self._segments) > 1:
            best.sort(key=lambda document: (-scores[document], self.id(document)))
        return best[:count]

    # Terms

    def _ranges(self, terms: Sequence[str]) -> Iterator[tuple[int, Segment, Ints, Ints]]:
        hashes = hashes_of(terms)
        for at, segment in enumerate(self._segments):
            yield at, segment, *segment.term_ranges(hashes)

    def frequencies(self, terms: Sequence[str]) -> Ints:
        """How many passages hold each term."""
        counts = np.zeros(len(terms), dtype=np.int32)
        for _, segment, starts, ends in self._ranges(terms):
            rows = segment.term_paragraphs
            counts += postings.count_passages(starts, ends, rows, segment.passage_of, segment.live_passages)
        return counts

    def rarity(self, frequencies: NDArray[Any]) -> Floats:
        """Inverse document frequency, as in BM25."""
        result: Floats = np.log1p((self.size - frequencies + 0.5) / (frequencies + 0.5))
        return result

    def bm25(self, terms: Sequence[str], weights: Floats, inside: float) -> Floats:
        """For each passage, the sum of each term's weight times its saturated frequency."""
        scores = self.zeros()
        for at, segment, starts, ends in self._ranges(terms):
            own = slice(self._passages[at], self._passages[at + 1])
            rows = segment.term_paragraphs, segment.term_counts, segment.passage_of
            postings.add_bm25(scores[own], starts, ends, weights, *rows, self.halves[own], inside)
        return scores

    def term_rows(self, terms: Sequence[str]) -> tuple[Ints, NDArray[np.intp], NDArray[np.uint8]]:
        """Vectors B, cut down to some terms: paragraph, index of the term, and its count there."""
        paragraphs, which, counts = [], [], []
        for _, segment, starts, ends in self._ranges(terms):
            rows = spread(starts, ends)
            paragraphs.append(segment.term_paragraphs[rows])
            which.append(np.repeat(np.arange(len(terms)), ends - starts))
            counts.append(segment.term_counts[rows, 0])
        return self._shifted(paragraphs, self._paragraphs), _joined(which, np.intp), _joined(counts, np.uint8)

    def documents_with(self, terms: Sequence[str]) -> Mask:
        mask = np.zeros(len(self.live), dtype=np.bool_)
        mask[self.document_of[self.passage_of[self.term_rows(terms)[0]]]] = True
        return mask

    def holds(self, paragraphs: Ints, terms: Sequence[str]) -> Mask:
        """Whether each paragraph holds each term."""
        found = np.zeros((len(paragraphs), len(terms)), dtype=np.bool_)
        for at, segment, starts, ends in self._ranges(terms):
            own = (paragraphs >= self._paragraphs[at]) & (paragraphs < self._paragraphs[at + 1])
            wanted = paragraphs[own] - self._paragraphs[at]
            found[own] = postings.find_terms(starts, ends, segment.term_paragraphs, wanted)
        return found

    # Formulas

    def _places(self, at: int, formulas: NDArray[Any]) -> tuple[Ints, NDArray[np.uint64], NDArray[np.intp]]:
        segment = self._segments[at]
        paragraphs, which = segment.paragraphs_with(formulas)
        if segment.has_removed:
            live = segment.live_passages[segment.passage_of[paragraphs]]
            paragraphs, which = paragraphs[live], which[live]
        return paragraphs + self._paragraphs[at], segment.formula_hashes[formulas][which], which

    def occurrences(self, pattern: Pattern, weakest: Level) -> Occurrences:
        parts = []
        for at, segment in enumerate(self._segments):
            hits = segment.formulas.matches(pattern, weakest)
            paragraphs, hashes, which = self._places(at, hits.formula)
            parts.append((paragraphs, hashes, hits.level[which], hits.contained[which], hits.letters[which]))
        kinds = (np.int32, np.uint64, np.int8, np.bool_, np.float32)
        return Occurrences(*(_joined([part[at] for part in parts], kind) for at, kind in enumerate(kinds)))

    def neighbours(self, pattern: Pattern, documents: int, allowed: Mask | None) -> Neighbours:
        """The formulas most like the pattern, down to the best one of the `documents`-th document, ties included."""
        masks = self._formula_masks(allowed) if allowed is not None else self._live_formulas
        count = documents + documents // 2
        while True:
            found, floor = self._most_similar(pattern, count, masks)
            owners = self.document_of[self.passage_of[found.paragraph]]
            wanted = np.ones(len(owners), dtype=np.bool_) if allowed is None else allowed[owners]
            order = np.flatnonzero(wanted)[np.argsort(-found.similarity[wanted], kind="stable")]
            bests = -np.sort(-found.similarity[order[np.unique(owners[order], return_index=True)[1]]])
            cut = bests[documents - 1] if len(bests) >= documents else 0.0
            if cut >= floor:
                order = order[found.similarity[order] >= cut]
                return Neighbours(found.paragraph[order], found.formula[order], found.similarity[order])
            count *= 3

    def _most_similar(self, pattern: Pattern, count: int, masks: Sequence[Mask | None]) -> tuple[Neighbours, float]:
        """At least the best `count` formulas, and the similarity from which on none is missing."""
        parts, floor = [], 0.0
        for at, segment in enumerate(self._segments):
            formulas, scores = segment.formulas.top(pattern, count, masks[at], floor)
            if len(formulas) >= count:
                floor = max(floor, float(scores[count - 1]))
            paragraphs, hashes, which = self._places(at, formulas)
            parts.append((paragraphs, hashes, scores[which]))
        kinds = (np.int32, np.uint64, np.float64)
        return Neighbours(*(_joined([part[at] for part in parts], kind) for at, kind in enumerate(kinds))), floor

    @cached_property
    def _live_formulas(self) -> list[Mask | None]:
        return [segment.formulas_of(segment.live) if segment.has_removed else None for segment in self._segments]

    def _formula_masks(self, allowed: Mask) -> list[Mask | None]:
        parts = np.split(allowed & self.live, self._documents[1:-1])
        return [segment.formulas_of(part) for segment, part in zip(self._segments, parts, strict=False)]
