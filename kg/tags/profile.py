"""Guesses the subject and the school stage of a document, for filters. What its title or columns say comes first."""

import re
from collections.abc import Iterable

from kg.text.lexicon import Lexicon
from kg.vocabulary import STAGES, SUBJECTS
from loaders.model import Document

SUBJECT_WORDS = {
    "mathematics": re.compile(r"数学|奥数|\bmath", re.IGNORECASE),
    "physics": re.compile(r"物理|\bphysics", re.IGNORECASE),
    "chemistry": re.compile(r"化学|\bchemistry", re.IGNORECASE),
}
STAGE_WORDS = {
    "primary": re.compile(r"小学|小升初|(?<![初高][中一二三])[一二三四五六1-6]年级|\bprimary\b", re.IGNORECASE),
    "junior": re.compile(r"初中|中考|初[一二三]|[七八九7-9]年级|\bjunior\b", re.IGNORECASE),
    "senior": re.compile(r"高中|高考|高[一二三]|必修|\bsenior\b|\bgaokao\b", re.IGNORECASE),
    "university": re.compile(r"大学(?!附)|考研|\buniversity\b", re.IGNORECASE),
}
# A problem uses the terms of every earlier stage too, so it belongs to the latest stage that has this share of them.
STAGE_SHARE = 0.35


def named_in(text: str, words: dict[str, re.Pattern[str]]) -> str:
    """The one subject or stage that the text names, if it names just one."""
    found = [name for name, pattern in words.items() if pattern.search(text)]
    return found[0] if len(found) == 1 else ""


def profile(document: Document, source_name: str, terms: Iterable[str], lexicon: Lexicon) -> tuple[str, str]:
    subject = stage = ""
    for label in (" ".join(value for _, value in document.metadata), document.title, source_name):
        subject = subject or named_in(label, SUBJECT_WORDS)
        stage = stage or named_in(label, STAGE_WORDS)
    if rows := lexicon.leaning(terms):
        votes = [sum(column) for column in zip(*rows, strict=True)]
        subjects, stages = votes[: len(SUBJECTS)], votes[len(SUBJECTS) :]
        subject = subject or SUBJECTS[subjects.index(max(subjects))]
        stage = stage or [name for at, name in enumerate(STAGES) if sum(stages[at:]) >= STAGE_SHARE * sum(stages)][-1]
    return subject, stage
