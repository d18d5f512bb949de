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
    add("--from", dest="start", type=Path, metavar="MODEL.pt", help="carry on from one of our models")
    add("--work", type=Path, metavar="FOLDER", help="keep the prepared data, checkpoints and logs here")
    for stage in ("pretrain", "dual"):
        add(f"--{stage}-flags", default="", metavar="'FLAGS'", help=f"for fairseq-train in the {stage} stage")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.pipeline import train

    chosen = sources(args)
    if args.recipe == "paper":  # it uses no grounded pairs
        chosen = replace(chosen, allow_ungrounded=True)
    train(chosen, args.out, args.recipe, args.work, args.start, (args.pretrain_flags, args.dual_flags))
