"""A model's `bleu`, `f1` and share of fallbacks on some entries.

    python benchmarks/quality.py MODEL.pt FILE...

It describes every entry, but extracts from the first text of each only.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from fairseq_egd import EGD
from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.evaluation.matching import triple_tallies
from fairseq_egd.formats.reading import read_entries
from fairseq_egd.kb.triples import Entry


def f1_of(model: EGD, entries: list[Entry]) -> float:
    found = model.extract_all(entry.texts[0] for entry in entries)
    extracted, wanted = (
        [tuple(map(model.names.readable, one.triples)) for one in side] for side in (found, entries)
    )
    return triple_tallies(extracted, wanted)["f1"].score()


def score(model: EGD, entries: list[Entry]) -> dict[str, float]:
    said = list(model.describe_all(entries))
    statuses = Counter(status for description in said for status in description.statuses)
    return {
        "entries": len(entries),
        "bleu": bleu([one.text for one in said], [entry.texts for entry in entries]).score(),
        "f1": f1_of(model, entries),
        "fallback": statuses["fallback"] / statuses.total(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, metavar="MODEL.pt")
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="of triples with their texts")
    args = parser.parse_args()
    entries = [entry for path in args.files for entry in read_entries(path) if entry.triples and entry.texts]
    print(json.dumps(score(EGD.load(args.model), entries)))


if __name__ == "__main__":
    main()
