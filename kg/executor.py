"""Runs the analysis of documents: here for a few, in local processes for many, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from formulas.errors import GouguError
from kg.analysis import Batch, Job, analyse
from kg.fingerprint import fingerprint
from kg.lexicon import Lexicon
from loaders.model import Document, Problem

# About a second of work, which outweighs sending the lexicon with it.
BATCH_BYTES = 400_000


@dataclass(frozen=True)
class Workers:
    """Where analysis runs: on the Dask scheduler at this address, or else in so many processes (0: one a core)."""

    scheduler: str = ""
    processes: int = 0


def analyse_all(jobs: Iterable[Job], lexicon: Lexicon, workers: Workers) -> Iterator[Batch]:
    """The batches in the order of the jobs, so the store never depends on who did the work."""
    groups = _grouped(jobs)
    start = list(islice(groups, 2))
    if not workers.scheduler and (len(start) < 2 or workers.processes == 1):
        yield from (analyse(group, lexicon) for group in chain(start, groups))
        return
    shared = (lexicon.dumps(), fingerprint())
    pending: deque[list[Job]] = deque()
    remaining = chain(start, groups)
    while True:
        try:
            yield from _run(_open(workers), remaining, pending, shared)
            return
        except BrokenProcessPool:
            # A library crashed on some file. Work alone on those in flight, so that only the culprit is lost.
            yield from _run_singly([job for group in pending for job in group], shared, lexicon)
            pending.clear()


def _grouped(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    group: list[Job] = []
    size = 0
    for job in jobs:
        group.append(job)
        source = job[1]
        size += 2 * sum(len(p.text) for p in source.paragraphs) + 100 if isinstance(source, Document) else source.size
        if size >= BATCH_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


Pool = AbstractContextManager[tuple[Executor, int]]


def _run(
    pool: Pool, groups: Iterator[list[Job]], pending: deque[list[Job]], shared: tuple[bytes, str]
) -> Iterator[Batch]:
    futures: deque[Future[Batch]] = deque()
    with pool as (executor, size):
        while True:
            for group in islice(groups, 3 * size - len(futures)):
                pending.append(group)
                futures.append(executor.submit(_work, group, *shared))
            if not futures:
                return
            batch = futures.popleft().result()
            pending.popleft()
            yield batch


def _run_singly(jobs: list[Job], shared: tuple[bytes, str], lexicon: Lexicon) -> Iterator[Batch]:
    waiting = deque(jobs)
    while waiting:
        try:
            with _local(1) as (executor, _):
                while waiting:
                    yield executor.submit(_work, [waiting[0]], *shared).result()
                    waiting.popleft()
        except BrokenProcessPool:
            origin, _ = waiting.popleft()
            batch = analyse([], lexicon)
            batch.problems.append((origin.source, Problem("file", origin.name, "", "reading it crashed a worker")))
            yield batch


_lexicon = lru_cache(maxsize=1)(Lexicon.loads)


def _work(jobs: list[Job], lexicon: bytes, version: str) -> Batch:
    if version != fingerprint():
        raise GouguError("a worker runs another version of gougu; install the same one everywhere")
    return analyse(jobs, _lexicon(lexicon))


def _open(workers: Workers) -> Pool:
    return _cluster(workers.scheduler) if workers.scheduler else _local(workers.processes or os.cpu_count() or 1)


@contextmanager
def _local(size: int) -> Iterator[tuple[Executor, int]]:
    executor = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), initializer=_start_worker)
    try:
        yield executor, size
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def _start_worker() -> None:
    die_with_parent()
    # Trees hold no cycles, and the collector's passes over them took a fifth of the time.
    gc.set_threshold(200_000, 50, 100)


def die_with_parent() -> None:
    """Makes a worker process end when its parent does, even by `kill -9`, and leaves Ctrl-C to the parent."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise GouguError("--scheduler needs Dask; install gougu with its cluster extra") from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GouguError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise GouguError(f"the scheduler at {address} has no workers; start one with: dask worker {address}")
        yield client.get_executor(pure=False), threads
