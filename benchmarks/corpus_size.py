"""Quality and training time against the number of texts, from scratch and from a pretrained start.

    python benchmarks/corpus_size.py OUT --data release_v2.zip [--scratch N...] [--pretrained N...]

Each point is `egd train` on N random texts and the whole KB. Finished points are kept in OUT, and
OUT/sizes.svg shows them all.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

from quality import score

from fairseq_egd import EGD
from fairseq_egd.evaluation.report.charts import corpus_size_chart
from fairseq_egd.formats.reading import ReadOptions, read_entries
from fairseq_egd.nn.hub import T5_SMALL

STARTS = {"scratch": ["--from-scratch"], "pretrained": ["--pretrained", T5_SMALL]}
LABELS = {"scratch": "from scratch", "pretrained": f"from {T5_SMALL}"}


def child_minutes() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) / 60


def train(data: Path, start: str, texts: int, model: Path) -> float:
    """Returns the processor time, in minutes."""
    before = child_minutes()
    egd = Path(sys.executable).with_name("egd")
    flags = ["--webnlg", str(data), "--max-texts", str(texts), "--recipe", "quick", *STARTS[start]]
    subprocess.run([egd, "train", *flags, "--out", model], check=True)
    return child_minutes() - before


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--data", type=Path, required=True, help="a WebNLG release")
    for start in STARTS:
        parser.add_argument(
            f"--{start}", type=int, nargs="*", default=[], metavar="N", help="numbers of texts"
        )
    parser.add_argument("--entries", type=int, default=200, metavar="N", help="of dev, to score on")
    args = parser.parse_args()

    entries = [entry for entry in read_entries(args.data, ReadOptions(split="dev")) if entry.texts]
    entries = random.Random(1).sample(entries, min(args.entries, len(entries)))
    args.out.mkdir(parents=True, exist_ok=True)
    for start in STARTS:
        for texts in getattr(args, start):
            record, model = (args.out / f"{start}-{texts}{suffix}" for suffix in (".json", ".pt"))
            if not record.exists():
                minutes = train(args.data, start, texts, model)
                record.write_text(json.dumps({"start": start, "texts": texts, "minutes": minutes}))
            if "bleu" not in (point := json.loads(record.read_text())):
                record.write_text(json.dumps(point | score(EGD.load(model), entries)))

    points = [json.loads(record.read_text()) for record in args.out.glob("*.json")]
    lines: dict[str, dict[int, Any]] = {label: {} for label in LABELS.values()}
    for point in sorted(points, key=lambda point: point["texts"]):
        if "bleu" in point:
            lines[LABELS[point["start"]]][point["texts"]] = point
            print("{start:10} {texts:6}  bleu {bleu:.1f}  f1 {f1:.3f}  {minutes:.1f} minutes".format(**point))
    (args.out / "sizes.svg").write_text(corpus_size_chart(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
