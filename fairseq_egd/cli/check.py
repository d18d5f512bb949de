"""`egd check`: does each text state its triples, and nothing else?"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from fairseq_egd.cli.decoding import FIRST_BATCH, add_model_options, batches, load_model
from fairseq_egd.cli.reading import reading_options
from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=("text", "jsonl"),
        default="jsonl",
        help="a row with `statuses` and `unsupported` for each text, or a line in words (default: jsonl)",
    )
    add_model_options(parser, "rows with `text` and `triples`")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.formats.list_lines import format_list
    from fairseq_egd.formats.reading import read_entries
    from fairseq_egd.formats.writing import json_line

    model = load_model(args, [args.file])

    def rows() -> Iterator[Entry]:
        in_json = not args.input_format and (not args.file or args.file.suffix in ("", ".jsonl", ".json"))
        entries = read_entries(args.file, reading_options(args), "triples" if in_json else "any")
        for number, entry in enumerate(entries, 1):
            if entry.triples and not entry.texts:
                raise UserError(f'input {number} has no "text" to check', args.file or "standard input")
            yield from (replace(entry, texts=(text,)) for text in entry.texts or [""])

    for batch in batches(rows(), model.batch_size, [args.file], first=FIRST_BATCH):
        for entry, check in zip(batch, model.check_all((one.texts[0], one) for one in batch), strict=True):
            if args.to == "jsonl":
                row = {} if entry.id is None else {"id": entry.id}
                row |= {"triples": check.triples, "text": check.text, "statuses": check.statuses}
                print(json_line(row | {"unsupported": [claim._asdict() for claim in check.unsupported]}))
                continue
            statuses = zip(check.triples, check.statuses, strict=True)
            faults = [f"missing: {format_list((triple,))}" for triple, s in statuses if s == "missing"]
            faults += [
                f"unsupported: {format_list((triple,)) if triple else ' '.join(words.split())}"
                for words, _, triple in check.unsupported
            ]
            print("\t".join(faults) or "verified")
