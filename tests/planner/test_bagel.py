"""One fold of the real task. The floors leave room for another version of the parser."""

from dataclasses import replace

import pytest

from fairseq_egd.planner import (
    SYSTEMS,
    Planner,
    cross_validate,
    read_examples,
    read_folds,
    score,
    slot_checker,
)
from fairseq_egd.planner.acts import read_marks


@pytest.mark.parametrize(
    ("settings", "least_bleu", "most_errors"),
    [(SYSTEMS["default"], 62, 0.02), (replace(SYSTEMS["promise"], passes=2), 45, 0.4)],
    ids=["default", "promise"],
)
def test_the_first_fold(bagel, settings, least_bleu, most_errors):
    examples = read_examples(bagel)
    result = next(cross_validate(examples, read_folds(bagel.with_name("folds.tsv"), examples), settings))
    scores = score(result.outputs, slot_checker(examples, read_marks(bagel)))
    assert scores["inputs"] == 21
    assert scores["bleu"] >= least_bleu
    assert scores["slot_error_rate"] <= most_errors


def test_real_values_come_out_of_a_model_trained_on_placeholders(bagel):
    plan = Planner.train(read_examples(bagel)).generate(
        'inform(name="Addis",type=placetoeat,eattype=restaurant,food=Ethiopian,area=Soho,'
        'near="Tate",near="The Oval")'
    )
    assert [plan.text.count(value) for value in ("Addis", "Ethiopian", "Soho", "Tate", "The Oval", "X")] == [
        1
    ] * 5 + [0]
    assert plan.unsaid == ()
