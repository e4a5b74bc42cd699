"""How surely each passage uses a concept. A concept's hits and a document's tags both come from this score.

    evidence = context + hypot(names, formulas · (NEUTRAL + √context))

A name and a formula say much the same, so they are not simply added. Context multiplies formula evidence: without
any, a formula still counts, and with a rival's it counts less. Passages that are worded like the best ones then gain
a little, and the sum is squeezed into 0 to 1. The weights were tuned on half of the judged topics; see
docs/benchmarks.md.
"""

from collections.abc import Callable, Set
from functools import lru_cache

import numpy as np

from kg.index.form_hits import BEST_QUALITY
from kg.index.lookup import Index, Marks
from kg.index.postings import Floats, weigh_hits
from kg.index.segments import hashes_of, spread
from kg.schooling import STAGES, SUBJECTS
from kg.vocabulary import GG, SECTION, facet, place_of, term_of
from sparql.findings import TermKind
from sparql.ranking.evidence import INSIDE, Evidence
from sparql.ranking.feedback import kinship
from sparql.ranking.plans import Plan

NAME = 2.6
NARROWER_NAME = 0.3
FORMULAS = 5.0
NEUTRAL = 0.3
# What a hit counts for, by the kind of form.
FORM_KINDS = {"form": 1.0, "part": 0.5, "narrower form": 0.25}
# A narrower concept's term, beside the concept's own strongest.
NARROWER_TERM = 0.3
# A concept with so many forms is known by them, and the words of narrower concepts only blur it.
FORMS_OF_A_LAW = 5
# The sum of term weights at which the context is about three quarters sure.
FULL_CONTEXT = 6.5
# One occurrence of a term tells nearly as much as several.
QUICK_SATURATION = 3
RIVALRY = 6.0
OTHER_SUBJECT = 0.5
LATER_STAGE = 0.7
# The evidence that scores one half, and the score below which it is a stray word and no more.
HALF = 2.0
WEAKEST = 0.1
# Rarity is taken as if the store also had so many unrelated passages, so that it means something in a small one.
UNSEEN_PASSAGES = 500
# The number of passages that a form can be in and still count in full.
FEW_PASSAGES = 20
# A paragraph with the name is shown before one with any context term.
_NAME_WORTH = 6.0


class Sought:
    """One concept of a plan, and where its terms and forms occur."""

    def __init__(self, index: Index, plan: Plan, concept: str) -> None:
        self.index = index
        self.plan = plan
        self.concept = concept
        self.names = list(map(term_of, plan.values("name", concept)))
        self.narrower_names = list(map(term_of, plan.values("narrower name", concept)))
        self.is_topic = len(plan.values("form", concept)) < FORMS_OF_A_LAW
        self.terms = _vector(plan, "term", concept, set(self.names))
        if self.is_topic:
            self.terms = {term_of(iri): NARROWER_TERM for iri in plan.values("narrower term", concept)} | self.terms
        self.context, self.weights = _context(index, self.terms)
        self.marks, self.formulas = _formulas(index, plan, concept)
        self.prior = _prior(index, plan, concept)


def _by_context(sought: Sought, _: Floats) -> Floats:
    return sought.prior * sought.context


def _by_names_and_formulas(sought: Sought, _: Floats) -> Floats:
    index, plan, concept = sought.index, sought.plan, sought.concept
    mentions, formulas = _mentions(index, sought.names), sought.formulas
    if rivals := _vector(plan, "rival term", concept, {*sought.names, *sought.terms}):
        # A rival whose name is one of the concept's own words, as a broader concept's often is, is no sign against it.
        rival_names = [name for name in map(term_of, plan.values("rival name", concept)) if name in rivals]
        against = _context(index, rivals)[0] + _mentions(index, rival_names) / 2
        formulas = formulas / (1 + RIVALRY * np.maximum(against - sought.context - mentions / 2, 0))
    named = NAME * mentions
    if sought.is_topic:
        named = named + NARROWER_NAME * _mentions(index, sought.narrower_names)
    result: Floats = np.sqrt(sought.prior) * np.hypot(named, FORMULAS * formulas * (NEUTRAL + np.sqrt(sought.context)))
    return result


def _by_feedback(sought: Sought, so_far: Floats) -> Floats:
    return kinship(sought.index, so_far) * sought.prior


# Each signal gives every passage an amount to add, knowing the sum of the signals before it.
SIGNALS: tuple[Callable[[Sought, Floats], Floats], ...] = (_by_context, _by_names_and_formulas, _by_feedback)


