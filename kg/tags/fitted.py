"""The two data files that `python -m benchmarks.fit` writes, and the small models whose weights they hold."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# By signal: its own weight, and then its weight in each hidden unit. Two further rows are named below.
Model = Mapping[str, list[float]]
BIAS, OUTPUT = "(bias)", "(output)"

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# For the ontology's terms and forms: the share of problems that hold each, in the subject where it is commonest.
BACKGROUND_FILE = Path(__file__).with_name("background.json")


@cache
def weights() -> dict[str, Model]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def apply(model: Model, signals: Mapping[str, NDArray[Any]]) -> Floats:
    """The weighted sum of the signals, plus what the hidden units add, if the model has any."""
    names = [name for name in model if name not in (BIAS, OUTPUT)]
    columns = np.array([signals[name] for name in names], dtype=np.float64)
    sums = np.tensordot(columns, np.array([model[name] for name in names]), (0, 0)) + model[BIAS]
    result: Floats = sums[..., 0] + np.tanh(sums[..., 1:]) @ model[OUTPUT] if OUTPUT in model else sums[..., 0]
    return result


def logistic(logits: Floats) -> Floats:
    result: Floats = (1 + np.tanh(logits / 2)) / 2
    return result


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    result: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return result
