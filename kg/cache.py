"""Work that depends only on its input, kept in the user's cache folder under a hash of that input."""

import gzip
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

PREPARED = Path(__file__).parent / "prepared"
KEPT_OF_A_KIND = 24


def cache_folder() -> Path:
    folder = user_cache_path("gougu")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def cache_name(kind: str, key: str) -> str:
    return f"{kind}-{key}.gz"


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """The result of `make`, from the package or the cache if either has it. An unusable cache only costs time."""
    path = cache_folder() / name
    for known in (PREPARED / name, path):
        with suppress(OSError, EOFError, zlib.error):
            return gzip.decompress(known.read_bytes())
    content = make()
    with suppress(OSError):
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(gzip.compress(content, compresslevel=1))
        draft.replace(path)
        for old in sorted(path.parent.glob(name.partition("-")[0] + "-*"), key=os.path.getmtime)[:-KEPT_OF_A_KIND]:
            old.unlink()
    return content
