"""Learns from a concept's best passages which words and formula shapes go with it in this store.

Words alone gain nothing. With the symbols, operators and small subtrees of formulas, this finds the solutions that
apply a method in a shape that no entry lists.
"""

import numpy as np

from kg.index.lookup import Index
from kg.index.postings import Floats

SEEDS = 20
# A feature must be in so many seeds, and only the most telling ones are used.
LEAST_SEEDS = 3
FEATURES = 40
SMOOTHING = 0.01
# What a passage just like the seeds gains, as a share of their evidence.
GAIN = 0.35
# In a store of this many passages the gain is halved: a few documents cannot tell what is typical.
SMALL_STORE = 300


def kinship(index: Index, evidence: Floats) -> Floats | float:
    found = np.flatnonzero(evidence > 0)
    if len(found) > SEEDS:
        # Ties are left out, since which of them to take would depend on the order of indexing.
        found = found[evidence[found] > np.partition(evidence[found], -SEEDS - 1)[-SEEDS - 1] + 1e-9]
    if len(found) < LEAST_SEEDS:
        return 0.0
    trust = evidence[found] ** 2 / (evidence[found] ** 2).sum()
    hashes, owners = index.passage_terms(found.astype(np.int32))
    features, which, seeds = np.unique(hashes, return_inverse=True, return_counts=True)
    common = seeds >= LEAST_SEEDS
    features, share = features[common], np.bincount(which, trust[owners])[common]
    overall = index.frequencies(features) / index.size
    weights: Floats = np.round(share * np.log((share + SMOOTHING) / (overall + SMOOTHING)), 9)
    best = np.argsort(-weights, kind="stable")[:FEATURES]
    best = best[weights[best] > 0]
    # BM25 that saturates at once counts a feature a single time, however often it occurs.
    likeness = index.bm25(features[best], weights[best], 0.0, index.zeros() + 1e-9) / np.sqrt(
        0.25 + 0.75 * index.variety
    )
    likeness = np.maximum(likeness - likeness[index.live_passages].mean(), 0)
    if (typical := likeness[found] @ trust) <= 0:
        return 0.0
    gain = GAIN * (evidence[found] @ trust) * index.size / (index.size + SMALL_STORE)
    result: Floats = gain * np.minimum(likeness / typical, 1)
    return result
