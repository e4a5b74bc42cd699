"""Fits the tagger's four models.

Publishers' labels teach which concept is the main one, and of which subject. They leave out most true tags, so the
probability of a tag is fitted on judged problems.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from benchmarks.fitting import banks
from benchmarks.fitting.judgements import MAIN, judgements
from benchmarks.fitting.learning import Array, any_right, fit, yes_or_no
from kg.schooling import SUBJECTS
from kg.store.generations import Generation
from kg.tags.candidates import Candidates, Gatherer
from kg.tags.deciding import Decision
from kg.tags.fitted import Model
from kg.tags.knowledge import Knowledge
from kg.tags.lookup import Tags
from kg.tags.tagger import tag_segment

# What it counts for to choose a concept under the labelled one. It may be the truth, but often it is not.
NARROWER_CREDIT = 0.3
PENALTIES = {"evidence": 0.01, "subject": 0.001, "main": 0.01, "uses": 0.01}


@dataclass
class Labelled:
    """A bank's passages. By candidate: its credit as the main concept, and its verdict, or -1 if it was not judged."""

    found: Candidates
    ids: list[str]
    subjects: Array
    credits: Array
    verdicts: Array


def labelled(bank: str, knowledge: Knowledge) -> Labelled:
    (segment,) = banks.opened(bank).index.segments
    found, concepts = _joined(list(Gatherer(segment, knowledge))), [*knowledge.strings["concepts"], ""]
    ids = [segment.id(document) for document in segment.document_of.tolist()]
    credits, verdicts = np.zeros(found.concepts.shape), np.full(found.concepts.shape, -1)
    for passage, (document, numbers) in enumerate(zip(ids, found.concepts.tolist(), strict=True)):
        named, below = banks.concepts_of(bank, document) if bank in banks.BANKS else ((), ())
        judged = judgements().get(document, {}) if bank in banks.BANKS or not document.startswith("tal") else {}
        for slot, concept in enumerate(concepts[number] for number in numbers):
            credits[passage, slot] = 1 if concept in named else NARROWER_CREDIT if concept in below else 0
            verdicts[passage, slot] = judged.get(concept, -1)
    if bank in banks.BANKS:
        subjects = np.array([list(SUBJECTS).index(banks.subject_of(bank, document)) for document in ids])
        return Labelled(found, ids, subjects, credits, verdicts)
    # Of a corpus with no labels, only the judged problems teach anything. Their words vote for their subject.
    kept = np.flatnonzero((verdicts >= 0).any(axis=1))
    found = _joined([found], kept)
    return Labelled(found, [ids[at] for at in kept], found.votes[:, 0].argmax(axis=1), credits[kept], verdicts[kept])


def retag(name: str, knowledge: Knowledge, models: dict[str, Model]) -> Generation:
    """Gives a collection the tags of other weights, in memory only."""
    generation = banks.opened(name)
    tables = [tag_segment(segment, knowledge, models) for segment in generation.index.segments]
    generation.tags = Tags(generation.index, tables, generation.triples)
    return generation


def _joined(parts: Sequence[Candidates], kept: Array | slice = slice(None)) -> Candidates:
    arrays = [np.concatenate([getattr(part, field.name) for part in parts])[kept] for field in fields(Candidates)[1:]]
    return Candidates(slice(0, len(arrays[0])), *arrays)


def _of(signals: dict[str, Array], chosen: Array) -> dict[str, Array]:
    return {name: signal[chosen] for name, signal in signals.items()}


def _evenly(groups: Array) -> Array:
    """Weights that add up to 1, and by which a large group counts only a little more than a small one."""
    weights = np.bincount(groups)[groups] ** -0.9
    return weights / weights.sum()


def fit_tagger(sets: Iterable[Labelled], knowledge: Knowledge) -> dict[str, Model]:
    sets = list(sets)
    subjects, credits, verdicts = (
        np.concatenate([getattr(own, name) for own in sets]) for name in ("subjects", "credits", "verdicts")
    )
    groups = subjects + len(SUBJECTS) * np.repeat(np.arange(len(sets)), [len(own.ids) for own in sets])
    models: dict[str, Any] = {}
    decision = Decision(_joined([own.found for own in sets]), knowledge, models)

    # A judged problem's main concepts are known better than a publisher's label tells them.
    is_known = (verdicts == MAIN).any(axis=1)
    credits = np.where(is_known[:, None], verdicts == MAIN, credits)
    groups = np.where(is_known, groups.max() + 1, groups)

    def fit_main(name: str, signals: dict[str, Array], allowed: Array) -> None:
        known = (credits * allowed).any(axis=1)
        loss = any_right((credits * allowed)[known], allowed[known], _evenly(groups[known]))
        models[name] = fit(_of(signals, known), loss, PENALTIES[name])

    fit_main("evidence", decision.evidence_signals, decision.found.concepts >= 0)
    is_subject = subjects[:, None] == np.arange(len(SUBJECTS))
    loss = any_right(is_subject, np.ones_like(is_subject), np.full(len(subjects), 1 / len(subjects)))
    models["subject"] = fit(decision.subject_signals, loss, PENALTIES["subject"])
    fit_main("main", decision.main_signals, decision.allowed)
    is_judged = (verdicts >= 0) & decision.allowed
    loss = yes_or_no(
        verdicts[is_judged] > 0, np.full(is_judged.sum(), 1 / is_judged.sum()), decision.uses_prior[is_judged]
    )
    models["uses"] = fit(_of(decision.uses_signals, is_judged), loss, PENALTIES["uses"])
    return models
