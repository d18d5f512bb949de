"""A score kept as counts, so that any subset or resample of the data is scored without recounting."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np


class Tally(NamedTuple):
    rows: np.ndarray  # (items, counts)
    formula: Callable[[np.ndarray], float]  # from a sum of rows to the score

    @classmethod
    def of(cls, rows: Iterable[Sequence[float]], formula: Callable[[np.ndarray], float]) -> "Tally":
        return cls(np.array(list(rows), dtype=np.float64), formula)

    @classmethod
    def mean(cls, values: Iterable[float]) -> "Tally":
        return cls.of(((value, 1) for value in values), lambda sums: ratio(*sums))

    def score(self, chosen: np.ndarray | slice = slice(None)) -> float:
        rows = self.rows[chosen]
        return float(self.formula(rows.sum(axis=0))) if len(rows) else 0.0

    def merged(self, sizes: Sequence[int]) -> "Tally":
        """One row for each run of `sizes[i]` rows; every size is at least 1."""
        return Tally(np.add.reduceat(self.rows, np.cumsum([0, *sizes[:-1]])), self.formula)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
