"""Confidences and the estimate, where the KB lacks some of what the texts state."""

import math
import random

import pytest

from fairseq_egd.evaluation.logistic import fit_incomplete
from fairseq_egd.training.estimate import FIRMNESS, MOST_LEAN, is_incomplete, lean, report


@pytest.mark.parametrize("share", [1.0, 0.5, 0.2])
def test_the_fit_finds_the_kbs_share_and_the_true_curve(share):
    rng, rows = random.Random(1), []
    for _ in range(20_000):
        odds = rng.gauss(-1, 4)
        true = rng.random() < 1 / (1 + math.exp(-(0.7 * odds + 1)))
        rows.append(((odds, 0.0, 1.0), true and rng.random() < share))
    (slope, _, bias), found = fit_incomplete(rows, [1.0, 1.0, 0.0], FIRMNESS)
    assert found == pytest.approx(share, abs=0.05)
    assert (slope, bias) == pytest.approx((0.7, 1), abs=0.25)


@pytest.mark.parametrize(
    ("completeness", "facts", "unstated", "runs"),
    [
        (1.0, 100, 0, False),
        (0.7, 100, 0, False),
        (0.65, 100, 0, True),
        (0.2, 5, 0, False),
        (1.0, 100, 0.05, True),
    ],
)
def test_the_loop_takes_over_only_where_much_is_surely_lacking(completeness, facts, unstated, runs):
    assert is_incomplete({"completeness": completeness, "facts": facts, "unstated": unstated}) == runs


def test_without_rows_nothing_moves():
    assert fit_incomplete([], [1.0, 1.0, 0.0], FIRMNESS) == ([1.0, 1.0, 0.0], 1.0)


def test_the_weaker_the_reader_the_lower_its_threshold_up_to_a_limit():
    assert lean([1.0] * 10 + [0.0] * 10, 10) == 0
    assert lean([0.8] * 10 + [0.1] * 20, 10) == pytest.approx(math.log(0.6 / 0.4), abs=1e-4)  # F1 is 0.8
    assert lean([0.1] * 10, 100) == MOST_LEAN


def test_the_report_says_what_it_takes_on_trust():
    estimate = {"texts": 30, "facts": 60, "precision": 0.8, "recall": 0.4, "f1": 0.533, "rare_relations": []}
    said = report(estimate | {"completeness": 0.5})
    assert "about 50%" in said and "If they are errors, F1 is 0.40" in said
    assert "Your KB" not in report(estimate | {"completeness": 0.95})
