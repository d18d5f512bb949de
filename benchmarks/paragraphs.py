"""Paragraphs about a random 20 of the entities that a graph describes at length, for someone to judge.

python benchmarks/paragraphs.py MODEL.pt esbm_dbpedia.nt > paragraphs.jsonl
"""

import argparse
import json
import random
import subprocess
import sys

from fairseq_egd.formats.reading import read_entries

SUBJECTS, FEWEST_TRIPLES, MOST_FACTS = 20, 10, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("graph")
    args = parser.parse_args()
    subjects = [one.id for one in read_entries(args.graph) if len(one.triples) >= FEWEST_TRIPLES]
    flags = [flag for one in random.Random(1).sample(subjects, SUBJECTS) for flag in ("--subject", one)]
    command = [sys.executable, "-m", "fairseq_egd", "describe", args.model, args.graph, "--to", "jsonl"]
    rows = subprocess.check_output([*command, "--max-facts", str(MOST_FACTS), *flags], encoding="utf-8")
    for row in map(json.loads, rows.splitlines()):
        print(json.dumps({"triples": row["triples"], "text": row["text"]}, ensure_ascii=False))


if __name__ == "__main__":
    main()
