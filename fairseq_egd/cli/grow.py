"""`egd grow`: the facts in documents that the KB lacks, each with its evidence."""

import argparse
import hashlib
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from fairseq_egd import __version__
from fairseq_egd.cli.decoding import add_filters, add_model_options, load_model
from fairseq_egd.cli.reading import add_decisions_option, reading_options
from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import check_writable

if TYPE_CHECKING:
    from fairseq_egd.grow.results import Growth

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE", help="ending in .jsonl, .csv, .ttl or .nt")
    add("--kb", type=Path, nargs="+", action="extend", metavar="FILE", help="a newer KB than the model's")
    add("--base", metavar="IRI", help="what the IRIs of new entities start with")
    add("--review", type=Path, metavar="PAGE.html", help="write a page on which to decide the facts")
    add_decisions_option(parser, "write only what was accepted")
    add_filters(parser)
    add_model_options(parser, "documents, or folders of them", several=True)


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.grow.journal import journal_beside
    from fairseq_egd.grow.results import check_output

    check_output(args.out, args.base)
    _check_destinations(args)
    model, options = load_model(args, [*args.file, *(args.kb or ())]), reading_options(args)
    model = model.with_kb(args.kb, options) if args.kb else model
    with args.model.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(model.names.to_json().encode())
    job = repr((__version__, digest.hexdigest(), args.relations, args.min_confidence, args.beam, args.exact))
    with journal_beside(args.out, job) as journal:
        growth = model.grow(
            args.file or [Path("-")],
            relations=args.relations,
            min_confidence=args.min_confidence,
            decisions=args.decisions,
            options=options,
            journal=journal,
        )
        if journal.reused:
            log.info(f"Resumed: {journal.reused:,} documents had been read")
        growth.write(args.out, args.base)
        if args.review:
            growth.write_review(args.review)
    _report(growth, args)


def _check_destinations(args: argparse.Namespace) -> None:
    """Now, and not after hours of reading."""
    taken = [args.model, *args.file, *(args.kb or ()), *args.decisions]
    for target in filter(None, (args.out, args.review)):
        if any(target.resolve() == path.resolve() for path in taken):
            raise UserError("is another file of this command; name a new file to write", target)
        if any(target.resolve().is_relative_to(path.resolve()) for path in taken):
            raise UserError(
                "lies among the inputs, and the next run would read it; write it elsewhere", target
            )
        check_writable(target)
        taken.append(target)


def _report(growth: "Growth", args: argparse.Namespace) -> None:
    conflicting = sum(bool(fact.conflicts) for fact in growth.facts)
    kind = "accepted" if args.decisions else "new"
    log.info(f"Wrote {len(growth.facts):,} {kind} facts to {args.out}; {conflicting:,} conflict with the KB")
    if args.decisions:
        log.info(f"Left out: {growth.rejected:,} rejected and {len(growth.undecided):,} undecided")
    if args.review:
        log.info(
            f"Open {args.review} to review {len(growth.undecided):,} facts; what it saves is for --decisions"
        )
    if growth.unreadable:
        log.warning(f"Files that could not be read: {len(growth.unreadable):,}")
