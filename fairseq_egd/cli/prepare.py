"""`egd prepare`, and the source options that `egd train` shares with it."""

import argparse
from pathlib import Path

from fairseq_egd.cli.reading import add_decisions_option, add_reading_options, reading_options
from fairseq_egd.training.corpora import Sources


def add_corpus_options(parser: argparse.ArgumentParser, required: bool) -> None:
    for flag, what in ("--kb", "the knowledge base"), ("--text", "texts, or folders of documents"):
        parser.add_argument(
            flag,
            type=Path,
            nargs="+",
            action="extend",
            default=[],
            required=required,
            metavar="FILE",
            help=what,
        )


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser, required=False)
    add = parser.add_argument
    add("--pairs", type=Path, metavar="FILE", help="true pairs of triples and text, if you have some")
    add_decisions_option(parser, "examples for the reader")
    add("--webnlg", type=Path, metavar="ZIP_OR_FOLDER", help="a WebNLG release, in place of --kb and --text")
    add("--halves", action="store_true", help="take WebNLG's KB and texts from halves that share no entry")
    add("--categories", nargs="+", default=[], metavar="NAME", help="keep only these WebNLG categories")
    add("--max-texts", type=int, metavar="N", help="learn from a random N of the texts")
    add("--vocab-size", type=int, metavar="N", help="the most subwords (default: grows with the corpus)")
    add("--seed", type=int, default=Sources.seed, help="of every random choice (default: %(default)s)")
    add(
        "--allow-ungrounded", action="store_true", help="go on even if almost no text states a fact of the KB"
    )
    add_reading_options(parser)


def sources(args: argparse.Namespace) -> Sources:
    return Sources(
        webnlg=args.webnlg,
        kb=tuple(args.kb),
        text=tuple(args.text),
        pairs=args.pairs,
        decisions=tuple(args.decisions),
        options=reading_options(args),
        halves=args.halves,
        categories=tuple(sorted(args.categories)),
        max_texts=args.max_texts,
        vocab_size=args.vocab_size,
        seed=args.seed,
        allow_ungrounded=args.allow_ungrounded,
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DATA", help="the folder to write")


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.training.preparation import prepare

    prepare(sources(args), args.out)
