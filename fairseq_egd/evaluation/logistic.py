"""Fitting a confidence to verdicts."""

from collections.abc import Sequence

import numpy as np

PRIOR = 10.0  # how firmly the weights keep to where they start, in units of the loss's curvature
STEPS, LONGEST_STEP = 30, 0.25  # a whole Newton step overshoots while the chances are extreme


def fit_logistic(rows: Sequence[tuple[Sequence[float], bool, float]], first: Sequence[float]) -> list[float]:
    """Weights for rows of signs, a verdict and its trust. A few rows move them only a little from `first`."""
    start = np.array(first)
    table = np.array([(*signs, right, trust) for signs, right, trust in rows]).reshape(-1, len(start) + 2)
    signs, right, trust, weights = table[:, :-2], table[:, -2], table[:, -1], start.copy()
    for _ in range(STEPS):
        chances = 0.5 + 0.5 * np.tanh(signs @ weights / 2)
        slope = signs.T @ (trust * (chances - right)) + PRIOR * (weights - start)
        curvature = (signs.T * trust * chances * (1 - chances)) @ signs + PRIOR * np.eye(len(start))
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1.0, np.abs(step).max() / LONGEST_STEP)
    return weights.round(4).tolist()
