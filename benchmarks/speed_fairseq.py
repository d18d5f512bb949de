"""The rows of `speed.py` against stock fairseq. Each run is a whole process."""

import json
import re
from collections.abc import Callable
from functools import partial

from peers import GPU, PLUGIN, QUIET, fairseq, stock_flags
from race import fastest, race
from speed_models import Bench

from fairseq_egd.models.egd import ARCHITECTURES

ARCH = "egd_small"


def train(bench: Bench) -> dict:
    pairs = 34_000 if GPU else 300
    common = f"{QUIET} --no-save --save-dir {bench.work}/unused --max-epoch 3"
    stock = f"{bench.stock_data(pairs)} {stock_flags(**ARCHITECTURES[ARCH])} {common}"
    stock += f" --max-tokens {8192 if GPU else 2048}"
    peer = partial(_epochs, stock)  # on a CPU it has only fp32, as its --bf16 needs a TPU
    # fairseq's --max-tokens counts padding and ours does not, so we are given its real batch size.
    batch = _epochs(f"{stock} --max-epoch 2")["batch"]
    ours = (
        f"{bench.few_pairs(pairs).folder} --user-dir {PLUGIN} --task pseudo-pretrain --pairing gold "
        f"--arch {ARCH} --no-copy-head --criterion arl --optimizer adam --lr 5e-4 {common} "
        f"--pass-size {pairs} --max-tokens {batch}"
    )
    return race(partial(_epochs, ours), peer)


def _epochs(flags: str) -> dict:
    """Real target tokens a second over the epochs after the first, which is the warm-up."""
    lines = fairseq("train", flags)
    began = next(at for at, line in lines if "begin training epoch 1" in line)
    ends = [(at, json.loads(line.split(" | ")[3])) for at, line in lines if " | train | " in line]
    updates = [int(stats["train_num_updates"]) for _, stats in ends]
    batch = float(ends[-1][1]["train_wpb"])
    return {
        "rate": round(batch * (updates[-1] - updates[0]) / (ends[-1][0] - ends[0][0])),
        "batch": round(batch),
        "first_epoch_s": round(ends[0][0] - began, 1),
        "process_s": round(lines[-1][0], 1),
    }


def decode(bench: Bench) -> dict:
    """Beam 5 in half precision. Only for a GPU: on a CPU, CTranslate2 is the peer to beat."""

    def run(flags: str, read: Callable[[str], str]) -> dict:
        # The first pass is mostly loading kernels, so the command runs twice in one process.
        lines = [line for _, line in fairseq("generate", f"{flags} --beam 5", repeats=2)]
        rates = [float(found[1]) for line in lines if (found := re.search(r"\(([\d.]+) sentences/s", line))]
        said = {int(line[2:].split("\t")[0]): line.split("\t")[2] for line in lines if line.startswith("D-")}
        return {"rate": max(rates), "bleu": bench.bleu([read(said[at]) for at in range(len(bench.entries))])}

    def from_ids(line: str) -> str:
        return bench.subwords.decode_text([int(word) for word in line.split() if word.isdigit()])

    stock = f"--path {bench.stock_model} {bench.stock_data(2)} --batch-size"
    peer = fastest({f"batch {size}": partial(run, f"{stock} {size}", from_ids)} for size in (100, 400, 1600))
    ours = f"{bench.data.folder} --user-dir {PLUGIN} --task dual-egd --path {bench.model}"
    return race(partial(run, ours, str), peer)
