"""What the protocols need of the process that they run in: a time limit, and a way to stream an answer."""

import signal
from collections.abc import Callable
from typing import Any

Emit = Callable[[Any], None]


def restart_clock(seconds: float) -> None:
    """The alarm has no handler, so the kernel ends the worker, even inside native code that never returns."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
