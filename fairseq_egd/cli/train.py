"""`egd train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from fairseq_egd.cli.prepare import add_source_options, sources
from fairseq_egd.recipes import RECIPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add = parser.add_argument_group("training").add_argument
    add("--out", type=Path, required=True, metavar="MODEL.pt", help="the model to write")
    add("--recipe", choices=RECIPES, help="(default: best with a GPU, quick without)")
    add("--work", type=Path, metavar="FOLDER", help="keep the prepared data, checkpoints and logs here")
    for stage in ("pretrain", "dual"):
        add(f"--{stage}-flags", default="", metavar="'FLAGS'", help=f"for fairseq-train in the {stage} stage")
    add = (
        parser.add_argument_group("start (default: chosen by the corpus)")
        .add_mutually_exclusive_group()
        .add_argument
    )
    add("--from-scratch", action="store_true", help="from random weights; downloads nothing")
    add("--pretrained", metavar="NAME_OR_FOLDER", help="from a T5 or Flan-T5 model")
    add("--from", dest="model", type=Path, metavar="MODEL.pt", help="from one of our models")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.pipeline import train
    from fairseq_egd.starts import Start

    chosen = sources(args)
    if args.recipe == "paper":  # it uses no grounded pairs
        chosen = replace(chosen, allow_ungrounded=True)
    start = Start(args.from_scratch, args.pretrained, args.model)
    train(
        chosen,
        args.out,
        args.recipe,
        args.work,
        start,
        {"pretrain": args.pretrain_flags, "dual": args.dual_flags},
    )
