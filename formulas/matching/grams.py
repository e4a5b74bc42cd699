"""A formula as a bag of small pieces, which the inverted index lists.

The overlap of two bags is a score of its own, which catches near misses, and it bounds the score of the trees.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from formulas.matching.nodes import TOKENS, VAR, helper, kernel, mix, place
from formulas.matching.packing import IS_SYMBOL, Nodes

# Similarity compares tables of pairs of nodes, and so reads only this many nodes of each formula.
MAX_NODES = 500

# The pieces that start at a node.
NAME = 0  # what is written there
EDGE = 1  # its label and its parent's
PATH = 2  # the same with the grandparent's
PLACED = 3  # its whole subtree and its parent's label
SYMBOL_EDGE = 4  # for a decorated symbol, the edge of a variable in its place
KINDS = 5
ABSENT = 0

_SLOTS = 8192
_CONTEXT = np.dtype([("parent", np.int64), ("grandparent", np.int64)], align=True)

Keys = NDArray[np.int64]


@helper
def read_length(nodes: Nodes, start: int) -> int:
    return int(min(nodes[start].size, MAX_NODES))


def pieces(nodes: Nodes) -> Keys:
    """The pieces of one formula, a row for each node."""
    found = np.empty((min(nodes["size"][0], MAX_NODES), KINDS), np.int64)
    _pieces_of_one(nodes, np.empty(MAX_NODES, _CONTEXT), found)
    return found


def numbered(keys: Keys) -> Keys:
    """The keys with each repeat changed in a fixed way, so that bags overlap as their sets of keys do."""
    keys = keys.copy()
    _number_one(keys, np.empty(_SLOTS, np.int64))
    return keys


def postings(nodes: Nodes, starts: NDArray[np.int64]) -> tuple[Keys, NDArray[np.int16]]:
    """Each key above the number of a formula that has it, in order; and how many leaves each formula has."""
    entries = np.empty(len(nodes) * KINDS, np.int64)
    leaves = np.zeros(len(starts) - 1, np.int16)
    scratch = np.empty(MAX_NODES, _CONTEXT), np.empty(_SLOTS, np.int64)
    entries = entries[: _list_postings(nodes, starts, *scratch, entries.reshape(-1, KINDS), entries, leaves)]
    entries.sort()
    return entries, leaves


@kernel
def _pieces_of_one(nodes: Nodes, contexts: Nodes, found: Keys) -> None:
    _pieces(nodes, 0, contexts, found)


@kernel
def _number_one(keys: Keys, slots: Keys) -> None:
    _number(keys, slots)


@kernel
def _list_postings(
    nodes: Nodes, starts: NDArray[np.int64], contexts: Nodes, slots: Keys, rows: Keys, entries: Keys, leaves: Any
) -> int:
    """`rows` and `entries` are the same memory: pieces are written ahead of the entries that they become."""
    listed = 0
    for formula in range(len(leaves)):
        start = starts[formula]
        end = start + read_length(nodes, start)
        _pieces(nodes, start, contexts, rows[start:end])
        keys = entries[start * KINDS : end * KINDS]
        _number(keys, slots)
        for key in keys:
            if key != ABSENT:
                entries[listed] = key << 32 | formula
                listed += 1
        for at in range(start, end):
            leaves[formula] += nodes[at].arity == 0
    return listed


@helper
def _pieces(nodes: Nodes, start: int, contexts: Nodes, found: Keys) -> None:
    contexts[0].parent = contexts[0].grandparent = 0
    for at in range(len(found)):
        node, context = nodes[start + at], contexts[at]
        found[at, NAME] = mix(NAME, node.name)
        found[at, EDGE] = mix(context.parent + EDGE, node.label)
        found[at, PATH] = mix(context.grandparent + PATH, found[at, EDGE])
        found[at, PLACED] = mix(context.parent + PLACED, node.exact)
        found[at, SYMBOL_EDGE] = mix(context.parent + EDGE, VAR) if node.flags & IS_SYMBOL and node.arity else ABSENT
        child, previous = at + 1, 0
        for position in range(node.arity):
            if child >= len(found):
                break
            # An unparsed token is placed by the one before it, so that a run of tokens is found anywhere.
            contexts[child].parent = mix(node.label, previous if node.label == TOKENS else place(node, position))
            contexts[child].grandparent = context.parent
            previous = nodes[start + child].name
            child += nodes[start + child].size


@helper
def _number(keys: Keys, slots: Keys) -> None:
    size = 16
    while size < 2 * len(keys):
        size *= 2
    for slot in range(size):
        slots[slot] = ABSENT
    for index in range(len(keys)):
        key = keys[index]
        slot = key & (size - 1)
        while key != ABSENT and slots[slot] != ABSENT:
            if slots[slot] == key:
                key = mix(key, 1)
                slot = key & (size - 1)
            else:
                slot = (slot + 1) & (size - 1)
        if key != ABSENT:
            keys[index] = slots[slot] = key
