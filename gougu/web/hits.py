"""What a page shows of a hit's document beside the paragraph that matched. A long document is never read whole."""

from dataclasses import dataclass
from functools import cache

from pyoxigraph import NamedNode

from gougu.web.problems import ANSWER_ROLES, begins_problem, guess_question, is_heading, is_one_problem
from kg.documents import read_paragraph
from kg.store.generations import Generation
from kg.triples import value
from kg.vocabulary import GG, document_iri, paragraph_iri
from loaders.model import Paragraph
from sparql.results.hits import Hit

# How far back the start of a problem is looked for, in paragraphs.
LONGEST_PROBLEM = 60


@dataclass(frozen=True)
class Shown:
    hit: Hit
    source: str
    paragraph: Paragraph
    # Where the problem that holds the paragraph starts, and its statement if the paragraph is not that.
    start: int
    statement: list[Paragraph]
    # The options of a stem, or the text under a heading.
    following: list[Paragraph]


def shown(generation: Generation, hit: Hit) -> Shown:
    triples, position = generation.triples, hit["position"]

    @cache
    def paragraph(at: int) -> Paragraph:
        return read_paragraph(triples, NamedNode(paragraph_iri(hit["id"], at)))

    file = value(triples, NamedNode(document_iri(hit["id"])), GG.source)
    source = value(triples, NamedNode(file), GG.name) if file else ""
    start, own, after = 0, paragraph(position), paragraph(position + 1)
    if not (is_whole := is_one_problem(hit["id"], source)):
        earlier = range(position, max(position - LONGEST_PROBLEM, -1), -1)
        start = next((at for at in earlier if not at or begins_problem(paragraph(at - 1), paragraph(at))), position)
    opening = map(paragraph, range(start, min(position, start + 3))) if is_whole or own.role else []
    statement = [p for p in opening if p.role not in ANSWER_ROLES and not is_heading(p)]
    following = [after] if after.text and (after.role == "option" or is_heading(own)) else []
    return Shown(hit, source, own, start, statement[: 2 if own.role else guess_question(statement)], following)