def concept_evidence(index: Index, plan: Plan, concept: str) -> Evidence:
    sought, evidence = Sought(index, plan, concept), index.zeros()
    for signal in SIGNALS:
        evidence += signal(sought, evidence)
    scores = evidence / (evidence + HALF)
    scores[scores < WEAKEST] = 0.0
    confirmed = _passages(index, plan.values("confirmed", concept))
    scores[confirmed] = 1.0
    scores[_passages(index, plan.values("rejected", concept))] = 0.0
    narrower = dict.fromkeys(sought.narrower_names, _NAME_WORTH / 2)
    unshown = {*narrower, *map(term_of, plan.values("phrase", concept))}
    terms: dict[TermKind, dict[str, float]] = {
        "name": dict.fromkeys(sought.names, _NAME_WORTH),
        "narrower": narrower,
        "context": {term: weight for term, weight in sought.weights.items() if term not in unshown},
    }
    borrowed = frozenset(plan.values("narrower form", concept)).difference(plan.values("form", concept))
    return Evidence(scores, concept, sought.marks, terms, frozenset(confirmed), borrowed)


def _vector(plan: Plan, kind: str, concept: str, without: Set[str]) -> dict[str, float]:
    """Term weights, flattened, with 1 for the strongest."""
    weights = {term_of(clue.value): clue.weight for clue in plan.clues(kind, concept) if clue.weight > 0}
    weights = {term: weight for term, weight in weights.items() if term not in without}
    strongest = max(weights.values(), default=1.0)
    return {term: (weight / strongest) ** 0.5 for term, weight in weights.items()}


def _mentions(index: Index, terms: list[str]) -> Floats | float:
    return (
        np.minimum(index.bm25(terms, np.ones(len(terms)), INSIDE, index.halves / QUICK_SATURATION), 1) if terms else 0.0
    )


def _context(index: Index, terms: dict[str, float]) -> tuple[Floats, dict[str, float]]:
    hashes = hashes_of(list(terms))
    rarity = np.log((index.size + UNSEEN_PASSAGES) / (index.frequencies(hashes) + FEW_PASSAGES))
    weights = np.array(list(terms.values())) * np.sqrt(rarity)
    scores = np.tanh(index.bm25(hashes, weights / FULL_CONTEXT, INSIDE, index.halves / QUICK_SATURATION))
    return scores, dict(zip(terms, weights.tolist(), strict=True))


@lru_cache(maxsize=2)
def _worth_of_rarity(passages: int) -> Floats:
    """By the number of passages that match a form as well: a form that matches everywhere tells little."""
    rarity = np.log((passages + UNSEEN_PASSAGES) / (np.arange(passages + 1) + FEW_PASSAGES))
    result: Floats = (rarity / rarity[0]) ** 2
    return result


def _formulas(index: Index, plan: Plan, concept: str) -> tuple[list[Marks], Floats]:
    all_marks, unexplained = [], np.ones(len(index.document_of))
    for kind, share in FORM_KINDS.items():
        if forms := plan.values(kind, concept):
            marks = index.form_qualities(forms)
            qualities = np.rint(marks.strength * BEST_QUALITY).astype(np.uint8)
            rows = index.passage_of[marks.paragraph], qualities, marks.starts
            strengths, strongest, missing = weigh_hits(*rows, len(unexplained), _worth_of_rarity(index.size))
            # Forms overlap, so further ones count, but not as if they were independent.
            unexplained *= 1 - share * (strongest + 1 - missing) / 2
            all_marks.append(marks._replace(strength=share * strengths))
    return all_marks, 1 - unexplained


def _prior(index: Index, plan: Plan, concept: str) -> Floats:
    """Less for a document of another subject, or of a stage after the last at which the concept is taught."""
    prior = index.live_passages.astype(np.float64)
    subjects = [subject for subject in SUBJECTS if SECTION.iri + subject in plan.values("class", concept)]
    stages = [at for at, stage in enumerate(STAGES) if GG.iri + stage in plan.values("stage", concept)]
    for subject in (other for other in SUBJECTS if subjects and other not in subjects):
        prior *= 1 - (1 - OTHER_SUBJECT) * index.passages_with(facet("subject", subject))
    for stage in list(STAGES)[stages[-1] + 1 :] if stages else ():
        prior *= 1 - (1 - LATER_STAGE) * index.passages_with(facet("stage", stage))
    return prior


def _passages(index: Index, documents: list[str]) -> list[int]:
    if not documents:
        return []
    found = index.find([place_of(iri)[0] for iri in documents])
    return [int(passage) for passage in spread(index.first_passages[found], index.first_passages[found + 1])]
