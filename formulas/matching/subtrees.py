"""The widest common subtrees of two formulas, and how well their symbols agree (Zhong and Zanibbi, ECIR 2019).

The paper counts the leaf-root paths that two subtrees share. Equal paths do not make equal trees, so here operands
are paired node by node. As in the paper, an operator counts only if a leaf below it is paired.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching.grams import MAX_NODES
from formulas.matching.nodes import helper, mix
from formulas.matching.packing import IS_SYMBOL, Nodes
from formulas.matching.pattern import VARIABLE, WILDCARD

# A step of the pattern, with what this kernel reads of its node and the weight that it earns when paired.
PART = np.dtype(
    [(field, np.int32) for field in ("label", "exact", "role", "position", "end", "parent", "weight")], align=True
)
PAIRING = np.dtype([(field, np.int32) for field in ("node", "path", "symbol", "mark", "tally", "stamp")], align=True)

# A width is a weight, with the count of identical leaves in its low bits to settle ties.
_TIE_BITS = 10
_UNPAIRED = _CROSSED = -1


class Workspace(NamedTuple):
    parts: Nodes
    leaves: NDArray[np.int32]  # the steps that are leaves, equal symbols together, the most frequent first
    widths: NDArray[np.int32]  # of the common subtree at each part and node
    taken: NDArray[np.int32]  # for each node, the last attempt at pairing that took it
    pairings: Nodes  # for each part


_FOR_GOOD = 2**31 - 1


def scratch(parts: Nodes) -> tuple[NDArray[np.int32], NDArray[np.int32], Nodes]:
    return np.empty((len(parts), MAX_NODES), np.int32), np.empty(MAX_NODES, np.int32), np.empty(len(parts), PAIRING)


@helper
def common_width(space: Workspace, nodes: Nodes, betas: NDArray[np.float64]) -> float:
    """γ: take the widest common subtree, then the widest of what is left, and so on, and add up their weights."""
    parts = space.parts
    for at in range(len(nodes)):
        space.taken[at] = 0
    for part in range(len(parts)):
        space.pairings[part].node = _UNPAIRED
    width = 0.0
    attempt = 0
    for rank in range(len(betas)):
        widest = widest_part = widest_node = 0
        for part in range(len(parts) - 1, -1, -1):
            if parts[part].end == part + 1:
                continue
            label, row = parts[part].label, space.widths[part]
            for at in range(len(nodes) - 1, -1, -1):
                if nodes[at].label != label or (rank and row[at] == 0):
                    continue
                row[at] = 0
                if space.pairings[part].node == _UNPAIRED and space.taken[at] != _FOR_GOOD:
                    attempt += 1
                    row[at] = _pair_operands(space, nodes, part, at, attempt)
                    if row[at] >= widest:
                        widest, widest_part, widest_node = row[at], part, at
        if widest == 0:
            break
        width += betas[rank] * (widest >> _TIE_BITS)
        _take(space, nodes, widest_part, widest_node, rank)
    return width


@helper
def _take(space: Workspace, nodes: Nodes, top: int, at: int, rank: int) -> None:
    """Pair the parts of one common subtree for good, and give each its path from the top."""
    pairings = space.pairings
    pairings[top].node, pairings[top].path = at, rank
    space.taken[at] = _FOR_GOOD
    part = top
    while part < space.parts[top].end:
        # Whatever an earlier subtree has below it is settled.
        if pairings[part].node == _UNPAIRED or (part != top and pairings[part].mark != rank):
            part = space.parts[part].end
            continue
        if space.parts[part].end > part + 1:
            pairings[part].mark = rank
            _pair_operands(space, nodes, part, pairings[part].node, _FOR_GOOD)
        part += 1


@helper
def _pair_operands(space: Workspace, nodes: Nodes, part: int, at: int, attempt: int) -> int:
    """The width at two equal operators. Each operand, the largest first, takes the best one that is still free."""
    parts, pairings = space.parts, space.pairings
    end = min(at + nodes[at].size, len(nodes))
    total = 0
    operand = part + 1
    while operand < parts[part].end:
        wanted = parts[operand]
        best = best_child = position = 0
        child = at + 1 if pairings[operand].node == _UNPAIRED else end
        while child < end:
            if (wanted.position < 0 or wanted.position == position) and space.taken[child] < attempt:
                width = _width(space, nodes, operand, child)
                if width > best:
                    best, best_child = width, child
            child += nodes[child].size
            position += 1
        if best:
            total += best
            space.taken[best_child] = attempt
            if attempt == _FOR_GOOD:
                pairings[operand].node, pairings[operand].mark = best_child, pairings[part].mark
                pairings[operand].path = mix(pairings[part].path + wanted.position, parts[part].label)
        operand = wanted.end
    return total + (parts[part].weight << _TIE_BITS) if total else 0


@helper
def _width(space: Workspace, nodes: Nodes, part: int, at: int) -> int:
    wanted, node = space.parts[part], nodes[at]
    if wanted.end > part + 1:
        return int(space.widths[part, at]) if node.label == wanted.label else 0
    fits = node.flags & IS_SYMBOL != 0 if wanted.role == VARIABLE else node.label == wanted.label
    return int(wanted.weight << _TIE_BITS) + (node.exact == wanted.exact) if fits or wanted.role == WILDCARD else 0


@helper
def mark_and_cross(space: Workspace, nodes: Nodes, renamed: float) -> float:
    """The weight of the paired leaves that agree, once symbols are bound greedily and one to one.

    Leaves with the same path are interchangeable. The fields `tally` and `stamp` belong to a symbol of the formula,
    and are kept at the first leaf that has it.
    """
    parts, pairings, leaves = space.parts, space.pairings, space.leaves
    _name_symbols(space, nodes)
    credit = 0.0
    first = 0
    while first < len(leaves):
        wanted = parts[leaves[first]]
        last = first
        while last < len(leaves) and parts[leaves[last]].exact == wanted.exact:
            _mark(space, leaves[last], first)
            last += 1
        best, best_symbol = 0.0, -1
        for leaf in leaves:
            pairing = pairings[leaf]
            if pairing.node != _UNPAIRED and pairing.tally:
                same = wanted.role == WILDCARD or nodes[pairing.node].exact == wanted.exact
                earned = pairing.tally * (1.0 if same else renamed)
                if earned > best or (earned == best and _is_wanted(space, nodes[pairings[best_symbol].node].exact)):
                    best, best_symbol = earned, leaf
                pairing.tally = 0
        if best_symbol >= 0 and wanted.role != WILDCARD:
            pairings[best_symbol].stamp = _CROSSED
        credit += best
        first = last
    return credit


@helper
def _name_symbols(space: Workspace, nodes: Nodes) -> None:
    for leaf in space.leaves:
        pairing = space.pairings[leaf]
        if pairing.node == _UNPAIRED:
            continue
        pairing.mark, pairing.tally, pairing.stamp = -1, 0, 0
        for other in space.leaves:
            node = space.pairings[other].node
            if node != _UNPAIRED and nodes[node].exact == nodes[pairing.node].exact:
                pairing.symbol = other
                break


@helper
def _mark(space: Workspace, leaf: int, group: int) -> None:
    """Count one leaf of the query for each free symbol that has an unmarked leaf on the same path."""
    own = space.pairings[leaf]
    if own.node == _UNPAIRED:
        return
    for other in space.leaves:
        pairing = space.pairings[other]
        if pairing.node == _UNPAIRED or pairing.path != own.path or pairing.mark == group:
            continue
        if space.parts[other].label != space.parts[leaf].label:
            continue
        symbol = space.pairings[pairing.symbol]
        if symbol.stamp != leaf and (symbol.stamp != _CROSSED or space.parts[leaf].role == WILDCARD):
            pairing.mark = group
            symbol.tally += space.parts[leaf].weight
            symbol.stamp = leaf


@helper
def _is_wanted(space: Workspace, exact: int) -> bool:
    """Whether the query has this symbol too, which should then be left for its namesake."""
    found = False
    for leaf in space.leaves:
        found |= space.parts[leaf].exact == exact
    return found
