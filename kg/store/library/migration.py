"""Format 1 listed an upload as it listed any file, by its full path. This makes the store keep such files itself."""

from pathlib import Path

from kg.store.generations import POINTER
from kg.store.library.catalogue import Catalogue, File


def adopt_uploads(catalogue: Catalogue) -> None:
    shown: dict[str, str] = {}
    for file in catalogue.files.values():
        for listed in Path(file.path).parents:
            if listed.name == catalogue.keep.uploads.name and (folder := _uploads_now(catalogue, file, listed)):
                _adopt(catalogue, file, listed, folder)
                shown |= file.kept if folder == catalogue.keep.uploads else {}
                break
    if shown:
        catalogue.keep.note_shown(shown)


def _uploads_now(catalogue: Catalogue, file: File, listed: Path) -> Path | None:
    """The store may have been moved or copied since, or restored from a backup, which held no uploads."""
    is_in_store = (listed.parent / POINTER).is_file()
    folders = [catalogue.keep.uploads] if is_in_store or not Path(file.path).exists() else []
    folders += [listed] if is_in_store else []
    return next((folder for folder in folders if (folder / Path(file.path).relative_to(listed)).is_file()), None)


def _adopt(catalogue: Catalogue, file: File, listed: Path, folder: Path) -> None:
    paths = [Path(path).resolve() for path in file.needs]
    file.needs = [path.relative_to(listed).as_posix() for path in paths if path.is_relative_to(listed)]
    file.upload = file.sent_as = Path(file.path).relative_to(listed).as_posix()
    names = [name for name in (*file.needs, file.upload) if (folder / name).is_file()]
    file.kept = {name: catalogue.keep.add_file(folder / name) for name in names}
    file.path = file.root = ""
