"""The one decision: which concepts each passage uses, and of which subject and stage it is.

The candidates are weighed together, in four steps with a fitted model each:

1. `evidence` gives each a share of being the main concept, by its own names, words and formulas.
2. `subject` chooses the subject from those shares and from the votes of all the words.
3. `main` shares them out again within that subject, now that each is known by its company.
4. `uses` turns all that into the probability that the passage uses the concept at all.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from kg.schooling import STAGES, SUBJECTS
from kg.tags import signals
from kg.tags.candidates import Array, Candidates
from kg.tags.fitted import Model, apply, logistic, softmax
from kg.tags.knowledge import Knowledge
from kg.tags.signals import Signals

# What a stated subject adds to its logit, and what a concept loses if it is first taught after the stated stage.
# No labelled bank states either, so these are not fitted. Words can outweigh them: 物理变化 is chemistry.
STATED_SUBJECT = 5.0
TOO_LATE = 2.0
# What a law gains in `uses` where a worked solution writes it out. It is used there however small its share is. Few
# judged problems have such solutions, so this is set by hand, and the fit only corrects it.
WORKED_LAW = 2.5
_EXCLUDED = -1e4


class Decision:
    """Each step is taken when it is first needed, so fitting can ask for a model's signals before it has the model."""

    def __init__(self, found: Candidates, knowledge: Knowledge, models: Mapping[str, Model]) -> None:
        self.found = found
        self._knowledge = knowledge
        self._models = models

    @cached_property
    def evidence_signals(self) -> Signals:
        return signals.evidence_signals(self.found)

    @cached_property
    def _first_shares(self) -> Array:
        logits = apply(self._models["evidence"], self.evidence_signals)
        return softmax(np.where(self.found.concepts >= 0, logits, _EXCLUDED)) * (self.found.concepts >= 0)

    @cached_property
    def subject_signals(self) -> Signals:
        return signals.subject_signals(self.found, self._first_shares)

    @cached_property
    def subject_shares(self) -> Array:
        is_stated = self.found.stated[:, :1] == np.arange(len(SUBJECTS))
        return softmax(apply(self._models["subject"], self.subject_signals) + np.where(is_stated, STATED_SUBJECT, 0))

    @cached_property
    def allowed(self) -> Array:
        own, chosen = self.found.facts["subject"], self.subject_shares.argmax(axis=1)[:, None]
        result: Array = (self.found.concepts >= 0) & ((own == chosen) | (own < 0))
        return result

    @cached_property
    def main_signals(self) -> Signals:
        return self.evidence_signals | signals.company_signals(self.found, self._knowledge, self._first_shares)

    @cached_property
    def _lateness(self) -> Array:
        stated = self.found.stated[:, 1:]
        return np.where((stated >= 0) & (self.found.facts["first stage"] > stated), TOO_LATE, 0)

    @cached_property
    def shares(self) -> Array:
        """The probability of being the main concept."""
        logits = apply(self._models["main"], self.main_signals) - self._lateness
        return np.where(self.allowed, softmax(np.where(self.allowed, logits, _EXCLUDED)), 0)

    @cached_property
    def uses_signals(self) -> Signals:
        return self.evidence_signals | signals.company_signals(self.found, self._knowledge, self.shares)

    @cached_property
    def uses_prior(self) -> Array:
        """What is added to the logits of `uses`."""
        result: Array = WORKED_LAW * signals.worked_law(self.found) - self._lateness
        return result

    @cached_property
    def probabilities(self) -> Array:
        return np.where(self.allowed, logistic(apply(self._models["uses"], self.uses_signals) + self.uses_prior), 0)

    @cached_property
    def stage_votes(self) -> Array:
        """By passage and stage: how much of what it may use is taught at that stage."""
        stages, facts = np.arange(len(STAGES)), self.found.facts
        is_taught = (facts["first stage"][..., None] <= stages) & (stages <= facts["last stage"][..., None])
        result: Array = (np.sqrt(self.shares)[..., None] * is_taught).sum(axis=1)
        return result
