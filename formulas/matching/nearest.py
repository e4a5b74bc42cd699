"""The formulas most like a query, with exact pruning.

The postings of the query's pieces give each formula an upper bound. Trees are then compared from the highest bound
down, until k scores lie above all the bounds that are left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching import grams, subtrees
from formulas.matching.nodes import frozen, kernel
from formulas.matching.packing import Nodes
from formulas.matching.scoring import Floats, Query, exact_score, upper_bound
from formulas.matching.subtrees import Workspace

# Bounds are sorted only as far as into this many bands.
_BANDS = 1024
_ROUNDING = 1e-9

Numbers = NDArray[np.int32]


class Postings(NamedTuple):
    """The formulas that have `keys[i]` are `formulas[offsets[i]:offsets[i + 1]]`."""

    keys: NDArray[np.int32]
    offsets: NDArray[np.int64]
    formulas: NDArray[np.uint32]
    leaves: NDArray[np.int16]  # how many each formula has


def invert(nodes: Nodes, starts: NDArray[np.int64]) -> Postings:
    entries, leaves = grams.postings(nodes, starts)
    keys = (entries >> 32).astype(np.int32)
    is_edge = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    offsets = is_edge.nonzero()[0]
    return Postings(frozen(keys[offsets[:-1]]), frozen(offsets), frozen(entries.astype(np.uint32)), frozen(leaves))


def nearest(
    query: Query,
    postings: Postings,
    nodes: Nodes,
    starts: NDArray[np.int64],
    k: int,
    live: NDArray[np.bool_] | None,
    floor: float,
) -> tuple[Numbers, Floats]:
    count = len(postings.leaves)
    overlaps = np.zeros(count, np.int64)
    _add_overlaps(
        query.keys, query.gains, postings.keys.searchsorted(query.keys.astype(np.int32)), *postings[:3], overlaps
    )
    live = np.ones(count, np.bool_) if live is None else np.array(live, np.bool_)
    heads, links = np.full(_BANDS + 1, -1, np.int32), np.empty(count, np.int32)
    _band(query.constants, query.lengths, overlaps, postings.leaves, live, heads, links)
    numbers, scores = np.empty(count, np.int32), np.empty(count, np.float64)
    found = _compare(
        *query[2:], *subtrees.scratch(query.parts), nodes, starts, postings.leaves, overlaps, heads, links,
        k, floor, np.zeros(_BANDS + 1, np.int32), numbers, scores,
    )  # fmt: skip
    order = np.argsort(-scores[:found], kind="stable")
    if 0 < k < found:
        order = order[scores[order] >= scores[order[k - 1]]]
    return numbers[order], scores[order]


@kernel
def _add_overlaps(
    wanted: NDArray[np.int64],
    gains: NDArray[np.int64],
    places: NDArray[np.int64],
    keys: NDArray[np.int32],
    offsets: NDArray[np.int64],
    formulas: NDArray[np.uint32],
    overlaps: NDArray[np.int64],
) -> None:
    for index in range(len(wanted)):
        place, gain = places[index], gains[index]
        if place < len(keys) and keys[place] == wanted[index]:
            for formula in formulas[offsets[place] : offsets[place + 1]]:
                overlaps[formula] += gain


@kernel
def _band(
    constants: Nodes,
    lengths: Floats,
    overlaps: NDArray[np.int64],
    leaves: NDArray[np.int16],
    live: NDArray[np.bool_],
    heads: Numbers,
    links: Numbers,
) -> None:
    """Chain the live formulas into one list for each band of their bounds."""
    for formula in range(len(overlaps)):
        bound = upper_bound(constants[0], overlaps[formula]) * lengths[leaves[formula]]
        if bound > 0 and live[formula]:
            band = min(int((bound + _ROUNDING) * _BANDS), _BANDS)
            links[formula] = heads[band]
            heads[band] = formula


@kernel
def _compare(
    constants: Nodes,
    betas: Floats,
    lengths: Floats,
    parts: Nodes,
    part_leaves: Numbers,
    widths: Numbers,
    taken: Numbers,
    pairings: Nodes,
    nodes: Nodes,
    starts: NDArray[np.int64],
    leaves: NDArray[np.int16],
    overlaps: NDArray[np.int64],
    heads: Numbers,
    links: Numbers,
    k: int,
    floor: float,
    counts: Numbers,
    numbers: Numbers,
    scores: Floats,
) -> int:
    space = Workspace(parts, part_leaves, widths, taken, pairings)
    found = settled = 0
    for band in range(_BANDS, -1, -1):
        if settled >= k or (band + 1) / _BANDS <= floor:
            break
        formula = heads[band]
        while formula >= 0:
            start = starts[formula]
            tree = nodes[start : start + grams.read_length(nodes, start)]
            score = exact_score(constants[0], betas, space, tree, overlaps[formula]) * lengths[leaves[formula]]
            if score > 0 and score >= floor:
                numbers[found], scores[found] = formula, score
                found += 1
                counts[min(int(score * _BANDS), band)] += 1
            formula = links[formula]
        settled += counts[band]
    return found
