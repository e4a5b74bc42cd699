"""Brings the store in line with files: reads what changed, settles ids, and reports what could not be read."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from formulas.errors import GouguError
from kg.documents import Provenance, has_document
from kg.index.batch import Analysed, Batch
from kg.ingest.analysis import Job
from kg.ingest.workers import Workers
from kg.store.editing.corpus import Corpus
from kg.store.editing.opening import editing
from kg.store.generations import Store
from kg.triples import subjects, value, writable
from kg.vocabulary import GG, digest, document_iri, source_iri
from loaders.files import find_files
from loaders.model import Fault
from loaders.piece import Record
from loaders.reading import Options, Piece, open_source
from loaders.source import Source


@dataclass
class Report:
    files: int = 0
    unchanged_files: int = 0
    # What this run added or replaced.
    documents: int = 0
    paragraphs: int = 0
    formulas: int = 0
    removed: int = 0
    total_documents: int = 0
    faults: list[Fault] = field(default_factory=list)

    @property
    def skipped(self) -> int:
        return sum(fault.kind in ("file", "record") for fault in self.faults)

    @property
    def unread_formulas(self) -> int:
        return sum(fault.kind == "formula" for fault in self.faults)


def index_paths(
    store: Store,
    paths: Sequence[Path],
    options: Options | None = None,
    *,
    prune: bool = False,
    workers: Workers | None = None,
    progress: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Adds or updates files and folders, creating the store if need be, and publishes the result as one generation."""
    workers = workers or Workers()
    # With `prune`, a path may be one that was indexed and is gone.
    _require(path for path in paths if not (prune and store.exists()))
    with editing(store, create=True, workers=workers) as draft:
        records = {path: dict(record) for path, record in draft.sources.items()}
        run = _Run(Corpus(draft, workers), options or Options())
        if prune:
            run.prune(paths)
        present = [path for path in paths if os.path.lexists(path) or not run.was_pruned(path)]
        _require(present)
        for batch in run.corpus.analyse(run.jobs(find_files(present))):
            run.add(batch)
            progress(run.report)
        run.finish()
        draft.is_wanted = draft.base is None or run.corpus.has_changed or draft.sources != records
    return run.report


def _require(paths: Iterable[Path]) -> None:
    if missing := [str(path) for path in paths if not os.path.lexists(path)]:
        raise GouguError(f"there is no file or folder {', '.join(missing)}; nothing was indexed")


def remove_documents(store: Store, ids: Sequence[str]) -> None:
    with editing(store) as draft:
        if unknown := [document_id for document_id in ids if not has_document(draft.triples, document_id)]:
            raise GouguError(f"no document has the id {', '.join(unknown)}; nothing was removed")
        sources = {value(draft.triples, NamedNode(document_iri(document_id)), GG.source) for document_id in ids}
        for path, record in draft.sources.items():
            if source_iri(path) in sources:
                record["stamp"] = ""  # so that indexing the file again brings the document back
        corpus = Corpus(draft, Workers())
        corpus.remove(set(ids))
        corpus.finish()


def _stamp(files: Iterable[str], options: Options) -> str:
    """Changes whenever one of the files may have. Whether its content did is settled by digests."""

    def state(path: str) -> str:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path for each of thousands of files is slow)
        except (OSError, ValueError):
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    return digest(repr(options), *map(state, files))


