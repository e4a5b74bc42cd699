"""Guesses the subject and the school stage of a document, for filters. What its title or columns say comes first."""

from collections.abc import Iterable

from kg.schooling import STAGES, SUBJECTS, named_in
from kg.text.lexicon import Lexicon
from loaders.model import Document

# A problem uses the terms of every earlier stage too, so it belongs to the latest stage that has this share of them.
STAGE_SHARE = 0.35


def profile(document: Document, source_name: str, terms: Iterable[str], lexicon: Lexicon) -> tuple[str, str]:
    subject = stage = ""
    for label in (" ".join(value for _, value in document.metadata), document.title, source_name):
        subject = subject or named_in(label, SUBJECTS)
        stage = stage or named_in(label, STAGES)
    if rows := lexicon.leaning(terms):
        votes = [sum(column) for column in zip(*rows, strict=True)]
        subjects, stages = votes[: len(SUBJECTS)], votes[len(SUBJECTS) :]
        subject = subject or list(SUBJECTS)[subjects.index(max(subjects))]
        stage = stage or [name for at, name in enumerate(STAGES) if sum(stages[at:]) >= STAGE_SHARE * sum(stages)][-1]
    return subject, stage
