"""Training and decoding speed beside the best peers, by turns with them in one run.

    python benchmarks/speed.py --data release_v2.zip --model V2_QUICK.pt --json

With a GPU it runs the GPU's rows; hide it with CUDA_VISIBLE_DEVICES= for the CPU's. The rows for whole
commands need `--model`, which `egd train` made of the same release.
"""

import argparse
import json
import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

import speed_fairseq
import torch
from peers import GPU
from speed_models import Bench

from fairseq_egd.nn.process import tune_process


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="ZIP", help="WebNLG's release_v2")
    parser.add_argument("--model", type=Path, metavar="MODEL.pt")
    parser.add_argument("--work", type=Path, help="keep the prepared data and the trained models here")
    parser.add_argument(
        "--examples", type=int, default=300_000 if GPU else 24_000, help="that the decoded model learns from"
    )
    parser.add_argument("--only", nargs="+", metavar="KEY", help="run these rows")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    logging.disable(logging.INFO)  # CTranslate2's converter turns on every library's debug log
    tune_process()  # for both sides, as they share this process
    rows = {"train_gpu": speed_fairseq.train, "decode_gpu": speed_fairseq.decode}
    if not GPU:
        import speed_ct2

        rows = {
            "decode_cpu_ct2": speed_ct2.decode_small,
            "decode_cpu_t5_ct2": speed_ct2.decode_t5,
            "train_cpu": speed_fairseq.train,
        }
        if args.model:
            rows["describe_cpu_ct2"] = partial(speed_ct2.describe, model=args.model)
            rows["extract_cpu_rebel"] = partial(speed_ct2.extract, model=args.model)
    ratios, details = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, args.work or Path(scratch), args.examples)
        for key in (key for key in rows if not args.only or key in args.only):
            details[key] = row = rows[key](bench)
            ratios[key] = round(row["ours"]["rate"] / row["peer"]["rate"], 2)
            lines = [f"{key}: {ratios[key]}x", *(f"  {name}: {value}" for name, value in row.items())]
            print(*lines, sep="\n", file=sys.stderr if args.json else None, flush=True)
    if args.json:
        hardware = torch.cuda.get_device_name() if GPU else f"{torch.get_num_threads()} CPU threads"
        print(json.dumps({"ratios": ratios, "details": details, "hardware": hardware}, indent=2))


if __name__ == "__main__":
    main()
