"""Turns the rows of a search into hits: the paragraph, the reasons in plain words, and the spans to highlight."""

import json
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, TypedDict

from pyoxigraph import NamedNode

from formulas.matching.pairs import match
from formulas.matching.sfe import Level
from formulas.notation import Statement, read_span
from kg.documents import read_spans, value
from kg.patterns import tree_of
from kg.store import Generation
from kg.vocabulary import GG, SKOS, formula_iri, number_of, place_of
from kg.words import find_term, fold
from loaders.model import Span
from sparql.catalogue import in_language, texts
from sparql.reasons import TERM_KINDS, reasons_for
from sparql.running import Row

QUOTED_LENGTH = 60


class Highlight(TypedDict):
    start: int
    end: int
    # "term", or "formula" for the matched part of one.
    kind: str


class Hit(TypedDict):
    id: str
    title: str
    score: float
    paragraph: str
    reasons: list[str]
    # The paragraph's place in its document, its formulas' sources as (start, end, origin), and what to mark in it.
    position: int
    spans: list[Span]
    highlights: list[Highlight]
    # What the reasons say, as data.
    evidence: list[dict[str, Any]]
    # The ids of near-duplicates that were folded into this hit.
    duplicates: list[str]


def present(generation: Generation, rows: list[Row], language: str, *, highlight: bool) -> list[Hit]:
    name_of = cache(partial(_name, generation, language))
    hits = []
    for row in rows:
        node = NamedNode(row["paragraph"])
        text = value(generation.triples, node, GG.text)
        spans = list(read_spans(value(generation.triples, node, GG.spans)))
        found = json.loads(row["evidence"])
        evidence = [part for part in found if "duplicates" not in part]
        for part in evidence:
            if "hit" in part:
                part["hit"]["latex"] = value(generation.triples, NamedNode(part["hit"]["formula"]), GG.latex)
        highlights = _formula_highlights(text, spans, evidence) + _term_highlights(text, evidence) if highlight else []
        hits.append(
            Hit(
                id=row["id"],
                title=row["title"],
                score=float(row["score"]),
                paragraph=text,
                reasons=reasons_for(evidence, name_of, language),
                position=place_of(row["paragraph"])[1],
                spans=spans,
                highlights=_without_overlaps(highlights),
                evidence=evidence,
                duplicates=[copy for part in found for copy in part.get("duplicates", [])],
            )
        )
    return hits


def _name(generation: Generation, language: str, concept: str) -> str:
    return in_language(texts(generation, NamedNode(concept), SKOS.prefLabel), language) or concept


def _term_highlights(text: str, evidence: list[dict[str, Any]]) -> list[Highlight]:
    folded = fold(text)
    terms = {term for part in evidence for kind in TERM_KINDS for term in part.get(kind, [])}
    return [Highlight(start=start, end=end, kind="term") for term in terms for start, end in find_term(term, folded)]


def _formula_highlights(text: str, spans: list[Span], evidence: list[dict[str, Any]]) -> list[Highlight]:
    """Also gives each hit its spelling in this paragraph; the store keeps only the first that it met."""
    highlights = []
    for hit in (part["hit"] for part in evidence if "hit" in part):
        # The span that holds the stored spelling is nearly always the one, and reading a span is the cost here.
        for start, end, _ in sorted(spans, key=lambda span: hit["latex"] not in text[span.start : span.end]):
            statements = read_span(text[start:end]).statements
            if own := [s for s in statements if formula_iri(number_of(s.tree.key)) == hit["formula"]]:
                found = match(tree_of(hit["form"]), own[0].tree, Level.INSTANCE) if hit["level"] != "none" else None
                parts = found.spans if found else [(own[0].start, own[0].end)]
                highlights += [Highlight(start=start + at, end=start + until, kind="formula") for at, until in parts]
                hit["latex"] = _quotation(own[0], text[start:end], parts)
                break
    return highlights


def _quotation(statement: Statement, source: str, parts: Sequence[tuple[int, int]]) -> str:
    """Of a long derivation, only the stretch that matched."""
    if len(statement.latex) > QUOTED_LENGTH and parts:
        stretch = read_span(source[min(at for at, _ in parts) : max(until for _, until in parts)])
        if stretch.parsed and len(stretch.statements) == 1:
            return stretch.statements[0].latex
    return statement.latex


def _without_overlaps(highlights: list[Highlight]) -> list[Highlight]:
    kept: list[Highlight] = []
    for highlight in sorted(highlights, key=lambda h: (h["start"], -h["end"], h["kind"])):
        if not kept or highlight["start"] >= kept[-1]["end"]:
            kept.append(highlight)
    return kept
