"""Turns the rows of a search into hits: the paragraph, the reasons in plain words, and the spans to highlight."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypedDict

from pyoxigraph import NamedNode

from formulas.matching.pairs import match
from formulas.matching.sfe import Level
from formulas.notation import Statement, read_span
from formulas.patterns import tree_of
from kg.documents import read_place, read_spans
from kg.store.generations import Generation
from kg.text.words import find_term, fold
from kg.triples import value, writable
from kg.vocabulary import GG, SKOS, formula_iri, place_of, stable_hash
from loaders.model import Span
from sparql.catalogue import in_language, texts
from sparql.engine.running import Row
from sparql.findings import Finding, FormulaHit, read_findings
from sparql.results.reasons import reasons_for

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


def present(generation: Generation, rows: list[Row], language: str) -> list[Hit]:
    name_of = cache(partial(_name, generation, language))
    hits = []
    for row in rows:
        node = NamedNode(row["paragraph"])
        text = value(generation.triples, node, GG.text)
        spans = list(read_spans(value(generation.triples, node, GG.spans)))
        findings, duplicates = read_findings(row["evidence"])
        highlights = _term_highlights(text, findings)
        for at, finding in enumerate(findings):
            if finding.hit:
                latex, marks = _locate(generation, node, text, finding.hit)
                findings[at] = replace(finding, hit=replace(finding.hit, latex=latex))
                highlights += marks
        hits.append(
            Hit(
                id=row["id"],
                title=row["title"],
                score=float(row["score"]),
                paragraph=text,
                reasons=reasons_for(findings, name_of, language),
                position=place_of(row["paragraph"])[1],
                spans=spans,
                highlights=_without_overlaps(highlights),
                evidence=[finding.as_json() for finding in findings],
                duplicates=duplicates,
            )
        )
    return hits


def _name(generation: Generation, language: str, concept: str) -> str:
    return in_language(texts(generation, NamedNode(concept), SKOS.prefLabel), language) or concept


def _term_highlights(text: str, findings: list[Finding]) -> list[Highlight]:
    folded = fold(text)
    terms = {term for finding in findings for terms in finding.terms.values() for term in terms}
    return [Highlight(start=start, end=end, kind="term") for term in terms for start, end in find_term(term, folded)]


def _locate(generation: Generation, paragraph: NamedNode, text: str, hit: FormulaHit) -> tuple[str, list[Highlight]]:
    """The LaTeX to quote for a formula hit, and its matched part if it is in this paragraph."""
    latex = value(generation.triples, NamedNode(hit.formula), GG.latex)
    if not (place := read_place(generation.triples, paragraph, hit.formula)):
        return latex, []
    start, source = place[0], text[place[0] : place[1]]
    parts: Sequence[tuple[int, int]] = [(0, len(source))]
    is_match = Level.NONE < Level[hit.level.upper()] <= Level.EXACT
    # Parsing is most of the cost of a hit, so a whole formula that is spelt as expected is not read again.
    if source != latex or (is_match and source != hit.form):
        statements = read_span(source).statements
        if len(statements) == 1 and formula_iri(stable_hash(writable(statements[0].tree.key))) == hit.formula:
            found = is_match and match(tree_of(hit.form), statements[0].tree, Level.INSTANCE)
            parts = found.spans if found else parts
            latex = _quotation(statements[0], source, parts)
    return latex, [Highlight(start=start + at, end=start + until, kind="formula") for at, until in parts]


def _quotation(statement: Statement, source: str, parts: Sequence[tuple[int, int]]) -> str:
    """Of a long derivation, only the stretch that matched."""
    stretch = source[min(at for at, _ in parts) : max(until for _, until in parts)]
    if len(source) > QUOTED_LENGTH and 2 * len(stretch) < len(source):
        reading = read_span(stretch)
        if reading.parsed and len(reading.statements) == 1:
            return reading.statements[0].latex
    return statement.latex


def _without_overlaps(highlights: list[Highlight]) -> list[Highlight]:
    kept: list[Highlight] = []
    for highlight in sorted(highlights, key=lambda h: (h["start"], -h["end"], h["kind"])):
        if not kept or highlight["start"] >= kept[-1]["end"]:
            kept.append(highlight)
    return kept
