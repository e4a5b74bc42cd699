"""A backup is a zip file: the store's triples, its figures, and its record of which files were indexed."""

import json
import zipfile
from contextlib import suppress

from kg.store.generations import FIGURE_NAME, Generation
from kg.store.writer import Draft, read_sources

BACKUP_TRIPLES = "store.nq"
_SOURCES = "sources.json"
_FIGURES = "figures/"


def pack_files(backup: zipfile.ZipFile, generation: Generation) -> int:
    """Adds all but the triples, and returns the number of figures."""
    backup.writestr(_SOURCES, json.dumps(read_sources(generation.folder)))
    figures = generation.store.all_figures()
    for path in figures:
        backup.write(path, _FIGURES + path.name, zipfile.ZIP_STORED)
    return len(figures)


def unpack_files(backup: zipfile.ZipFile, draft: Draft) -> None:
    with suppress(KeyError):
        draft.sources = json.loads(backup.read(_SOURCES))
    for member in backup.namelist():
        if FIGURE_NAME.fullmatch(name := member.removeprefix(_FIGURES)):
            draft.keep_figure(name, backup.read(member))
