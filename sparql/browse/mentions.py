"""The paragraphs of a store that mention a name, which the ontology builder weighs its terms in."""

from collections.abc import Sequence

import numpy as np
from pyoxigraph import NamedNode

from kg.documents import read_paragraph
from kg.ingest.analysis import prose_of, read_formulas
from kg.store.generations import Generation
from kg.text.words import as_term
from kg.vocabulary import paragraph_iri


def top_paragraphs(generation: Generation, names: Sequence[str], top: int) -> list[str]:
    """The prose of the paragraphs that hold one of the names, best first by BM25."""
    found: dict[int, str] = {}
    for name in names:
        terms = list(dict.fromkeys(generation.lexicon.segmenter.cut(name)))
        # The store may cut a new name into words, so a paragraph with all of them is only a candidate.
        for row in _rows_with(generation, terms)[: 5 * top] if terms else ():
            if len(found) < top and as_term(name) in as_term(prose := _prose_at(generation, row)):
                found[row] = prose
    return list(found.values())


def _rows_with(generation: Generation, terms: list[str]) -> list[int]:
    index = generation.index
    rows, counts = np.unique(index.term_rows(terms)[0], return_counts=True)
    rows = rows[(counts == len(terms)) & index.live_passages[index.passage_of[rows]]]
    if not len(rows):
        return []
    scores = index.bm25(terms, index.rarity(index.frequencies(terms)), 1.0)[index.passage_of[rows]]
    return [int(row) for row in rows[np.argsort(-scores, kind="stable")]]


def _prose_at(generation: Generation, row: int) -> str:
    index = generation.index
    document = int(index.document_of[index.passage_of[row]])
    position = row - index.title_row(document) - 1
    paragraph = read_paragraph(generation.triples, NamedNode(paragraph_iri(index.id(document), position)))
    return prose_of(paragraph, read_formulas(paragraph))
