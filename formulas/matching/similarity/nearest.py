"""The formulas most like a query, with exact pruning.

The postings of the query's pieces give each formula an upper bound. Trees are then compared from the highest bound
down, until k scores lie above all the bounds that are left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from formulas.matching.compiling import kernel, prefetch
from formulas.matching.nodes import frozen
from formulas.matching.packing import Nodes
from formulas.matching.similarity import grams, subtrees
from formulas.matching.similarity.crossing import mark_and_cross
from formulas.matching.similarity.grams import Integers
from formulas.matching.similarity.query import Query
from formulas.matching.similarity.scoring import Floats, Totals, most_symbols, score, widest
from formulas.matching.similarity.subtrees import Workspace, common_width

# Bounds are sorted only as far as into this many bands.
_BANDS = 1024
# Scores are rounded, so that the same formula gets exactly 1. Bounds leave room for that.
_DIGITS = 9
_ROOM = 1e-8

Numbers = NDArray[np.int32]


class Postings(NamedTuple):
    """The formulas that have `keys[i]` are `formulas[offsets[i]:offsets[i + 1]]`."""

    keys: NDArray[np.int32]
    offsets: Integers
    formulas: NDArray[np.uint32]
    leaves: NDArray[np.int16]  # how many each formula has


def invert(nodes: Nodes, starts: Integers) -> Postings:
    entries, leaves = grams.postings(nodes, starts)
    # The upper halves, without a copy.
    keys = entries.view(np.int32)[int(np.little_endian) :: 2]
    is_edge = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    offsets = is_edge.nonzero()[0]
    return Postings(frozen(keys[offsets[:-1]]), frozen(offsets), frozen(entries.astype(np.uint32)), frozen(leaves))


def overlaps_with(query: Query, postings: Postings) -> Integers:
    overlaps = np.zeros(len(postings.leaves), np.int64)
    places = postings.keys.searchsorted(query.bag["key"].astype(np.int32))
    _add_overlaps(query.bag, places, postings.keys, postings.offsets, postings.formulas, overlaps)
    return overlaps


def nearest(
    query: Query,
    postings: Postings,
    nodes: Nodes,
    starts: Integers,
    k: int,
    live: NDArray[np.bool_] | None,
    floor: float,
) -> tuple[Numbers, Floats]:
    count, overlaps = len(postings.leaves), overlaps_with(query, postings)
    links, numbers, scores = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.float64)
    _band(query.totals, query.lengths, overlaps, postings.leaves, scores, links)
    if live is not None:
        links *= live
    heads, counts = np.zeros((2, _BANDS + 1), np.int32)
    formulas = (nodes, starts, postings.leaves, overlaps)
    found = _compare(
        *query[1:], *subtrees.scratch(query.parts), *formulas, heads, links, counts, k, floor, numbers, scores
    )
    numbers, scores = numbers[:found], scores[:found].round(_DIGITS)
    order = np.argsort(-scores, kind="stable")
    least = max(floor, scores[order[k - 1]]) if 0 < k < found else floor
    order = order[scores[order] >= least]
    return numbers[order], scores[order]


@kernel
def _add_overlaps(
    bag: Nodes,
    places: Integers,
    keys: NDArray[np.int32],
    offsets: Integers,
    formulas: NDArray[np.uint32],
    overlaps: Integers,
) -> None:
    for index in range(len(bag)):
        place, gain = places[index], bag[index].gain
        if place < len(keys) and keys[place] == bag[index].key:
            listed = formulas[offsets[place] : offsets[place + 1]]
            for entry in range(len(listed)):
                overlaps[listed[entry]] += gain


@kernel
def _band(
    totals: Totals, lengths: Floats, overlaps: Integers, leaves: NDArray[np.int16], factors: Floats, bands: Numbers
) -> None:
    """Band b holds the bounds up to b / _BANDS, so band 0 has the formulas that score nothing."""
    # With this look-up apart, the main loop is compiled to vector instructions.
    for formula in range(len(overlaps)):
        factors[formula] = lengths[np.uint16(leaves[formula])]
    for formula in range(len(overlaps)):
        overlap = overlaps[formula]
        bound = score(totals, overlap, widest(totals, overlap), most_symbols(totals, overlap))
        bands[formula] = np.ceil(min(bound * factors[formula] * (1 + _ROOM), 1.0) * _BANDS)


@kernel
def _compare(
    totals: Totals,
    betas: Floats,
    lengths: Floats,
    parts: Nodes,
    part_leaves: Numbers,
    widths: Numbers,
    pairings: Nodes,
    seen: Nodes,
    buckets: Numbers,
    nodes: Nodes,
    starts: Integers,
    leaves: NDArray[np.int16],
    overlaps: Integers,
    heads: Numbers,
    links: Numbers,
    counts: Numbers,
    k: int,
    floor: float,
    numbers: Numbers,
    scores: Floats,
) -> int:
    """Score formulas band by band. `links` comes with the bands, and is made into a list for each of them."""
    for formula in range(len(links)):
        own = np.uint32(links[formula])
        links[formula], heads[own] = heads[own], formula + 1
    space = Workspace(parts, part_leaves, widths, pairings, seen, buckets)
    # Fewer than k scores, `above` of them, lie in bands over `last`, which is the lowest band that can still matter.
    found = above = 0
    last = max(int(min(floor - _ROOM, 1.0) * _BANDS) + 1, 1)
    for band in range(_BANDS, 0, -1):
        formula = heads[band] - 1
        while formula >= 0 and band >= last and k > 0:
            prefetch(nodes, starts[max(links[formula] - 1, 0)])
            tree = nodes[starts[formula] : starts[formula] + grams.read_length(nodes, starts[formula])]
            overlap, length = overlaps[formula], lengths[leaves[formula]]
            width, least = common_width(space, tree, betas), (last - 1) / _BANDS - _ROOM
            if score(totals, overlap, width, most_symbols(totals, overlap)) * length >= least:
                symbols = mark_and_cross(space, tree, totals.renamed) if width else 0.0
                exact = score(totals, overlap, width, symbols) * length
                if exact >= least and exact > 0:
                    numbers[found], scores[found] = formula, exact
                    found += 1
                    reached = min(int(exact * _BANDS) + 1, _BANDS)
                    counts[reached] += 1
                    above += reached > last
                    while above >= k:
                        last += 1
                        above -= counts[last]
            formula = links[formula] - 1
    return found
