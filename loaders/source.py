"""A file to read, and the folder that bounds what it may reach."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Source:
    """A file to read. Nothing outside `root` is read for it; `name` is its path from there, and its id."""

    path: Path
    root: Path
    name: str


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
