"""The ontology as the store holds it: built-in entries and users' additions, reasoned over, with what search needs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from pyoxigraph import Literal, Triple

from formulas.equivalence.keys import class_name, equivalence_key
from formulas.errors import FormulaError
from formulas.matching.sfe import features
from formulas.patterns import read_form
from kg.cache import cache_name, cached
from kg.fingerprint import code_fingerprint
from kg.ontology.concept_terms import ConceptTerms
from kg.ontology.entries import OntologyError, builtin_digest, builtin_triples, spell_out
from kg.ontology.reasoning import infer, infer_more, read_lines, write_lines
from kg.text.lexicon import Lexicon
from kg.vocabulary import GG, digest


@dataclass(frozen=True)
class Ontology:
    """Three disjoint sets of triples, as sorted N-Triples."""

    asserted: str
    inferred: str
    # SFE features, name terms and vectors A.
    derived: str
    # Every distinct form and part.
    forms: list[str]
    lexicon: Lexicon

    def lines(self) -> set[str]:
        return {line for part in (self.asserted, self.inferred, self.derived) for line in part.split("\n") if line}


def load_ontology(additions: Mapping[str, str]) -> Ontology:
    """The built-in ontology with additions, given as N-Triples by name. Raises OntologyError if they do not fit."""
    added = "".join(sorted(additions.values()))
    name = cache_name("ontology", digest(code_fingerprint(__name__), builtin_digest(), added))
    content = cached(name, lambda: _extended(added) if added else _builtin())
    asserted, inferred, derived, forms, lexicon = json.loads(content)
    return Ontology(asserted, inferred, derived, forms, Lexicon.loads(lexicon.encode()))


def _builtin() -> bytes:
    asserted = spell_out(builtin_triples())
    inferred = infer(asserted)
    terms = ConceptTerms([*asserted, *inferred])
    derived = [*_form_triples([*asserted, *inferred]), *terms.triples()]
    return _packed(asserted, inferred, derived, terms.lexicon())


def _extended(added: str) -> bytes:
    base = load_ontology({})
    asserted, inferred = read_lines(base.asserted), read_lines(base.inferred)
    news = spell_out(read_lines(added), known=asserted)
    inferred += infer_more([*asserted, *inferred], news)
    asserted += news
    terms = ConceptTerms([*asserted, *inferred])
    derived = [*_form_triples([*asserted, *inferred]), *terms.triples()]
    return _packed(asserted, inferred, derived, terms.lexicon())


def _packed(asserted: list[Triple], inferred: list[Triple], derived: list[Triple], lexicon: Lexicon) -> bytes:
    stated = set(asserted)
    parts = [write_lines(part) for part in (stated, set(inferred) - stated, set(derived) - stated)]
    owned = {triple.object for triple in (*asserted, *inferred) if triple.predicate in (GG.has_formula, GG.has_part)}
    sources = [triple.object for triple in asserted if triple.predicate == GG.latex and triple.subject in owned]
    forms = sorted({source.value for source in sources if isinstance(source, Literal)})
    return json.dumps([*parts, forms, lexicon.dumps().decode()], ensure_ascii=False).encode()


def _form_triples(triples: list[Triple]) -> Iterator[Triple]:
    """The SFE features and the equivalence class of each form, and which entries have a form in common."""
    sources: dict[object, object] = {
        triple.subject: triple.object for triple in triples if triple.predicate == GG.latex
    }
    applied = {triple.object for triple in triples if triple.predicate == GG.has_applied_formula}
    owners = defaultdict(set)
    for triple in triples:
        source = sources.get(triple.object)
        if triple.predicate not in (GG.has_formula, GG.has_part) or not isinstance(source, Literal):
            continue
        try:
            tree = read_form(source.value)
        except FormulaError as error:
            raise OntologyError(f"a formula of {triple.subject} cannot be read: {error}") from error
        facts = (*features(tree), class_name(equivalence_key(tree)))
        for predicate, feature in zip((GG.sfe_o, GG.sfe_c, GG.sfe_v, GG.equivalence_class), facts, strict=True):
            yield Triple(triple.object, predicate, Literal(feature))  # type: ignore[arg-type]
        if triple.predicate == GG.has_formula and triple.object not in applied and tree.op == "eq":
            owners[tree].add(triple.subject)
    for concepts in owners.values():
        for one, other in permutations(concepts, 2):
            yield Triple(one, GG.shares_formula_with, other)
