"""What reading text needs from the ontology, small enough to load at once and to send to workers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kg.words import Segmenter


@dataclass(frozen=True)
class Lexicon:
    # Every term that is cut out whole.
    terms: list[str]
    # The entries that a term names; one whose preferred name it is comes first.
    names: dict[str, list[str]]
    # For each built-in term, in percent: how it leans to each of SUBJECTS, then to each of STAGES.
    leanings: dict[str, list[int]]

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.terms)

    def leaning(self, terms: Iterable[str]) -> list[list[int]]:
        return [self.leanings[term] for term in terms if term in self.leanings]

    def dumps(self) -> bytes:
        return json.dumps([self.terms, self.names, self.leanings], ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def loads(cls, content: bytes) -> "Lexicon":
        return cls(*json.loads(content))
