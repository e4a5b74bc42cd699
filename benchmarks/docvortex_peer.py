"""DocVortex (PyPI `docvortex`, the engine of MinerU), the peer for reading Word papers.

It needs many packages, so it gets an environment of its own in .benchmarks/, which is made on first use. This file is
also the script that runs there.
"""

import json
import subprocess
import sys
import time
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

VERSION = "0.6.4"
ENVIRONMENT = Path(__file__).parents[1] / ".benchmarks" / "docvortex"


class PeerReading(NamedTuple):
    cpu_seconds: float
    equations: list[str]


def read_with_peer(warm_up: Path, papers: Sequence[Path]) -> list[PeerReading | None]:
    """Each paper is read once, after another file has had the peer load its code. A refusal gives None."""
    python = ENVIRONMENT / "bin" / "python"
    if not (ENVIRONMENT / "bin" / "docvortex").exists():
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", f"docvortex=={VERSION}"], check=True)
    done = subprocess.run([python, "-I", __file__, warm_up, *papers], check=True, capture_output=True, text=True)
    return [reading and PeerReading(*reading) for reading in json.loads(done.stdout)[1:]]


def _equations(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if str(node.get("type")).startswith("equation") and isinstance(node.get("content"), str):
            yield from node["content"].splitlines()  # It gives the equations of a paragraph with no text as one.
        node = list(node.values())
    if isinstance(node, list):
        for inner in node:
            yield from _equations(inner)


def _read(path: str) -> PeerReading | None:
    import docvortex

    start = time.process_time()
    try:
        result = docvortex.parse(path)
    except Exception:  # It has no one error for a file that it cannot read.
        return None
    seconds = time.process_time() - start
    tree = result.middle_json.model_dump(mode="json")
    return PeerReading(seconds, list(_equations(tree)))


if __name__ == "__main__":
    print(json.dumps([_read(path) for path in sys.argv[1:]]))
