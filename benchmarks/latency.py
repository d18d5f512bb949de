"""What a user waits for: each command on one input and on many, with its memory, and the warm API.

python benchmarks/latency.py MODEL.pt --data release_v3.0.zip [--inputs 1 100 1000]
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fairseq_egd.formats.reading import ReadOptions, read_entries

WARM_CALLS = 40


def egd(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MiB."""
    began = time.perf_counter()
    line = [sys.executable, "-m", "fairseq_egd", *map(str, arguments)]
    # Through a shell that forks: a direct child would start out counting this process's memory.
    with subprocess.Popen(["sh", "-c", '"$@"; exit $?', "sh", *line], stdout=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"failed: {line}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--inputs", type=int, nargs="+", default=[1, 100, 1000])
    args = parser.parse_args()
    entries = list(read_entries(args.data, ReadOptions(split="dev")))
    random.Random(1).shuffle(entries)

    for line in ["--help"], ["info", args.model], ["phrases", args.model]:
        print(f"egd {line[0]}: {egd(*line)[0]:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        rows, texts = Path(scratch, "rows.jsonl"), Path(scratch, "texts.txt")
        commands = {
            "describe": [args.model, rows],
            "extract": [args.model, texts],
            "check": [args.model, rows],
            "grow": [args.model, texts, "--out", Path(scratch, "new.jsonl")],
            "evaluate": [args.model, rows, "--no-java"],
            "score": ["--hyp", texts, "--refs", rows, "--no-java"],
            "align": ["--kb", rows, "--text", texts],
        }
        for count in args.inputs:
            some = list(itertools.islice(itertools.cycle(entries), count))
            rows.write_text(
                "".join(json.dumps({"triples": e.triples, "text": e.texts[0]}) + "\n" for e in some)
            )
            texts.write_text("".join(" ".join(e.texts[0].split()) + "\n" for e in some), encoding="utf-8")
            for name, arguments in commands.items():
                seconds, memory = egd(name, *arguments)
                print(f"egd {name}, {count:,} inputs: {seconds:.1f} s, {memory:.0f} MiB", flush=True)

    from fairseq_egd import EGD  # only now, or each command would start out with torch in its peak memory

    model = EGD.load(args.model)
    threes, twos = ([entry for entry in entries if len(entry.triples) == n][:WARM_CALLS] for n in (3, 2))
    for name, call, given in (
        ("describe of three triples", lambda one: model.describe(one.triples), threes),
        ("describe of three triples, fast", lambda one: model.describe(one.triples, fast=True), threes),
        ("extract of one sentence", lambda one: model.extract(one.texts[0]), twos),
        ("check of one sentence", lambda one: model.check(one.texts[0], one.triples), twos),
    ):
        call(given[-1])
        seconds = []
        for one in given:
            began = time.perf_counter()
            call(one)
            seconds.append(time.perf_counter() - began)
        print(f"EGD.{name}, warm: {1000 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
