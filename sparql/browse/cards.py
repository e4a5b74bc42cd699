"""All that is shown of one concept: its names, formulas, symbols and relations."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from kg.store.generations import Generation
from kg.triples import facts_about, value, values
from kg.vocabulary import GG, RDFS, SKOS
from sparql.browse.expansion import RELATIONS, Graph, Node, expansion
from sparql.browse.tree import stages_of
from sparql.catalogue import Concept, describe, in_language, texts


class Symbol(NamedTuple):
    latex: str
    meaning: str
    unit: str


@dataclass(frozen=True)
class Card:
    concept: Concept
    synonyms: list[str]
    stages: list[str]
    symbols: list[Symbol]
    graph: Graph
    # The nodes of the graph, by the relation that leads to them, in the order of RELATIONS.
    linked: dict[str, list[Node]]


def card(generation: Generation, iri: str, language: str) -> Card:
    concept, graph = describe(generation, iri, language), expansion(generation, [iri], language)
    nodes = {node.id: node for node in graph.nodes}
    linked: defaultdict[str, dict[str, Node]] = defaultdict(dict)
    for edge in graph.edges:
        linked[edge.relation][edge.target] = nodes[edge.target]
    labels = [quad.object for quad in facts_about(generation.triples, NamedNode(iri), SKOS.altLabel)]
    symbols = [
        _symbol(generation, node, language) for node in values(generation.triples, NamedNode(iri), GG.has_symbol)
    ]
    return Card(
        concept,
        sorted(
            label.value for label in labels if isinstance(label, Literal) and (label.language or "")[:2] == language
        ),
        stages_of(generation, iri),
        # Triples have no order, so take that of the formula.
        sorted(symbols, key=lambda symbol: ((concept["formula"] + symbol.latex).find(symbol.latex), symbol)),
        graph,
        {name: sorted(linked[name].values(), key=_plainness) for name in RELATIONS if name in linked},
    )


def _plainness(node: Node) -> tuple[bool, int]:
    return "?" in node.latex, len(node.latex)


def _symbol(generation: Generation, iri: str, language: str) -> Symbol:
    node = NamedNode(iri)
    meaning = in_language(texts(generation, node, RDFS.label), language)
    return Symbol(value(generation.triples, node, GG.latex), meaning, value(generation.triples, node, GG.unit))
