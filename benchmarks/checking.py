"""Does `egd check` verify the triples that people's texts state, and refuse them reversed or swapped?

    python benchmarks/checking.py MODEL.pt --data release_v2.zip [--split dev] [--limit N]

In each list, one triple is reversed, or two with different relations trade their values.
"""

import argparse
import json
import random
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from fairseq_egd import EGD
from fairseq_egd.formats.reading import ReadOptions, read_entries
from fairseq_egd.kb.triples import Triple, Triples

Case = tuple[str, Triples, Sequence[Triple]]  # a text, a list, and those of its triples that are counted


def reversed_in(text: str, triples: Triples, rng: random.Random) -> Case:
    old = rng.choice(triples)
    new = Triple(old.tail, old.relation, old.head)
    return text, tuple(new if triple == old else triple for triple in triples), [new] * (new not in triples)


def swapped_in(text: str, triples: Triples, rng: random.Random) -> Case:
    pairs = [(a, b) for a, b in combinations(triples, 2) if a.relation != b.relation and a.tail != b.tail]
    if not pairs:
        return text, triples, []
    a, b = rng.choice(pairs)
    new = {a: a._replace(tail=b.tail), b: b._replace(tail=a.tail)}
    false = [triple for triple in new.values() if triple not in triples and triple.head != triple.tail]
    return text, tuple(new.get(triple, triple) for triple in triples), false


def cases(model: EGD, data: Path, split: str, limit: int | None) -> dict[str, list[Case]]:
    rng = random.Random(1)
    pairs = [
        (text, tuple(model.names.readable(triple, entry.labels) for triple in entry.triples))
        for entry in read_entries(data, ReadOptions(split=split))
        for text in entry.texts
    ]
    pairs = rng.sample(pairs, min(len(pairs), limit or len(pairs)))
    return {
        "true": [(text, triples, triples) for text, triples in pairs],
        "reversed": [case for pair in pairs if (case := reversed_in(*pair, rng))[2]],
        "swapped": [case for pair in pairs if (case := swapped_in(*pair, rng))[2]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, metavar="MODEL.pt")
    parser.add_argument("--data", type=Path, required=True, help="a WebNLG release, or any file of pairs")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--limit", type=int, metavar="N", help="take only N texts, at random")
    args = parser.parse_args()
    model, figures = EGD.load(args.model), {}
    for kind, some in cases(model, args.data, args.split, args.limit).items():
        checks = list(model.check_all((text, triples) for text, triples, _ in some))
        verified = [
            check.statuses[triples.index(triple)] == "verified"
            for (_, triples, counted), check in zip(some, checks, strict=True)
            for triple in counted
        ]
        figures[kind] = {"triples": len(verified), "verified": round(sum(verified) / len(verified), 4)}
        if kind == "true":
            flagged = sum(bool(check.unsupported) for check in checks) / len(checks)
            figures[kind]["texts_with_unsupported"] = round(flagged, 4)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
