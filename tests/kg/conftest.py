import json
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from gougu.cli import gougu as command
from kg.documents import read_document
from kg.store.editing.uploading import add_uploads
from kg.store.generations import Store
from kg.triples import facts_about, pairs, subjects
from kg.vocabulary import CORPUS_NODES, GG, RDF, place_of
from loaders.reading import Options


class Library:
    """A store, driven by the command line. It runs in this process, which saves a second each time."""

    def __init__(self, path, size_when_empty=0):
        self.path = path
        self.store = Store(path)
        self.size_when_empty = size_when_empty

    def run(self, *arguments, status=0):
        done = CliRunner().invoke(command, [*arguments[0].split(), f"--store={self.path}", *map(str, arguments[1:])])
        if not isinstance(done.exception, SystemExit | None):
            raise done.exception
        assert done.exit_code == status, done.output
        return done

    def index(self, *arguments, status=0):
        return json.loads(self.run("index", "--json", *arguments, status=status).stdout)

    def search(self, query, *options):
        return json.loads(self.run("search", query, "--json", "--limit=1000", *options).stdout)["hits"]

    def found(self, word):
        return sorted(hit["id"] for hit in self.search(word, "--mode=keyword"))

    def rankings(self):
        searches = [["勾股定理"], ["速度 F=ma"], ["a^2+b^2=c^2", "--mode=formula"], ["勾股定理", "--mode=paper"]]
        return [[(hit["id"], round(hit["score"], 5)) for hit in self.search(*search)] for search in searches]

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def upload(self, files, replaces="", **options):
        """As the pages do. `files` gives the text or the bytes of each, by name."""
        with TemporaryDirectory() as sent:
            for name, content in files.items():
                Path(sent, name).parent.mkdir(parents=True, exist_ok=True)
                Path(sent, name).write_bytes(content.encode() if isinstance(content, str) else content)
            return add_uploads(self.store, Path(sent), Options(**options), replaces=replaces)

    def texts(self):
        """By id, the first paragraph of each document."""
        triples = self.store.current().triples
        return {name: read_document(triples, name)[0].paragraphs[0].text for _, name in pairs(triples, GG.id)}

    def corrections(self):
        """By id, each confirmed concept with a plus and each rejected one with a minus."""
        triples, found = self.store.current().triples, {}
        for sign, predicate in (("+", GG.confirmed_tag), ("-", GG.rejected_tag)):
            for node, concept in pairs(triples, predicate):
                found.setdefault(place_of(node.value)[0], set()).add(sign + concept.rpartition(":")[2])
        return found

    def triples(self):
        """All that is said of documents, their parts and tags, and sources. The rest must be the ontology alone."""
        generation = self.store.current()
        triples, kinds = generation.triples, (GG.Document, GG.Paragraph, GG.Formula, GG.Source)
        nodes = [node for kind in kinds for node in subjects(triples, RDF.type, kind)]
        nodes += [quad.object for quad in triples.quads_for_pattern(None, GG.has_tag, None)]
        own = {quad for node in nodes if node.value.startswith(CORPUS_NODES) for quad in facts_about(triples, node)}
        assert size_of(generation) - len(own) == self.size_when_empty
        # Former marks are the one trace of a store's history.
        return {str(quad) for quad in own if quad.predicate != GG.former_mark}


def size_of(generation):
    return int(next(generation.triples.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"))[0].value)


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    (folder / "nothing").mkdir()
    Library(folder / "store").index(folder / "nothing")
    return folder / "store", size_of(Store(folder / "store").current())


@pytest.fixture
def new_library(empty_store, tmp_path):
    (path, size), numbers = empty_store, count()
    return lambda: Library(shutil.copytree(path, tmp_path / f"store{next(numbers)}"), size)


@pytest.fixture
def library_at():
    return Library


@pytest.fixture
def library(new_library):
    return new_library()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "资料").mkdir()
    return tmp_path / "资料"


@pytest.fixture(scope="session")
def write_bank():
    def write(path, records):
        """Each record is an id and a text, or a line as it is."""
        lines = [row if isinstance(row, str) else json.dumps({"id": row[0], "text": row[1]}) for row in records]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def problems():
    def make(numbers):
        kinds = (
            "在直角三角形中，斜边满足 $a^2+b^2={0}^2$。\n\n解：由勾股定理，$a^2+b^2=c^2$，$c={0}$。",
            "物体的质量是 {0} 千克，求加速度和速度。\n\n解：$F=ma$，$v={0}t$。",
            "双曲线的焦距是 {0}，且 $a^2+b^2=c^2$，求离心率。",
        )
        return [(f"q{number}", kinds[number % 3].format(number)) for number in numbers]

    return make
