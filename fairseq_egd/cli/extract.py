"""`egd extract`: the triples that each text states."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fairseq_egd.cli.decoding import FIRST_BATCH, add_decoding_options, add_filters, batches, load_model
from fairseq_egd.cli.reading import reading_options
from fairseq_egd.formats.streams import is_collection
from fairseq_egd.formats.writing import OUTPUT_FORMATS, TripleWriter
from fairseq_egd.kb.triples import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        choices=OUTPUT_FORMATS,
        default="jsonl",
        help="only jsonl also holds confidences and spans (default: %(default)s)",
    )
    add_filters(parser)
    add_decoding_options(parser, "texts: one a line, JSON Lines, or folders of documents")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.extract.model import USUAL_TEXT
    from fairseq_egd.extract.rows import by_sentence
    from fairseq_egd.formats.reading import by_document, read_entries
    from fairseq_egd.text.sentences import join_sentences

    files = args.file or [None]
    model = load_model(args, files)
    extract = partial(
        model.extract_all, fast=args.fast, min_confidence=args.min_confidence, relations=args.relations
    )
    list(extract([]))  # a wrong option is refused before anything is written
    entries = (
        entry
        for file in files
        for entry in _named(read_entries(file, reading_options(args), "text"), file, len(files))
    )
    inputs = (
        document
        for group in by_document(entries)
        for document in (
            [[(entry.id, entry.texts[0]) for entry in group]]
            if group[0].document
            else [[(group[0].id, text)] for text in group[0].texts or [""]]
        )
    )
    writer = TripleWriter(sys.stdout, args.to)

    def weight(rows: Sequence[tuple[object, str]]) -> float:
        return 1 + sum(len(text) for _, text in rows) / USUAL_TEXT

    for batch in batches(inputs, model.batch_size, files, weight, FIRST_BATCH):
        joined = [join_sentences([text for _, text in rows]) for rows in batch]
        for rows, (_, starts), found in zip(
            batch, joined, extract([text for text, _ in joined]), strict=True
        ):
            placed = by_sentence(found.facts, starts, rows)
            for (name, text), facts in zip(rows, placed, strict=True):
                writer.write([triple for triple, _ in facts], name, text=text, details=[d for _, d in facts])


def _named(entries: Iterable[Entry], file: Path | None, files: int) -> Iterator[Entry]:
    """Among several inputs, a row's id must also tell which one it is from."""
    for number, entry in enumerate(entries, 1):
        if files > 1 and entry.document:
            entry = replace(
                entry, id=f"{file if not file or is_collection(file) else file.parent}/{entry.id}"
            )
        yield replace(entry, id=f"{file}#{number}") if files > 1 and entry.id is None else entry
