"""The files that only a user can supply, beside the triples.

    kept/<SHA-256>    an uploaded file, a figure of a removed document, or a list of removed documents
    uploads/          the uploaded files that are in the library now, under their names, as links into kept/

A kept file never changes, and counts only once a published catalogue names it. So a write that fails, or meets a full
disk, cannot harm the version that was there before.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from kg.store.generations import Store
from kg.store.writer import replace_file, sync

KEPT_NAME = re.compile(r"[0-9a-f]{64}")


def checksum_of(path: Path) -> str:
    """The name that the file would be kept under, or nothing if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


class Keep:
    def __init__(self, store: Store) -> None:
        self.folder = store.path / "kept"
        self.uploads = store.path / "uploads"
        # Says what `uploads/` was last given. It exists once a published catalogue has named kept files.
        self.listing = self.folder / "uploads.json"

    def path(self, name: str) -> Path:
        return self.folder / name

    def add(self, content: IO[bytes]) -> str:
        """Keeps a copy of the content, and returns its name."""
        self.folder.mkdir(exist_ok=True)
        partial, checksum = self.folder / "arriving", hashlib.sha256()
        with partial.open("wb") as file:
            while block := content.read(2**20):
                checksum.update(block)
                file.write(block)
        sync(partial)
        partial.replace(self.path(checksum.hexdigest()))
        sync(self.folder)
        return checksum.hexdigest()

    def add_file(self, path: Path) -> str:
        with path.open("rb") as file:
            return self.add(file)

    @contextmanager
    def laid_out(self, files: Mapping[str, str]) -> Iterator[Path]:
        """For a while, a folder that holds kept files under these relative paths."""
        self.folder.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self.folder) as folder:
            self.link(files, Path(folder))
            yield Path(folder).resolve()

    def show_uploads(self, files: Mapping[str, str]) -> None:
        """Brings `uploads/` in line with a published catalogue. What a user put there is left alone."""
        if (shown := self._shown()) == files and self.listing.exists():
            return
        for name in shown.keys() - files.keys():
            with suppress(OSError):
                (self.uploads / name).unlink()
                for folder in Path(name).parents[:-1]:
                    (self.uploads / folder).rmdir()
        self.link({name: kept for name, kept in files.items() if shown.get(name) != kept}, self.uploads)
        replace_file(self.listing, json.dumps(files).encode())

    def note_shown(self, files: Mapping[str, str]) -> None:
        """Takes charge of files that are in `uploads/` already."""
        replace_file(self.listing, json.dumps({**self._shown(), **files}).encode())

    def _shown(self) -> dict[str, str]:
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self.listing.read_bytes()))
        return {}

    def sweep(self, wanted: Collection[str]) -> None:
        """Deletes all else, such as what an interrupted write left."""
        for path in self.folder.glob("*"):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name not in wanted and path != self.listing:
                path.unlink()

    def link(self, files: Mapping[str, str], folder: Path) -> None:
        for name, kept in files.items():
            # A file and a folder may have been sent under one name. Both stay kept, and the first is shown.
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).unlink(missing_ok=True)
                os.link(self.path(kept), folder / name)
