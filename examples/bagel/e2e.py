"""The same planner on other data: train on 1,000 random E2E pairs, and score on the E2E test set.

Usage: python e2e.py E2E_FOLDER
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
SHOWN = 6


def main(folder: Path) -> None:
    training = random.Random(1).sample(read_examples(folder / "trainset.csv"), PAIRS)
    test = read_examples(folder / "testset_w_refs.csv")
    wanted, checker = references(test), slot_checker(test)

    def report(system: str, texts: list[str]) -> None:
        outputs = [Output(0, act, text, wanted[act]) for act, text in zip(wanted, texts, strict=True)]
        scores = score(outputs, checker)
        scores["bleu"] = bleu(texts, list(wanted.values()), mteval_tokens).score()  # as the E2E scorer has it
        print(system, json.dumps(scores), flush=True)
        for output in random.Random(1).sample(outputs, SHOWN):
            print("  " + ", ".join(map(str, output.act)), output.text, sep="\n    ")

    human = score([Output(0, act, text, [text]) for act, text in test], checker)
    print(f"slot errors of the references: {human['slot_error_rate']:.1%}")
    report("neighbour", list(map(NearestNeighbour(training).text_for, wanted)))
    started = time.process_time()
    planner = Planner.train(training)
    print(f"learned from {len(planner.lessons)} pairs in {time.process_time() - started:.0f} CPU s")
    for expansions in (50, 200):
        started = time.process_time()
        plans = [planner.generate(act, expansions) for act in wanted]
        print(f"{1000 * (time.process_time() - started) / len(plans):.0f} CPU ms an input")
        print(f"{sum(len(plan.unsaid) for plan in plans)} items reported unsaid")
        report(f"{expansions} expansions", [plan.text for plan in plans])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
