"""Fits one of the linear models of `kg.tags.fitted`, by L-BFGS."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from kg.tags.fitted import BIAS, Model, logistic, softmax

Array = NDArray[Any]
# From a model's results to the loss and its gradient by those results.
Loss = Callable[[Array], tuple[float, Array]]


def any_right(right: Array, allowed: Array, weights: Array) -> Loss:
    """Each row is a choice among its allowed places, and any of its right ones will do."""

    def loss(logits: Array) -> tuple[float, Array]:
        shares = softmax(np.where(allowed, logits, -1e4))
        won = (shares * right).sum(axis=1, keepdims=True) + 1e-12
        return -float(weights @ np.log(won[:, 0])), weights[:, None] * shares * (1 - right / won)

    return loss


def yes_or_no(right: Array, weights: Array, prior: Array) -> Loss:
    def loss(logits: Array) -> tuple[float, Array]:
        logits = logits + prior
        return float((weights * (np.logaddexp(0, logits) - right * logits)).sum()), weights * (logistic(logits) - right)

    return loss


def fit(signals: Mapping[str, Array], loss: Loss, penalty: float, steps: int = 80) -> Model:
    """`penalty` draws the weights towards 0, against a loss whose weights add up to 1."""
    shape = np.shape(next(iter(signals.values())))
    columns = np.stack([np.ravel(signal) for signal in signals.values()], axis=1, dtype=np.float32)
    means, spreads = columns.mean(axis=0), columns.std(axis=0) + np.float32(0.05)
    columns = np.column_stack([(columns - means) / spreads, np.ones(len(columns), np.float32)])

    def objective(weights: Array) -> tuple[float, Array]:
        value, slopes = loss((columns @ weights.astype(np.float32)).reshape(shape).astype(np.float64))
        gradient = slopes.ravel().astype(np.float32) @ columns
        return value + penalty * weights @ weights / 2, gradient + penalty * weights

    found = minimize(objective, np.zeros(columns.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": steps}).x
    own = found[:-1] / spreads
    return dict(zip([*signals, BIAS], np.round([*own, found[-1] - means @ own], 3).tolist(), strict=True))
