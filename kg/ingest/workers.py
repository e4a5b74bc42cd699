"""Where analysis can run, and what worker processes of every kind have in common."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from formulas.errors import GouguError

# Starts a call, and returns the function that waits for its result.
Submit = Callable[..., Callable[[], Any]]


class WorkerError(GouguError):
    """Workers failed, through no fault of a file."""


@dataclass(frozen=True)
class Workers:
    """Where analysis runs: on the Dask scheduler at this address, or else in so many processes (0: one a core)."""

    scheduler: str = ""
    processes: int = 0


def die_with_parent() -> None:
    """Makes a worker process end when its parent does, even by `kill -9`, and leaves Ctrl-C to the parent."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
