"""Folds near-duplicate problems into the best-ranked of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from formulas.matching.compiling import allocating_kernel

# The share of min-hashes, and so roughly of terms and formulas, that two copies of a problem have in common.
ALIKE = 0.8


def originals(sketches: NDArray[np.uint16]) -> NDArray[np.intp]:
    """For each document, in the order of ranking, the place of the first one that it is a copy of, or its own."""
    # Copies differ in fewer min-hashes than there are bands of four, so they have a whole band in common.
    bands = sketches.view(np.uint64)
    order = np.argsort(bands, axis=0, kind="stable")
    return _originals(sketches, bands, order, int(np.ceil(ALIKE * sketches.shape[1])))


@allocating_kernel
def _originals(sketches: NDArray[Any], bands: NDArray[Any], order: NDArray[Any], least: int) -> NDArray[np.intp]:
    # For each band, a document's link leads to the last one before it that has the same band and is no copy.
    links = np.full(bands.shape, -1)
    for band in range(bands.shape[1]):
        for at in range(1, len(order)):
            if bands[order[at, band], band] == bands[order[at - 1, band], band]:
                links[order[at, band], band] = order[at - 1, band]
    found = np.arange(len(sketches))
    for document in range(len(sketches)):
        for band in range(bands.shape[1]):
            other = links[document, band]
            if other >= 0 and found[other] != other:
                other = links[document, band] = links[other, band]
            while other >= 0:
                same = 0
                for column in range(sketches.shape[1]):
                    same += sketches[other, column] == sketches[document, column]
                if same >= least:
                    found[document] = min(found[document], other)
                other = links[other, band]
    return found
