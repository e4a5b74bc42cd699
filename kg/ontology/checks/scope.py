"""The triples to check, and the ontology around them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pyoxigraph import Literal, NamedNode, Triple

from formulas.errors import FormulaError
from formulas.notation import parse_formula
from formulas.tree import Node
from kg.ontology.entries import OntologyError, symbol_fields
from kg.vocabulary import GG, OWL, RDF, RDFS, SKOS, TEXTBOOK

FORM_PROPERTIES = (GG.main, GG.equivalent, GG.other, GG.applied, GG.part)
NAME_PROPERTIES = (SKOS.prefLabel, SKOS.altLabel)
_ENTRY_PROPERTIES = {
    *FORM_PROPERTIES,
    *NAME_PROPERTIES,
    GG.symbol,
    GG.cues,
    GG.phrases,
    GG.context,
    GG.stage,
    SKOS.broader,
}
_NOT_ENTRIES = {OWL.Class, RDFS.Class, OWL.Ontology, OWL.ObjectProperty, OWL.DatatypeProperty, SKOS.ConceptScheme}


class Scope:
    """`built_in` and `added` are checked; `around` is only consulted. All three are as written, in shorthand."""

    def __init__(self, built_in: list[Triple], added: list[Triple], around: list[Triple]) -> None:
        self.built_in = built_in
        self.added = added
        self.checked = [*built_in, *added]
        self.around = around
        self.triples = [*around, *self.checked]
        self.facts: defaultdict[object, dict[Triple, None]] = defaultdict(dict)
        for triple in self.triples:
            self.facts[triple.subject][triple] = None

    def objects(self, subject: object, *predicates: NamedNode) -> list[object]:
        return [triple.object for triple in self.facts.get(subject, ()) if triple.predicate in predicates]

    def texts(self, subject: object, *predicates: NamedNode) -> list[str]:
        return [node.value for node in self.objects(subject, *predicates) if isinstance(node, Literal)]

    def reached(self, subject: object, *predicates: NamedNode) -> set[object]:
        """All that lies one or more steps away."""
        found: set[object] = set()
        waiting = [subject]
        while waiting:
            news = set(self.objects(waiting.pop(), *predicates)) - found
            found |= news
            waiting += news
        return found

    def classes(self, subject: object) -> set[object]:
        direct = self.objects(subject, RDF.type)
        return set(direct).union(*(self.reached(one, RDFS.subClassOf) for one in direct))

    def entries_in(self, triples: Iterable[Triple]) -> list[NamedNode]:
        """What is an entry, or is written like one."""
        subjects = dict.fromkeys(triple.subject for triple in triples)
        return [subject for subject in subjects if isinstance(subject, NamedNode) and self._is_entry(subject)]

    def _is_entry(self, subject: NamedNode) -> bool:
        classes = self.classes(subject)
        if GG.Concept in classes:
            return True
        if subject.value.startswith(TEXTBOOK.iri):
            return False
        return classes.isdisjoint(_NOT_ENTRIES) and bool(self.objects(subject, *_ENTRY_PROPERTIES))

    @cached_property
    def entries(self) -> list[NamedNode]:
        return self.entries_in(self.checked)

    def forms(self, entry: NamedNode, *predicates: NamedNode) -> Iterator[tuple[str, Node]]:
        """The formulas that can be read; the check of notation reports the others."""
        for source in self.texts(entry, *predicates):
            try:
                yield source, parse_formula(source)
            except FormulaError:
                continue

    def units(self, entry: NamedNode) -> Iterator[tuple[Node, str]]:
        """Each readable symbol that has a unit, with that unit."""
        for text in self.texts(entry, GG.symbol):
            try:
                symbol, _, _, *unit = symbol_fields(text)
                if unit:
                    yield parse_formula(symbol), unit[0]
            except (OntologyError, FormulaError):
                continue
