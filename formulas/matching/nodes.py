"""What all kernels share: their hashes, and the fields of packed nodes that describe a whole subtree."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from formulas.matching.compiling import helper, kernel
from formulas.matching.packing import IS_SYMBOL, IS_UNORDERED, MAY_REPEAT, NODE, Nodes, code, records
from formulas.tree import Node

VAR, NUM, NEG, MUL, ABS, SEG, WILD, TOKENS = map(code, ("var", "num", "neg", "mul", "abs", "seg", "wild", "tokens"))

Scalar = TypeVar("Scalar", bound=np.generic)


@helper
def mix(seed: int, value: int) -> int:
    """A 32-bit hash of two numbers. Its arithmetic is unsigned, since numba leaves signed overflow undefined."""
    mixed = (np.uint64(seed) * np.uint64(0x2545F4914F6CDD1D) + np.uint64(value)) * np.uint64(0x5851F42D4C957F2D)
    return int(np.int64((mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x14057B7EF767814F))) >> 32


@helper
def place(parent: Any, position: int) -> int:
    """Where a child stands, as far as that matters to its parent."""
    return 0 if parent.flags & IS_UNORDERED else position + 1


@helper
def leaf_kind(label: int, flags: int) -> int:
    """The label, with any symbol taken for a variable."""
    return VAR if flags & IS_SYMBOL else label


def annotate(nodes: Nodes) -> None:
    """Fill in the fields that depend on more than the node itself."""
    _annotate(nodes, np.zeros(1024, np.int32))


@kernel
def _annotate(nodes: Nodes, seen_before: NDArray[np.int32]) -> None:
    _describe_subtrees(nodes)
    root = 0
    for at in range(len(nodes)):
        if at == root + nodes[root].size:
            root = at
        slot = nodes[at].exact & (len(seen_before) - 1)
        if seen_before[slot] > root:
            nodes[seen_before[slot] - 1].flags |= MAY_REPEAT
            nodes[at].flags |= MAY_REPEAT
        seen_before[slot] = at + 1


@helper
def _describe_subtrees(nodes: Nodes) -> None:
    """A hash is made from the sum of the children's, so that of any part of a sum or product is easy to find."""
    for at in range(len(nodes) - 1, -1, -1):
        node = nodes[at]
        child = at + 1
        exact = shape = letters = 0
        for position in range(node.arity):
            exact += mix(place(node, position), nodes[child].exact)
            shape += mix(place(node, position), nodes[child].shape)
            letters |= nodes[child].letters
            child += nodes[child].size
        node.size = child - at
        node.shape = VAR if node.flags & IS_SYMBOL else mix(node.label, shape)
        if node.arity == 0:
            continue
        node.exact = mix(node.label, exact)
        if node.label == ABS:
            # |AB| is both one variable and the absolute value of one.
            node.shape = nodes[at + 1].shape
        if node.label != SEG:
            node.letters = letters


def frozen(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """The array made read-only, as mapped files are, so that one compiled kernel serves both."""
    array.flags.writeable = False
    return array


def annotated(order: list[Node]) -> Nodes:
    """The finished array of one flattened formula."""
    nodes = np.frombuffer(bytearray(records(order)), NODE)
    annotate(nodes)
    return frozen(nodes)
