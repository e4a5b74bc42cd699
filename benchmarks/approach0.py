"""Approach0 (PyPI `pya0`, the `bench` extra), the peer for formula search, and the formulas that both engines index.

`python -m benchmarks.approach0 [--whole-pool]` builds the index ahead of time. It is kept in .benchmarks/.
"""

import argparse
import gzip
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".benchmarks"
DATA = ROOT.parent / "shared" / "data" / "formulas"
POOL_SAMPLE = 50_000

# The id of each document, and its formulas.
Documents = list[tuple[str, list[str]]]


def read_table(name: str) -> list[tuple[str, str]]:
    """The id and the LaTeX of each row of a table of formulas."""
    data = (DATA / name).read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    return [(cells[0], cells[1]) for line in text.split("\n") if len(cells := line.split("\t")) > 1]


def collection(whole_pool: bool = False) -> list[tuple[str, str]]:
    """The judged formulas, spread evenly through the pool so that no engine meets the best hits first."""
    pool = read_table("pool.tsv.gz")[: None if whole_pool else POOL_SAMPLE]
    placed = [(place / len(rows), row) for rows in (pool, read_table("judged.tsv")) for place, row in enumerate(rows)]
    return [row for _, row in sorted(placed)]


@contextmanager
def _silenced() -> Iterator[None]:
    """Drop what the C library prints."""
    sys.stdout.flush()
    saved = os.dup(1), os.dup(2)
    with Path(os.devnull).open("w") as sink:
        os.dup2(sink.fileno(), 1)
        os.dup2(sink.fileno(), 2)
    try:
        yield
    finally:
        for descriptor, copy in enumerate(saved, 1):
            os.dup2(copy, descriptor)
            os.close(copy)


def _build(directory: Path, documents: Documents) -> float:
    """Index the documents, and return the CPU seconds that it took."""
    import pya0

    shutil.rmtree(directory, ignore_errors=True)
    directory.parent.mkdir(exist_ok=True)
    start = time.process_time()
    with _silenced():
        index = pya0.index_open(str(directory), option="w")
        writer = pya0.index_writer(index)
        for name, formulas in documents:
            pya0.writer_add_doc(writer, content=" ".join(f"[imath]{latex}[/imath]" for latex in formulas), url=name)
        pya0.writer_maintain(writer, force=True)
        pya0.writer_flush(writer)
        pya0.writer_close(writer)
        pya0.index_close(index)
    return time.process_time() - start


class Approach0:
    """The peer's index of some documents, built on first use and kept under a name."""

    def __init__(self, name: str, documents: Callable[[], Documents]) -> None:
        import pya0  # Here, so that benchmarks which need only this module's formulas run without it.

        self._search = pya0.search
        directory = CACHE / f"approach0-{name}"
        record = directory.with_suffix(".json")
        if not record.exists():
            rows = documents()
            record.write_text(json.dumps({"formulas": len(rows), "seconds": _build(directory, rows)}))
        built = json.loads(record.read_text())
        self.formulas: int = built["formulas"]
        self.indexing_seconds: float = built["seconds"]
        self._index = pya0.index_open(str(directory), option="r")

    @classmethod
    def of_pool(cls, whole_pool: bool = False) -> "Approach0":
        return cls("whole" if whole_pool else "sample", lambda: [(id, [latex]) for id, latex in collection(whole_pool)])

    def call(self, latex: str, k: int) -> str:
        """The bare engine call, which answers in JSON."""
        answer: str = self._search(self._index, [{"str": latex, "type": "tex"}], topk=k)
        return answer

    def seconds(self, latex: str, k: int) -> float:
        """The wall-clock time of one bare call."""
        with _silenced():
            start = time.perf_counter()
            self.call(latex, k)
            return time.perf_counter() - start

    def search(self, latex: str, k: int) -> list[tuple[str, float]]:
        """The ids and scores of the best k formulas."""
        with _silenced():
            answer = json.loads(self.call(latex, k), strict=False)
        return [(hit["field_url"], hit["score"]) for hit in answer.get("hits", [])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build Approach0's index for the benchmarks.")
    parser.add_argument("--whole-pool", action="store_true")
    peer = Approach0.of_pool(parser.parse_args().whole_pool)
    print(f"{peer.formulas:,} formulas, indexed in {peer.indexing_seconds:.0f} s of CPU")
