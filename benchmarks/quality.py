"""Ranking quality beside BM25 with RM3 feedback, in one run: `python -m benchmarks.quality [DATA]`.

Odd-numbered topics were used for tuning and even-numbered ones were not. The ablations drop one kind of clue from the
plans that the search queries make, or switch one step off; everything else is the product's own search.
"""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import bm25s
import jieba
import numpy as np

from kg.store.editing.indexing import index_paths
from kg.store.editing.opening import open_generation
from kg.store.generations import Generation, Store
from sparql import evaluation
from sparql.catalogue import describe
from sparql.evaluation import Judgements, Run
from sparql.question.understanding import understand
from sparql.ranking import concepts, feedback
from sparql.ranking.plans import Plan
from sparql.requests import MAX_LIMIT, Request

ROOT = Path(__file__).parents[1]
DEPTH = 1000
# Anserini's defaults for RM3.
FEEDBACK_DOCUMENTS, FEEDBACK_TERMS, ORIGINAL_WEIGHT = 10, 10, 0.5


def keyword_runs(documents: Path, topics: dict[str, str]) -> dict[str, Run]:
    """BM25 over jieba's search-mode words, without and with RM3."""

    def words(text: str) -> list[str]:
        return [word for word in jieba.cut_for_search(text.lower()) if word.isalnum()]

    with gzip.open(documents, "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    texts = [words(f"{record['title']}\n{record['text']}") for record in records]
    common = {
        word for word, count in Counter(w for text in texts for w in set(text)).items() if count > len(texts) / 10
    }
    index = bm25s.BM25()
    index.index(texts, show_progress=False)

    def ranked(weights: dict[str, float]) -> dict[int, float]:
        scores = sum((weight * index.get_scores([word]) for word, weight in weights.items()), np.zeros(len(texts)))
        return {int(at): float(scores[at]) for at in np.argsort(-scores, kind="stable")[:DEPTH] if scores[at] > 0}

    runs: dict[str, Run] = {"BM25": {}, "BM25+RM3": {}}
    for topic, query in topics.items():
        asked = {word: count / len(words(query)) for word, count in Counter(words(query)).items()}
        first, model = ranked(asked), Counter[str]()
        for at, score in list(first.items())[:FEEDBACK_DOCUMENTS]:
            model.update({w: score * n / len(texts[at]) for w, n in Counter(texts[at]).items() if w not in common})
        best = dict(model.most_common(FEEDBACK_TERMS))
        expanded = Counter({word: ORIGINAL_WEIGHT * weight for word, weight in asked.items()})
        expanded.update({word: (1 - ORIGINAL_WEIGHT) * weight / sum(best.values()) for word, weight in best.items()})
        for name, found in (("BM25", first), ("BM25+RM3", ranked(dict(expanded)))):
            runs[name][topic] = {records[at]["id"]: score for at, score in found.items()}
    return runs


@contextmanager
def without(*kinds: str) -> Iterator[None]:
    with patch("sparql.engine.functions.Plan", lambda clues: Plan(clue for clue in clues if clue.kind not in kinds)):
        yield


def ablations() -> dict[str, AbstractContextManager[object]]:
    return {
        "`ranked`": nullcontext(),
        "without formulas": without("form", "part", "narrower form"),
        "without context": without("term", "narrower term", "rival term", "rival name"),
        "without names": patch.multiple(concepts, NAME=0, NARROWER_NAME=0),
        "without narrower concepts": without("narrower name", "narrower term", "narrower form"),
        "without subject and stage": without("class", "stage"),
        "without feedback": patch.object(feedback, "GAIN", 0),
    }


def in_english(generation: Generation, topics: dict[str, str]) -> dict[str, str]:
    """The ontology's own English name of each topic, or the topic as it is."""
    named = {topic: understand(generation, query).named for topic, query in topics.items()}
    return {t: describe(generation, named[t][0].iri, "en")["name"] if named[t] else q for t, q in topics.items()}


def map_cells(run: Run, judgements: Judgements) -> str:
    scores = {int(topic): own["map"] for topic, own in evaluation.measure(run, judgements, {}).items()}
    halves = [[score for topic, score in scores.items() if topic % 2 in parities] for parities in ((0, 1), (1,), (0,))]
    return " | ".join(f"{fmean(half):.3f}" for half in halves)


def report(folder: Path) -> None:
    store = Store(ROOT / ".benchmarks" / f"quality-{folder.name}")
    index_paths(store, [folder / "documents.jsonl.gz"])
    generation = open_generation(store)
    topics, judgements = evaluation.read_topics(folder / "topics.tsv"), evaluation.read_judgements(folder / "qrels.txt")
    runs = keyword_runs(folder / "documents.jsonl.gz", topics)
    runs["`keyword`"] = evaluation.run_topics(generation, topics, Request("", "keyword", DEPTH))
    for name, change in ablations().items():
        with change:
            runs[name] = evaluation.run_topics(generation, topics, Request("", limit=DEPTH))
    runs["by English names"] = evaluation.run_topics(
        generation, in_english(generation, topics), Request("", limit=DEPTH)
    )
    print(f"\n| MAP on `{folder.name}` | All {len(topics)} | Odd (tuned on) | Even (not tuned on) |")
    print("| --- " * 4 + "|")
    for name, run in runs.items():
        print(f"| {name} | {map_cells(run, judgements)} |")
    sets = {mode: evaluation.run_topics(generation, topics, Request("", mode, MAX_LIMIT)) for mode in ("sfe", "paper")}
    columns = ("precision", "recall", "extension", "keep", "error")
    print(f"\n| `{folder.name}` | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for mode, run in sets.items():
        means = evaluation.means(evaluation.measure(run, judgements, sets["sfe"]))
        print(f"| `{mode}` | {' | '.join(f'{means[column]:.3f}' for column in columns)} |")


def main() -> None:
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT.parent / "shared" / "data"
    for name in ("laws", "concepts"):
        report(data / name)


if __name__ == "__main__":
    main()
