"""The only way in which a document reaches other files: read-only, and never outside the folder given."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from loaders import limits
from loaders.figures import kind_of
from loaders.source import Source, real_path

_IMAGE_SUFFIXES = ("", ".png", ".jpg", ".jpeg", ".svg")


class Neighbours:
    """Reads the files that one piece refers to, and remembers every path that it tried."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._room = limits.FILE_BYTES
        self.tried: dict[Path, None] = {}

    def read(self, names: Iterable[str], limit: int) -> bytes | None:
        """The first of these files, named from the document's folder, that is inside the root and small enough."""
        for name in dict.fromkeys(names):
            try:
                written = self._source.path.parent / name.replace("\\", "/")
                # Banks name thousands of pictures that are not there, and following links is the slow part.
                if ".." not in name and not name.startswith(("/", "\\")) and not written.exists():
                    self.tried[written] = None
                    continue
                path = real_path(written)
                if not path.is_relative_to(self._source.root):
                    continue
                found = path.is_file()
                self.tried[written] = None
                if found and path.stat().st_size <= min(limit, self._room):
                    data = path.read_bytes()
                    self._room -= len(data)
                    return data
            except (OSError, ValueError):  # A name with a NUL, too long, or without permission: the file is missing.
                continue
        return None

    def images(self, references: Iterable[str], folders: Iterable[str] = ("",)) -> dict[str, bytes]:
        images = {}
        for reference in dict.fromkeys(references):
            address = unquote(reference.removeprefix("file://").partition("?")[0].partition("#")[0])
            suffixes = ("",) if address.lower().endswith(_IMAGE_SUFFIXES[1:]) else _IMAGE_SUFFIXES
            names = [folder + name + end for folder in folders for name in (reference, address) for end in suffixes]
            data = self.read(names, limits.FIGURE_BYTES)
            if data and kind_of(data):
                images[reference] = data
        return images
