"""`egd extract`: the triples that each text states."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from fairseq_egd.cli.decoding import add_decoding_options, batches, load_model
from fairseq_egd.cli.reading import reading_options
from fairseq_egd.data.writing import OUTPUT_FORMATS, TripleWriter

if TYPE_CHECKING:
    from fairseq_egd.api import Fact


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=OUTPUT_FORMATS,
        default="jsonl",
        help="only jsonl also holds confidences and spans (default: %(default)s)",
    )
    parser.add_argument(
        "--min-confidence",
        type=float,
        metavar="P",
        help="from 0 to 1: leave out triples below it (default: 0.5, or with --fast 0)",
    )
    add_decoding_options(parser, "texts: one a line, JSON Lines, or a folder of documents")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.data.reading import read_entries

    model = load_model(args)
    entries = read_entries(args.file, reading_options(args), "text")
    writer = TripleWriter(sys.stdout, args.to)
    for batch in batches(entries, model.batch_size, args.file):
        inputs = [(entry.id, text) for entry in batch for text in entry.texts or [""]]
        found = model.extract_all(
            [text for _, text in inputs], fast=args.fast, min_confidence=args.min_confidence
        )
        for (name, text), extraction in zip(inputs, found, strict=True):
            writer.write(extraction.triples, name, text=text, details=list(map(_details, extraction.facts)))


def _details(fact: "Fact") -> dict[str, Any]:
    return {key: value for key, value in fact._asdict().items() if key != "triple"}
