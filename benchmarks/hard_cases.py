"""How many hard sentences does a model read exactly right, and how many yield a false triple?

    python benchmarks/hard_cases.py CASES.jsonl sample=SAMPLE.pt webnlg=V2.pt [--show]

A case is a row with a `text`, its right `triples`, its `kind`, and under `kb` the name of the model to ask.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from fairseq_egd import EGD


def folded(triple: list[str]) -> tuple[str, ...]:
    """Without case, underscores, quotes or a final `.0`."""
    return tuple(re.sub(r'"|\.0\b', "", name.replace("_", " ")).casefold() for name in triple)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", type=Path)
    parser.add_argument("models", nargs="+", metavar="NAME=MODEL.pt")
    parser.add_argument("--show", action="store_true", help="print each case that is not exactly right")
    args = parser.parse_args()
    cases, counts = list(map(json.loads, args.cases.read_text(encoding="utf-8").splitlines())), Counter()
    for name, _, path in (model.partition("=") for model in args.models):
        own = [case for case in cases if case["kb"] == name]
        for case, found in zip(own, EGD.load(path).extract_all(case["text"] for case in own), strict=True):
            said, right = set(map(folded, found.triples)), set(map(folded, case["triples"]))
            counts.update(cases=1, exactly_right=said == right, with_a_false_triple=bool(said - right))
            if args.show and said != right:
                print(f"{case['kind']}: {case['text']}\n  false {said - right}\n  missed {right - said}")
    print(json.dumps({key: int(count) for key, count in counts.items()}))


if __name__ == "__main__":
    main()
