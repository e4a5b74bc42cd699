"""The two data files that `python -m benchmarks.fit` writes, and the linear models whose weights they hold."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# A weight for each signal, and one that is always added.
Model = Mapping[str, float]
BIAS = "(bias)"

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# For the ontology's terms and forms: the share of problems that hold each, in the subject where it is commonest.
BACKGROUND_FILE = Path(__file__).with_name("background.json")


@cache
def weights() -> dict[str, Model]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def apply(model: Model, signals: Mapping[str, NDArray[Any]]) -> Floats:
    """The weighted sum of the signals."""
    result: Any = model[BIAS]
    for name in [name for name in model if name != BIAS]:
        result = result + np.float64(model[name]) * signals[name]
    return np.asarray(result)


def logistic(logits: Floats) -> Floats:
    result: Floats = (1 + np.tanh(logits / 2)) / 2
    return result


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    result: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return result
