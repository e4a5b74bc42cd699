"""Search backwards: the concepts that a document uses. A tag is a `ranked` hit for the concept that scores enough."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypedDict

from pyoxigraph import NamedNode

from formulas.errors import GouguError
from formulas.patterns import tree_of
from kg.documents import has_document
from kg.store.generations import Generation
from kg.triples import facts_about, value, values
from kg.vocabulary import GG, SKOS, TERM, document_iri, term_of
from sparql.catalogue import describe
from sparql.engine.running import Row, select
from sparql.engine.templates import Value, compose
from sparql.question.meanings import meanings
from sparql.question.splitting import Formula
from sparql.question.understanding import affinities
from sparql.requests import TAG_SCORE
from sparql.results.hits import present

# Scoring every concept takes seconds, so one document is tried against those that its terms and formulas point to.
CANDIDATES_BY_TERMS = 40
CANDIDATE_FORMULAS = 300
CANDIDATE_PARAGRAPHS = 1000
CONCEPTS_AT_ONCE = 32


class Tag(TypedDict):
    iri: str
    name: str
    score: float
    # The paragraph that shows it best, and its place in the document.
    paragraph: str
    position: int
    reasons: list[str]
    evidence: list[dict[str, Any]]


def _named(concepts: Iterable[str]) -> list[tuple[Value, ...]]:
    return [("named", NamedNode(concept), "", 1) for concept in sorted(concepts)]


def _tags(generation: Generation, rows: list[Row], language: str) -> Iterator[tuple[str, Tag]]:
    names = {iri: describe(generation, iri, language)["name"] for iri in {row["concept"] for row in rows}}
    for row, hit in zip(rows, present(generation, rows, language), strict=True):
        tag = Tag(
            iri=row["concept"],
            name=names[row["concept"]],
            score=hit["score"],
            paragraph=hit["paragraph"],
            position=hit["position"],
            reasons=hit["reasons"],
            evidence=hit["evidence"],
        )
        yield hit["id"], tag


def tags_of(generation: Generation, document_id: str, language: str = "zh", least: float = TAG_SCORE) -> list[Tag]:
    """The surest first."""
    if not has_document(generation.triples, document_id):
        raise GouguError(f"no document has the id {document_id}")
    document = NamedNode(document_iri(document_id))
    query = compose("tags", concepts=_named(_candidates(generation, document)), document=document, least=least)
    return [tag for _, tag in _tags(generation, select(generation, query), language)]


def _candidates(generation: Generation, document: NamedNode) -> set[str]:
    triples, lexicon = generation.triples, generation.lexicon
    # IRIs are sorted as text, so a sample of them is spread over the whole document.
    iris = sorted(values(triples, document, GG.has_paragraph))
    paragraphs = list(map(NamedNode, iris[:: 1 + len(iris) // CANDIDATE_PARAGRAPHS]))
    predicates = {quad.predicate.value for paragraph in paragraphs for quad in facts_about(triples, paragraph)}
    terms = sorted(term_of(iri) for iri in predicates if iri.startswith(TERM.iri))
    found = {concept for concept, _ in affinities(lexicon, terms).most_common(CANDIDATES_BY_TERMS)}
    found.update(concept for term in terms for concept in lexicon.names.get(term, []))
    formulas = {iri for paragraph in paragraphs for iri in values(triples, paragraph, GG.has_formula)}
    sources = sorted((value(triples, NamedNode(iri), GG.latex) for iri in formulas), key=lambda s: (-len(s), s))
    for latex in [source for source in sources if "=" in source or ">" in source][:CANDIDATE_FORMULAS]:
        found.update(concept for concept, _ in meanings(generation, Formula(latex, tree_of(latex))))
    broader = {iri for concept in found for iri in values(triples, NamedNode(concept), SKOS.broaderTransitive)}
    return (found | broader).intersection(lexicon.concepts) | set(values(triples, document, GG.confirmed_tag))


def all_tags(generation: Generation, concepts: Iterable[str], language: str, least: float) -> Iterator[tuple[str, Tag]]:
    """Every document's tags of these concepts, with the document's id."""
    remaining = iter(concepts)
    while batch := list(islice(remaining, CONCEPTS_AT_ONCE)):
        query = compose("tagged_ids", concepts=_named(batch), least=least, explained=1)
        yield from _tags(generation, select(generation, query), language)


def tagged_documents(generation: Generation, concept: str) -> dict[str, float]:
    """The ids of the documents tagged with a concept, with their scores. Quicker than `all_tags`: no evidence."""
    rows = select(generation, compose("tagged_ids", concepts=_named([concept]), least=TAG_SCORE, explained=0))
    return {row["id"]: float(row["score"]) for row in rows}


def documents_of(generation: Generation, concepts: list[str]) -> dict[str, list[str]]:
    """The IRIs of the documents that are tagged with each concept."""
    found: dict[str, list[str]] = {concept: [] for concept in concepts}
    for row in select(generation, compose("concept_documents", concepts=_named(concepts), least=TAG_SCORE)):
        found[row["concept"]].append(row["document"])
    return found
