"""The relations between the sides of a chain that are not neighbours: y=x+1/x≥2 also says y≥2."""

from itertools import pairwise, product

from formulas.tree import Node, branch

CHAIN_OPS = frozenset({"chain", "lt", "le"})
# Each implied relation is stored with a copy of its sides, so their number has to be bounded.
MAX_IMPLIED = 48

_TRANSITIVE = {("lt", "lt"): "lt", ("lt", "le"): "lt", ("le", "lt"): "lt", ("le", "le"): "le"}

Link = tuple[str, str, Node, Node]


def implied_relations(chain: Node) -> list[Node]:
    """The two-sided relations that follow from a chain, less those that it states."""
    stated = chain.children if chain.op == "chain" else (chain,)
    equals = {side: relation.children for relation in stated if relation.op == "eq" for side in relation.children}
    links = dict.fromkeys(
        (relation.op, relation.name, left, right)
        for relation in stated
        if relation.op != "eq"
        for first, second in pairwise(relation.children)
        for left, right in product(equals.get(first, (first,)), equals.get(second, (second,)))
    )
    implied = (
        branch(op, (left, right), min(left.start, right.start), max(left.end, right.end), name)
        for op, name, left, right in _closure(list(links)[:MAX_IMPLIED])
    )
    return [relation for relation in implied if relation not in stated]


def _closure(links: list[Link]) -> list[Link]:
    steps = tuple(links)
    for op, _, left, middle in links:
        for next_op, _, start, right in steps:
            joined = _TRANSITIVE.get((op, next_op))
            if joined and start == middle and len(links) < MAX_IMPLIED and (joined, "", left, right) not in links:
                links.append((joined, "", left, right))
    return links
