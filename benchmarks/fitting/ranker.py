"""Fits the two models that order the hits of each kind of topic."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from pyoxigraph import Literal

from benchmarks.fitting import banks
from benchmarks.fitting.learning import Array, Loss, fit
from formulas.errors import GouguError
from kg.store.generations import Generation
from kg.tags.fitted import Model, apply, softmax
from sparql import evaluation
from sparql.engine.functions import Functions
from sparql.engine.running import select
from sparql.ranking.scoring import Scorer
from sparql.ranking.topics import KINDS, Topic
from sparql.requests import Request
from sparql.search import prepare

PENALTY = 0.01
# So many passages stand for a topic: the relevant ones, and the others that have most of its signals.
SAMPLE = 500


class Judged(NamedTuple):
    topic: Topic
    # By passage.
    is_relevant: Array
    weight: float


def judged_topics(name: str, generation: Generation) -> list[Judged]:
    folder, index, topics = banks.folder_of(name), generation.index, []
    queries, grades = evaluation.read_topics(folder / "topics.tsv"), evaluation.read_judgements(folder / "qrels.txt")
    for number, query in queries.items():
        relevant = index.find([document for document, grade in grades.get(number, {}).items() if grade > 0])
        is_relevant = np.isin(index.document_of, relevant)
        topics += [Judged(topic, is_relevant, len(queries) ** -0.75) for topic in _topics(generation, query)]
    return topics


def _topics(generation: Generation, query: str) -> list[Topic]:
    """The topic that the search's own SPARQL makes of a query, if it makes one."""
    found = []

    def scores(scorer: Scorer) -> Array:
        if scorer.plan.every("named") or scorer.plan.values("word"):
            found.append(scorer.topic())
        return scorer.index.zeros()

    with patch.object(Scorer, "scores", scores), suppress(GouguError):
        select(generation, prepare(generation, Request(query))[1])
    return found


def ranked_run(generation: Generation, topics: dict[str, str], depth: int) -> evaluation.Run:
    """The hits of `ranked`, read off each query's ranking. Explaining them would take most of the time."""
    run: evaluation.Run = {topic: {} for topic in topics}

    def count(functions: Functions, plan: Literal) -> Literal:
        scores = functions._ranking(plan).scores
        run[topic] = {generation.index.id(at): scores.item(at) for at in generation.index.best_documents(scores, depth)}
        return Literal(0)

    with patch.object(Functions, "count", count):
        for topic in topics:
            with suppress(GouguError):
                select(generation, prepare(generation, Request(topics[topic]))[1])
    return run


def _all_right(right: Array, allowed: Array, weights: Array) -> Loss:
    """Each relevant passage should stand above the irrelevant ones. Like MAP, this minds the top of the list most."""

    def loss(logits: Array) -> tuple[float, Array]:
        powers = softmax(np.where(allowed, logits, -1e4)) + 1e-30
        rivals = (powers * ~right).sum(axis=1, keepdims=True) / right.sum(axis=1, keepdims=True)
        won, each = powers / (powers + rivals), right * (weights / right.sum(axis=1))[:, None]
        lost = each * (1 - won)
        blame = powers * ~right / (powers * ~right).sum(axis=1, keepdims=True)
        return -float((each * np.log(won)).sum()), lost.sum(axis=1, keepdims=True) * blame - lost

    return loss


def _fit(samples: Iterable[tuple[Judged, dict[str, Array], Array, Array]]) -> Model:
    """From each topic's signals, its hits, and a rough order of them."""
    rows, right, allowed, weights = [], [], [], []
    for judged, signals, is_hit, rough in samples:
        chosen = np.argsort(-np.where(is_hit, rough + 1e3 * judged.is_relevant, -np.inf), kind="stable")[:SAMPLE]
        if (is_right := (judged.is_relevant & is_hit)[chosen]).any():
            rows.append({name: signal[chosen] for name, signal in signals.items()})
            right.append(is_right)
            allowed.append(is_hit[chosen])
            # The models have no say in the order of a law that is written out, so it teaches them nothing.
            weights.append(judged.weight * (1 - judged.topic.written_out))
    loss = _all_right(np.array(right), np.array(allowed), np.array(weights) / sum(weights))
    return fit({name: np.array([row[name] for row in rows]) for name in rows[0]}, loss, PENALTY, steps=30)


def fit_ranker(topics: Iterable[Judged]) -> dict[str, Model]:
    topics, models = list(topics), {}
    for kind in KINDS:
        own = [judged for judged in topics if judged.topic.kind == kind]
        first = _fit((j, j.topic.signals, j.topic.has_evidence, _rough(j.topic)) for j in own)
        models[f"{kind}, first"], models[f"{kind}, second"] = first, _fit(_with_feedback(j, first) for j in own)
    return models


def _rough(topic: Topic) -> Array:
    return sum(signal for name, signal in topic.signals.items() if not name.startswith(("other", "length")))


def _with_feedback(judged: Judged, first: Model) -> tuple[Judged, dict[str, Array], Array, Array]:
    topic, feedback = judged.topic, judged.topic.feedback(first)
    rough = apply(first, topic.signals) + sum(feedback.values())
    return judged, topic.signals | feedback, topic.is_hit(feedback), rough
