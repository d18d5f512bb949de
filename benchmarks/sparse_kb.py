"""What does the dual loop add where the KB has only a share of what the texts state?

    python benchmarks/sparse_kb.py genwiki genwiki-test.jsonl OUT --keep 0.2 0.5 1 --variants no-loop loop
    python benchmarks/sparse_kb.py redocred FOLDER OUT --split dev --seeds 1 2 3 --jobs 2
    python benchmarks/sparse_kb.py plot OUT/*.jsonl FIGURE.svg

The data and the measure are those of real_text.py, and F1 counts only facts outside the whole training KB.
`own` is the same for the facts that were left out of the KB, in the texts that the model learned from.
Every variant shows the reader as many passages. Those with the loop share their first epoch.
Each row is added to OUT/NAME-SPLIT.jsonl, and finished stages are not run again.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from real_text import DATA_SETS, described, own_scores, scores, share_of, write_corpora

from fairseq_egd import EGD
from fairseq_egd.formats.prepared import META, Prepared
from fairseq_egd.training.corpora import Sources
from fairseq_egd.training.initialisation import Start
from fairseq_egd.training.preparation import prepare
from fairseq_egd.training.recipes import Stage, completing
from fairseq_egd.training.stages import run_stage

# Flags of the loop.
LOOPS = {
    "loop": "",
    "proposals": "--proposals 0.4",
    "allocated": "--proposals 0.4 --proposal-reward allocated",
    "likelihood": "--proposals 0.4 --proposal-reward likelihood",
}
REWARDED = "allocated", "likelihood"  # these need a generator first
VARIANTS = ["no-loop", *LOOPS]


def run(args: argparse.Namespace, keep: float, pool: ThreadPoolExecutor) -> None:
    learned, scored = DATA_SETS[args.name](args.data, args.split)
    kb = sorted({triple for row in learned for triple in row.triples})
    folder = args.out / f"{args.name}-{len(learned)}-{keep}"
    if not (folder / "data" / META).exists():
        write_corpora([row.text for row in learned], share_of(kb, keep), folder)
        prepare(Sources(kb=(folder / "kb.jsonl",), text=(folder / "texts.txt",)), folder / "data")
    rewarded = not set(REWARDED).isdisjoint(args.variants)
    start = Start(encoder=args.encoder, only_extract=not (rewarded or args.describe))
    reader, *generator = start.stages("quick", Prepared(folder / "data"))
    reader = replace(reader, stop_if_incomplete=False, max_tokens=args.max_tokens or reader.max_tokens)

    def trained(name: str, stage: Stage, flags: str, start: Path | None, seed: int = 1) -> Path:
        if not (folder / name / "finished").exists():
            run_stage(stage, flags, folder / "data", folder / name, start, seed)
            (folder / name / "finished").touch()
        return folder / name / "checkpoint_last.pt"

    def row(variant: str, seed: int, first: Path | None) -> None:
        name = f"{variant}-{seed}"
        if variant in LOOPS:
            loop = completing(reader)
            flags = f"{LOOPS[variant]} --arle-weight 0 --validate-interval {loop.max_epoch}"
            checkpoint = trained(name, loop, flags, first, seed)
        else:
            checkpoint = trained(name, reader, "", None, seed)
        if args.describe:
            flags = "" if variant in LOOPS else "--no-rereading"
            checkpoint = trained(f"{name}-generator", generator[0], flags, checkpoint, seed)
        model = EGD.load(checkpoint)
        found = [one.triples for one in model.extract_all(one.text for one in scored)]
        figures = {
            "data": args.name,
            "keep": keep,
            "variant": variant,
            "seed": seed,
            **scores(scored, found, kb),
            "own": own_scores(model, learned, share_of(kb, keep)),
        }
        if args.describe:
            figures |= described(model, scored, folder / name / "descriptions.jsonl")
        with (args.out / f"{args.name}-{args.split}.jsonl").open("a") as rows:
            for file in rows, sys.stdout:
                print(json.dumps(figures), file=file, flush=True)

    rows = [pool.submit(row, "no-loop", seed, None) for seed in args.seeds if "no-loop" in args.variants]
    if loops := [variant for variant in args.variants if variant in LOOPS]:
        first = pool.submit(trained, "first-epoch", reader, "--max-epoch 1", None).result()
        starts = dict.fromkeys(LOOPS, first)
        if rewarded:
            judge = pool.submit(trained, "generator", generator[0], "--no-rereading", first).result()
            starts |= dict.fromkeys(REWARDED, judge)
        rows += [pool.submit(row, one, seed, starts[one]) for seed, one in product(args.seeds, loops)]
    for one in rows:
        one.result()


def plot(files: list[Path], figure: Path) -> None:
    """With the whole KB, `egd train` runs no loop, so both lines end in one point."""
    from matplotlib.figure import Figure

    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    axes = Figure(figsize=(5.5, 3.5), layout="constrained").subplots()
    for (at, data), variant in product(enumerate(sorted({row["data"] for row in rows})), ("loop", "no-loop")):
        shown = [
            r for r in rows if r["data"] == data and r["variant"] == (variant if r["keep"] < 1 else "no-loop")
        ]
        shares = sorted({row["keep"] for row in shown})
        means = [fmean(row["f1"] for row in shown if row["keep"] == share) for share in shares]
        axes.plot(shares, means, f"C{at}o{'-' if variant == 'loop' else ':'}", label=f"{data}, {variant}")
    axes.set(xlabel="Share of the KB", ylabel="F1 on new facts", xlim=(0, 1.05), ylim=(0, 0.7))
    axes.legend(loc="lower right")
    axes.figure.savefig(figure, metadata={"Date": None})


def main() -> None:
    if sys.argv[1:2] == ["plot"]:
        return plot(list(map(Path, sys.argv[2:-1])), Path(sys.argv[-1]))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", choices=DATA_SETS)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--keep", type=float, nargs="+", default=[0.5], help="shares of the KB to learn from")
    parser.add_argument("--variants", choices=VARIANTS, nargs="+", default=VARIANTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--jobs", type=int, default=1, help="stages that run at once")
    parser.add_argument("--encoder", help="(default: as egd train chooses)")
    parser.add_argument("--max-tokens", type=int, help="in the reader's batches, likewise")
    parser.add_argument("--describe", action="store_true", help="also describe the scored rows' triples")
    args = parser.parse_args()
    with ThreadPoolExecutor(args.jobs) as pool, ThreadPoolExecutor(len(args.keep)) as shares:
        list(shares.map(lambda keep: run(args, keep, pool), args.keep))


if __name__ == "__main__":
    main()
