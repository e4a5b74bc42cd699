"""What disks, copies and people do to a store's triples. Each kind takes their folder and a random generator."""

import json
import os
from pathlib import Path


def _manifest(triples):
    return next(triples.glob("MANIFEST-*"))


def _table(triples, random):
    return random.choice(sorted(path for path in triples.glob("*.sst") if path.stat().st_size > 2**16))


def zero_block(path, random, *, keep_time=False):
    """A failing disk leaves the file's time as it was."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(random.randrange(before.st_size // 4, before.st_size // 2))
        file.write(bytes(4096))
    if keep_time:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _cut(path, random):
    os.truncate(path, random.randrange(path.stat().st_size))


# Opening a store finds these.
EVIDENT = {
    "a cut MANIFEST": lambda triples, random: _cut(_manifest(triples), random),
    "a lost MANIFEST": lambda triples, random: _manifest(triples).unlink(),
    "a lost CURRENT": lambda triples, random: (triples / "CURRENT").unlink(),
    "a cut table": lambda triples, random: _cut(_table(triples, random), random),
    "a lost table": lambda triples, random: _table(triples, random).unlink(),
    "a zeroed block": lambda triples, random: zero_block(_table(triples, random), random),
}
# Only reading finds this.
DECAY = "a zeroed block, with the file's time kept"
DAMAGE = EVIDENT | {DECAY: lambda triples, random: zero_block(_table(triples, random), random, keep_time=True)}


def forget_stamps(generation: Path) -> None:
    """Makes the manifest as the first release wrote it."""
    manifest = json.loads((generation / "manifest.json").read_bytes())
    del manifest["triples"]
    (generation / "manifest.json").write_text(json.dumps(manifest | {"fingerprint": "of the first release"}))


def contents(store: Path) -> dict[str, bytes]:
    return {str(path): path.read_bytes() for path in store.rglob("*") if path.is_file() and path.name != "writer.lock"}
