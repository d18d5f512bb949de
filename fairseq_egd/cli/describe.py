"""`egd describe`: one text for each triple list, or for each subject of a graph."""

import argparse
import logging
from collections import Counter
from pathlib import Path

from fairseq_egd.cli.decoding import add_decoding_options, add_length_penalty, batches, load_model
from fairseq_egd.cli.reading import reading_options

log = logging.getLogger(__name__)

FIRST_BATCH = 4  # a paragraph can take a large generator a second


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=("text", "jsonl"),
        default="text",
        help="a line of text for each list, or a row that also has each triple's status (default: text)",
    )
    parser.add_argument("--phrases", type=Path, metavar="FILE", help="your own, as `egd phrases` prints them")
    add = parser.add_argument_group("what to say").add_argument
    add(
        "--subject", action="append", default=[], metavar="NAME_OR_IRI", help="only this one; may be repeated"
    )
    add("--relations", nargs="+", action="extend", default=[], metavar="R", help="only these relations")
    add("--max-facts", type=int, metavar="N", help="of each subject or list, those that texts state most")
    add("--all-facts", action="store_true", help="keep a graph's identifiers, categories and further types")
    inputs = "lists, such as lines of 'head | relation | tail ; ...', or a graph"
    add_length_penalty(add_decoding_options(parser, inputs))


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.formats.phrase_files import read_phrases
    from fairseq_egd.formats.reading import read_lists_and_graph
    from fairseq_egd.formats.writing import json_line

    files = args.file or [None]
    phrases = read_phrases(args.phrases, args.encoding) if args.phrases else None
    model = load_model(args, files, phrases=phrases, length_penalty=args.length_penalty)
    from fairseq_egd.describe.content_selection import Chooser

    chooser = Chooser(model.names, model.style, args.subject, args.relations, args.max_facts, args.all_facts)
    entries = chooser.choose(read_lists_and_graph(files, reading_options(args), "triples", blank_nodes=True))
    statuses: Counter[str] = Counter()
    for batch in batches(entries, model.batch_size, files, first=FIRST_BATCH):
        for entry, said in zip(batch, model.describe_all(batch, fast=args.fast), strict=True):
            statuses.update(said.statuses)
            if args.to == "text":
                print(said.text)
            else:
                named = {} if entry.id is None else {"id": entry.id}
                print(
                    json_line(named | {"triples": said.triples, "text": said.text, "statuses": said.statuses})
                )
    if args.to == "text" and statuses["fallback"]:
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        log.info("triples: %s; --to jsonl tells which", counts)
