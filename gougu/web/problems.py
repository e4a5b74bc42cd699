"""Which paragraphs of a document make up one problem, and which of those are its answer?"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from loaders.formats import FORMATS, suffix_of
from loaders.model import Document, Paragraph
from loaders.text.roles import number_of

ANSWER_ROLES = ("answer", "solution")
_ASKS = re.compile(
    r"[?？]|(?<![要需可])求(?!得)|试证|证明|写出|判断|计算|是否|多少|_\\?_\\?_|[(（]\s*[)）]"
    r"|\b(?:[Ff]ind|[Cc]ompute|[Cc]alculate|[Dd]etermine|[Pp]rove|[Ss]how|[Ss]olve|[Ee]valuate|[Ss]implify)\b"
)
_LEADS_ON = re.compile(r"(?:[:：]|求|求证|证明|\bthat)[\s$]*\Z")
_CAPTION = re.compile(r"\s*(?:图.{0,3}|(?i:fig(?:ure|\.)).{0,5})?\s*")
_PART = re.compile(r"[\s$]*[(（]\s*(\d|[ⅠⅡⅢⅣ]|[iI]{1,3}|[a-e])\s*[)）]")


class Problem(NamedTuple):
    """Paragraphs `start` to `end`. In a lesson, what stands under one heading counts as a problem."""

    start: int
    end: int


def problems_of(document: Document, source: str) -> list[Problem]:
    paragraphs = document.paragraphs
    if is_one_problem(document.id, source):
        return [Problem(0, len(paragraphs))]
    starts = [at for at, pair in enumerate(pairwise(paragraphs), 1) if begins_problem(*pair)]
    return [Problem(*pair) for pair in pairwise([0, *starts, len(paragraphs)])]


def is_record(source: str) -> bool:
    form = FORMATS.get(suffix_of(source))
    return bool(form and form.holds == "records")


def is_one_problem(document_id: str, source: str) -> bool:
    """A record of a question bank, or a problem split from a paper."""
    return is_record(source) or document_id.startswith(source + "#")


def is_heading(paragraph: Paragraph) -> bool:
    return bool(paragraph.heading) and paragraph.text == paragraph.heading and not paragraph.role


def begins_problem(before: Paragraph, paragraph: Paragraph) -> bool:
    # A heading belongs with what follows it.
    if paragraph.role in ("option", *ANSWER_ROLES) or is_heading(before):
        return False
    is_after_answer = before.role in ANSWER_ROLES and not _PART.match(paragraph.text)
    return is_after_answer or paragraph.heading != before.heading or number_of(paragraph.text[:40]) is not None


def guess_question(paragraphs: Sequence[Paragraph]) -> int:
    """How many paragraphs the question takes, where nothing marks the solution.

    It runs to the first that asks something, and on over figures, further numbered parts, and what a colon leads to.
    """
    texts = [paragraph.text for paragraph in paragraphs]
    length = next((at + 1 for at, text in enumerate(texts) if _ASKS.search(text)), min(1, len(texts)))
    last = "\n".join(texts[:length])
    parts = {part[1] for part in map(_PART.match, last.split("\n")) if part}
    for text in texts[length:]:
        if part := _PART.match(text):
            if part[1] in parts:
                break
            parts.add(part[1])
        elif not (_CAPTION.fullmatch(text) or _LEADS_ON.search(last)):
            break
        last = last if _CAPTION.fullmatch(text) else text
        length += 1
    return length
