"""From an encyclopedia to mined entries."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from kg.ontology.builder.headings import is_law
from kg.ontology.builder.links import Links, links_of
from kg.ontology.builder.outline import Entry, entries_of
from kg.ontology.builder.pages import Warn, read_encyclopedia
from kg.ontology.builder.sentences import Sentence
from kg.ontology.builder.stating import THEN_NAMES
from kg.ontology.builder.synonyms import Synonym, is_name, mine, translations
from kg.ontology.entries import OntologyError
from kg.text.words import as_term

_NAMED_FORMULA = re.compile(THEN_NAMES + r"([^，,。．.；;：:(（\ufffc]+)")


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
        page.add_named_formulas()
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
        names = (name for entry in self.entries for name in entry.names)
        self._terms = {term.casefold() for term in (*names, *texts[0].emphasised)}

    def add_synonyms(self) -> list[tuple[Synonym, str, Sentence]]:
        found = []
        for text in self._texts:
            for sentence in text.sentences:
                subject = text.names[0] if text.names and sentence in text.opening[:2] else ""
                for synonym in chain(
                    mine(sentence.text, self._terms, subject), translations(sentence.text, self._terms)
                ):
                    if self._add(synonym, text, sentence):
                        found.append((synonym, text.file, sentence))
        return found

    def add_named_formulas(self) -> None:
        """As in 上式称为全期望公式, or "This is known as Vandermonde's identity"."""
        for text in self._texts:
            for one, other in zip_longest(text.sentences, text.sentences[1:], fillvalue=Sentence("", ())):
                for _, _, after in one.places():
                    found = _NAMED_FORMULA.match(after if after.strip("。．. ") else other.text)
                    if found and is_law(name := found[1].strip()) and is_name(name):
                        entry = self._entry(name, text, [one, other])
                        if not any(one in run for run in entry.statements):
                            entry.statements.append([one, other])

    def _entry(self, name: str, host: Entry, sentences: list[Sentence]) -> Entry:
        """A term with no heading of its own becomes an entry, stated by the sentences that introduce it."""
        if (term := as_term(name)) not in self._named:
            self._named[term] = Entry([name], host.section, host.file, host.emphasised, [sentences], sentences, True)
            self.entries.append(self._named[term])
        return self._named[term]

    def _add(self, synonym: Synonym, host: Entry, sentence: Sentence) -> bool:
        head, name, kind = synonym
        if kind == "cue" and as_term(head) not in self._named and as_term(name) in self._named:
            head, name = name, head
        entry = self._entry(head, host, [sentence])
        if entry.is_called(name):
            return False
        entry.names.append(name)
        self._named.setdefault(as_term(name), entry)
        self._terms |= {head.casefold(), name.casefold()}
        return True
