"""Fitting a confidence to verdicts, of which only a share of the true ones may be known to be true."""

import math
from collections.abc import Sequence

import numpy as np

FIRMNESS = 10.0  # with which a weight keeps to where it starts, in units of the loss's curvature
STEPS, LONGEST_STEP = 30, 0.25  # a whole Newton step overshoots while the chances are extreme
SHARES = np.arange(3, 21) / 20
# Two beliefs, each as so many imagined rows: what is true is mostly confirmed, and the surest rows are true.
CONFIRMED, SURE = 2, 6
SUREST = 0.25  # as many rows as this share of the confirmed ones
SETTLED = 1e-5  # a step that the rounded weights would not show
TINY = 1e-9

Rows = Sequence[tuple[Sequence[float], bool]]  # signs, and whether the thing was confirmed


def fit_logistic(rows: Rows, first: Sequence[float]) -> list[float]:
    """A few rows move the weights only a little from `first`."""
    return _fit(_table(rows, first), np.array(first), np.full(len(first), FIRMNESS), 1.0)[1]


def fit_incomplete(
    rows: Rows, first: Sequence[float], firmness: Sequence[float], known: float | None = None
) -> tuple[list[float], float]:
    """Weights for the chance of being true, and the share of the true that get confirmed, if not `known`.

    However sure the signs, no more than that share is confirmed, so it shows as the curve's ceiling.
    """
    table = _table(rows, first)
    shares = [known] if known else SHARES.tolist()
    fits = {share: _fit(table, np.array(first), np.array(firmness), share) for share in shares}
    surest = math.ceil(SUREST * table[:, -1].sum())

    def cost(share: float) -> float:
        loss, weights = fits[share]
        top = np.sort(_chances(table[:, :-1] @ weights))[::-1][:surest]
        return loss - CONFIRMED * math.log(share) - (SURE * math.log(top.mean() + TINY) if surest else 0)

    best = min(fits, key=cost)
    return fits[best][1], best


def _chances(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _table(rows: Rows, first: Sequence[float]) -> np.ndarray:
    return np.array([(*signs, right) for signs, right in rows], float).reshape(-1, len(first) + 1)


def _fit(
    table: np.ndarray, start: np.ndarray, firmness: np.ndarray, share: float
) -> tuple[float, list[float]]:
    """The least loss and its weights, by Fisher scoring."""
    signs, confirmed, weights = table[:, :-1], table[:, -1], start.astype(float)
    for _ in range(STEPS):
        true = _chances(signs @ weights)
        chances = share * true
        false_if_unconfirmed = (1 - true + TINY) / (1 - chances + TINY)
        slope = signs.T @ ((chances - confirmed) * false_if_unconfirmed) + firmness * (weights - start)
        curvature = (signs.T * chances * (1 - true) * false_if_unconfirmed) @ signs + np.diag(firmness)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1.0, np.abs(step).max() / LONGEST_STEP)
        if np.abs(step).max() < SETTLED:
            break
    loss = (
        -np.log(np.where(confirmed, chances, 1 - chances) + TINY).sum()
        + firmness @ (weights - start) ** 2 / 2
    )
    return float(loss), weights.round(4).tolist()
