"""The inner split on which the settings were chosen: train on folds 4-9, validate on folds 1-3.

Usage: python tune.py BAGEL_FOLDER
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from fairseq_egd.planner import SYSTEMS, Example, Planner, read_examples, read_folds, score, slot_checker
from fairseq_egd.planner.analysis import analyse
from fairseq_egd.planner.crossval import references
from fairseq_egd.planner.parsing import parse
from fairseq_egd.planner.scoring import Output
from fairseq_egd.planner.words import split_words

VALIDATION, TRAINING = range(1, 4), range(4, 10)
PASSES = (2, 4, 8, 12)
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


def is_reachable(planner: Planner, example: Example) -> bool:
    """Whether the candidate generator could build this example's tree, parents first."""
    words = tuple(split_words(example.text))
    tree = analyse(parse(words), planner.wordings.find(example.act, words) * planner.settings.coverage).tree
    if not set(tree.nodes) <= set(planner.nodes):
        return False
    tree, order = tree.relabelled(planner.nodes.index), np.argsort(tree.depths()).tolist()
    expander, limits = planner.perceptron.expander, planner.perceptron.grammar.limits(example.act)
    for size in range(1, len(tree)):
        successors = expander.expand(part := tree.keeping(order[:size]))
        steps = (expander.step(successors, row) for row in np.flatnonzero(successors.allowed(limits)))
        if tree.keeping(order[: size + 1]) not in (part.with_leaf(*step) for step in steps):
            return False
    return True


def main(folder: Path) -> None:
    examples = read_examples(folder / "ACL10-inform-training.txt")
    folds, checker = read_folds(folder / "folds.tsv", examples), slot_checker(examples)
    training = [one for one in examples if folds[one.act] in TRAINING]
    held_out = [one for one in examples if folds[one.act] in VALIDATION]
    validation = references(held_out)
    print(f"| BLEU after passes | {' | '.join(map(str, PASSES))} | Reachable trees |")
    print("| --- " * (len(PASSES) + 2) + "|")
    for name, settings in TRIALS.items():
        planner, cells = Planner.untrained(training, replace(settings, passes=max(PASSES))), []
        for done in planner.perceptron.passes():
            if done in PASSES:
                outputs = [
                    Output(0, act, planner.generate(act).text, texts) for act, texts in validation.items()
                ]
                cells.append(f"{score(outputs, checker)['bleu']:.1f}")
        reachable = np.mean([is_reachable(planner, one) for one in held_out])
        print(f"| {name} | {' | '.join(cells)} | {reachable:.0%} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
