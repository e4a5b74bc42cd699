"""Runs the real command and real servers, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

PROGRAMS = Path(sys.executable).parent
SAMPLE = Path(__file__).parents[2] / "gougu" / "sample"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def gougu_command(*arguments: object) -> list[str]:
    return [str(PROGRAMS / "gougu"), *map(str, arguments)]


def run_gougu(*arguments: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(gougu_command(*arguments), capture_output=True, encoding="utf-8", check=False, **options)
    if "Traceback" in done.stderr or (check and done.returncode):
        raise AssertionError(f"gougu {arguments} exited with {done.returncode}:\n{done.stderr}")
    return done


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(0.05)


@dataclass
class Server:
    url: str
    store: Path
    process: subprocess.Popen[bytes]
    # Its base is `url`, and it sends the token if the server has one.
    client: httpx.Client
    log_file: Path
    token: str = ""

    @property
    def log(self) -> str:
        """All that it has printed, the one-time link included."""
        return self.log_file.read_text(encoding="utf-8")


@contextmanager
def _started(command: list[str], environment: dict[str, str]) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
        try:
            yield process, Path(log.name)
        finally:
            process.terminate()
            process.wait(60)


def _await_answer(server: Server, path: str) -> None:
    def answers() -> bool:
        with suppress(httpx.TransportError):
            return server.client.get(path).is_success
        assert server.process.poll() is None, server.log
        return False

    wait_until(answers, 300)


@contextmanager
def serving(store: Path, *options: object, token: str = "") -> Iterator[Server]:
    """`gougu serve` on a free port, once it is healthy."""
    command = gougu_command("serve", "--store", store, "--port", 0, *options)
    with _started(command, {"GOUGU_TOKEN": token}) as (process, log):
        wait_until(lambda: b"Serving on " in log.read_bytes() or process.poll() is not None, 300)
        assert process.poll() is None, log.read_text(encoding="utf-8")
        url = log.read_text(encoding="utf-8").partition("Serving on ")[2].split()[0]
        headers = {"authorization": f"Bearer {token}"} if token else {}
        with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
            server = Server(url, store, process, client, log, token)
            _await_answer(server, "/health")
            yield server


@contextmanager
def serving_oxigraph(export: Path, folder: Path) -> Iterator[Server]:
    """Oxigraph's own server, with an export loaded into a new store in `folder`."""
    program = str(PROGRAMS / "oxigraph")
    for step in (["load", "--file", str(export)], ["optimize"]):
        subprocess.run([program, *step, "--location", str(folder)], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with (
        _started([program, "serve-read-only", "--location", str(folder), "--bind", address], {}) as (process, log),
        httpx.Client(base_url=f"http://{address}", timeout=120, trust_env=False) as client,
    ):
        server = Server(f"http://{address}", folder, process, client, log)
        _await_answer(server, "/query?query=ASK{}")
        yield server
