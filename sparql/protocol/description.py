"""The endpoint's description of itself (SPARQL 1.1 Service Description)."""

from collections.abc import Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Triple, serialize

from kg.store.generations import Generation
from kg.vocabulary import GG, PREFIXES, RDF, RDFS, Namespace
from sparql.engine.functions import AGGREGATES, FUNCTIONS
from sparql.protocol.negotiation import GRAPHS, TABLES, negotiate
from sparql.protocol.queries import Part, graph_named

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")


def describe_service(generation: Generation, endpoint: str, updates: bool, federates: bool, accept: str) -> Part:
    media_type = negotiate(accept, GRAPHS)
    triples = [*_service(graph_named(endpoint), updates, federates), *_functions(), *_dataset(generation)]
    return Part(media_type, serialize(triples, format=GRAPHS[media_type], prefixes=PREFIXES | {"sd": SD.iri}) or b"")


_SERVICE = BlankNode("service")


def _service(endpoint: NamedNode, updates: bool, federates: bool) -> Iterator[Triple]:
    formats = {syntax.iri for offers in (TABLES.values(), GRAPHS.values()) for syntax in offers}
    facts = {
        RDF.type: [SD.Service],
        SD.endpoint: [endpoint],
        SD.supportedLanguage: [SD.SPARQL11Query, *([SD.SPARQL11Update] if updates else [])],
        SD.resultFormat: list(map(NamedNode, sorted(formats))),
        SD.feature: [SD.EmptyGraphs, *([SD.BasicFederatedQuery] if federates else [])],
        SD.extensionFunction: [getattr(GG, name) for name in FUNCTIONS],
        SD.extensionAggregate: [getattr(GG, name) for name in AGGREGATES],
    }
    return (Triple(_SERVICE, predicate, target) for predicate, targets in facts.items() for target in targets)


def _functions() -> Iterator[Triple]:
    for kind, functions in ((SD.Function, FUNCTIONS), (SD.Aggregate, AGGREGATES)):
        for name, (arguments, meaning) in functions.items():
            yield Triple(getattr(GG, name), RDF.type, kind)
            yield Triple(getattr(GG, name), RDFS.label, Literal(f"gg:{name}({arguments})"))
            yield Triple(getattr(GG, name), RDFS.comment, Literal(meaning, language="en"))


def _dataset(generation: Generation) -> Iterator[Triple]:
    dataset, default = BlankNode("dataset"), BlankNode("default")
    yield Triple(_SERVICE, SD.defaultDataset, dataset)
    yield Triple(dataset, RDF.type, SD.Dataset)
    yield Triple(dataset, SD.defaultGraph, default)
    yield Triple(default, RDF.type, SD.Graph)
    for name in generation.triples.named_graphs():
        if isinstance(name, NamedNode):
            yield Triple(dataset, SD.namedGraph, graph := BlankNode())
            yield Triple(graph, RDF.type, SD.NamedGraph)
            yield Triple(graph, SD.name, name)
