"""Equivalence keys beside SymPy, search for rearranged equations beside Approach0, and what the keys add to indexing.

`python -m benchmarks.equivalence [pairs] [search] [indexing]`; all three by default.
"""

import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

from benchmarks.approach0 import Approach0
from benchmarks.corpora import MATHS, SCHOOL, formulas, school_records, school_sample
from benchmarks.measuring import print_table
from benchmarks.sympy_algebra import RELATIONS, UndecidedError, are_equivalent, rearranged
from formulas.equivalence.keys import Keys, equivalence_key, keys_of
from formulas.matching.index import warm_up
from formulas.matching.sfe import features
from formulas.notation import Statement, parse_formula, read_span
from formulas.tree import Node
from kg.ingest.workers import Workers
from kg.store.editing.indexing import index_paths
from kg.store.editing.opening import open_generation
from kg.store.generations import Store
from sparql.requests import Request
from sparql.search import search

PAIRS = 5000
QUERIES = 200
# Approach0 takes minutes to index more.
EVERY = 4


def statements(text: str) -> list[Statement]:
    spans = [found.strip("$") for found in MATHS.findall(text)]
    return [statement for span in spans for statement in read_span(span).statements if statement.tree.children]


def is_algebra(tree: Node) -> bool:
    """An expression, or a relation of two sides, with a letter in it."""
    is_relation = tree.op in RELATIONS and len(tree.children) == 2
    return "var:" in tree.key and (is_relation or tree.op in ("add", "mul", "pow", "neg"))


def real_pairs(trees: list[Node], chance: random.Random) -> tuple[list[tuple[Node, Node]], list[tuple[Node, Node]]]:
    """Pairs with one key, at most three of a class, and near misses: the same shape and letters, with two keys."""
    classes, shapes = defaultdict(list), defaultdict(list)
    keys = {tree: equivalence_key(tree) for tree in trees}
    for tree, key in keys.items():
        classes[key].append(tree)
        sfe = features(tree)
        shapes[sfe.o, frozenset(sfe.v.split())].append(tree)
    equal, unequal = (
        [pair for group in groups.values() for pair in combinations(chance.sample(group, min(3, len(group))), 2)]
        for groups in (classes, shapes)
    )
    unequal = [(a, b) for a, b in unequal if keys[a] != keys[b]]
    return chance.sample(equal, PAIRS // 2), chance.sample(unequal, PAIRS // 2)


def measure_pairs() -> None:
    written = {s.tree: s.latex for record in school_records() for s in statements(record["text"]) if s.parsed}
    rows = []
    for is_equal, pairs in zip(
        (True, False), real_pairs(list(filter(is_algebra, written)), random.Random(1)), strict=True
    ):
        verdicts = Counter[bool]()
        for a, b in pairs:
            with suppress(UndecidedError):
                verdicts[agrees := are_equivalent(a, b) == is_equal] += 1
                if not agrees:
                    print(f"SymPy says {'not ' if is_equal else ''}equivalent: {written[a]}  and  {written[b]}")
        rows.append(("Equal" if is_equal else "Different", len(pairs), verdicts.total(), verdicts[True]))
    print_table("Keys beside SymPy", ("Keys", "Pairs", "Decided", "Agreed"), rows)
    print(f"\nAgreement: {sum(row[3] for row in rows) / sum(row[2] for row in rows):.2%}")


def rearranged_queries(by_problem: dict[str, list[Statement]], chance: random.Random) -> list[tuple[str, str]]:
    """Each with the problem that its original is from. That has two letters, since x=2 names no problem."""
    sources = {s.tree: id for id, own in by_problem.items() for s in own if s.parsed and s.tree.op == "eq"}
    equations = [tree for tree in sources if is_algebra(tree) and len(set(features(tree).v.split())) > 1]
    queries = []
    for equation in chance.sample(equations, len(equations)):
        with suppress(UndecidedError):
            if parse_formula(query := rearranged(equation, chance)) != equation:
                queries.append((query, sources[equation]))
        if len(queries) == QUERIES:
            break
    return queries


def measure_search() -> None:
    by_problem = {record["id"]: statements(record["text"]) for record in school_records()[::EVERY]}
    queries = rearranged_queries(by_problem, random.Random(2))
    # The peer gets the formulas already cut from the Chinese words between the dollars, which it cannot parse.
    peer = Approach0("school", lambda: [(id, [s.latex for s in own]) for id, own in by_problem.items() if own])
    runs = {"Approach0": [[id for id, _ in peer.search(query, 10)] for query, _ in queries]}
    with tempfile.TemporaryDirectory() as scratch:
        index_paths(store := Store(Path(scratch) / "store"), [school_sample(EVERY)])
        generation = open_generation(store)
        for mode in ("ranked", "formula"):
            results = [search(generation, Request(f"${query}$", mode)) for query, _ in queries]
            runs[f"`{mode}`"] = [[hit["id"] for hit in result["hits"]] for result in results]
    for (query, id), found in zip(queries, runs["`ranked`"], strict=True):
        if id not in found:
            print(f"`ranked` misses {id}: {query}")
    rows = [
        (
            name,
            *(
                f"{sum(id in ids[:k] for (_, id), ids in zip(queries, run, strict=True)) / QUERIES:.1%}"
                for k in (1, 10)
            ),
        )
        for name, run in runs.items()
    ]
    print_table(f"{QUERIES} rearranged equations, {len(by_problem):,} problems", ("System", "First", "Top 10"), rows)


def indexing_seconds(corpus: Path) -> tuple[float, float]:
    """The CPU time of indexing in one process, and the keys' part of it. Two runs would differ by more than that."""
    spent = 0.0

    def timed_keys(tree: Node) -> Keys:
        nonlocal spent
        start = time.thread_time()
        keys = keys_of(tree)
        spent += time.thread_time() - start
        return keys

    with tempfile.TemporaryDirectory() as scratch, patch("formulas.matching.packing.keys_of", timed_keys):
        start = time.process_time()
        index_paths(Store(Path(scratch) / "store"), [corpus], workers=Workers(processes=1))
        return time.process_time() - start, spent


def measure_indexing() -> None:
    # What is prepared once for an installation must not count.
    warm_up()
    indexing_seconds(school_sample(1000))
    times = {"School problems": indexing_seconds(SCHOOL), "Formula pool": indexing_seconds(formulas())}
    rows = [(name, f"{all:.1f}", f"{keys:.1f}", f"{keys / (all - keys):.1%}") for name, (all, keys) in times.items()]
    print_table("Indexing", ("Corpus", "CPU s", "Of which keys", "Growth"), rows)


if __name__ == "__main__":
    parts = {"pairs": measure_pairs, "search": measure_search, "indexing": measure_indexing}
    for name in sys.argv[1:] or parts:
        parts[name]()
