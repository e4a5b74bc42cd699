"""Fits one of the small models of `kg.tags.fitted`, by L-BFGS."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from kg.tags.fitted import BIAS, OUTPUT, Model, logistic, softmax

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


def yes_or_no(right: Array, weights: Array) -> Loss:
    def loss(logits: Array) -> tuple[float, Array]:
        return float((weights * (np.logaddexp(0, logits) - right * logits)).sum()), weights * (logistic(logits) - right)

    return loss


def fit(signals: Mapping[str, Array], loss: Loss, penalty: float, hidden: int = 0, steps: int = 80) -> Model:
    """`penalty` draws the weights towards 0, against a loss whose weights add up to 1."""
    shape = np.shape(next(iter(signals.values())))
    columns = np.stack([np.ravel(signal) for signal in signals.values()], axis=1, dtype=np.float32)
    means, spreads = columns.mean(axis=0), columns.std(axis=0) + np.float32(0.05)
    columns = np.column_stack([(columns - means) / spreads, np.ones(len(columns), np.float32)])
    size = columns.shape[1] * (hidden + 1)

    def objective(flat: Array) -> tuple[float, Array]:
        inner, outer = flat[:size].reshape(-1, hidden + 1).astype(np.float32), flat[size:].astype(np.float32)
        sums = columns @ inner
        units = np.tanh(sums[:, 1:])
        value, slopes = loss((sums[:, 0] + units @ outer).reshape(shape).astype(np.float64))
        slopes = slopes.ravel().astype(np.float32)
        sums[:, 0], sums[:, 1:] = slopes, slopes[:, None] * outer * (1 - units**2)
        gradient = np.concatenate([(columns.T @ sums).ravel(), slopes @ units])
        return value + penalty * flat @ flat / 2, gradient + penalty * flat

    start = np.random.default_rng(0).normal(0, 0.1, size + hidden)
    flat = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x
    inner = flat[:size].reshape(-1, hidden + 1)
    own = inner[:-1] / spreads[:, None]
    rows = dict(zip(signals, own, strict=True)) | {BIAS: inner[-1] - means @ own}
    if hidden:
        rows[OUTPUT] = flat[size:]
    return {name: np.round(row, 3).tolist() for name, row in rows.items()}
