"""What there is to browse: the subject tree, the values of the filters, and searches worth trying."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from statistics import fmean
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pyoxigraph import NamedNode

from kg.schooling import STAGES, SUBJECTS
from kg.store.generations import Generation
from kg.triples import values
from kg.vocabulary import GG, RDFS, SECTION
from sparql.catalogue import Concept, describe, texts
from sparql.engine.running import select
from sparql.engine.templates import compose

Kept = TypeVar("Kept")

# Filter values are taken from this many triples, so that a large store costs no more than a small one.
SAMPLED_TRIPLES = 50_000
MAX_SOURCES = 300
# A column with more values than this is free text, and no use as a filter.
MAX_FIELD_VALUES = 40
MAX_FIELDS = 6
EXAMPLES_A_SUBJECT = 4
_LAW = re.compile(r"定理|定律|原理|\b(?:law|theorem|principle)\b")


def once_a_generation(function: Callable[[Generation], Kept]) -> Callable[[Generation], Kept]:
    """Unlike `functools.cache`, this lets go of an old generation, whose files the writer can then delete."""
    kept: WeakKeyDictionary[Generation, Kept] = WeakKeyDictionary()

    @wraps(function)
    def remembered(generation: Generation) -> Kept:
        if generation not in kept:
            kept[generation] = function(generation)
        return kept[generation]

    return remembered


@dataclass
class Section:
    """A subject, a chapter or a part of one. The root, above the subjects, has the IRI ""."""

    iri: str
    names: dict[str, str]
    parent: str = ""
    sections: list["Section"] = field(default_factory=list)
    concepts: list[str] = field(default_factory=list)

    @property
    def members(self) -> list[str]:
        """Its concepts, and those of the sections in it."""
        return self.concepts + [concept for section in self.sections for concept in section.members]

    @property
    def size(self) -> int:
        return len(self.concepts) + sum(section.size for section in self.sections)


@once_a_generation
def subject_tree(generation: Generation) -> dict[str, Section]:
    """By IRI. Sections come in the order of schooling."""
    above = {row["section"]: set(row["above"].split()) for row in select(generation, compose("sections"))}
    tree = {iri: Section(iri, texts(generation, NamedNode(iri), RDFS.label) or {"": iri}) for iri in above}
    tree[""] = Section("", {})
    for iri in above:
        # Reasoning has added every ancestor. The nearest has the most of its own, and fewer than this section.
        ancestors = [other for other in sorted(above[iri]) if other in above and len(above[other]) < len(above[iri])]
        tree[iri].parent = max(ancestors, key=lambda other: len(above[other]), default="")
        tree[tree[iri].parent].sections.append(tree[iri])
    stages: defaultdict[str, list[int]] = defaultdict(list)
    for row in select(generation, compose("members")):
        classes = above.keys() & row["classes"].split()
        for iri in classes - {tree[other].parent for other in classes}:
            tree[iri].concepts.append(row["concept"])
        for iri in classes:
            stages[iri] += [rank for rank, stage in enumerate(STAGES) if GG.iri + stage in row["stages"].split()]
    subjects = {SECTION.iri + subject: rank - len(SUBJECTS) for rank, subject in enumerate(SUBJECTS)}
    for section in tree.values():
        section.sections.sort(key=lambda child: (subjects.get(child.iri) or fmean(stages[child.iri] or [9]), child.iri))
    return tree


def ancestry(generation: Generation, section: str) -> list[Section]:
    """From its subject down to the section itself."""
    found = subject_tree(generation)[section]
    return [*ancestry(generation, found.parent), found] if section else []


def sections_of(generation: Generation, concept: str) -> list[Section]:
    """From its subject down to the section that holds it."""
    holders = (iri for iri, section in subject_tree(generation).items() if concept in section.concepts)
    return ancestry(generation, next(holders, ""))


class FilterValues(NamedTuple):
    sources: list[str]
    metadata: dict[str, list[str]]


@once_a_generation
def filter_values(generation: Generation) -> FilterValues:
    sources: set[str] = set()
    fields = defaultdict(list)
    for row in select(generation, compose("filter_values", limit=SAMPLED_TRIPLES)):
        if name := row["source"]:
            sources.update([name], (name[: at + 1] for at, mark in enumerate(name) if mark == "/"))
        else:
            column, _, text = row["metadata"].partition("=")
            fields[column].append(text)
    usable = [(column, sorted(found)) for column, found in sorted(fields.items()) if 1 < len(found) <= MAX_FIELD_VALUES]
    shallowest = sorted(sources, key=lambda name: (name.rstrip("/").count("/"), name))[:MAX_SOURCES]
    return FilterValues(sorted(shallowest), dict(usable[:MAX_FIELDS]))


@once_a_generation
def popularity(generation: Generation) -> Counter[str]:
    """How often the store's paragraphs name each concept."""
    names = generation.lexicon.names
    found: Counter[str] = Counter()
    for concepts, frequency in zip(names.values(), generation.index.frequencies(list(names)).tolist(), strict=True):
        found[concepts[0]] += frequency
    return +found


def examples(generation: Generation, language: str) -> list[tuple[Section, list[Concept]]]:
    """For each subject, concepts that the store's documents use: laws with a formula first."""
    return [(subject, [describe(generation, iri, language) for iri in iris]) for subject, iris in _examples(generation)]


@once_a_generation
def _examples(generation: Generation) -> list[tuple[Section, list[str]]]:
    named = generation.tags.frequencies()

    def worth(concept: str) -> tuple[bool, bool, int]:
        found = describe(generation, concept, "")
        is_law = any(map(_LAW.search, found["names"].values()))
        return "=" in found["formula"] or ">" in found["formula"], is_law, named[concept]

    def members(section: Section) -> list[str]:
        return [iri for iri in section.members if iri in named]

    subjects = subject_tree(generation)[""].sections
    best = [(s, sorted(dict.fromkeys(members(s)), key=worth, reverse=True)[:EXAMPLES_A_SUBJECT]) for s in subjects]
    return [(subject, concepts) for subject, concepts in best if concepts]


def stages_of(generation: Generation, concept: str) -> list[str]:
    found = values(generation.triples, NamedNode(concept), GG.stage)
    return [stage for stage in STAGES if GG.iri + stage in found]
