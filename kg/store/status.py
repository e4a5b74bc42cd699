"""What a store holds and the state that it is in. Looking changes nothing, and repairs nothing."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

from kg.store.editing.additions import read_additions
from kg.store.generations import FORMAT, Generation, Store, fingerprint
from kg.store.writer import is_being_written
from kg.vocabulary import GG


class Status(TypedDict):
    store: str
    format: int
    generation: str
    published: str
    # "ok"; or "outdated" or "damaged", which the next use mends.
    index: str
    documents: int
    paragraphs: int
    formulas: int
    concepts: int
    additions: list[str]
    named_graphs: int
    figures: int
    generations: int
    bytes: int
    writing: bool
    replica: bool


def status_of(store: Store) -> Status:
    generation = store.current()
    is_current = generation.manifest.fingerprint == fingerprint()
    return Status(
        store=str(store.path),
        format=FORMAT,
        generation=generation.name,
        published=datetime.fromtimestamp(store.pointer.stat().st_mtime, UTC).isoformat(timespec="seconds"),
        index="damaged" if not generation.is_whole() else "ok" if is_current else "outdated",
        documents=_count(generation, GG.Document),
        paragraphs=_count(generation, GG.Paragraph),
        formulas=_count(generation, GG.Formula),
        concepts=_count(generation, GG.Concept),
        additions=sorted(read_additions(generation.triples)),
        named_graphs=sum(1 for _ in generation.triples.named_graphs()),
        figures=len(store.all_figures()),
        generations=len(store.all_generations()),
        bytes=_size(store.path),
        writing=is_being_written(store),
        replica=store.replica_mark.exists(),
    )


def _count(generation: Generation, kind: object) -> int:
    solutions: Any = generation.triples.query(f"SELECT (COUNT(*) AS ?n) {{ ?node a {kind} }}")
    return int(next(solutions)[0].value)


def _size(folder: Path) -> int:
    """A file that generations share counts once."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = Path(parent, name).stat()
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
