"""Runs the analysis of documents: here for a few, in local processes for many, or on a Dask cluster."""

import atexit
import gc
import multiprocessing
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import chain, islice

from kg.cores import cores
from kg.fingerprint import code_fingerprint
from kg.index.batch import Batch
from kg.ingest.analysis import Job, analyse, failure
from kg.ingest.workers import Submit, WorkerError, Workers, die_with_parent
from kg.text.lexicon import Lexicon
from loaders.model import Document

# About half a second of work, which outweighs sending the lexicon with it.
BATCH_BYTES = 200_000
# What a document costs beyond its text, in the same unit.
DOCUMENT_BYTES = 100


def analyse_all(jobs: Iterable[Job], lexicon: Callable[[], bytes], workers: Workers) -> Iterator[Batch]:
    """The batches in the order of the jobs, so the store never depends on who did the work."""
    groups = _grouped(jobs)
    start = list(islice(groups, 2))
    remaining = chain(start, groups)
    if start and workers.scheduler:
        from kg.ingest.cluster import connected

        with connected(workers.scheduler) as (submit, size):
            yield from _run(submit, size, remaining, deque(), lexicon())
    elif len(start) < 2 or workers.processes == 1:
        yield from (_analyse(group, lexicon()) for group in remaining)
    else:
        yield from _run_locally(workers.processes or cores(), remaining, lexicon())


def _grouped(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    group: list[Job] = []
    size = 0
    for job in jobs:
        group.append(job)
        source = job[1]
        size += sum(len(p.text) for p in source.paragraphs) if isinstance(source, Document) else source.size
        size += DOCUMENT_BYTES
        if size >= BATCH_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _run(
    submit: Submit, size: int, groups: Iterator[list[Job]], pending: deque[list[Job]], lexicon: bytes
) -> Iterator[Batch]:
    """Keeps `size` workers busy. If one fails, the groups that were under way are left in `pending`."""
    results: deque[Callable[[], Batch]] = deque()
    while True:
        for group in islice(groups, 4 * size - len(results)):
            pending.append(group)
            results.append(submit(_work, pickle.dumps(group), lexicon, _version()))
        if not results:
            return
        batch = results.popleft()()
        pending.popleft()
        yield batch


def _run_locally(size: int, groups: Iterator[list[Job]], lexicon: bytes) -> Iterator[Batch]:
    while True:
        pending: deque[list[Job]] = deque()
        try:
            with _processes(size) as submit:
                yield from _run(submit, size, groups, pending, lexicon)
            return
        except BrokenProcessPool:
            yield from _isolate(pending, lexicon)


def _isolate(groups: deque[list[Job]], lexicon: bytes) -> Iterator[Batch]:
    """After a crash, halves the work that was under way until only the file that crashes a library is lost."""
    while groups:
        # The empty group comes first: a worker that dies on that is broken, and no file is to blame.
        groups.appendleft([])
        try:
            with _processes(1) as submit:
                while groups:
                    yield submit(_work, pickle.dumps(groups[0]), lexicon, _version())()
                    groups.popleft()
        except BrokenProcessPool as error:
            group = groups.popleft()
            if len(group) > 1:
                groups.extendleft([group[len(group) // 2 :], group[: len(group) // 2]])
                continue
            if not group:
                raise WorkerError("worker processes cannot start, so the store is unchanged; try --jobs 1") from error
            provenance, source = group[0]
            if isinstance(source, Document):
                cause = f"a worker crashed on the stored document {source.id}, so the store is unchanged"
                raise WorkerError(f"{cause}; free some memory and try again") from error
            yield Batch(faults=[(provenance, failure(source, "reading it crashed a worker"))])


# A Dask worker may have several threads, and PDFium allows only one.
_ONE_AT_A_TIME = threading.Lock()


def _version() -> str:
    return code_fingerprint(__name__, "loaders")


def _work(jobs: bytes, lexicon: bytes, version: str) -> Batch:
    """The jobs come pickled, or Dask would search them all for tasks."""
    if version != _version():
        raise WorkerError("a worker runs another version of gougu; install the same one everywhere")
    with _ONE_AT_A_TIME:
        # Trees hold no cycles, and the collector's passes over them took a fifth of the time.
        gc.set_threshold(2_000_000)
        return _analyse(pickle.loads(jobs), lexicon)


def _analyse(jobs: list[Job], lexicon: bytes) -> Batch:
    batch = analyse(jobs, Lexicon.loads(lexicon))
    # Loaders do leave cycles, which may hold whole files. By now the trees are gone, so this pass is short.
    gc.collect(0)
    return batch


@contextmanager
def _processes(size: int) -> Iterator[Submit]:
    executor = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), initializer=_start_worker)
    try:
        yield lambda *call: executor.submit(*call).result
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def _start_worker() -> None:
    die_with_parent()
    # Freeing its caches one object at a time would compete with the writer's last steps.
    atexit.register(os._exit, 0)
