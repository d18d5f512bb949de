"""`egd train`."""

import argparse
from dataclasses import replace
from pathlib import Path

from fairseq_egd.cli.prepare import add_source_options, sources
from fairseq_egd.training.recipes import RECIPES

STAGES = {
    "pretrain": "both stages of pseudo-pretrain",
    "reader": "the reader's stage",
    "dual": "the dual stage",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add = parser.add_argument_group("training").add_argument
    add("--out", type=Path, required=True, metavar="MODEL.pt", help="the model to write")
    add("--recipe", choices=RECIPES, help="(default: best with a GPU, quick without)")
    add("--work", type=Path, metavar="FOLDER", help="keep the prepared data, checkpoints and logs here")
    add("--extractor", choices=("reader", "seq2seq"), help="(default: reader, but for the paper recipe)")
    add("--only", choices=("extract",), help="train no generator")
    for stage, where in STAGES.items():
        add(f"--{stage}-flags", default="", metavar="'FLAGS'", help=f"for fairseq-train in {where}")
    start = parser.add_argument_group("start (default: chosen by the corpus)")
    add = start.add_argument
    add("--from-scratch", action="store_true", help="from random weights; downloads nothing")
    add("--encoder", metavar="NAME_OR_FOLDER", help="the reader, from a model of the BERT family")
    add = start.add_mutually_exclusive_group().add_argument
    add("--pretrained", metavar="NAME_OR_FOLDER", help="the generator, from a T5 or Flan-T5 model")
    add("--from", dest="model", type=Path, metavar="MODEL.pt", help="from one of our models")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.training.initialisation import Start
    from fairseq_egd.training.pipeline import train

    chosen = sources(args)
    if args.recipe == "paper":  # it uses no grounded pairs
        chosen = replace(chosen, allow_ungrounded=True)
    start = Start(
        args.from_scratch, args.pretrained, args.model, args.extractor, args.encoder, bool(args.only)
    )
    flags = {
        "reader": f"{args.pretrain_flags} {args.reader_flags}",
        "pretrain": args.pretrain_flags,
        "dual": args.dual_flags,
    }
    train(chosen, args.out, args.recipe, args.work, start, flags)
