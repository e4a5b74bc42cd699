"""Writes a store as RDF, as a stream. The only thing held in memory is the ontology."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from pyoxigraph import DefaultGraph, Literal, NamedNode, Quad, RdfFormat, serialize

from kg.ontology.loading import load_ontology
from kg.ontology.reasoning import read_quads
from kg.rdf_files import output_for
from kg.store.editing.additions import read_additions
from kg.store.generations import Generation
from kg.vocabulary import CORPUS_NODES, DCT, EXPORT, GG, OWL, PREFIXES, RDF, TAG_PROPERTIES, TERM, VOID


@dataclass(frozen=True)
class Selection:
    # "all", "ontology" or "corpus". Only "all" has users' named graphs.
    part: str = "all"
    inferred: bool = True
    vectors: bool = True
    tags: bool = True


def write_export(
    generation: Generation,
    selection: Selection,
    syntax: RdfFormat,
    file: IO[bytes],
) -> int:
    """Returns the number of triples, but for those that describe the export itself."""
    generation.verify()
    count = 0

    def quads() -> Iterator[Quad]:
        nonlocal count
        yield Quad(EXPORT, RDF.type, VOID.Dataset)
        yield Quad(EXPORT, DCT.title, Literal(f"gougu export: {selection.part}", language="en"))
        yield Quad(EXPORT, VOID.vocabulary, NamedNode(GG.iri))
        yield Quad(EXPORT, OWL.versionInfo, Literal(generation.manifest.fingerprint))
        for quad in _selected(generation, selection, syntax.supports_datasets):
            count += 1
            yield quad
        # Last, so that a restore can tell a file that was cut short.
        yield Quad(EXPORT, VOID.triples, Literal(count))

    serialize(quads(), output_for(syntax, file.write), syntax, prefixes=PREFIXES | {"void": VOID.iri})
    return count


def _selected(generation: Generation, selection: Selection, with_graphs: bool) -> Iterator[Quad]:
    triples = generation.triples
    quads = triples.quads_for_pattern(None, None, None, DefaultGraph())
    if selection.part != "all":
        wanted = selection.part == "corpus"
        quads = (quad for quad in quads if str(quad.subject).startswith(CORPUS_NODES, 1) == wanted)
    if not selection.vectors:
        quads = (quad for quad in quads if not quad.predicate.value.startswith(TERM.iri))
    if not selection.tags:
        quads = (q for q in quads if not (q.predicate in TAG_PROPERTIES and str(q.subject).startswith(CORPUS_NODES, 1)))
    if not selection.inferred:
        inferred = set(read_quads(load_ontology(read_additions(triples)).inferred))
        quads = (quad for quad in quads if quad not in inferred)
    yield from quads
    if with_graphs and selection.part == "all":
        for graph in triples.named_graphs():
            yield from triples.quads_for_pattern(None, None, None, graph)
