"""Which file of the library is this new file a version of? Its content decides; a name only says where to look."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePath

from pyoxigraph import Literal

from kg.documents import read_document
from kg.fingerprint import code_fingerprint
from kg.identity import Gist, gist_of
from kg.store.library.catalogue import Catalogue, File
from kg.store.library.likeness import Judge
from kg.triples import subjects, value
from kg.vocabulary import GG

# So many of a new file's documents are looked up, and so many files that are near it in each way are compared.
SAMPLE = 50
NEIGHBOURS = 5
# A bank with more records than this is known by a sample of them alone.
MAX_COMPARED = 500


class Kinship:
    def __init__(self, catalogue: Catalogue, judge: Callable[[], Judge]) -> None:
        self._catalogue = catalogue
        self._files = dict(catalogue.files)
        self._judge = judge
        self._gists: dict[str, list[Gist]] = {}

    @staticmethod
    def is_present(file: File) -> bool:
        return os.path.lexists(file.path)

    @cached_property
    def missing(self) -> dict[str, File]:
        """The files that are not where they were indexed. Only a run that meets a new file needs to know."""
        files = self._files.items()
        return {source: file for source, file in files if file.documents and not (file.upload or self.is_present(file))}

    def claim(self, new: File, gists: Sequence[Gist]) -> File | None:
        """The missing file that `new` takes the place of. No other file can claim that one."""
        if not self.missing:
            return None
        path = PurePath(new.path or new.name)
        near = [*self._by_name.get(path.name, [])[:NEIGHBOURS], *self._by_folder.get(path.parent, [])[:NEIGHBOURS]]
        sharing = [self._files[source] for source, _ in self._votes(gists).most_common() if source in self.missing]
        candidates = [file for file in dict.fromkeys([*sharing, *near]) if file.source in self.missing]
        candidates = [file for file in candidates if file is not new]
        # When a folder is moved, a paper must not take the place of a bank or another paper with the same problems.
        namesakes = [file for file in candidates if PurePath(file.name).name == path.name]
        if found := self.version_among(namesakes, gists) or self.version_among(candidates, gists):
            del self.missing[found.source]
        return found

    def version_among(self, files: Iterable[File], gists: Sequence[Gist]) -> File | None:
        """The file that these documents are a version of. Of several, the one that has most of them unchanged."""
        votes = self._votes(gists)
        for file in sorted(files, key=lambda file: -votes[file.source]):
            if file.is_bank and file.documents > SAMPLE and 2 * votes[file.source] > min(len(gists), SAMPLE):
                return file
            if file.documents <= MAX_COMPARED and self._is_version(file, gists):
                return file
        return None

    def _is_version(self, file: File, gists: Sequence[Gist]) -> bool:
        judge, stored = self._judge(), self._gists_of(file)
        is_outdated = file.reader != code_fingerprint("loaders")
        return judge.is_same_paper(stored, gists) or (is_outdated and judge.is_same_paper_read_better(stored, gists))

    def _votes(self, gists: Sequence[Gist]) -> Counter[str]:
        votes: Counter[str] = Counter()
        triples = self._catalogue.triples
        for gist in gists[:SAMPLE]:
            documents = subjects(triples, GG.mark, Literal(gist.mark))
            votes.update(sorted({value(triples, document, GG.source) for document in documents}))
        return votes

    def _gists_of(self, file: File) -> list[Gist]:
        if file.source not in self._gists:
            ids = sorted(self._catalogue.documents_of(file))
            self._gists[file.source] = [gist_of(read_document(self._catalogue.triples, one)[0]) for one in ids]
        return self._gists[file.source]

    @cached_property
    def _by_name(self) -> dict[str, list[File]]:
        found: dict[str, list[File]] = {}
        for file in self.missing.values():
            found.setdefault(PurePath(file.name).name, []).append(file)
        return found

    @cached_property
    def _by_folder(self) -> dict[PurePath, list[File]]:
        found: dict[PurePath, list[File]] = {}
        for file in self.missing.values():
            if file.path:
                found.setdefault(PurePath(file.path).parent, []).append(file)
        return found
