"""From an encyclopedia to mined entries."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from kg.builder.links import Links, links_of
from kg.builder.outline import Entry, entries_of
from kg.builder.pages import Warn, read_encyclopedia
from kg.builder.sentences import Sentence
from kg.builder.synonyms import Synonym, mine, translations
from kg.entries import OntologyError
from kg.words import as_term


@dataclass
class Mined:
    entries: dict[Entry, Links]
    # Each with the file and the sentence that it came from.
    synonyms: list[tuple[Synonym, str, Sentence]]


def mine_encyclopedia(path: Path, warn: Warn) -> Mined:
    by_file = defaultdict(list)
    for entry in entries_of(read_encyclopedia(path, warn)):
        by_file[entry.file].append(entry)
    mined = Mined({}, [])
    for entries in by_file.values():
        page = _Page(entries)
        mined.synonyms += page.add_synonyms()
        mined.entries |= {entry: links_of(entry) for entry in page.entries}
    if not mined.entries:
        raise OntologyError(f"no entries were found in {path}; each needs a heading with some text under it")
    return mined


class _Page:
    """A name is resolved within its page: elsewhere the same word may mean something else."""

    def __init__(self, texts: list[Entry]) -> None:
        self._texts = texts
        self.entries = [entry for entry in texts if entry.names]
        self._named = {as_term(name): entry for entry in reversed(self.entries) for name in entry.names}
        self._terms = {name for entry in self.entries for name in entry.names} | texts[0].emphasised

    def add_synonyms(self) -> list[tuple[Synonym, str, Sentence]]:
        found = []
        for entry in self._texts:
            for sentence in entry.sentences:
                subject = entry.names[0] if entry.names and sentence in entry.statement[:2] else ""
                for synonym in mine(sentence.text, self._terms, subject):
                    if self._add(synonym, entry, sentence):
                        found.append((synonym, entry.file, sentence))
                for synonym in translations(sentence.text, self._terms):
                    if self._add(synonym, entry, sentence):
                        found.append((synonym, entry.file, sentence))
        return found

    def _add(self, synonym: Synonym, host: Entry, sentence: Sentence) -> bool:
        """A term that has a synonym but no heading becomes an entry, stated by this one sentence."""
        head, name = as_term(synonym.head), as_term(synonym.name)
        if head not in self._named and name in self._named and synonym.kind == "cue":
            head, name, synonym = name, head, synonym._replace(head=synonym.name, name=synonym.head)
        if head not in self._named:
            self._named[head] = Entry(
                [synonym.head], host.section, host.file, host.emphasised, [sentence], [sentence], is_minor=True
            )
            self.entries.append(self._named[head])
        entry = self._named[head]
        if name in map(as_term, entry.names):
            return False
        entry.names.append(synonym.name)
        self._named.setdefault(name, entry)
        self._terms |= {synonym.head, synonym.name}
        return True
