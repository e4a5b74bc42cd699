"""Which paragraphs of a document make up one problem, and which of those are its answer?"""

import re
from itertools import pairwise
from typing import NamedTuple

from kg.documents import Origin
from loaders.formats import FORMATS, suffix_of
from loaders.model import Document, Paragraph
from loaders.roles import number_of

ANSWER_ROLES = ("answer", "solution")
_ASKS = re.compile(
    r"[?？]|(?<![要需可])求(?!得)|试证|证明|写出|判断|计算|是否|多少|_\\?_\\?_|[(（]\s*[)）]"
    r"|\b(?:[Ff]ind|[Cc]ompute|[Cc]alculate|[Dd]etermine|[Pp]rove|[Ss]how|[Ss]olve|[Ee]valuate|[Ss]implify)\b"
)
_LEADS_ON = re.compile(r"(?:[:：]|求|求证|证明|\bthat)[\s$]*\Z")
_PART = re.compile(r"[\s$]*[(（]\s*(\d|[ⅠⅡⅢⅣ]|[iI]{1,3}|[a-e])\s*[)）]")


class Problem(NamedTuple):
    """Paragraphs `start` to `end`. In a lesson, what stands under one heading counts as a problem."""

    start: int
    end: int


def problems_of(document: Document, origin: Origin) -> list[Problem]:
    paragraphs = document.paragraphs
    if is_one_problem(document, origin):
        return [Problem(0, len(paragraphs))]
    starts = [at for at, pair in enumerate(pairwise(paragraphs), 1) if _begins_problem(*pair)]
    # A heading belongs with what follows it.
    edges = [0, *(at for at in starts if not is_heading(paragraphs[at - 1])), len(paragraphs)]
    return [Problem(*pair) for pair in pairwise(edges)]


def problem_at(document: Document, origin: Origin, position: int) -> Problem:
    problems = problems_of(document, origin)
    return next((problem for problem in problems if position < problem.end), problems[-1])


def is_record(origin: Origin) -> bool:
    form = FORMATS.get(suffix_of(origin.name))
    return bool(form and form.holds == "records")


def is_one_problem(document: Document, origin: Origin) -> bool:
    """A record of a question bank, or a problem split from a paper."""
    return is_record(origin) or document.id.startswith(origin.name + "#")


def is_heading(paragraph: Paragraph) -> bool:
    return bool(paragraph.heading) and paragraph.text == paragraph.heading and not paragraph.role


def _begins_problem(before: Paragraph, paragraph: Paragraph) -> bool:
    if paragraph.role in ("option", *ANSWER_ROLES):
        return False
    is_after_answer = before.role in ANSWER_ROLES and not _PART.match(paragraph.text)
    return is_after_answer or paragraph.heading != before.heading or number_of(paragraph.text[:40]) is not None


def guess_question(paragraphs: tuple[Paragraph, ...]) -> int:
    """How many paragraphs the question takes, where nothing marks the solution: up to the first that asks something,
    with its figures and its further numbered parts.
    """
    length = next((at + 1 for at, paragraph in enumerate(paragraphs) if _ASKS.search(paragraph.text)), 1)
    parts = {
        part[1] for paragraph in paragraphs[:length] for part in map(_PART.match, paragraph.text.split("\n")) if part
    }
    for before, paragraph in pairwise(paragraphs[length - 1 :]):
        part = _PART.match(paragraph.text)
        if not (part[1] not in parts if part else not paragraph.text.strip() or _LEADS_ON.search(before.text)):
            break
        parts.update(part.groups() if part else ())
        length += 1
    return length
