"""Prints the tables of results from the outputs that run.sh saved.

Usage: python table.py BAGEL_FOLDER OUT
"""

import json
import sys
from pathlib import Path

from tune import VALIDATION

from fairseq_egd.evaluation.bleu import bleu_v11b
from fairseq_egd.evaluation.bootstrap import paired_bootstrap
from fairseq_egd.evaluation.nist import nist
from fairseq_egd.planner import read_examples, read_folds, score, slot_checker
from fairseq_egd.planner.acts import as_act, read_marks
from fairseq_egd.planner.crossval import round_trip
from fairseq_egd.planner.scoring import Output, mean_over_folds

PUBLISHED = {
    "neighbour": "",
    "perceptron": "54.24 / 4.643",
    "subtrees": "58.70 / 4.876",
    "promise": "59.89 / 5.231",
    "default": "",
}
COMPARISONS = [
    ("perceptron", "neighbour"),
    ("subtrees", "perceptron"),
    ("promise", "subtrees"),
    ("default", "subtrees"),
    ("default", "promise"),
]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def errors(scores: dict[str, float]) -> list[object]:
    return [scores["missing"], scores["extra"], scores["repeated"], f"{scores['slot_error_rate']:.1%}"]


def saved_outputs(path: Path) -> list[Output]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Output(**{**one, "act": as_act(one["act"])}) for one in rows]


def main(folder: Path, out: Path) -> None:
    corpus = folder / "ACL10-inform-training.txt"
    examples = read_examples(corpus)
    folds, checker = read_folds(folder / "folds.tsv", examples), slot_checker(examples, read_marks(corpus))
    outputs = {system: saved_outputs(out / f"{system}.jsonl") for system in PUBLISHED}
    scores = {system: json.loads((out / f"{system}.json").read_text()) for system in PUBLISHED}

    header(
        "System", "BLEU", "NIST", "Published", "Missing", "Extra", "Repeated", "Slot errors", "BLEU, 7 folds"
    )
    for system, own in scores.items():
        untouched = score([one for one in outputs[system] if one.fold not in VALIDATION], checker)["bleu"]
        row(
            system,
            f"{own['bleu']:.2f}",
            f"{own['nist']:.3f}",
            PUBLISHED[system],
            *errors(own),
            f"{untouched:.2f}",
        )
    human = score([Output(0, act, text, [text]) for act, text in examples], checker)
    row(f"the {len(examples)} references", "", "", "", *errors(human), "")

    header("Difference", "BLEU (95% interval)", "NIST (95% interval)")
    for pair in COMPARISONS:
        differences = [
            paired_bootstrap(*(mean_over_folds(metric, outputs[system]) for system in pair))
            for metric in (bleu_v11b, nist)
        ]
        row(" − ".join(pair), *("{:+.2f} ({:+.2f} to {:+.2f})".format(*one) for one in differences))

    header("System", "CPU seconds a pass", "CPU ms an input, mean", "Slowest input, ms")
    for system, own in scores.items():
        milliseconds = (f"{1000 * own[name]:.0f}" for name in ("seconds_per_input", "seconds_slowest_input"))
        if own["seconds_per_pass"]:
            row(system, f"{own['seconds_per_pass']:.1f}", *milliseconds)

    print(f"\nText to tree to text: {score(list(round_trip(examples, folds)), checker)['bleu']:.2f} BLEU")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
