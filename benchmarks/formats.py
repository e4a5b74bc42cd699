"""How fast is each format read?

    python -m benchmarks.formats [PROBLEMS [FILE_OR_FOLDER…]]

Each format holds the same generated problems. The peer is the usual library for the format, which only parses it and
finds no paragraphs or formulas. Files that are named are timed too. Times are CPU time, the best of three runs.
"""

import csv
import gzip
import io
import json
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import openpyxl
import pypdfium2
from lxml import etree
from markdown_it import MarkdownIt

from loaders.files import find_files
from loaders.formats import suffix_of
from loaders.model import Document
from loaders.reading import Options, load
from loaders.source import Source
from tests.support.format_samples import samples

MARKDOWN = MarkdownIt()


def _markdown_of(values: list[object]) -> object:
    return [MARKDOWN.parse(value) for value in values if isinstance(value, str) and len(value) > 8]


def _lines(data: bytes) -> object:
    return _markdown_of([value for line in data.splitlines() for value in json.loads(line).values()])


def _table(data: bytes, separator: str) -> object:
    return _markdown_of([cell for row in csv.reader(io.StringIO(data.decode()), delimiter=separator) for cell in row])


def _workbook(data: bytes) -> object:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    return _markdown_of([cell for row in book.worksheets[0].values for cell in row])


PEERS: dict[str, tuple[str, Callable[[bytes], object]]] = {
    ".md": ("markdown-it-py", lambda data: MARKDOWN.parse(data.decode())),
    ".html": ("lxml", lambda data: list(etree.HTML(data).itertext())),
    ".xml": ("lxml", lambda data: list(etree.XML(data).itertext())),
    ".ipynb": (
        "json, markdown-it-py",
        lambda data: _markdown_of(["".join(cell["source"]) for cell in json.loads(data)["cells"]]),
    ),
    ".json": (
        "json, markdown-it-py",
        lambda data: _markdown_of([value for record in json.loads(data) for value in record.values()]),
    ),
    ".jsonl": ("json, markdown-it-py", lambda data: _lines(gzip.decompress(data) if data[0] == 0x1F else data)),
    ".csv": ("csv, markdown-it-py", partial(_table, separator=",")),
    ".tsv": ("csv, markdown-it-py", partial(_table, separator="\t")),
    ".xlsx": ("openpyxl, markdown-it-py", _workbook),
    ".docx": (
        "lxml",
        lambda data: list(etree.XML(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")).itertext()),
    ),
    ".pdf": ("pypdfium2", lambda data: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]),
}


def best_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def count_formulas(source: Source) -> int:
    documents = (found for found in load(source, Options()) if isinstance(found, Document))
    return sum(len(paragraph.formulas) for document in documents for paragraph in document.paragraphs)


def report(source: Source) -> None:
    formulas = count_formulas(source)
    seconds = best_time(partial(count_formulas, source))
    comparison = "none | "
    if suffix_of(source.name) in PEERS:
        name, peer = PEERS[suffix_of(source.name)]
        comparison = f"{name} | {seconds / best_time(partial(peer, source.path.read_bytes())):.1f}"
    print(f"| {source.name} | {formulas:,} | {seconds:.2f} | {formulas / seconds:,.0f} | {comparison} |")


def main(problems: str = "3000", *paths: str) -> None:
    print("| File | Formulas | Seconds | Formulas a second | Peer | Time ÷ peer's |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, data in samples(int(problems)).items():
            Path(folder, name).write_bytes(data)
        for source in find_files([Path(folder), *map(Path, paths)]):
            if isinstance(source, Source):
                report(source)


if __name__ == "__main__":
    main(*sys.argv[1:])
