"""Folds near-duplicate problems into the best-ranked of them."""

import numpy as np

from kg.index.lookup import Index

# The share of min-hashes, and so roughly of terms and formulas, that two copies of a problem have in common.
ALIKE = 0.8


def fold_duplicates(index: Index, documents: list[int]) -> dict[int, list[int]]:
    """The documents that stay, in order, each with those folded into it."""
    sketches = index.sketches(documents)
    kept: list[int] = []
    folded: dict[int, list[int]] = {}
    for at, document in enumerate(documents):
        twins = np.flatnonzero((sketches[kept] == sketches[at]).mean(axis=1) >= ALIKE)
        if len(twins):
            folded[documents[kept[twins[0]]]].append(document)
        else:
            kept.append(at)
            folded[document] = []
    return folded
