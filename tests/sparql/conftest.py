import json

import pytest

from kg.store.editing.indexing import index_paths
from kg.store.editing.opening import open_generation
from kg.store.generations import Store
from sparql.requests import Request
from sparql.search import search


class Searcher:
    def __init__(self, path):
        self.path = path
        self.generation = open_generation(Store(path))

    def result(self, query, **fields):
        return search(self.generation, Request.of(query, **{"limit": 100, **fields}))

    def ids(self, query, **fields):
        return [hit["id"] for hit in self.result(query, **fields)["hits"]]


@pytest.fixture(scope="session")
def sample(sample_store):
    return Searcher(sample_store)


@pytest.fixture(scope="session")
def store_of(tmp_path_factory):
    """Indexes texts, or whole records, by id. Each mapping is a bank of its own, added in a run of its own."""

    def make(*banks):
        folder = tmp_path_factory.mktemp("bank")
        for number, bank in enumerate(banks):
            records = [{"id": id, **(text if isinstance(text, dict) else {"text": text})} for id, text in bank.items()]
            path = folder / f"bank{number}.jsonl"
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
            index_paths(Store(folder / "store"), [path])
        return Searcher(folder / "store")

    return make
