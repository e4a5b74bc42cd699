"""A list that stays small however much is appended, for what one very long document is analysed into."""

import pickle
import weakref
import zlib
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

Item = TypeVar("Item")

# More than an ordinary batch holds, so that only a long document needs a file.
LOOSE_BYTES = 4_000_000


class Spool(Generic[Item]):
    """Whenever it is full, its items go to a temporary file, compressed to about a sixth."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []
        self._loose: list[Item] = []
        self._size = 0

    def append(self, item: Item, size: int) -> None:
        self._loose.append(item)
        self._size += size
        if self._size > LOOSE_BYTES:
            self._write(zlib.compress(pickle.dumps(self._loose), 1))
            self._loose, self._size = [], 0

    def __iter__(self) -> Iterator[Item]:
        for chunk in self._chunks():
            yield from pickle.loads(zlib.decompress(chunk))
        yield from self._loose

    def __getstate__(self) -> tuple[list[bytes], list[Item]]:
        """A worker may be on another machine, so the file's content goes along."""
        return list(self._chunks()), self._loose

    def __setstate__(self, state: Any) -> None:
        Spool.__init__(self)
        chunks, self._loose = state
        for chunk in chunks:
            self._write(chunk)

    def _write(self, chunk: bytes) -> None:
        if not self._file:
            self._file = TemporaryFile()  # noqa: SIM115 (it lasts as long as the spool)
            weakref.finalize(self, self._file.close)
        self._file.seek(sum(self._sizes))
        self._sizes.append(self._file.write(chunk))

    def _chunks(self) -> Iterator[bytes]:
        if self._file:
            self._file.seek(0)
            yield from map(self._file.read, self._sizes)
