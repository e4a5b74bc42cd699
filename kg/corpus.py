"""Adds documents to a draft and removes them, keeping the triples and the derived index in step."""

import math
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import pyoxigraph
from pyoxigraph import NamedNode, Quad, RdfFormat

from kg.analysis import Batch
from kg.documents import CORRECTIONS, facts_about, literal, named, read_document, values
from kg.executor import Workers, analyse_all
from kg.forms import read_forms
from kg.lexicon import Lexicon
from kg.segments import Segment, write_segment
from kg.store import SegmentEntry
from kg.vocabulary import GG, RDF, document_iri, formula_iri
from kg.writer import Draft

# These two bound the writer's memory.
SEGMENT_PARAGRAPHS = 250_000
LOAD_BYTES = 48_000_000
# Below this, a transaction is quicker than writing table files.
BULK_BYTES = 2_000_000
# So many small segments of about one size are merged; larger ones are left, as merging reads their text again.
MERGE_WIDTH = 6
SMALL_SEGMENT = 1296


def load_lines(triples: pyoxigraph.Store, lines: bytes) -> None:
    """Adds N-Triples that gougu wrote itself."""
    if len(lines) < BULK_BYTES:
        triples.load(lines, RdfFormat.N_TRIPLES, lenient=True)
    else:
        triples.bulk_load(lines, RdfFormat.N_TRIPLES, lenient=True)


class Corpus:
    """One run of changes. A document that is added must have been removed first, and `finish` must end the run."""

    def __init__(self, draft: Draft, workers: Workers) -> None:
        self.draft = draft
        self.workers = workers
        self.lexicon = Lexicon.loads((draft.folder / "lexicon.json").read_bytes())
        self._ids: list[str] = []
        self._batches: list[Batch] = []
        self._lines = bytearray()
        self._loader = ThreadPoolExecutor(1)
        self._loading: Future[None] | None = None
        self._had_documents = draft.manifest.documents > 0
        self._formulas: set[int] = set()
        self._sources: set[str] = set()
        # What may have lost its last use.
        self._doubtful: set[tuple[NamedNode, NamedNode]] = set()

    def add(self, batch: Batch, ids: Sequence[str]) -> None:
        for document, document_id in zip(batch.documents, ids, strict=True):
            self._lines += named(document.lines, document_id)
            if (source := document.origin.source) not in self._sources:
                self._sources.add(source)
                name = literal(document.origin.name)
                self._lines += f"<{source}> {RDF.type} {GG.Source} .\n<{source}> {GG.name} {name} .\n".encode()
            for figure in document.figures:
                self.draft.keep_figure(figure.name, figure.data)
        for number, lines in zip(batch.formulas, batch.formula_lines, strict=True):
            if number not in self._formulas and not self._is_stored(number):
                self._lines += lines
            self._formulas.add(number)
        if len(self._lines) >= LOAD_BYTES:
            self._load()
        self._index(batch, ids)

    def remove(self, ids: Collection[str], *, for_good: bool = True) -> None:
        """Unless it is for good, users' corrections stay, for the version that replaces the document."""
        if not ids:
            return
        triples, doomed = self.draft.triples, []
        for document_id in ids:
            document = NamedNode(document_iri(document_id))
            for node in (document, *map(NamedNode, values(triples, document, GG.has_paragraph))):
                doomed += [q for q in facts_about(triples, node) if for_good or q.predicate not in CORRECTIONS]
        for quad in doomed:
            if quad.predicate in (GG.has_formula, GG.source) and isinstance(quad.object, NamedNode):
                self._doubtful.add((quad.predicate, quad.object))
        remove_quads(triples, doomed)
        for entry in self.draft.manifest.segments:
            entry.removed += self._open(entry).find(list(ids)).tolist()

    def copy(self, origin: pyoxigraph.Store, ids: Iterable[str]) -> None:
        """Derives stored documents again from their text."""
        jobs = (read_document(origin, document_id)[::-1] for document_id in ids)
        for batch in analyse_all(jobs, self.lexicon, self.workers):
            self.add(batch, [document.id for document in batch.documents])

    def finish(self) -> None:
        self._load()
        self._wait()
        self._write_segment()
        triples = self.draft.triples
        unused = [node for link, node in self._doubtful if not any(triples.quads_for_pattern(None, link, node))]
        remove_quads(triples, [quad for node in unused for quad in facts_about(triples, node)])
        self._merge()
        self._loader.shutdown()

    def _is_stored(self, formula: int) -> bool:
        return self._had_documents and Quad(NamedNode(formula_iri(formula)), RDF.type, GG.Formula) in self.draft.triples

    def _load(self) -> None:
        """Oxigraph loads in a thread, while analysis goes on."""
        self._wait()
        self._loading = self._loader.submit(load_lines, self.draft.triples, bytes(self._lines))
        self._lines.clear()

    def _wait(self) -> None:
        if self._loading:
            self._loading.result()

    def _index(self, batch: Batch, ids: Sequence[str]) -> None:
        batch.documents, batch.formula_lines = [], []
        self._ids += ids
        self._batches.append(batch)
        if sum(batch.rows for batch in self._batches) >= SEGMENT_PARAGRAPHS:
            self._write_segment()

    def _write_segment(self) -> None:
        if self._ids:
            entry = SegmentEntry(secrets.token_hex(6), len(self._ids))
            forms = read_forms(self.draft.folder / "forms")
            write_segment(self.draft.folder / "index" / entry.name, self._ids, self._batches, forms)
            self.draft.manifest.segments.append(entry)
        self._ids, self._batches = [], []

    def _open(self, entry: SegmentEntry) -> Segment:
        return Segment(self.draft.folder / "index" / entry.name, entry.removed)

    def _merge(self) -> None:
        """Rewrites crowds of small segments, and segments that are mostly removed documents."""
        segments = self.draft.manifest.segments
        tiers = defaultdict(list)
        for entry in segments:
            if entry.documents < SMALL_SEGMENT:
                tiers[int(math.log(entry.documents + 0.5, MERGE_WIDTH))].append(entry)
        crowded = [entry for tier in tiers.values() if len(tier) >= MERGE_WIDTH for entry in tier]
        chosen = [entry for entry in segments if entry in crowded or 2 * len(entry.removed) > entry.documents]
        ids = [
            segment.id(number) for segment in map(self._open, chosen) for number in segment.live.nonzero()[0].tolist()
        ]
        segments[:] = [entry for entry in segments if entry not in chosen]
        jobs = (read_document(self.draft.triples, document_id)[::-1] for document_id in ids)
        for batch in analyse_all(jobs, self.lexicon, self.workers):
            self._index(batch, [document.id for document in batch.documents])
        self._write_segment()


def remove_quads(triples: pyoxigraph.Store, quads: Iterable[Quad]) -> None:
    for quad in quads:
        triples.remove(quad)
