"""The options of every command that reads the user's files."""

import argparse

from fairseq_egd.formats.options import FORMATS, SPLITS, ReadOptions


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}; try cp1252 or utf-16") from None
    return name


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--encoding",
        type=_encoding,
        default=ReadOptions.encoding,
        help="of the input files, such as cp1252 or utf-16 (default: UTF-8)",
    )
    group.add_argument(
        "--language",
        default=ReadOptions.language,
        help="of RDF labels, WebNLG texts and sentence splitting (default: %(default)s)",
    )
    group.add_argument(
        "--release",
        default=ReadOptions.release,
        help="the one to take from an archive of several WebNLG releases (default: %(default)s)",
    )
    group.add_argument(
        "--split",
        choices=SPLITS,
        default=ReadOptions.split,
        help="the part of a WebNLG release to describe, extract from or score (default: %(default)s)",
    )
    group.add_argument(
        "--input-format",
        choices=FORMATS,
        help="of standard input, and of files whose name does not tell (default: lines)",
    )


def reading_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(args.encoding, args.language, args.release, args.split, args.input_format)
