"""Adds files that were sent from a page. They are kept in the store, so that sending one again replaces it."""

import asyncio
import json
import re
import secrets
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import UploadFile

from formulas.errors import GouguError
from gougu.server.service import Service
from kg.store.editing.indexing import Report, index_paths
from kg.store.generations import Store
from loaders.formats import ADVICE, FORMATS, suffix_of
from loaders.reading import Options

FOLDER = "uploads"
MAX_MEGABYTES = 500
MAX_FILES = 2000
KEPT_REPORTS = 20
# They are no documents, but a document beside them may show them.
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


@dataclass(frozen=True)
class Import:
    task: asyncio.Task[Report]
    staging: Path
    # The names by which a search can be kept to these files.
    sources: list[str]

    @property
    def progress(self) -> dict[str, int]:
        """Files, documents and formulas so far."""
        with suppress(OSError, ValueError):
            return dict(json.loads((self.staging / "progress.json").read_bytes()))
        return {"files": 0, "documents": 0, "formulas": 0}


class Imports:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.by_key: dict[str, Import] = {}

    async def start(self, files: list[UploadFile], split: bool) -> str:
        """Returns the import's key as soon as the files are on disk."""
        if not files:
            raise GouguError("no file was chosen; choose or drop some")
        staging = await asyncio.to_thread(_stage, files)
        task = asyncio.create_task(self._service.write(_add, staging, Options(split=split)))
        task.add_done_callback(lambda task: shutil.rmtree(staging, ignore_errors=True))
        for finished in [key for key, earlier in self.by_key.items() if earlier.task.done()][:-KEPT_REPORTS]:
            del self.by_key[finished]
        key = secrets.token_urlsafe(9)
        self.by_key[key] = Import(task, staging, _sources(files))
        return key


def _relative(name: str) -> Path:
    """The sender chooses the name, so only its plain parts are kept."""
    parts = [part for part in re.split(r"[/\\]", re.sub(r"[\0-\x1f]", "", name)) if part.strip(". ")]
    return Path(*parts or ["unnamed"])


def _sources(files: list[UploadFile]) -> list[str]:
    """A file in a folder is named by its path inside that folder."""
    paths = [_relative(file.filename or "") for file in files]
    return sorted({path.parts[:2][-1] for path in paths if suffix_of(path.name) in FORMATS})


def _stage(files: list[UploadFile]) -> Path:
    staging = Path(tempfile.mkdtemp(prefix="gougu-upload-"))
    for file in files:
        path = staging / "files" / _relative(file.filename or "")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as copy:
                shutil.copyfileobj(file.file, copy)
        except OSError as error:
            shutil.rmtree(staging)
            raise GouguError(f"{file.filename} cannot be saved ({error.strerror}); nothing was added") from None
    return staging


def _add(store: Store, staging: Path, options: Options) -> Report:
    def note(report: Report) -> None:
        progress = {"files": report.files, "documents": report.documents, "formulas": report.formulas}
        (staging / "next.json").write_text(json.dumps(progress))
        (staging / "next.json").replace(staging / "progress.json")

    sent, paths = staging / "files", []
    for path in sorted(path for path in sent.rglob("*") if path.is_file()):
        name, suffix = path.relative_to(sent), suffix_of(path.name)
        if suffix not in FORMATS and suffix not in PICTURES:
            # Not kept. The report says what to do with it, unless it merely lay in a folder.
            paths += [path] if len(name.parts) == 1 or suffix in ADVICE else []
            continue
        _keep(path, store.path / FOLDER, name)
        paths += [store.path / FOLDER / name.parts[0]] if suffix in FORMATS else []
    if not paths:
        raise GouguError("pictures are not searched; send them together with the documents that show them")
    return index_paths(store, list(dict.fromkeys(paths)), options, progress=note)


def _keep(path: Path, folder: Path, name: Path) -> None:
    try:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    except OSError as error:
        raise GouguError(f"{name} cannot be saved ({error.strerror}); nothing was added") from None