class _Run:
    def __init__(self, corpus: Corpus, options: Options) -> None:
        self.corpus = corpus
        self.options = options
        self.triples = corpus.draft.triples
        self.records = corpus.draft.sources
        self.report = Report()
        self._paths = {source_iri(path): path for path in self.records}
        # For each changed source, the ids that it had and has not yet shown again.
        self._stale: dict[str, set[str]] = {}
        self._lost: set[str] = set()
        self._added: set[str] = set()
        self._unreadable: set[str] = set()
        # Where each changed source had its records, and the places at which it now has ones that cannot be read.
        self._places: dict[str, dict[str, str]] = {}
        self._rejected: set[tuple[str, str]] = set()
        self._moves: Counter[tuple[str, str]] = Counter()
        self._clashes: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)

    def prune(self, paths: Sequence[Path]) -> None:
        roots = [path.resolve() for path in paths]
        for source, path in self._paths.items():
            if not Path(path).exists() and any(map(Path(path).is_relative_to, roots)):
                self._lost.add(source)
                self._stale[source] = set(self._stored(source))
                del self.records[path]

    def was_pruned(self, path: Path) -> bool:
        return any(Path(self._paths[source]).is_relative_to(path.resolve()) for source in self._lost)

    def jobs(self, found: Iterable[Source | Fault]) -> Iterator[Job]:
        own_files = f"{self.corpus.draft.store.generations.resolve()}/", str(self.corpus.draft.store.pointer.resolve())
        for source in found:
            if isinstance(source, Fault):
                self.report.faults.append(source)
            elif not (path := str(source.path)).startswith(own_files):
                self.report.files += 1
                record = self.records.get(path)
                if record and record["stamp"] == _stamp([path, *record["needs"]], self.options):
                    self.report.unchanged_files += 1
                else:
                    yield from self._changed_pieces(source)

    def _changed_pieces(self, source: Source) -> Iterator[Job]:
        path = str(source.path)
        iri = source_iri(path)
        self._paths[iri] = path
        # A file keeps its name, and so its id, whichever of its folders is indexed.
        source = replace(source, name=value(self.triples, NamedNode(iri), GG.name) or source.name)
        stored = self._stored(iri)
        self._stale[iri] = set(stored)
        self._places[iri] = {}
        known = defaultdict(set)
        for document_id, mark in stored.items():
            content, _, self._places[iri][document_id] = mark.partition(" ")
            known[content].add(document_id)
        before = _stamp([path], self.options)
        record: dict[str, Any] = {"needs": [], "stamp": before}
        self.records[path] = record
        repeats: Counter[str] = Counter()
        needs: set[str] = set()
        for piece in open_source(source, self.options):
            if isinstance(piece, Fault):
                self._note(iri, piece)
                continue
            needs.update(map(str, piece.files))
            own = piece.digest
            repeats[own] += 1
            content = digest(own, str(repeats[own]))
            mark = writable(f"{content} {piece.content.place}") if isinstance(piece.content, Record) else content
            if content in known and known[content] <= self._stale[iri]:
                self._stale[iri] -= known[content]
                self._follow(piece, mark, [kept for kept in known[content] if stored[kept] != mark])
            else:
                yield Provenance(iri, source.name, mark), piece
        if record["stamp"] == before == _stamp([path], self.options):
            record["needs"] = sorted(needs)
            record["stamp"] = _stamp([path, *record["needs"]], self.options)

    def _follow(self, piece: Piece, mark: str, moved: list[str]) -> None:
        """A row inserted at the top of a bank moves all the others, which need not be analysed again for that."""
        for document_id in moved:
            self.corpus.move(document_id, mark, piece.content.line if isinstance(piece.content, Record) else 0)

    def _stored(self, source: str) -> dict[str, str]:
        documents = subjects(self.triples, GG.source, NamedNode(source))
        return {value(self.triples, node, GG.id): value(self.triples, node, GG.digest) for node in documents}

    def _note(self, source: str, fault: Fault) -> None:
        self.report.faults.append(fault)
        if fault.kind in ("file", "record"):
            # Read it again next time, so that the import is not reported as clean.
            self.records[self._paths[source]]["stamp"] = ""
        if fault.kind == "file":
            # What the file held before is better than nothing.
            self._unreadable.add(source)
        elif fault.kind == "record":
            self._rejected.add((source, fault.place))

    def add(self, batch: Batch) -> None:
        for source, fault in batch.faults:
            self._note(source, fault)
        replaced: list[str] = []
        ids = [self._settle_id(document, replaced) for document in batch.documents]
        self.report.documents += len(ids)
        self.report.paragraphs += batch.paragraph_count
        self.report.formulas += batch.span_count
        self.corpus.remove(replaced, for_good=False)
        self.corpus.add(batch, ids)

    def _settle_id(self, document: Analysed, replaced: list[str]) -> str:
        """The document's own id if it is free or its earlier version has it; else one qualified by its file."""
        name = document.provenance.name
        qualified = document.id if document.id == name else f"{name}#{document.id}"
        for candidate in chain([document.id, qualified], (f"{qualified}~{number}" for number in count(2))):
            if candidate in self._added:
                continue
            if has_document(self.triples, candidate):
                if not self._take_over(candidate, document.provenance):
                    continue
                replaced.append(candidate)
            elif qualified in self._stale[document.provenance.source] and candidate != qualified:
                continue  # it was renamed before, and ids stay stable
            break
        self._added.add(candidate)
        if candidate != document.id:
            self._clashes[name].append((document.id, candidate))
        return candidate

    def _take_over(self, document_id: str, provenance: Provenance) -> bool:
        """Whether the stored document is an earlier version of this one, from the same file or where it used to be."""
        node = NamedNode(document_iri(document_id))
        source = value(self.triples, node, GG.source)
        if document_id in self._stale.get(source, ()) and (source == provenance.source or source in self._lost):
            self._stale[source].remove(document_id)
            return True
        if source in self._paths and Path(self._paths[source]).exists():
            return False
        old_name = value(self.triples, NamedNode(source), GG.name)
        if Path(old_name).name != Path(provenance.name).name:
            return False
        if source in self._paths and self._paths[source] in self.records:
            self.records[self._paths[source]]["stamp"] = ""  # should it come back, as a drive does
        self._moves[provenance.name, old_name] += 1
        return True

    def _is_spared(self, source: str, document_id: str) -> bool:
        """Whether the document is only missing because its file, or the record in its place, cannot be read."""
        place = self._places.get(source, {}).get(document_id, "")
        if (source, place) not in self._rejected:
            return source in self._unreadable
        name = value(self.triples, NamedNode(source), GG.name)
        self.report.faults.append(Fault("note", name, place, f"kept {document_id!r}, which stood here before"))
        return True

    def finish(self) -> None:
        gone = [old for source, ids in self._stale.items() for old in sorted(ids) if not self._is_spared(source, old)]
        self.corpus.remove(gone)
        self.corpus.finish()
        self.report.removed = len(gone)
        self.report.total_documents = self.corpus.draft.manifest.documents
        for name, renamed in self._clashes.items():
            cause = "{} id(s) were already in use; both documents are kept, for example {!r} as {!r}"
            self.report.faults.append(Fault("note", name, "", cause.format(len(renamed), *renamed[0])))
        for (name, old_name), number in self._moves.items():
            cause = f"replaced {number} document(s) of {old_name}, which is no longer where it was indexed"
            self.report.faults.append(Fault("note", name, "", cause))
