"""Identifies the code behind a stored result, so that a result of other code never looks valid.

No list of files is kept. From the module that does the work, imports are followed to all the code that it can run, the
tables beside that code, and the versions of its libraries. Comments, docstrings and layout do not count.
"""

import ast
import hashlib
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from kg.cache import cache_name, cached
from kg.vocabulary import digest

_ROOT = Path(__file__).parents[1]
_PACKAGES = ("formulas", "loaders", "kg")
_SUFFIXES = (".py", ".json", ".toml", ".tsv")
# These compute, store or schedule just what they are told to. Any other library's version counts.
_NEUTRAL_LIBRARIES = {"distributed", "llvmlite", "numba", "numpy", "platformdirs", "psutil", "pyoxigraph"}


@cache
def code_fingerprint(*modules: str) -> str:
    """Of these modules and all that they import. A package's name stands for every module in it."""
    name = cache_name("code", digest(_installation(), *modules))
    return cached(name, lambda: digest(*_meaning(modules)).encode()).decode()


def bytes_digest(files: Iterable[Path]) -> str:
    return hashlib.blake2b(b"\0".join(path.read_bytes() for path in files), digest_size=12).hexdigest()


@cache
def _installation() -> str:
    """Changes with any byte of the code and any installed version. It takes a hundredth of the time of `_meaning`."""
    files = sorted(path for package in _PACKAGES for path in _files_under(_ROOT / package))
    installed: list[str] = []
    for folder in sys.path:
        with suppress(OSError):
            installed += [name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))]  # noqa: PTH208
    return digest(bytes_digest(files), *map(str, files), *sorted(set(installed)), sys.version)


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        yield from (Path(parent, name) for name in names if name.endswith(_SUFFIXES))


def _meaning(modules: Iterable[str]) -> Iterator[str]:
    from importlib.metadata import packages_distributions, version  # Slow to load, and needed once an installation.

    pending = [path for module in modules for path in _files_named(module)]
    code: dict[Path, str] = {}
    libraries: set[str] = set()
    while pending:
        if (path := pending.pop()) in code:
            continue
        tree = ast.parse(path.read_bytes())
        code[path] = ast.unparse(_without_docstrings(tree))
        for name in _imported(tree):
            if (top := name.partition(".")[0]) in _PACKAGES:
                pending += _files_run_by(name)
            else:
                libraries.add(top)
    yield from (code[path] for path in sorted(code))
    beside = {path for folder in {path.parent for path in code} for path in folder.iterdir()}
    yield bytes_digest(sorted(path for path in beside if path.suffix in _SUFFIXES[1:]))
    providers = packages_distributions()
    for library in sorted(libraries - _NEUTRAL_LIBRARIES - sys.stdlib_module_names):
        yield from (f"{name} {version(name)}" for name in sorted(set(providers.get(library, ()))))
    yield unicodedata.unidata_version


def _files_named(module: str) -> list[Path]:
    path = _ROOT.joinpath(*module.split("."))
    # The file of a module that has moved is missing, and reading it fails loudly.
    return list(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


def _files_run_by(name: str) -> list[Path]:
    """The files that importing a dotted name runs. Its last part may be a function or class."""
    parts = name.split(".")
    stems = [_ROOT.joinpath(*parts[: end + 1]) for end in range(len(parts))]
    return [path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()]


def _imported(tree: ast.Module) -> Iterator[str]:
    """Imports inside functions too. The linter allows no relative ones."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [
                line for line in node.body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return tree
