"""The similarity of a formula to a query, and an upper bound on it that needs no look at the tree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching import grams
from formulas.matching.grams import EDGE, MAX_NODES, PLACED, SYMBOL_EDGE
from formulas.matching.nodes import TOKENS, VAR, helper
from formulas.matching.packing import Nodes
from formulas.matching.pattern import VARIABLE, WILDCARD, Pattern
from formulas.matching.subtrees import PART, Workspace, common_width, mark_and_cross

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scoring:
    """The parameters of similarity. docs/matching.md gives the measurements behind the defaults."""

    betas: tuple[float, ...] = (1.0, 0.5, 0.25)
    leaf_weight: int = 3
    operator_weight: int = 2
    renamed: float = 0.6
    gram_share: float = 0.5
    gram_weights: tuple[int, ...] = (2, 1, 1, 1, 1)
    length: Callable[[Floats, int], Floats] = lambda leaves, own: np.minimum(own / leaves, 1.0) ** 0.15
    widest: float = 1.0  # what γ is divided by, as a multiple of the query's own weight


DEFAULT = Scoring()


def published(betas: tuple[float, ...] = (0.9, 0.06, 0.04), theta: float = 0.05) -> Scoring:
    return Scoring(betas, 1, 0, 0.9, 0.0, (0,) * 5, lambda leaves, _: (1 - theta + theta / np.log1p(leaves)) / 2)


# The overlap of two bags is four sums of 16 bits in one number, so that a posting costs one addition.
_GRAMS, _LEAVES, _SAME, _OPERATORS = 0, 16, 32, 48
_FIELD = 0xFFFF
_CONSTANTS = np.dtype(
    [(field, np.float64) for field in ("grams", "width", "leaves", "tops", "renamed", "gram_share")]
    + [("given", np.int64)],
    align=True,
)
_LEAF_COUNTS = np.maximum(np.arange(MAX_NODES + 1.0), 1)


class Query(NamedTuple):
    """What the kernels need to score formulas against one pattern."""

    keys: NDArray[np.int64]
    gains: NDArray[np.int64]  # what a formula that has the key adds to its overlap
    constants: Nodes
    betas: Floats
    lengths: Floats  # the factor for a formula with so many leaves
    parts: Nodes
    leaves: NDArray[np.int32]


def prepare(pattern: Pattern, scoring: Scoring) -> Query:
    nodes = pattern.nodes[:MAX_NODES]
    pieces = grams.pieces(pattern.nodes)
    parts, places = _parts(pattern, scoring)
    is_leaf = parts["end"] == np.arange(1, len(parts) + 1)
    is_wild = parts["role"] == WILDCARD
    weights = parts["weight"].astype(np.int64)

    gram_weights = np.tile(np.array(scoring.gram_weights), (len(nodes), 1))
    gram_weights[pieces == grams.ABSENT] = 0
    for at, node in enumerate(pattern.order[:MAX_NODES]):
        if "wild" in node.key:
            gram_weights[at, PLACED if node.children else slice(None)] = 0
    edges = np.where(parts["role"] == VARIABLE, pieces[places, SYMBOL_EDGE], grams.ABSENT)
    edges = np.where(edges == grams.ABSENT, pieces[places, EDGE], edges)
    concrete = is_leaf & ~is_wild
    bags = [
        (pieces.ravel(), gram_weights.ravel(), _GRAMS),
        (edges, weights * concrete, _LEAVES),
        (pieces[places, PLACED], weights * concrete, _SAME),
        (edges[1:], (weights * ~is_leaf)[1:], _OPERATORS),
    ]
    gains: dict[int, int] = {}
    for keys, worth, field in bags:
        order = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
        for key, gain in zip(grams.numbered(keys[order]).tolist(), worth[order].tolist(), strict=True):
            gains[key] = gains.get(key, 0) + (gain << field)

    wild = int(weights[is_wild].sum())
    has_tree = len(parts) > 1 and TOKENS not in nodes["label"]
    betas = np.array(scoring.betas if has_tree else (), np.float64)
    width = weights.sum() * scoring.widest
    tops = weights[~is_leaf].max(initial=0) * len(betas)
    constants = (gram_weights.sum(), width, weights[is_leaf].sum(), tops, scoring.renamed)
    share = scoring.gram_share if has_tree else 1.0
    return Query(
        np.array(list(gains), np.int64),
        np.array(list(gains.values()), np.int64),
        np.array([(*constants, share, wild << _LEAVES | wild << _SAME)], _CONSTANTS),
        betas,
        scoring.length(_LEAF_COUNTS, max(int(np.count_nonzero(nodes["arity"] == 0)), 1)),
        parts,
        _leaves_by_symbol(parts, is_leaf),
    )


def _parts(pattern: Pattern, scoring: Scoring) -> tuple[Nodes, NDArray[np.int32]]:
    """The steps that similarity reads, and the places of their nodes."""
    steps = pattern.steps
    is_leaf = steps["end"] == np.arange(1, len(steps) + 1)
    kept = steps["node"] <= steps["node"][is_leaf & (steps["node"] < MAX_NODES)].max(initial=0)
    renumbered = np.concatenate(([0], kept.cumsum()))
    steps, is_leaf = steps[kept], is_leaf[kept]
    nodes = pattern.nodes[steps["node"]]
    parts = np.empty(len(steps), PART)
    parts["label"] = np.where(steps["role"] == VARIABLE, VAR, nodes["label"])
    parts["exact"] = nodes["exact"]
    for step in np.flatnonzero(steps["role"] == WILDCARD):
        if not pattern.order[steps["node"][step]].name:
            parts["exact"][step] = step
    parts["role"], parts["position"], parts["end"] = steps["role"], steps["position"], renumbered[steps["end"]]
    parts["weight"] = np.where(is_leaf, scoring.leaf_weight, scoring.operator_weight)
    return parts, steps["node"]


def _leaves_by_symbol(parts: Nodes, is_leaf: NDArray[np.bool_]) -> NDArray[np.int32]:
    groups: dict[int, list[int]] = {}
    for step, exact in zip(np.flatnonzero(is_leaf).tolist(), parts["exact"][is_leaf].tolist(), strict=True):
        groups.setdefault(exact, []).append(step)
    return np.array([step for group in sorted(groups.values(), key=len, reverse=True) for step in group], np.int32)


@helper
def _score(constants: Any, overlap: int, width: float, symbols: float) -> float:
    structure = width / constants.width
    miss = 1.0 - symbols / constants.leaves
    # The harmonic mean of S_st and S_sy = 1 / (1 + (1 − y)²).
    trees = 2.0 * structure / (structure * (1.0 + miss * miss) + 1.0)
    shared = (overlap >> _GRAMS & _FIELD) / constants.grams if constants.grams else 1.0
    return float(trees + constants.gram_share * (shared - trees))


@helper
def upper_bound(constants: Any, overlap: int) -> float:
    """No formula with this overlap scores more, before its length counts.

    A paired node shares its edge with its partner unless it tops a subtree, and a leaf that earns full credit shares
    its symbol too.
    """
    overlap += constants.given
    leaves = overlap >> _LEAVES & _FIELD
    width = min(leaves + (overlap >> _OPERATORS & _FIELD) + constants.tops, constants.width) if leaves else 0.0
    same = overlap >> _SAME & _FIELD
    return _score(constants, overlap, width, same + constants.renamed * (leaves - same))


@helper
def exact_score(constants: Any, betas: Floats, space: Workspace, nodes: Nodes, overlap: int) -> float:
    """The score of the formula that `nodes` holds, before its length counts."""
    width = common_width(space, nodes, betas)
    return _score(constants, overlap, width, mark_and_cross(space, nodes, constants.renamed) if width else 0.0)
