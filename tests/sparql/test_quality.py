"""A floor under the figures of `benchmarks.quality`, on a slice of one bank that is quick to index."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import pytest

from kg.schooling import SUBJECTS, called
from sparql import evaluation
from sparql.requests import Request
from sparql.tagging import tags_by_document

JUDGED = Path(__file__).parents[2] / "benchmarks" / "fitting" / "judgements.tsv"


@pytest.fixture(scope="module")
def verdicts():
    with JUDGED.open(encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if line.startswith("ck12")]
    return {id: (main.split(), used.split()) for id, main, used, _ in rows}


@pytest.fixture(scope="module")
def labels(shared):
    lines = (shared / "banks/ck12/labels.tsv").read_text(encoding="utf-8").splitlines()
    return {id: path.split(" > ") for id, path in (line.split("\t") for line in lines)}


@pytest.fixture(scope="module")
def bank(shared, store_of, verdicts):
    with gzip.open(shared / "banks/ck12/documents.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = enumerate(map(json.loads, lines))
        return store_of({own["id"]: own["text"] for at, own in records if at % 5 == 0 or own["id"] in verdicts})


def test_tags_are_mostly_right(bank, verdicts):
    found = tags_by_document(bank.generation, verdicts, "zh")
    tags = {id: [tag["iri"].rpartition(":")[2] for tag in own] for id, own in found}
    right = [tag in verdicts[id][0] + verdicts[id][1] for id in tags for tag in tags[id]]
    assert sum(right) / len(right) > 0.8
    assert sum(bool(own) and own[0] in verdicts[id][0] for id, own in tags.items()) / len(tags) > 0.58
    assert sum(not own for own in tags.values()) / len(tags) < 0.1


def test_subjects_are_right(bank, labels):
    index, subjects = bank.generation.index, bank.generation.tags.numbers("subject").tolist()
    right = [list(SUBJECTS)[own] == called(labels[index.id(at)][0], SUBJECTS) for at, own in enumerate(subjects)]
    assert sum(right) / len(right) > 0.97


def test_publishers_labels_find_their_problems(bank, labels):
    index, judgements = bank.generation.index, defaultdict(dict)
    for id in map(index.id, range(len(index.live))):
        for label in labels[id][2:]:
            judgements[label][id] = 1
    topics = {label: label for label, ids in judgements.items() if len(ids) >= 5}
    run = evaluation.run_topics(bank.generation, topics, Request("", limit=50))
    assert evaluation.means(evaluation.measure(run, judgements, {}))["map"] > 0.5
