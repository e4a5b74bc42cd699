"""Draws a concept's expansion in Graphviz's DOT."""

from kg.triples import writable
from sparql.browse.expansion import RELATIONS, Graph, Kind

_STYLES: dict[Kind, str] = {
    "concept": 'shape=ellipse, style="filled,bold", fillcolor="#cfe2ff"',
    "related": 'shape=ellipse, style=filled, fillcolor="#eef4ff"',
    "form": 'shape=box, style=filled, fillcolor="#fff3cd"',
    "equivalent": "shape=box",
    "applied": "shape=box, style=rounded",
    "part": "shape=box, style=dashed",
    "term": "shape=plaintext",
}
# Graphviz reads entities, and backslash codes such as \N, inside a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})


def to_dot(graph: Graph, language: str = "zh") -> str:
    numbers = {node.id: number for number, node in enumerate(graph.nodes)}
    lines = [
        "digraph expansion {",
        "  rankdir=LR;",
        '  node [fontname="sans-serif"];',
        '  edge [fontname="sans-serif"];',
    ]
    for number, node in enumerate(graph.nodes):
        lines.append(
            f'  n{number} [label="{writable(node.labels[language]).translate(_ESCAPES)}", {_STYLES[node.kind]}];'
        )
    for edge in graph.edges:
        label = getattr(RELATIONS[edge.relation], language) if edge.weight is None else f"{edge.weight:.3f}"
        lines.append(f'  n{numbers[edge.source]} -> n{numbers[edge.target]} [label="{label}"];')
    return "\n".join([*lines, "}", ""])
