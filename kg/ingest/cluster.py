"""A Dask cluster as workers. Each task carries all that it needs, so workers share no disk with the writer."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from formulas.errors import GouguError
from kg.ingest.workers import Submit, WorkerError

try:
    from distributed import Client, KilledWorker
except ImportError as error:
    raise GouguError("--scheduler needs Dask; install gougu with its cluster extra") from error

CONNECT_SECONDS = 10
# How long a cluster that has lost every worker may take to get one back.
PATIENCE_SECONDS = 60


@contextmanager
def connected(address: str) -> Iterator[tuple[Submit, int]]:
    """How to submit calls, and how many can run at once. The scheduler gives a lost worker's tasks to another."""
    # Dask advises against sending data with tasks, which is the point here.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address}: {error}") from error

    def submit(*call: Any) -> Callable[[], Any]:
        with _explained(client):
            return partial(_result, client, client.submit(*call, pure=False))

    with client:
        if not (threads := sum(client.nthreads().values())):
            raise WorkerError(f"the scheduler at {address} has no workers; start one with: dask worker {address}")
        yield submit, threads


def _result(client: Any, future: Any) -> Any:
    with _explained(client):
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=CONNECT_SECONDS)
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)


@contextmanager
def _explained(client: Any) -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        advice = "give them more memory, or index without --scheduler, which skips a file that crashes"
        raise WorkerError(f"several workers died on the same files, so the store is unchanged; {advice}") from error
    except ImportError as error:
        raise WorkerError(f"a worker lacks {error.name}; install the same gougu on every machine") from error
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        cause = "the cluster lost its scheduler or all its workers"
        raise WorkerError(f"{cause}, so the store is unchanged; start them and index again") from error
