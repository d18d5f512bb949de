"""Score saved test outputs without the entries that another release's dev split holds.

    egd evaluate MODEL.pt release_v2.zip --outputs outputs.jsonl
    python benchmarks/overlap.py outputs.jsonl release_v2_constrained.zip --release v2_constrained

v2 and its constrained release split the same entries differently; settings were chosen on both dev splits.
"""

import argparse
import json
from pathlib import Path

from fairseq_egd.evaluation.outputs import load_outputs
from fairseq_egd.evaluation.system import entry_tallies
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import readable


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("outputs", type=Path)
    parser.add_argument("other", type=Path, help="the release whose dev entries are left out")
    parser.add_argument("--release", default=ReadOptions.release)
    args = parser.parse_args()
    dev = read_release(args.other, ReadOptions(release=args.release))["dev"]
    seen = {frozenset(readable(triple, entry.labels) for triple in entry.triples) for entry in dev}
    answers = load_outputs(args.outputs).paired
    unseen = [answer for answer in answers if frozenset(answer.entry.triples) not in seen]
    for name, some in ("all", answers), ("not in that dev split", unseen):
        scores = {key: round(tally.score(), 3) for key, tally in entry_tallies(some).items()}
        print(json.dumps({"entries": name, "count": len(some), **scores}))


if __name__ == "__main__":
    main()
