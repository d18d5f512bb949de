"""Can the reader find relations that the KB has, but that no training text states?

    python benchmarks/withheld.py release_v2.zip OUT [--split dev] [-- TRAIN_FLAG...]

Every training text of the relations is withheld, and their facts stay in the KB. The measure is micro F1 on
those relations, over all texts of the split. A model that is already in OUT is not trained again.
"""

import argparse
import json
from pathlib import Path

from real_text import Row, scores, train

from fairseq_egd import EGD
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import readable

RELATIONS = ["alma mater", "publisher", "currency", "architect", "manager"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="ZIP")
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--relations", nargs="+", default=RELATIONS, metavar="R", help="in plain words")
    parser.add_argument("flags", nargs="*", help="for egd train, after --")
    args = parser.parse_intermixed_args()

    release = read_release(args.data, ReadOptions())
    learned, scored = (
        [
            Row(text, [readable(triple, entry.labels) for triple in entry.triples], {})
            for entry in release[split]
            for text in entry.texts
        ]
        for split in ("train", args.split)
    )
    if not (args.out / "model.pt").exists():
        texts = [row.text for row in learned if all(t.relation not in args.relations for t in row.triples)]
        train(texts, sorted({triple for row in learned for triple in row.triples}), args.out, args.flags)
    found = [one.triples for one in EGD.load(args.out / "model.pt").extract_all(row.text for row in scored)]

    def on(relations: list[str]) -> dict[str, float]:
        rows = [row._replace(triples=[t for t in row.triples if t.relation in relations]) for row in scored]
        return scores(rows, [[t for t in triples if t.relation in relations] for triples in found])

    figures = {"withheld": on(args.relations), "all": scores(scored, found)}
    figures |= {relation: on([relation])["f1"] for relation in args.relations}
    print(json.dumps(figures | json.loads((args.out / "cost.json").read_text())))


if __name__ == "__main__":
    main()
