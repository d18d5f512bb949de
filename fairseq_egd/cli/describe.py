"""`egd describe`: one text for each triple list."""

import argparse
import logging
from collections import Counter

from fairseq_egd.cli.decoding import add_decoding_options, batches, load_model
from fairseq_egd.cli.reading import reading_options

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=("text", "jsonl"),
        default="text",
        help="a line of text for each list, or a row that also has each triple's status (default: text)",
    )
    add_decoding_options(parser, "triple lists, such as lines of 'head | relation | tail ; ...', or a graph")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.data.reading import read_entries
    from fairseq_egd.data.writing import json_line

    model = load_model(args, [args.file])
    entries = read_entries(args.file, reading_options(args), "triples")
    statuses: Counter[str] = Counter()
    for batch in batches(entries, model.batch_size, [args.file]):
        for entry, said in zip(batch, model.describe_all(batch, fast=args.fast), strict=True):
            statuses.update(said.statuses)
            if args.to == "text":
                print(said.text)
            else:
                named = {} if entry.id is None else {"id": entry.id}
                print(
                    json_line(named | {"triples": said.triples, "text": said.text, "statuses": said.statuses})
                )
    if args.to == "text" and (statuses["unverified"] or statuses["fallback"]):
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        log.info("triples: %s; --to jsonl tells which", counts)
