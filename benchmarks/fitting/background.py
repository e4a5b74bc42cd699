"""How common the ontology's terms and forms are in the openly licensed corpora."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.fitting.banks import OPEN_CORPORA, opened
from kg.index.segments import spread
from kg.schooling import SUBJECTS
from kg.tags.candidates import Gatherer
from kg.tags.knowledge import QUALITY_STEPS, RAREST, Knowledge

# A subject counts as if it had so many more problems, so that a few of them make nothing look common.
UNSEEN_PROBLEMS = 400


def measure_background(knowledge: Knowledge) -> dict[str, Any]:
    terms, forms = knowledge.strings["terms"], knowledge.strings["forms"]
    term_shares, form_shares = (np.max(shares, axis=0) for shares in zip(*_shares(knowledge), strict=True))
    by_share = defaultdict(list)
    for term, share in zip(terms, term_shares.tolist(), strict=True):
        if share > 1.5 * RAREST:
            by_share[f"{share:.1g}"].append(term)
    return {
        "terms": dict(sorted(by_share.items())),
        "forms": {
            form: [float(f"{share:.1g}") for share in shares]
            for form, shares in zip(forms, form_shares.tolist(), strict=True)
            if shares[0] > 1.5 * RAREST
        },
    }


def _shares(knowledge: Knowledge) -> Iterator[tuple[Any, Any]]:
    """Of the terms and of the forms, for each subject of each corpus. A problem's words vote for its subject."""
    for name in OPEN_CORPORA:
        (segment,) = opened(name).index.segments
        subjects = np.concatenate([found.votes[:, 0].argmax(axis=1) for found in Gatherer(segment, knowledge)])
        starts, ends = segment.term_ranges(knowledge.arrays["term_hashes"])
        terms = np.repeat(np.arange(len(starts)), ends - starts)
        passages = segment.passage_of[segment.term_paragraphs[spread(starts, ends)]]
        terms, passages = np.divmod(np.unique(terms * len(subjects) + passages), len(subjects))
        as_good = np.zeros((len(SUBJECTS), len(knowledge.strings["forms"]), len(QUALITY_STEPS)))
        for form, hits in enumerate(segment.form_hits.of(knowledge.strings["forms"])):
            rows, which = segment.paragraphs_with(hits["formula"])
            best = np.full(len(subjects), -1)
            np.maximum.at(best, segment.passage_of[rows], hits["quality"][which])
            for step, quality in enumerate(QUALITY_STEPS):
                as_good[:, form, step] = np.bincount(subjects[best >= quality], minlength=len(SUBJECTS))
        for subject in range(len(SUBJECTS)):
            size = np.count_nonzero(subjects == subject) + UNSEEN_PROBLEMS
            yield (
                np.bincount(terms[subjects[passages] == subject], minlength=len(starts)) / size,
                as_good[subject] / size,
            )
