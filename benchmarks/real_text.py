"""How well does plain `egd train` find new facts in real text?

    python benchmarks/real_text.py redocred FOLDER OUT [--split dev] [--keep 0.5] [-- TRAIN_FLAG...]
    python benchmarks/real_text.py genwiki genwiki-test.jsonl OUT [--split dev]

The KB is the flat set of the training rows' triples, and the texts are given apart from it. The measure is
micro F1, and any mention of an entity counts as its name. No entities are given, so published figures on
these sets are not comparable. A model that is already in OUT is scored again, not trained again.
"""

import argparse
import gzip
import json
import random
import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from fairseq_egd import EGD
from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.kb.triples import Triple

SURE = 0.9
OWN_FACTS = 2000  # about as many as the training rows that are read again state


class Row(NamedTuple):
    text: str
    triples: list[Triple]
    mentions: dict[str, list[str]]  # by each entity's name


def detokenised(tokens: Iterable[str]) -> str:
    text = " ".join(filter(str.strip, tokens))
    for token, sign in ("-LRB-", "("), ("-RRB-", ")"), ("``", '"'), ("''", '"'):
        text = text.replace(token, sign)
    for spaced, closed in [
        (r'" (.*?) "', r'"\1"'),
        (r" ([,.;:!?%)\]]|['’]s\b|n't\b)", r"\1"),
        (r"([(\[$]) ", r"\1"),
        (r"(\w) - (\w)", r"\1-\2"),
    ]:
        text = re.sub(spaced, closed, text)
    return " ".join(text.split())


def redocred(folder: Path, split: str) -> tuple[list[Row], list[Row]]:
    """Learn from its dev file. The first 100 documents of its test file are our dev, the rest our test."""
    relations = json.loads((folder / "rel_info.json").read_bytes())

    def rows(name: str) -> Iterable[Row]:
        plain = folder / f"{name}_revised.json"
        stored = plain.read_bytes() if plain.exists() else gzip.decompress(Path(f"{plain}.gz").read_bytes())
        for document in json.loads(stored):
            sentences, entities = document["sents"], []
            for mentions in document["vertexSet"]:
                forms = {detokenised(sentences[one["sent_id"]][slice(*one["pos"])]) for one in mentions}
                entities.append(sorted(forms, key=lambda form: (-len(form), form)))
            facts = [
                Triple(entities[x["h"]][0], relations[x["r"]], entities[x["t"]][0])
                for x in document["labels"]
            ]
            yield Row(" ".join(map(detokenised, sentences)), facts, {forms[0]: forms for forms in entities})

    scored = list(rows("test"))
    return list(rows("dev")), scored[:100] if split == "dev" else scored[100:]


def genwiki(file: Path, split: str) -> tuple[list[Row], list[Row]]:
    """Learn from the first 800 rows and test on the last 200; for dev, from 700 and on the next 100."""
    rows = []
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        found = re.findall(r"\(<S> (.*?)\| <P> (.*?)\| <O> (.*?)\)(?=, \(<S>|$)", row["triplet"])
        triples = [
            Triple(detokenised(h.split()), relation, detokenised(t.split())) for h, relation, t in found
        ]
        rows.append(Row(detokenised(row["text"].split()), triples, {}))
    return (rows[:700], rows[700:800]) if split == "dev" else (rows[:800], rows[800:])


DATA_SETS = {"redocred": redocred, "genwiki": genwiki}


def share_of(kb: Sequence[Triple], keep: float) -> list[Triple]:
    return sorted(random.Random(1).sample(kb, round(keep * len(kb))))


