"""Scores of generated texts: BLEU and NIST as in the BAGEL papers, and slot errors."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fairseq_egd.evaluation.bleu import bleu_v11b
from fairseq_egd.evaluation.nist import nist
from fairseq_egd.evaluation.tally import Tally, ratio
from fairseq_egd.planner.acts import Example
from fairseq_egd.planner.trees import Act, Item
from fairseq_egd.planner.wording import SlotErrors, Wordings, key
from fairseq_egd.planner.words import bare_placeholders, split_words

Metric = Callable[[Sequence[str], Sequence[Sequence[str]]], Tally]


class Output(NamedTuple):
    fold: int
    act: Act
    text: str
    references: Sequence[str]


def slot_checker(examples: Sequence[Example], marked: Iterable[tuple[str, Item]] = ()) -> Wordings:
    """The wordings by which outputs are judged. No planner sees them.

    They are learned from all the references, except for items whose phrases the corpus's authors `marked`.
    """
    learned = Wordings.learn([(act, split_words(text)) for act, text in examples])
    marks = [(key(phrase), item) for phrase, item in dict.fromkeys(marked)]
    marked_items = {item for _, item in marks}
    phrases = {
        phrase: [item for item in items if item not in marked_items or phrase.startswith(key(item.value))]
        for phrase, items in learned.phrases.items()
    }
    values = {key(item.value) for act, _ in examples for item in act}
    for phrase, item in marks:
        if phrase not in values:  # "Chinese" alone does not say "Chinese takeaway"
            phrases.setdefault(phrase, []).append(item)
    return Wordings(phrases, learned.silent)


def mean_over_folds(metric: Metric, outputs: Sequence[Output]) -> Tally:
    """The mean of the folds' corpus scores, kept as one row an output so that it can be resampled."""
    folds = sorted({output.fold for output in outputs})
    members = [[at for at, output in enumerate(outputs) if output.fold == fold] for fold in folds]
    tallies = [
        metric(
            [bare_placeholders(outputs[at].text) for at in own],
            [list(map(bare_placeholders, outputs[at].references)) for at in own],
        )
        for own in members
    ]
    rows = np.zeros((len(outputs), len(folds), tallies[0].rows.shape[1]))
    for fold, (own, tally) in enumerate(zip(members, tallies, strict=True)):
        rows[own, fold] = tally.rows

    def formula(sums: np.ndarray) -> float:
        return float(np.mean([tallies[0].formula(own) for own in sums.reshape(len(folds), -1) if own.any()]))

    return Tally(rows.reshape(len(outputs), -1), formula)


def score(outputs: Sequence[Output], checker: Wordings) -> dict[str, float]:
    counts = [checker.errors(output.act, split_words(output.text)) for output in outputs]
    missing, extra, repeated, wanted = SlotErrors(*map(sum, zip(*counts, strict=True)))
    return {
        "bleu": mean_over_folds(bleu_v11b, outputs).score(),
        "nist": mean_over_folds(nist, outputs).score(),
        "slot_error_rate": min(1.0, ratio(missing + extra + repeated, wanted)),
        "missing": missing,
        "extra": extra,
        "repeated": repeated,
        "slots": wanted,
        "inputs": len(outputs),
    }
