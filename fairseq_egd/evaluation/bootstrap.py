"""Paired bootstrap resampling: is one system better, or was it lucky in the test set?"""

from typing import NamedTuple

import numpy as np

from fairseq_egd.evaluation.tally import Tally


class Difference(NamedTuple):
    """One score minus another, and the 95% interval of that difference."""

    value: float
    low: float
    high: float


def paired_bootstrap(system: Tally, baseline: Tally, samples: int = 1000, seed: int = 1) -> Difference:
    """Score both on the same resamples. Row i of each tally must come from the same test item."""
    size = len(system.rows)
    if size != len(baseline.rows):
        raise ValueError(f"cannot pair {size} items with {len(baseline.rows)}")
    generator = np.random.default_rng(seed)
    resamples = (generator.integers(size, size=size) for _ in range(samples))
    differences = [system.score(chosen) - baseline.score(chosen) for chosen in resamples]
    low, high = np.percentile(differences, [2.5, 97.5]).tolist()
    return Difference(system.score() - baseline.score(), low, high)
