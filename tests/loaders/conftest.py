from typing import NamedTuple

import pytest

from loaders.files import find_files
from loaders.model import Document, Fault
from loaders.reading import Options, load
from loaders.source import Source


class Loaded(NamedTuple):
    documents: list[Document]
    problems: list[Fault]

    @property
    def paragraphs(self):
        return [paragraph for document in self.documents for paragraph in document.paragraphs]

    @property
    def texts(self):
        return [paragraph.text for paragraph in self.paragraphs]

    @property
    def roles(self):
        return [paragraph.role for paragraph in self.paragraphs]

    def formulas(self, origin=None):
        spans = ((paragraph.text, span) for paragraph in self.paragraphs for span in paragraph.formulas)
        return [" ".join(text[span.start : span.end].split()) for text, span in spans if origin in (None, span.origin)]


@pytest.fixture
def load_path():
    def load_path(path, **options):
        found = []
        for source in find_files([path]):
            found += load(source, Options(**options)) if isinstance(source, Source) else [source]
        return Loaded([f for f in found if isinstance(f, Document)], [f for f in found if isinstance(f, Fault)])

    return load_path


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write, load_path):
    return lambda name, content, **options: load_path(write(name, content), **options)


@pytest.fixture
def png():
    return b"\x89PNG\r\n\x1a\n" + b"pixels"
