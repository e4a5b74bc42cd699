"""How good the ranking and the tags are. For each collection, the weights are fitted anew on the others.

Everything else is the product's own search and tagger. The peer is BM25 with RM3 feedback.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import bm25s
import jieba
import numpy as np

from benchmarks.fitting import banks, tag_quality
from benchmarks.fitting.ranker import Judged, fit_ranker, judged_topics, ranked_run
from benchmarks.fitting.tagger import fit_tagger, labelled, retag
from benchmarks.measuring import print_table
from kg.store.generations import KNOWLEDGE
from kg.tags.fitted import Model
from kg.tags.knowledge import Knowledge
from sparql import evaluation
from sparql.evaluation import Judgements, Run
from sparql.requests import MAX_LIMIT, Request

DEPTH = 1000
# These share many of their problems, so each is left out together with the other.
TWINS = {"tal": "concepts", "concepts": "tal"}
# The signals that each ablation sets to 0, by how their names begin.
ABLATIONS = {
    "tags": ("tagged", "probability", "main", "candidate", "suggested", "concepts of"),
    "formulas": ("formulas",),
    "wording": ("wording",),
    "feedback": ("like the best", "regression", "concepts of"),
}
# Anserini's defaults for RM3.
FEEDBACK_DOCUMENTS, FEEDBACK_TERMS, ORIGINAL_WEIGHT = 10, 10, 0.5


def keyword_runs(name: str, topics: dict[str, str]) -> dict[str, Run]:
    """BM25 over jieba's search-mode words, without and with RM3."""

    def words(text: str) -> list[str]:
        return [word for word in jieba.cut_for_search(text.lower()) if word.isalnum()]

    records = banks.records_of(name)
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
        for run, found in (("BM25", first), ("BM25+RM3", ranked(dict(expanded)))):
            runs[run][topic] = {records[at]["id"]: score for at, score in found.items()}
    return runs


@contextmanager
def ranking_by(models: dict[str, Model], without: tuple[str, ...] = ()) -> Iterator[None]:
    kept = {
        name: {signal: 0.0 if signal.startswith(without) else weight for signal, weight in model.items()}
        for name, model in models.items()
    }
    with patch("sparql.ranking.scoring.weights", lambda: kept):
        yield


def read_topics(name: str) -> tuple[dict[str, str], Judgements]:
    folder = banks.folder_of(name)
    return evaluation.read_topics(folder / "topics.tsv"), evaluation.read_judgements(folder / "qrels.txt")


def mean_precision(run: Run, judgements: Judgements, depth: int = DEPTH) -> str:
    cut = {topic: dict(list(found.items())[:depth]) for topic, found in run.items()}
    return f"{evaluation.means(evaluation.measure(cut, judgements, {}))['map']:.3f}"


def ranking_row(name: str, judged: dict[str, list[Judged]], ablations: dict[str, tuple[str, ...]]) -> list[object]:
    topics, judgements = read_topics(name)
    models = fit_ranker(own for other in judged if other not in (name, TWINS.get(name)) for own in judged[other])
    runs = []
    for without in ((), *ablations.values()):
        with ranking_by(models, without):
            runs.append(ranked_run(banks.opened(name), topics, DEPTH))
    cells = [mean_precision(run, judgements) for run in (*keyword_runs(name, topics).values(), *runs)]
    return [name, len(topics), *cells[:3], mean_precision(runs[0], judgements, 200), *cells[3:]]


def report_published_modes() -> None:
    columns, rows = ("precision", "recall", "extension", "keep", "error"), []
    for name in ("laws", "concepts"):
        (topics, judgements), generation = read_topics(name), banks.opened(name)
        runs = {m: evaluation.run_topics(generation, topics, Request("", m, MAX_LIMIT)) for m in ("sfe", "paper")}
        for mode, run in runs.items():
            means = evaluation.means(evaluation.measure(run, judgements, runs["sfe"]))
            rows.append([f"{name}, `{mode}`", *(f"{means[column]:.3f}" for column in columns)])
    print_table("The published modes", ["Means over topics", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ablations", action="store_true", help="also rank without each kind of signal")
    parser.add_argument("--sample", type=int, help="only print so many fresh problems of each subject, to be judged")
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    options = parser.parse_args()
    if options.sample:
        tag_quality.print_sample(options.sample, options.seed)
        return
    knowledge = Knowledge((banks.opened(banks.BANKS[0]).folder / KNOWLEDGE).read_bytes())
    sets = {bank: labelled(bank, knowledge) for bank in banks.TAGGED_SETS}
    tag_quality.report_judged(sets, knowledge)
    for name in banks.TOPIC_SETS:
        others = [own for bank, own in sets.items() if bank not in (name, TWINS.get(name))]
        retag(name, knowledge, fit_tagger(others, knowledge))
    tag_quality.report_banks(knowledge)
    tag_quality.report_absent_laws()
    judged = {name: judged_topics(name, banks.opened(name)) for name in banks.TOPIC_SETS}
    ablations = ABLATIONS if options.ablations else {}
    header = ["MAP", "Topics", "BM25", "BM25+RM3", "`ranked`", "Its top 200", *(f"Without {a}" for a in ablations)]
    print_table("Ranking", header, [ranking_row(name, judged, ablations) for name in banks.TOPIC_SETS])
    report_published_modes()


if __name__ == "__main__":
    main()
