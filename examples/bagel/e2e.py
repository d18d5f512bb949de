"""The same planner on other data: train on 1,000 random E2E pairs, and score on the E2E test set.

Usage: python e2e.py E2E_FOLDER [FILE]   (FILE, testset_w_refs.csv by default, is in that folder)
"""

import json
import random
import sys
import time
from pathlib import Path

from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.evaluation.tokens import mteval_tokens
from fairseq_egd.planner import Planner, read_examples, score, slot_checker
from fairseq_egd.planner.baseline import NearestNeighbour
from fairseq_egd.planner.crossval import references
from fairseq_egd.planner.scoring import Output

PAIRS = 1000
SHOWN = 8


def main(folder: Path, name: str = "testset_w_refs.csv") -> None:
    training = random.Random(1).sample(read_examples(folder / "trainset.csv"), PAIRS)
    test = read_examples(folder / name)
    wanted, checker = references(test), slot_checker(test)
    started = time.process_time()
    planner = Planner.train(training)
    trained = time.process_time()
    plans = [planner.generate(act) for act in wanted]
    print(f"learned from {len(planner.lessons)} pairs in {trained - started:.0f} CPU s")
    print(f"{1000 * (time.process_time() - trained) / len(plans):.0f} ms an input")
    print(f"{sum(len(plan.unsaid) for plan in plans)} items reported unsaid")

    systems = {
        "default": [plan.text for plan in plans],
        "neighbour": list(map(NearestNeighbour(training).text_for, wanted)),
        "first reference": [texts[0] for texts in wanted.values()],
    }
    for system, texts in systems.items():
        scores = score(
            [Output(0, act, text, wanted[act]) for act, text in zip(wanted, texts, strict=True)], checker
        )
        scores["bleu"] = bleu(texts, list(wanted.values()), mteval_tokens).score()  # as the E2E scorer has it
        print(system, json.dumps(scores))
    for act, plan in random.Random(1).sample(list(zip(wanted, plans, strict=True)), SHOWN):
        print(", ".join(map(str, act)), plan.text, sep="\n    ")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
