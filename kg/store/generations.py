"""A store on disk, and the published generation that readers see.

    gougu.json             the format version, and the name of the current generation
    generations/<name>/    triples/ (Oxigraph), index/<segment>/, forms/, lexicon.json, sources.json, manifest.json
    figures/               pictures, named by their content
    replica                only in a replica: the generation that it copied last
    writer.lock

A generation never changes once it is published. Readers hold a shared lock on it, so the writer knows when it can go.
"""

import fcntl
import json
import re
import zlib
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph

from formulas.errors import GouguError
from kg.fingerprint import code_fingerprint
from kg.ontology.entries import builtin_digest
from kg.vocabulary import digest

if TYPE_CHECKING:
    from kg.index.forms import Forms
    from kg.index.lookup import Index
    from kg.text.lexicon import Lexicon

FORMAT = 1
POINTER = "gougu.json"
GENERATION_NAME = re.compile(r"[0-9]{8}-[0-9a-f]+")
FIGURE_NAME = re.compile(r"[0-9a-f]{64}\.\w+")


class StoreError(GouguError):
    """A store that cannot be opened or written."""


class DamagedPointerError(StoreError):
    """A store that does not say which of its generations is the current one. The next writer mends that."""


@cache
def fingerprint() -> str:
    """Of the code and the ontology that derive a store's formulas, vectors and index. If it changes, they are stale."""
    return digest(code_fingerprint("kg.store.editing.rebuilding"), builtin_digest())


@dataclass
class SegmentEntry:
    name: str
    documents: int
    removed: list[int] = field(default_factory=list)


@dataclass
class Manifest:
    # Of the code and the ontology that derived this generation's formulas, vectors and index.
    fingerprint: str
    segments: list[SegmentEntry] = field(default_factory=list)
    # Size, time and checksum of each derived file.
    files: dict[str, list[int]] = field(default_factory=dict)

    @property
    def documents(self) -> int:
        return sum(segment.documents - len(segment.removed) for segment in self.segments)

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """A lost manifest reads as an outdated one, since all that it describes can be derived again."""
        try:
            content = json.loads((folder / "manifest.json").read_bytes())
            segments = [SegmentEntry(**entry) for entry in content["segments"]]
            return cls(content["fingerprint"], segments, content["files"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return cls(fingerprint="")


def file_stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, zlib.crc32(path.read_bytes())]


class Generation:
    """One published state of a store. It stays readable until it is dropped, whatever the writer does."""

    def __init__(self, store: "Store", name: str) -> None:
        self.store = store
        self.name = name
        self.folder = store.generations / name
        self._lock = (self.folder / "lock").open("rb")
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        # The writer may have cleared the generation while we waited for its lock.
        (self.folder / "lock").stat()
        self.manifest = Manifest.read(self.folder)

    def __del__(self) -> None:
        if hasattr(self, "_lock"):
            self._lock.close()

    @cached_property
    def triples(self) -> pyoxigraph.Store:
        try:
            return pyoxigraph.Store.read_only(str(self.folder / "triples"))
        except (OSError, RuntimeError) as error:
            raise StoreError("the store's triples are damaged or unreadable; restore a backup") from error

    @cached_property
    def lexicon(self) -> "Lexicon":
        from kg.text.lexicon import Lexicon

        return Lexicon.loads((self.folder / "lexicon.json").read_bytes())

    @cached_property
    def index(self) -> "Index":
        from kg.index.lookup import Index
        from kg.index.segments import Segment

        return Index([Segment(self.folder / "index" / entry.name, entry.removed) for entry in self.manifest.segments])

    @cached_property
    def forms(self) -> "Forms":
        from kg.index.forms import Forms

        return Forms(self.folder / "forms")

    def is_whole(self) -> bool:
        """Whether the derived files are as they were written. Only a file whose time has changed is read."""
        try:
            for name, (size, time, checksum) in self.manifest.files.items():
                status = (self.folder / name).stat()
                if status.st_size != size or (
                    status.st_mtime_ns != time and file_stamp(self.folder / name)[2] != checksum
                ):
                    return False
        except FileNotFoundError:
            return False
        return bool(self.manifest.files)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.pointer = path / POINTER
        self.generations = path / "generations"
        self.figures = path / "figures"
        self.replica_mark = path / "replica"

    def exists(self) -> bool:
        return self.pointer.is_file()

    def current_name(self) -> str:
        try:
            pointer = json.loads(self.pointer.read_bytes())
            version, name = int(pointer["format"]), str(pointer.get("generation"))
        except (FileNotFoundError, NotADirectoryError):
            raise StoreError(f"there is no store at {self.path}; make one with: gougu index PATH") from None
        except (ValueError, KeyError, TypeError):
            version, name = FORMAT, ""
        if version > FORMAT:
            raise StoreError(f"this store has format {version} and this gougu reads up to {FORMAT}; upgrade gougu")
        if not GENERATION_NAME.fullmatch(name):
            raise DamagedPointerError(f"the store's {POINTER} is damaged; any search mends it, or restore a backup")
        return name

    def current(self) -> Generation:
        """The published generation as it is. To search it, use `open_generation`, which also repairs it."""
        while True:
            name = self.current_name()
            try:
                return Generation(self, name)
            except FileNotFoundError:
                if self.current_name() == name:
                    raise StoreError(f"the store's generation {name} is missing; restore a backup") from None

    def all_generations(self) -> list[Path]:
        """Oldest first, with drafts."""
        return sorted(path for path in self.generations.glob("*") if GENERATION_NAME.fullmatch(path.name))

    def all_figures(self) -> list[Path]:
        return sorted(path for path in self.figures.glob("*") if FIGURE_NAME.fullmatch(path.name))

    def figure(self, name: str) -> Path | None:
        return self.figures / name if FIGURE_NAME.fullmatch(name) and (self.figures / name).is_file() else None
