"""Formula search beside Approach0: NTCIR-12 bpref, the time of an engine call, and the cost of indexing.

`python -m benchmarks.formulas [--whole-pool]`. Both engines get the same formulas and queries, on one thread.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import ir_measures
import numpy as np

from benchmarks.approach0 import DATA, Approach0, collection, read_table
from formulas.errors import FormulaError
from formulas.matching.index import FormulaIndex, Pattern, warm_up, write_index
from formulas.matching.packing import pack
from formulas.matching.rearrangements import rearrangements
from formulas.matching.similarity.scoring import DEFAULT, Scoring, published
from formulas.notation import parse_formula, read_span
from formulas.tree import Node

DEPTH = 1000
ROUNDS = 5
GRADES = {"fully relevant": 3, "partly relevant": 1}
VARIANTS = {
    "Default": DEFAULT,
    "As published": published(),
    "Trees alone": replace(DEFAULT, gram_share=0.0),
    "Pieces alone": replace(DEFAULT, gram_share=1.0),
    "Three subtrees": replace(DEFAULT, betas=(1.0, 0.5, 0.25)),
    "All nodes weigh the same": replace(DEFAULT, named_weight=0, unwritten_weight=0),
    "No length penalty": replace(DEFAULT, length=lambda leaves, _: np.ones_like(leaves)),
}

Search = Callable[[str, int], list[tuple[str, float]]]


class Gougu:
    """An index of each distinct statement, as the store keeps. A formula scores as its best statement does."""

    def __init__(self, directory: Path, rows: list[tuple[str, str]]) -> None:
        start = time.process_time()
        sources: dict[Node, list[str]] = {}
        for name, latex in rows:
            for statement in read_span(latex).statements:
                sources.setdefault(statement.tree, []).append(name)
        parsed = time.process_time()
        write_index(directory, [(pack(list(sources)), np.ones(len(sources), np.bool_))])
        self.reading_seconds, self.writing_seconds = parsed - start, time.process_time() - parsed
        self.index = FormulaIndex(directory)
        self.names = list(sources.values())

    def search(self, latex: str, k: int, scoring: Scoring = DEFAULT) -> list[tuple[str, float]]:
        pattern = Pattern(query_tree(latex))
        numbers, scores = self.index.top(pattern, k, scoring=scoring)
        if len((moved := rearrangements(self.index, pattern)).formula):
            numbers, scores = np.append(numbers, moved.formula), np.append(scores, moved.score)
            order = np.argsort(-scores, kind="stable")
            numbers, scores = numbers[order], scores[order]
        best: dict[str, float] = {}
        for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
            for name in self.names[number]:
                best.setdefault(name, score)
            if len(best) >= k:
                break
        return list(best.items())[:k]

    def seconds(self, latex: str, k: int) -> float:
        start = time.perf_counter()
        self.search(latex, k)
        return time.perf_counter() - start


def query_tree(latex: str) -> Node:
    """A topic that does not parse is searched by the longest part that can be read."""
    try:
        return parse_formula(latex)
    except FormulaError:
        return max(read_span(latex).statements, key=lambda statement: len(statement.latex)).tree


def bpref(search: Search) -> dict[str, list[float]]:
    """For each grade, the bpref of each topic that has a formula of that grade, as trec_eval finds it."""
    topics = read_table("topics.tsv")
    run = {topic: dict(search(latex, DEPTH)) for topic, latex in topics}
    qrels = list(ir_measures.read_trec_qrels(str(DATA / "qrels.txt")))  # type: ignore[no-untyped-call]
    scores = {}
    for grade, least in GRADES.items():
        found = {row.query_id: row.value for row in ir_measures.iter_calc([ir_measures.Bpref(rel=least)], qrels, run)}
        scores[grade] = [found.get(topic, 0.0) for topic, _ in topics]
    return scores


def latencies(engines: Iterable[Gougu | Approach0], queries: list[str], k: int) -> list[np.ndarray]:
    """Each engine's median and p95 over the queries, in ms. Engines take turns, and a query keeps its best round."""
    rounds = [[[engine.seconds(latex, k) for engine in engines] for latex in queries] for _ in range(ROUNDS)]
    return list(np.percentile(np.min(rounds, axis=0), [50, 95], axis=0) * 1000)


def report(measure: str, ours: float, theirs: float, digits: int) -> None:
    print(f"| {measure} | {ours:.{digits}f} | {theirs:.{digits}f} | {ours / theirs:.2f} |")


def compare(ours: Gougu, peer: Approach0) -> None:
    print("| Measure | gougu | Approach0 | Ratio |\n| --- | --- | --- | --- |")
    quality, peer_quality = bpref(ours.search), bpref(peer.search)
    for grade in GRADES:
        report(f"bpref, {grade}", fmean(quality[grade]), fmean(peer_quality[grade]), 3)
    for kind, table in {"concrete": "topics.tsv", "wildcard": "wildcard-topics.tsv"}.items():
        for k in (10, DEPTH):
            times = latencies((ours, peer), [latex for _, latex in read_table(table)], k)
            for statistic, (own, theirs) in zip(("median", "p95"), times, strict=True):
                report(f"Top {k:,}, {kind} topics, {statistic}, ms", own, theirs, 2)
    report("Indexing, CPU s", ours.reading_seconds + ours.writing_seconds, peer.indexing_seconds, 1)
    for topic, latex in read_table("topics.tsv"):
        if not read_span(latex).parsed:
            print(f"\n{topic} does not parse, and was searched by its longest part.")
    print(f"\n{peer.formulas:,} formulas; {len(ours.index):,} distinct statements.")
    print(
        f"gougu read them in {ours.reading_seconds:.1f} s, and packed and indexed them in {ours.writing_seconds:.1f} s."
    )


def compare_variants(ours: Gougu) -> None:
    print("\n| Score | Fully relevant (odd, even topics) | Partly relevant (odd, even topics) |\n| --- | --- | --- |")
    for name, scoring in VARIANTS.items():
        grades = bpref(partial(ours.search, scoring=scoring)).values()
        cells = [f"{fmean(values):.3f} ({fmean(values[::2]):.3f}, {fmean(values[1::2]):.3f})" for values in grades]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare formula search with Approach0.")
    parser.add_argument("--whole-pool", action="store_true", help="index all of the pool, not its first 50,000")
    whole_pool = parser.parse_args().whole_pool
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        gougu = Gougu(Path(scratch), collection(whole_pool))
        compare(gougu, Approach0.of_pool(whole_pool))
        compare_variants(gougu)
