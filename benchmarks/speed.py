"""Training and decoding speed beside the best peers, alternating with them in one run.

    python benchmarks/speed.py --data release_v2.zip --json

Rows that the machine cannot run are left out: the GPU's without one, the CPU's with one (hide it with
CUDA_VISIBLE_DEVICES=), and CTranslate2's and T5's without the `benchmarks` extra.
"""

import argparse
import importlib.util
import json
import logging
import random
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import torch
from peers import GPU, PLUGIN, fairseq, give_stock_our_weights, stock_flags, write_stock_data

from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.formats.prepared import GOLD, META, Prepared
from fairseq_egd.kb.names import Names
from fairseq_egd.models.egd import ARCHITECTURES
from fairseq_egd.nn.checkpoint import KB2TXT, Checkpoint, read_checkpoint
from fairseq_egd.nn.gradients import Learner, Term, accumulate_gradients
from fairseq_egd.nn.hardware import best_device, has_bf16
from fairseq_egd.nn.muon import Muon
from fairseq_egd.nn.search import MARGIN, Search
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.t5 import load_t5
from fairseq_egd.nn.translator import Translator
from fairseq_egd.training.corpora import Sources
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.preparation import prepare
from fairseq_egd.training.pretraining import Pretraining

DEVICE = "gpu" if GPU else "cpu"
QUIET = "--disable-validation --log-format json --log-interval 100000 --distributed-world-size 1"
BEAM = Search(beam=5, margin=MARGIN)


