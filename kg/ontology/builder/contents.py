"""Reads a table of contents: toc.tsv, the YAML of MkDocs, Jupyter Book and DocFX, or SUMMARY.md."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import yaml

from kg.ontology.entries import OntologyError
from loaders.decoding import decode

NAMES = ("toc.tsv", "toc.yml", "toc.yaml", "_toc.yml", "mkdocs.yml", "SUMMARY.md")

_TITLE_KEYS = ("title", "caption", "name", "part")
_FILE_KEYS = ("file", "href", "root")
_LIST_KEYS = ("nav", "parts", "chapters", "sections", "items", "entries", "subtrees")
_ITEM = re.compile(r"(\s*)(?:(?:[-*+]|\d+\.)\s+\[(.+)\]\((.*)\)|[-*+]\s+(.+)|\[(.+)\]\((.*)\)|#+\s+(.+))\s*")
# YAML's aliases let a few lines stand for any number of items.
_MAX_ITEMS = 100_000


class Listed(NamedTuple):
    """A page under the titles of its chapter and sections. An empty title is left to the page."""

    sections: tuple[str, ...]
    title: str
    file: str


def is_contents(path: Path) -> bool:
    return path.suffix.lower() in (".tsv", ".yml", ".yaml") or path.name.lower() == "summary.md"


def read_contents(path: Path) -> list[Listed]:
    try:
        text = decode(path.read_bytes(), "")
        reader = {".tsv": _table, ".md": _summary}.get(path.suffix.lower(), _yaml)
        return [item._replace(file=unquote(item.file).partition("#")[0].replace("\\", "/")) for item in reader(text)]
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise OntologyError(f"the table of contents {path.name} cannot be read; mend or remove it: {error}") from error


def _table(text: str) -> Iterator[Listed]:
    """The last two columns are title and file; those before hold sections, one each or split by >."""
    for line in text.splitlines():
        *sections, title, file = ["", *(cell.strip() for cell in line.rstrip().split("\t"))]
        if "." in file:
            yield Listed(tuple(filter(None, map(str.strip, ">".join(sections).split(">")))), title, file)


def _summary(text: str) -> Iterator[Listed]:
    above: list[tuple[int, str]] = []
    for found in filter(None, map(_ITEM.fullmatch, text.expandtabs(4).splitlines())):
        indent, title, file, plain, lone_title, lone_file, part = found.groups()
        depth = -1 if part else len(indent)
        above = [item for item in above if item[0] < depth]
        if file or lone_file:
            yield Listed(tuple(name for _, name in above), title or lone_title, file or lone_file)
        if not (part and part.strip().lower() in ("summary", "contents", "table of contents", "目录")):
            above.append((depth, title or plain or lone_title or part))


def _yaml(text: str) -> Iterator[Listed]:
    # This loader builds only strings, lists and dictionaries, and passes over the Python tags of mkdocs.yml.
    waiting: list[tuple[tuple[str, ...], object]] = [((), yaml.load(text, yaml.BaseLoader))]
    for _ in range(_MAX_ITEMS):
        if not waiting:
            return
        sections, item = waiting.pop()
        if isinstance(item, str):
            yield Listed(sections, "", item)
        elif isinstance(item, list):
            waiting += [(sections, child) for child in reversed(item)]
        elif isinstance(item, dict) and item.keys() & {*_FILE_KEYS, *_LIST_KEYS}:
            title = next((item[key] for key in _TITLE_KEYS if isinstance(item.get(key), str)), "")
            yield from (Listed(sections, title, item[key]) for key in _FILE_KEYS if isinstance(item.get(key), str))
            waiting += [((*sections, title) if title else sections, item[key]) for key in _LIST_KEYS if key in item]
        elif isinstance(item, dict):
            yield from (Listed(sections, title, file) for title, file in item.items() if isinstance(file, str))
            waiting += [((*sections, title), rest) for title, rest in item.items() if not isinstance(rest, str)][::-1]
    raise OntologyError(f"the table of contents has over {_MAX_ITEMS:,} items; build it in parts")