def folded(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def scores(
    rows: Sequence[Row], found: Sequence[list[Triple]], known: Iterable[Triple] = ()
) -> dict[str, float]:
    """Leaving out the `known` triples on both sides."""
    left_out = {tuple(map(folded, triple)) for triple in known}
    right = given = true = 0
    for row, triples in zip(rows, found, strict=True):
        names = {folded(form): folded(name) for name, forms in row.mentions.items() for form in forms}
        names |= {folded(name): folded(name) for name in row.mentions}
        said, stated = (
            {
                (names.get(folded(h), folded(h)), folded(r), names.get(folded(t), folded(t)))
                for h, r, t in side
            }
            - left_out
            for side in (triples, row.triples)
        )
        right, given, true = right + len(said & stated), given + len(said), true + len(stated)
    figures = {
        "precision": right / max(1, given),
        "recall": right / max(1, true),
        "f1": 2 * right / max(1, given + true),
    }
    return {name: round(figure, 3) for name, figure in figures.items()}


def own_scores(model: EGD, learned: Sequence[Row], known: Sequence[Triple]) -> dict[str, float]:
    """Of the facts that the training texts state and the training KB lacks, as `egd grow` would seek them."""
    rows = learned[:: max(1, round(sum(len(row.triples) for row in learned) / OWN_FACTS))]
    return scores(rows, [one.triples for one in model.extract_all(row.text for row in rows)], known)


def described(model: EGD, rows: Sequence[Row], out: Path) -> dict[str, float]:
    """The descriptions are also written without their statuses, so that they can be judged blind."""
    said = list(model.describe_all(row.triples for row in rows))
    lines = (json.dumps({"triples": one.triples, "text": one.text}, ensure_ascii=False) for one in said)
    out.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    statuses = [status for one in said for status in one.statuses]
    score = bleu([one.text for one in said], [[row.text] for row in rows]).score()
    return {"bleu": round(score, 1), "fallback": round(statuses.count("fallback") / len(statuses), 3)}


def write_corpora(texts: Sequence[str], kb: Sequence[Triple], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "kb.jsonl").write_text("".join(json.dumps(triple._asdict()) + "\n" for triple in kb))
    (out / "texts.txt").write_text("".join(text + "\n" for text in sorted(texts)), encoding="utf-8")


def train(texts: Sequence[str], kb: Sequence[Triple], out: Path, flags: Sequence[str]) -> None:
    write_corpora(texts, kb, out)
    files = ["--kb", out / "kb.jsonl", "--text", out / "texts.txt", "--out", out / "model.pt"]
    began = time.monotonic()
    subprocess.run([sys.executable, "-m", "fairseq_egd", "train", *files, *flags], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    cost = {"minutes": round((time.monotonic() - began) / 60, 1), "gib": round(peak, 1)}
    (out / "cost.json").write_text(json.dumps(cost))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=DATA_SETS)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--keep", type=float, default=1.0, help="the share of the KB to learn from")
    parser.add_argument("--describe", action="store_true", help="also describe the scored rows' triples")
    parser.add_argument("flags", nargs="*", help="for egd train, after --")
    args = parser.parse_intermixed_args()

    learned, scored = DATA_SETS[args.name](args.data, args.split)
    kb = sorted({triple for row in learned for triple in row.triples})
    if not (args.out / "model.pt").exists():
        train([row.text for row in learned], share_of(kb, args.keep), args.out, args.flags)
    model = EGD.load(args.out / "model.pt")
    began = time.monotonic()
    found = list(model.extract_all(row.text for row in scored))
    speed = round(len(scored) / (time.monotonic() - began), 1)
    triples = [one.triples for one in found]
    sure = [[fact.triple for fact in one.facts if fact.confidence >= SURE] for one in found]
    figures = {
        "all": scores(scored, triples),
        "new": scores(scored, triples, kb),
        "sure": scores(scored, sure),
    }
    if args.keep < 1:
        figures["own"] = own_scores(model, learned, share_of(kb, args.keep))
    figures |= {"estimated_f1": model.estimate.get("f1"), "texts_a_second": speed}
    if args.describe:
        figures |= described(model, scored, args.out / "descriptions.jsonl")
    print(json.dumps(figures | json.loads((args.out / "cost.json").read_text())))


if __name__ == "__main__":
    main()
