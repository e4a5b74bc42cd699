"""The Graph Store Protocol's operations. A graph is given by its IRI, or as None for the user's own default graph."""

from collections.abc import Iterable, Sequence
from http import HTTPStatus

from pyoxigraph import Quad, Triple, serialize

from kg.rdf_files import output_for, read_triples
from kg.store.generations import Generation, Store
from kg.vocabulary import PREFIXES
from sparql.protocol.errors import Refusal
from sparql.protocol.negotiation import GRAPHS, negotiate
from sparql.protocol.own_data import DEFAULT, Graph, changing, no_such_graph, own_default
from sparql.protocol.queries import Part, Parts, explained, graph_named
from sparql.protocol.running import Emit


def _graph(iri: str | None) -> Graph:
    return DEFAULT if iri is None else graph_named(iri)


def read_graph(generation: Generation, iri: str | None, accept: str, emit: Emit) -> Part:
    graph, triples = _graph(iri), generation.triples
    if iri is not None and not triples.contains_named_graph(graph):
        raise no_such_graph(graph, HTTPStatus.NOT_FOUND)
    quads: Iterable[Quad] = own_default(triples) if iri is None else triples.quads_for_pattern(None, None, None, graph)
    media_type = negotiate(accept, GRAPHS)
    parts, syntax = Parts(media_type, emit), GRAPHS[media_type]
    with explained(generation.store):
        serialize((quad.triple for quad in quads), output_for(syntax, parts.write), syntax, prefixes=PREFIXES)
    return parts.last()


def _parsed(part: Part, base: str) -> list[Triple]:
    if part.media_type not in GRAPHS:
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"send the graph as one of {', '.join(GRAPHS)}")
    return read_triples(part.content, GRAPHS[part.media_type], base)


def write_graph(
    store: Store, iri: str | None, parts: Sequence[Part], base: str, replaces: bool, seconds: float
) -> bool:
    """Returns whether the graph is new."""
    graph = _graph(iri)
    with explained(store):
        triples = [triple for part in parts for triple in _parsed(part, iri or base)]
    with changing(store, seconds) as data:
        is_new = not data.has(graph)
        if replaces:
            data.clear(graph)
        data.add_to(graph, triples)
    return is_new


def delete_graph(store: Store, iri: str | None, seconds: float) -> None:
    graph = _graph(iri)
    with changing(store, seconds) as data:
        if not data.has(graph):
            raise no_such_graph(graph, HTTPStatus.NOT_FOUND)
        data.drop(graph)
