"""What all kernels share: how they are compiled, their hashes, and the subtree fields of packed nodes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from formulas.matching.packing import IS_SYMBOL, IS_UNORDERED, NODE, Nodes, code, records
from formulas.tree import Node

VAR, NUM, NEG, MUL, ABS, SEG, TOKENS = map(code, ("var", "num", "neg", "mul", "abs", "seg", "tokens"))

Function = TypeVar("Function", bound=Callable[..., Any])
Scalar = TypeVar("Scalar", bound=np.generic)

# Kernels allocate nothing, so they can do without numba's reference counts, which cost more than the matching itself.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that becomes part of them."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@helper
def mix(seed: int, value: int) -> int:
    """A 32-bit hash of two numbers."""
    mixed = (seed * 0x2545F4914F6CDD1D + value) * 0x5851F42D4C957F2D
    return ((mixed ^ (mixed >> 29)) * 0x14057B7EF767814F) >> 32


@helper
def place(parent: Any, position: int) -> int:
    """Where a child stands, as far as that matters to its parent."""
    return 0 if parent.flags & IS_UNORDERED else position + 1


@kernel
def annotate(nodes: Nodes) -> None:
    """Fill in the fields that depend on a whole subtree.

    A hash is made from the sum of the children's, so that of any part of a sum or product is easy to find.
    """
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
