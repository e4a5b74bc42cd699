"""Vector A: a term's length-normalised frequency in an entry and in the top paragraphs found for its name.

The paper takes the top pages of a web search; here a store does that job. As there, the terms come from the entry.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from pyoxigraph import NamedNode

from kg.analysis import prose_of, read_formulas
from kg.builder.outline import Entry
from kg.documents import read_paragraph
from kg.store import Generation
from kg.vocabulary import paragraph_iri
from kg.words import Segmenter, as_term

MAX_TERMS = 16
# A word in more entries than this share tells none of them apart.
COMMON = 0.15

Vector = dict[str, float]


def vectors_of(entries: Sequence[Entry], known: Iterable[str], corpus: Generation | None, top: int) -> list[Vector]:
    """`known` are the terms of the ontology that these entries will join."""
    segmenter = Segmenter({*known, *(as_term(name) for entry in entries for name in entry.names)})
    texts = [Counter(segmenter.cut("|".join(sentence.text for sentence in entry.sentences))) for entry in entries]
    holders = Counter(term for text in texts for term in text)
    limit = max(COMMON * len(entries), 5)
    vectors = []
    for entry, own in zip(entries, texts, strict=True):
        names = Counter(filter(None, map(as_term, entry.names)))
        found = top_paragraphs(corpus, entry.names, top) if corpus else []
        counts = names + own + Counter(segmenter.cut("|".join(found)))
        telling = {
            term: counts[term] * math.log(1 + len(entries) / holders[term])
            for term in own
            if len(term) > 1 and not term[0].isdigit() and holders[term] <= limit
        }
        chosen = sorted(telling, key=lambda term: (-telling[term], term))[:MAX_TERMS]
        vectors.append({term: counts[term] / counts.total() for term in (*names, *chosen)})
    return vectors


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
