"""What a user waits for: start-up, one input, and a long stream with its memory.

python benchmarks/latency.py MODEL.pt --data release_v2.zip [--inputs 100000]
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from fairseq_egd import EGD
from fairseq_egd.formats.reading import ReadOptions, read_entries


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
    parser.add_argument("--inputs", type=int, default=100_000, help="in the long stream")
    args = parser.parse_args()
    entries = list(read_entries(args.data, ReadOptions(split="dev")))
    threes = [entry.triples for entry in entries if len(entry.triples) == 3][::10]

    with tempfile.TemporaryDirectory() as scratch:

        def inputs(chosen: list, count: int) -> Path:
            path = Path(scratch, "inputs.jsonl")
            with path.open("w") as file:
                for entry in itertools.islice(itertools.cycle(chosen), count):
                    print(json.dumps({"triples": entry.triples, "text": entry.texts[0]}), file=file)
            return path

        print(f"egd --help: {min(egd('--help')[0] for _ in range(3)):.2f} s")
        one = inputs(entries[500:], 1)
        for command in ("describe", "extract"):
            cold = min(egd(command, args.model, one)[0] for _ in range(3))
            print(f"egd {command}, one input, cold: {cold:.2f} s")
        singles = [entry for entry in entries if len(entry.triples) == 1]
        for command, count in itertools.product(("describe", "extract"), (args.inputs // 10, args.inputs)):
            seconds, memory = egd(command, args.model, inputs(singles, count))
            print(f"egd {command}, {count:,} inputs: {seconds:.0f} s, {memory:.0f} MiB")

    model = EGD.load(args.model)
    short = [entry.texts[0] for entry in entries if len(entry.triples) == 2][::10]
    for name, call, given in (
        ("describe of three triples", model.describe, threes),
        ("describe of three triples, fast", partial(model.describe, fast=True), threes),
        ("extract of one sentence", model.extract, short),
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
