"""Times commands and requests, and prints tables."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

import psutil

from tests.support.servers import gougu_command


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Resident memory, summed over the process tree, so shared libraries count once for each process.
    peak_megabytes: float


def measure(command: Sequence[str]) -> Usage:
    peak, ended = 0, threading.Event()

    def watch(root: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in [root, *root.children(recursive=True)]))

    with tempfile.TemporaryFile() as errors:
        before, start = os.times(), time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
            threading.Thread(target=watch, args=[psutil.Process(process.pid)], daemon=True).start()
        seconds, after = time.perf_counter() - start, os.times()
        ended.set()
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} exited with {process.returncode}:\n{errors.read()[-2000:].decode()}")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Usage(seconds, cpu, peak / 1e6)


def measure_gougu(*arguments: object) -> Usage:
    return measure(gougu_command(*arguments))


class Client:
    """One connection that is kept alive. httpx would add half a millisecond of its own to each request."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"), timeout=300)
        self.answer = b""

    def seconds(self, path: str, **parameters: object) -> float:
        encoded = urlencode(parameters, doseq=True)
        start = time.perf_counter()
        if path == "/sparql":
            self._connection.request("POST", path, encoded, {"content-type": "application/x-www-form-urlencoded"})
        else:
            self._connection.request("GET", f"{path}?{encoded}")
        response = self._connection.getresponse()
        self.answer = response.read()
        seconds = time.perf_counter() - start
        if response.status != 200:
            raise RuntimeError(f"{path} {parameters} answered {response.status}: {self.answer[:300].decode()}")
        return seconds

    def close(self) -> None:
        self._connection.close()


def p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s" if seconds < 100 else f"{seconds:.0f} s"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
