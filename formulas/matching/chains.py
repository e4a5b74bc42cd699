"""The relations between the sides of a chain that are not neighbours: y=x+1/x≥2 also says y≥2."""

from itertools import product

from formulas.tree import UNORDERED, Node, branch

# Each implied relation is stored with a copy of its sides, so their number has to be bounded.
MAX_LINKS = 64

_TRANSITIVE = ("lt", "le", "approx", "equiv", "iff", "implies", "subset", "subseteq", "parallel", "cong", "sim")
_JOINED = {(op, op): op for op in _TRANSITIVE} | {("lt", "le"): "lt", ("le", "lt"): "lt"}

Link = tuple[str, Node, Node]


def implied_relations(chain: Node) -> list[Node]:
    """The two-sided relations that follow from a chain, less those that it states."""
    stated = chain.children[:MAX_LINKS]
    equals = {side: relation.children for relation in stated if relation.op == "eq" for side in relation.children}
    links: dict[Link, None] = {}
    for relation in stated:
        if relation.op != "eq" and len(relation.children) > 1:
            sides = [equals.get(side, (side,))[:MAX_LINKS] for side in relation.children[:2]]
            for left, right in product(*sides):
                links[relation.op, left, right] = None
                if relation.op in UNORDERED:
                    links[relation.op, right, left] = None
    implied = dict.fromkeys(
        branch(op, (left, right), min(left.start, right.start), max(left.end, right.end))
        for op, left, right in _closure(list(links)[:MAX_LINKS])
    )
    return [relation for relation in implied if relation not in stated]


def _closure(links: list[Link]) -> list[Link]:
    steps = tuple(links)
    for op, left, middle in links:
        for next_op, start, right in steps:
            if start.key == middle.key and (op, next_op) in _JOINED and len(links) < MAX_LINKS:
                link = (_JOINED[op, next_op], left, right)
                if left != right and link not in links:
                    links.append(link)
    return links
