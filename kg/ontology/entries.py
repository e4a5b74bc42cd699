"""Reads ontology files, and spells out the shorthand in which entries are written (see docs/entries.md)."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse, serialize

from formulas.errors import GouguError
from kg.cache import cache_name, cached
from kg.fingerprint import bytes_digest
from kg.ontology.substances import substance_triples
from kg.vocabulary import GG, OWL, PREFIXES, RDF, RDFS, SKOS, TEXTBOOK, digest

_FORM_LINKS = {GG.main: GG.has_main_formula, GG.other: GG.has_formula, GG.applied: GG.has_applied_formula}
_LINKS_FROM_MAIN = {GG.equivalent: GG.has_equivalence, GG.part: GG.has_part}


class OntologyError(GouguError):
    """An ontology that cannot be used as it stands."""


def root_file() -> Path:
    """The built-in ontology, unless GOUGU_ONTOLOGY names another to use in its place."""
    return Path(os.environ.get("GOUGU_ONTOLOGY") or Path(__file__).parents[2] / "ontology.ttl").absolute()


def builtin_files() -> list[Path]:
    root = root_file()
    imports = [triple.object for triple in read_file(root) if triple.predicate == OWL.imports]
    files = [root.parent / node.value.removeprefix(_BASE) for node in imports if isinstance(node, NamedNode)]
    # OWL can import only RDF, so the table of substances comes with the file of their sections.
    return [root, *files, *(path.with_suffix(".toml") for path in files if path.name == "substances.ttl")]


def builtin_triples() -> list[Triple]:
    return [triple for path in builtin_files() for triple in read_statements(path)]


def builtin_digest() -> str:
    """Of what the built-in ontology says, whatever its comments and layout."""
    name = cache_name("statements", bytes_digest(builtin_files()))
    return cached(name, lambda: digest(*sorted(map(str, builtin_triples()))).encode()).decode()


def read_statements(path: Path) -> list[Triple]:
    if path.name == "substances.toml":
        return substance_triples(path.read_text(encoding="utf-8"))
    return [triple for triple in read_file(path) if triple.predicate != OWL.imports]


# Relative IRIs resolve against this, never against the folder that a file happens to be in.
_BASE = "urn:gougu:file:/"


def read_file(path: Path) -> list[Triple]:
    """The triples of a Turtle or RDF/XML file. Its imports are not followed."""
    syntax = _syntax_of(path)
    try:
        content = path.read_bytes()
        quads = parse(content.removeprefix(b"\xef\xbb\xbf"), syntax, base_iri=_BASE)
        return _numbered_blanks([quad.triple for quad in quads])
    except OSError as error:
        raise OntologyError(f"cannot read {path}: {error.strerror}") from error
    except SyntaxError as error:
        raise OntologyError(f"{path.name} is not valid {syntax.name} in UTF-8: {error.msg}") from error


def serialized(triples: Iterable[Triple], path: Path, **prefixes: str) -> bytes:
    """The triples as `read_file` would read them from `path`."""
    return serialize(triples, format=_syntax_of(path), prefixes=PREFIXES | prefixes) or b""


def _syntax_of(path: Path) -> RdfFormat:
    return RdfFormat.RDF_XML if path.suffix.lower() in (".rdf", ".owl", ".xml") else RdfFormat.TURTLE


def _numbered_blanks(triples: list[Triple]) -> list[Triple]:
    """Parsers name blank nodes at random; results are cached by content, so number them in order instead."""
    if not any(isinstance(node, BlankNode) for triple in triples for node in (triple.subject, triple.object)):
        return triples
    scope = digest(*(str(node) for triple in triples for node in triple if not isinstance(node, BlankNode)))
    names: dict[BlankNode, BlankNode] = {}

    def named(node: BlankNode) -> BlankNode:
        return names.setdefault(node, BlankNode(f"b{scope}n{len(names)}"))

    return [
        Triple(
            named(triple.subject) if isinstance(triple.subject, BlankNode) else triple.subject,
            triple.predicate,
            named(triple.object) if isinstance(triple.object, BlankNode) else triple.object,
        )
        for triple in triples
    ]


def spell_out(triples: list[Triple], known: Iterable[Triple] = ()) -> list[Triple]:
    """Replaces shorthand by form and symbol nodes. `known` holds entries, already spelt out, that these may extend."""
    mains = {triple.subject: triple.object for triple in known if triple.predicate == GG.has_main_formula}
    mains |= {triple.subject: _node("form", triple) for triple in triples if triple.predicate == GG.main}
    result: list[Triple] = []
    for triple in triples:
        concept, predicate = triple.subject, triple.predicate
        if predicate in _FORM_LINKS:
            result += _form(concept, _FORM_LINKS[predicate], triple)
        elif predicate in _LINKS_FROM_MAIN:
            main = mains.get(concept)
            if not isinstance(main, NamedNode | BlankNode):
                raise OntologyError(f"{concept} has {predicate} but no gg:main; give its standard formula")
            result += _form(main, _LINKS_FROM_MAIN[predicate], triple)
        elif predicate == GG.symbol:
            result += _symbol(triple)
        elif predicate == SKOS.notation and isinstance(concept, NamedNode) and concept.value.startswith(TEXTBOOK.iri):
            result += _textbook_unit(concept, triple)
        else:
            result.append(triple)
    # SKOS does not let a preferred name be a synonym too.
    twice = {Triple(name.subject, SKOS.altLabel, name.object) for name in triples if name.predicate == SKOS.prefLabel}
    return [triple for triple in dict.fromkeys(result) if triple not in twice]


def _text(triple: Triple) -> str:
    if not isinstance(triple.object, Literal):
        raise OntologyError(f"{triple.predicate} of {triple.subject} must be a quoted string")
    return triple.object.value


def _node(kind: str, triple: Triple) -> NamedNode:
    return NamedNode(f"urn:gougu:{kind}:{digest(str(triple.subject), _text(triple))}")


def _form(owner: NamedNode | BlankNode | Triple, link: NamedNode, triple: Triple) -> list[Triple]:
    form = _node("form", triple)
    return [Triple(owner, link, form), Triple(form, GG.latex, Literal(_text(triple)))]


def _textbook_unit(unit: NamedNode, notation: Triple) -> list[Triple]:
    """The IRI of a book, chapter or section is that of its scheme, followed by its numbers."""
    scheme = NamedNode(unit.value.rstrip("_0123456789"))
    return [notation, Triple(unit, RDF.type, SKOS.Concept), Triple(unit, SKOS.inScheme, scheme)]


def symbol_fields(text: str) -> list[str]:
    """The symbol, its two meanings and, if it has one, its unit."""
    fields = text.split("|")
    # The symbol itself may hold bars, as |AB| does.
    while len(fields) > 3 and (not fields[0] or fields[0].count("|") % 2):
        fields[:2] = [f"{fields[0]}|{fields[1]}"]
    if len(fields) not in (3, 4):
        raise OntologyError(f'write the symbol "{text}" as symbol|中文|English|unit')
    return fields


def _symbol(triple: Triple) -> Iterator[Triple]:
    symbol = _node("symbol", triple)
    fields = symbol_fields(_text(triple))
    yield Triple(triple.subject, GG.has_symbol, symbol)
    yield Triple(symbol, RDF.type, GG.Symbol)
    yield Triple(symbol, GG.latex, Literal(fields[0].strip()))
    yield Triple(symbol, RDFS.label, Literal(fields[1].strip(), language="zh"))
    yield Triple(symbol, RDFS.label, Literal(fields[2].strip(), language="en"))
    if len(fields) == 4:
        yield Triple(symbol, GG.unit, Literal(fields[3].strip()))