class Bench:
    def __init__(self, release: Path, work: Path, examples: int) -> None:
        self.work, self.examples = work, examples
        if not (work / "data" / META).exists():
            prepare(Sources(webnlg=release), work / "data")
        self.data = Prepared(work / "data")
        self.subwords = Subwords(self.data.subwords_model())
        self.entries, names = self.data.entries("test"), Names.from_json(self.data.names_json())
        self.inputs = self.subwords.encode_lists(
            [tuple(map(names.readable, one.triples)) for one in self.entries]
        )

    def few_pairs(self, count: int) -> Prepared:
        """A copy of the data with only `count` true pairs, of all lengths."""
        folder = shutil.copytree(self.data.folder, self.work / "few", dirs_exist_ok=True)
        lines = (folder / GOLD).read_bytes().splitlines(keepends=True)
        (folder / GOLD).write_bytes(b"".join(random.Random(0).sample(lines, count)))
        return Prepared(folder)

    def stock_data(self, pairs: int) -> str:
        """Both directions of some true pairs, as our task trains on both."""
        gold = self.few_pairs(pairs).gold()
        lists = self.subwords.encode_lists([pair.triples for pair in gold])
        texts = self.subwords.encode_texts([pair.text for pair in gold])
        train = list(zip(lists + texts, texts + lists, strict=True))
        return write_stock_data(
            self.work / "stock", len(self.subwords), train=train, test=[(s, s) for s in self.inputs]
        )

    def training(self, arch: str) -> dict:
        pairs = 34_000 if GPU else {"egd_tiny": 1200, "egd_small": 400}[arch]
        ours = self.few_pairs(pairs).folder
        common = f"{QUIET} --no-save --save-dir {self.work}/unused --max-epoch 3"
        stock = f"{self.stock_data(pairs)} {stock_flags(**ARCHITECTURES[arch])} {common}"
        peer = _epochs(f"{stock} --max-tokens {8192 if GPU else 2048}")
        # fairseq's --max-tokens counts padding and ours does not, so we are given its real batch size.
        mine = _epochs(
            f"{ours} --user-dir {PLUGIN} --task pseudo-pretrain --pairing gold --arch {arch} --no-copy-head "
            f"--criterion arl --optimizer adam --lr 5e-4 {common} --pass-size {pairs} "
            f"--max-tokens {peer['batch']}"
        )
        width, layers = ARCHITECTURES[arch]["width"], ARCHITECTURES[arch]["layers"]
        operations = 6 * (
            28 * layers * width**2 + width * len(self.subwords)
        )  # a target token and a source token
        return {"ours": mine, "peer": peer, "product_limit": round(product_rate() / operations)}

    @cached_property
    def model(self) -> Path:
        """A small generator, trained on true pairs for as long as a benchmark can afford."""
        path = self.work / "ours/checkpoint_last.pt"
        if (self.work / "trained").exists():
            return path
        flags = "--task pseudo-pretrain --pairing gold --arch egd_small --no-copy-head"
        flags += " --pass-size 8 --max-update 1"
        fairseq("train", f"{self.data.folder} --user-dir {PLUGIN} {flags} {QUIET} --save-dir {path.parent}")
        contents = read_checkpoint(path)
        model, learner = Checkpoint.from_state_dict(contents["model"]), Learner()
        learner.vector.data = learner.vector.data.to(best_device())
        learner.adopt(model.transformers[KB2TXT])
        pacing = Pacing(max_tokens=16384 if GPU else 4096, pass_size=self.examples)
        schedule, optimizer = Pretraining(model, self.data, pacing, 1, "gold"), Muon([learner.vector], 0.0)
        for batch in range(schedule.batches):  # fairseq-train would spend as long again on the extractor
            optimizer.zero_grad()
            examples = schedule.objectives(1, batch)[0].examples
            accumulate_gradients([Term(learner, examples, 0.1, 1 / pacing.max_tokens)], 0.0, batch)
            optimizer.param_groups[0]["lr"] = 5e-3 * schedule.rate_factor(1, batch)
            optimizer.step()
        torch.save(contents | {"model": model.state_dict()}, path)
        (self.work / "trained").touch()
        return path

    @cached_property
    def stock_model(self) -> Path:
        folder = self.work / "stock-model"
        shutil.rmtree(folder, ignore_errors=True)
        flags = f"{stock_flags(**ARCHITECTURES['egd_small'])} {QUIET} --save-dir {folder}"
        flags += " --max-tokens 512 --max-epoch 1"
        fairseq("train", f"{self.stock_data(2).removesuffix(' --fp16')} {flags}")
        give_stock_our_weights(
            Checkpoint.load(self.model).transformers[KB2TXT], folder / "checkpoint_last.pt"
        )
        return folder / "checkpoint_last.pt"

    def bleu(self, texts: list[str]) -> float:
        return round(bleu(texts, [entry.texts for entry in self.entries]).score(), 2)

    def from_ids(self, words: list[str]) -> str:
        return self.subwords.decode_text([int(word) for word in words if word.isdigit()])

    def generating(self) -> dict:
        def run(flags: str, read: Callable[[str], str]) -> dict:
            # A GPU's first pass is mostly loading kernels, so there the command runs twice in one process.
            lines = fairseq("generate", f"{flags} --beam 5", repeats=1 + GPU)
            rates = [
                float(found[1]) for _, line in lines if (found := re.search(r"\(([\d.]+) sentences/s", line))
            ]
            said = {
                int(line[2:].split("\t")[0]): line.split("\t")[2]
                for _, line in lines
                if line.startswith("D-")
            }
            score = self.bleu([read(said[at]) for at in range(len(self.entries))])
            return {
                "rate": max(rates),
                "first_rate": rates[0],
                "bleu": score,
                "process_s": round(lines[-1][0], 1),
            }

        stock = f"--path {self.stock_model} {self.stock_data(2)} --batch-size {1600 if GPU else 64}"
        peer = run(stock, lambda line: self.from_ids(line.split()))
        return {
            "ours": run(f"{self.data.folder} --user-dir {PLUGIN} --task dual-egd --path {self.model}", str),
            "peer": peer,
        }

    def searching(self) -> dict:
        import ctranslate2
        from ctranslate2.converters import FairseqConverter

        converter = FairseqConverter(str(self.stock_model), str(self.work / "stock"), "src", "tgt")
        with torch.serialization.safe_globals([argparse.Namespace]):
            converted = converter.convert(str(self.work / "ct2"), quantization="int8", force=True)
        threads = torch.get_num_threads()
        theirs = ctranslate2.Translator(converted, inter_threads=threads, intra_threads=1)
        torch.set_num_threads(threads)  # CTranslate2 has just set the OpenMP that both use to one thread
        words = [list(map(str, source[:-1])) for source in self.inputs]
        generator = Checkpoint.load(self.model).transformers[KB2TXT]

        def peer(batch: int) -> Callable[[int], list[str]]:
            return lambda count: [
                self.from_ids(found.hypotheses[0])
                for found in theirs.translate_batch(words[:count], beam_size=5, max_batch_size=batch)
            ]

        def ours(exact: bool) -> Callable[[int], list[str]]:
            translator, how = Translator(generator, exact), Search(beam=5) if exact else BEAM
            return lambda count: [
                self.subwords.decode_text(found[0].tokens)
                for found in translator.search(self.inputs[:count], how)
            ]

        runs = [
            _timed(work, len(words), self.bleu)
            for work in (peer(32), ours(False), peer(64), ours(False), ours(True))
        ]
        best = [max(pair, key=lambda run: run["rate"]) for pair in (runs[1:4:2], runs[0:4:2])]
        return {"ours": best[0], "peer": best[1], "exact": runs[4]}

    def t5(self) -> dict:
        """T5-small as published, on a task it was trained for. BLEU is against the library's own output."""
        from transformers import AutoTokenizer, T5ForConditionalGeneration

        name = "google-t5/t5-small"
        texts = sorted(
            (f"translate English to German: {one.texts[0]}" for one in self.entries[::25]), key=len
        )
        tokenizer, theirs = (
            AutoTokenizer.from_pretrained(name),
            T5ForConditionalGeneration.from_pretrained(name),
        )
        said: list[str] = []

        def peer(count: int) -> list[str]:
            said.clear()
            for start in range(0, count, 16):
                batch = tokenizer(texts[start : min(count, start + 16)], padding=True, return_tensors="pt")
                said.extend(
                    tokenizer.batch_decode(
                        theirs.generate(**batch, num_beams=5, max_new_tokens=200), skip_special_tokens=True
                    )
                )
            return said

        def agreement(found: list[str]) -> float:
            return round(bleu(found, [[text] for text in said]).score(), 2)

        library = _timed(peer, len(texts), agreement)
        transformer, subwords, _ = load_t5(name, texts + said, copy_head=False)
        translator, sources = Translator(transformer), subwords.encode_texts(texts)

        def ours(count: int) -> list[str]:
            return [
                subwords.decode_text(found[0].tokens) for found in translator.search(sources[:count], BEAM)
            ]

        return {"ours": _timed(ours, len(texts), agreement), "peer": library}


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


