"""Scores a mode against TREC-style judgements: the usual measures, and those of Li, Xu and Tian."""

import logging
from collections.abc import Mapping, Set
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import ir_measures
from ir_measures import AP, Bpref, R, nDCG

from formulas.errors import GouguError
from kg.store.generations import Generation
from loaders.decoding import decode
from sparql.engine.running import select
from sparql.requests import Request
from sparql.search import prepare

log = logging.getLogger(__name__)

# By topic: the ids found, best first, with their scores.
Run = dict[str, dict[str, float]]
Judgements = dict[str, dict[str, int]]
Measures = dict[str, float]

_STANDARD = {AP: "map", nDCG @ 10: "ndcg@10", R @ 1000: "recall@1000", Bpref: "bpref"}


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = decode(path.read_bytes(), "").splitlines()
    return [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]


def read_topics(path: Path) -> dict[str, str]:
    topics: dict[str, str] = {}
    for number, line in _lines(path):
        fields = line.split("\t") if "\t" in line else line.split(maxsplit=1)
        if len(fields) < 2 or fields[0] in topics:
            raise GouguError(f"{path.name}, line {number}: expected a new topic id, a tab and the query")
        topics[fields[0].strip()] = fields[1].strip()
    return topics


def read_judgements(path: Path) -> Judgements:
    judgements: Judgements = {}
    for number, line in _lines(path):
        try:
            # A document id is often a file name, so it may hold spaces.
            topic, _, rest = line.split(maxsplit=2)
            document, grade = rest.rsplit(maxsplit=1)
            judgements.setdefault(topic, {})[document] = int(float(grade))
        except (ValueError, OverflowError):
            raise GouguError(f"{path.name}, line {number}: expected a topic, 0, a document id and a grade") from None
    return judgements


def run_topics(generation: Generation, topics: Mapping[str, str], template: Request) -> Run:
    run: Run = {}
    for topic, query in topics.items():
        try:
            rows = select(generation, prepare(generation, replace(template, query=query))[1])
        except GouguError as error:
            log.warning("topic %s counts as finding nothing: %s", topic, error)
            rows = []
        run[topic] = {row["id"]: float(row["score"]) for row in rows}
    return run


def set_measures(found: Set[str], relevant: Set[str], by_sfe: Set[str]) -> Measures:
    """Over the returned set. Extension and keep split the correct documents by whether plain SFE found them too."""
    correct, size = found & relevant, len(found) or 1
    return {
        "precision": len(correct) / size,
        "recall": len(correct) / (len(relevant) or 1),
        "extension": len(correct - by_sfe) / size,
        "keep": len(correct & by_sfe) / size,
        "error": len(found - relevant) / size,
    }


def measure(run: Run, judgements: Judgements, baseline: Run) -> dict[str, Measures]:
    """By topic, for the topics of the run that have a relevant document."""
    relevant = {topic: {d for d, grade in judgements.get(topic, {}).items() if grade > 0} for topic in run}
    topics = [topic for topic in run if relevant[topic]]
    if not topics:
        raise GouguError("no topic has a relevant document in the judgements; check that their topic ids agree")
    results = {topic: dict.fromkeys(_STANDARD.values(), 0.0) for topic in topics}
    # Scored by rank, since trec_eval would break ties in its own way.
    ranked = {topic: {document: -float(rank) for rank, document in enumerate(run[topic])} for topic in topics}
    for metric in ir_measures.iter_calc(list(_STANDARD), {topic: judgements[topic] for topic in topics}, ranked):
        results[metric.query_id][_STANDARD[metric.measure]] = metric.value
    for topic in topics:
        results[topic] |= set_measures(run[topic].keys(), relevant[topic], baseline.get(topic, {}).keys())
    return results


def means(by_topic: Mapping[str, Measures]) -> Measures:
    return {name: fmean(own[name] for own in by_topic.values()) for name in next(iter(by_topic.values()))}


def trec_run(run: Run, name: str) -> str:
    return "".join(
        f"{topic} Q0 {'_'.join(document.split())} {rank} {score} {name}\n"
        for topic, found in run.items()
        for rank, (document, score) in enumerate(found.items(), 1)
    )
