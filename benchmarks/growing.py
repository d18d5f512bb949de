"""What a reviewer's decisions are worth, and how `egd grow` scales.

    python benchmarks/growing.py decisions REDOCRED_FOLDER OUT    # OUT as real_text.py left it
    python benchmarks/growing.py scale MODEL.pt                   # with the model of `make demo`

`decisions` judges 200 random facts of the dev documents by their labels, trains on from OUT/model.pt with
those decisions and without, and scores each model on the test documents.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from real_text import redocred, scores

from fairseq_egd import EGD
from fairseq_egd.training.recipes import FEWEST_EPOCHS

EGD_COMMAND = [sys.executable, "-m", "fairseq_egd"]


def run_decisions(args: argparse.Namespace) -> None:
    dev, test = (redocred(args.data, split)[1][: args.limit] for split in ("dev", "test"))
    facts = EGD.load(args.out / "model.pt").grow({str(at): row.text for at, row in enumerate(dev)}).facts
    rows = []
    for fact in random.Random(1).sample(facts, min(args.count, len(facts))):
        right = scores([dev[int(fact.evidence[0].file)]], [[fact.names]])["precision"]
        rows.append(fact._replace(decision="accepted" if right else "false").as_row())
    (args.out / "decisions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(
        json.dumps({"proposed": len(facts), "accepted": sum(row["decision"] == "accepted" for row in rows)})
    )
    brief = f"--pass-size {args.pass_size} --validate-interval {FEWEST_EPOCHS}"  # after the last epoch only
    corpora = ["--kb", args.out / "kb.jsonl", "--text", args.out / "texts.txt", "--only", "extract"]
    corpora += ["--from", args.out / "model.pt", f"--reader-flags={brief}"]
    for name, flags in (
        ("model", None),
        ("decided", ["--decisions", args.out / "decisions.jsonl"]),
        ("on", []),
    ):
        if flags is not None:
            subprocess.run(
                [*EGD_COMMAND, "train", *corpora, *flags, "--out", args.out / f"{name}.pt"], check=True
            )
        found = EGD.load(args.out / f"{name}.pt").extract_all(row.text for row in test)
        print(json.dumps({"model": name, **scores(test, [one.triples for one in found])}), flush=True)


def run_scale(args: argparse.Namespace) -> None:
    """Documents of three known sentences. One in twenty also has a new fact."""
    texts = (files("fairseq_egd") / "sample/texts.txt").read_text(encoding="utf-8").splitlines()
    for count in args.documents:
        with TemporaryDirectory() as scratch:
            rng, folder, out = random.Random(1), Path(scratch, "documents"), Path(scratch, "new.jsonl")
            folder.mkdir()
            for number in range(count):
                name = "".join(rng.choice("bdklmnrstv") + rng.choice("aeiou") for _ in range(3)).title()
                new = [f"Ines {name} was born in Kelby."] * (number % 20 == 0)
                (folder / f"{number}.txt").write_text(" ".join(rng.sample(texts, 3) + new), encoding="utf-8")
            process = subprocess.Popen([*EGD_COMMAND, "grow", args.model, folder, "--out", out])
            usage = os.wait4(process.pid, 0)[2]
            figures = {"seconds": round(usage.ru_utime + usage.ru_stime, 1), "mib": usage.ru_maxrss >> 10}
            print(json.dumps({"documents": count, "facts": len(out.read_bytes().splitlines()), **figures}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    decisions = commands.add_parser("decisions")
    decisions.add_argument("data", type=Path)
    decisions.add_argument("out", type=Path)
    decisions.add_argument("--count", type=int, default=200)
    decisions.add_argument("--pass-size", type=int, default=300, help="texts beside them in each epoch")
    decisions.add_argument("--limit", type=int, help="documents of each split, for a trial")
    decisions.set_defaults(run=run_decisions)
    scale = commands.add_parser("scale")
    scale.add_argument("model", type=Path)
    scale.add_argument("--documents", type=int, nargs="+", default=[1000, 10_000])
    scale.set_defaults(run=run_scale)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