def _timed(work: Callable[[int], list[str]], count: int, score: Callable[[list[str]], float]) -> dict:
    began = time.perf_counter()
    work(4)
    warm = time.perf_counter()
    said = work(count)
    return {
        "rate": round(count / (time.perf_counter() - warm), 1),
        "warm_up_s": round(warm - began, 2),
        "bleu": score(said),
    }


def product_rate() -> float:
    """Operations a second in a large matrix product, in the format that training uses here."""
    device = best_device()
    size = 8192 if GPU else 2048
    matrix = torch.randn(
        size, size, device=device, dtype=torch.bfloat16 if has_bf16(device) else torch.float32
    )
    seconds = []
    for _ in range(5):
        began = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="ZIP", help="WebNLG's release_v2")
    parser.add_argument("--work", type=Path, help="keep the prepared data and the trained model here")
    parser.add_argument(
        "--examples", type=int, default=300_000 if GPU else 24_000, help="that the decoded model learns from"
    )
    parser.add_argument("--only", nargs="+", metavar="KEY", help="run these rows")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    logging.disable(logging.INFO)  # CTranslate2's converter turns on every library's debug log
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, args.work or Path(scratch), args.examples)
        rows = [
            (f"train_{DEVICE}", arch, lambda arch=arch: bench.training(arch))
            for arch in ["egd_tiny", "egd_small"][GPU:]
        ]
        rows.append((f"decode_{DEVICE}", "egd_small", bench.generating))
        for key, name, work, peer in [
            ("decode_cpu_ct2", "egd_small", bench.searching, "ctranslate2"),
            ("decode_cpu_t5", "t5-small", bench.t5, "transformers"),
        ]:
            rows += [(key, name, work)] if not GPU and importlib.util.find_spec(peer) else []
        ratios, details = {}, {}
        for key, name, work in rows:
            if not args.only or key in args.only:
                details[f"{key} {name}"] = row = work()
                ratio = round(row["ours"]["rate"] / row["peer"]["rate"], 2)
                ratios[key] = min(ratio, ratios.get(key, ratio))
                print(
                    f"{key} {name}: {ratio}x",
                    *(f"\n  {k}: {v}" for k, v in row.items()),
                    file=sys.stderr if args.json else None,
                    flush=True,
                )
    if args.json:
        hardware = torch.cuda.get_device_name() if GPU else f"{torch.get_num_threads()} CPU threads"
        print(json.dumps({"ratios": ratios, "details": details, "hardware": hardware}, indent=2))


if __name__ == "__main__":
    main()
