"""`egd align`: the triples of a knowledge base that each text states."""

import argparse
import logging
import sys

from fairseq_egd.cli.prepare import add_corpus_options
from fairseq_egd.cli.reading import add_reading_options, reading_options
from fairseq_egd.formats.reading import by_document, read_kb, read_texts
from fairseq_egd.formats.writing import TripleWriter
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import clean_text

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser, required=True)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.pairing.grounding.documents import ground_documents
    from fairseq_egd.training.preparation import readable_kb

    options = reading_options(args)
    kb = read_kb(args.kb, options)
    for reason, count in kb.skipped.items():
        log.info(f"Skipped {count:,}: {reason}")
    names = Names.from_kb(kb)
    lists, flat = readable_kb(kb, names)
    documents = list(by_document(read_texts(args.text, options)))
    texts = [(entry.id, entry.texts[0]) for document in documents for entry in document]
    cleaned = [[clean_text(entry.texts[0]) for entry in document] for document in documents]
    alignments = ground_documents(cleaned, lists, flat)
    writer = TripleWriter(sys.stdout, "jsonl")
    for (text_id, text), found in zip(texts, alignments, strict=True):
        writer.write(
            names.restore_list(found.triples),
            text_id,
            text=text,
            confidences=[round(confidence, 3) for confidence in found.confidences],
            explained=round(found.explained, 3),
        )
    log.info(f"Grounded {sum(bool(found.triples) for found in alignments):,} of {len(texts):,} texts")
