"""The inner split on which the settings were chosen: train on folds 4-9, validate on folds 1-3.

Usage: python tune.py BAGEL_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

from fairseq_egd.planner import SYSTEMS, Planner, read_examples, read_folds, score, slot_checker
from fairseq_egd.planner.crossval import references
from fairseq_egd.planner.scoring import Output

VALIDATION, TRAINING = range(1, 4), range(4, 10)
PASSES = (2, 4, 8, 16)
TRIALS = {
    "perceptron": SYSTEMS["perceptron"],
    "subtrees": SYSTEMS["subtrees"],
    "promise": SYSTEMS["promise"],
    "promise, no size limits": replace(SYSTEMS["promise"], size_limits=False),
    "promise, shared by lemma": replace(SYSTEMS["promise"], shared_by="lemma"),
    "promise, parent by formeme": replace(SYSTEMS["promise"], parent_lemma=False),
    "promise, shortfall": replace(SYSTEMS["promise"], promise="shortfall"),
    "promise, shuffled": replace(SYSTEMS["promise"], shuffle=True),
    "default": SYSTEMS["default"],
    "default, no consensus": replace(SYSTEMS["default"], consensus=1),
}


def main(folder: Path) -> None:
    examples = read_examples(folder / "ACL10-inform-training.txt")
    folds, checker = read_folds(folder / "folds.tsv", examples), slot_checker(examples)
    training = [one for one in examples if folds[one.act] in TRAINING]
    validation = references([one for one in examples if folds[one.act] in VALIDATION])
    print(f"| BLEU after passes | {' | '.join(map(str, PASSES))} |\n|---|{'---|' * len(PASSES)}")
    for name, settings in TRIALS.items():
        planner, cells = Planner.untrained(training, replace(settings, passes=max(PASSES))), []
        for done in planner.perceptron.passes():
            if done in PASSES:
                outputs = [
                    Output(0, act, planner.generate(act).text, texts) for act, texts in validation.items()
                ]
                cells.append(f"{score(outputs, checker)['bleu']:.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
