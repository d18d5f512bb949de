"""The options of every command that reads the user's files."""

import argparse
from pathlib import Path

from fairseq_egd.formats.options import FORMATS, SPLITS, ReadOptions
from fairseq_egd.text.column_dates import ORDERS, YEARS

_MARKS = {"point": ".", "comma": ","}


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}; try cp1252 or utf-16") from None
    return name


def _year(written: str) -> int:
    if not written.isdecimal() or int(written) not in YEARS:
        raise argparse.ArgumentTypeError(f"expected a year such as 1900, not {written!r}")
    return int(written)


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
    group = parser.add_argument_group("dates and numbers in tables")
    group.add_argument(
        "--date-order", choices=ORDERS, help="of 03/04/1990, in a column that does not show it"
    )
    group.add_argument(
        "--years-from", type=_year, metavar="YEAR", help="the earliest year that two digits stand for"
    )
    group.add_argument("--decimal-mark", choices=_MARKS, help="of 52.000, in a column that does not show it")
    group.add_argument("--drop-times", action="store_true", help="keep only the day of a timestamp")
    group.add_argument("--as-written", action="store_true", help="leave every value as the table has it")


def reading_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        args.encoding,
        args.language,
        args.release,
        args.split,
        args.input_format,
        args.date_order,
        args.years_from,
        _MARKS.get(args.decimal_mark),
        args.drop_times,
        args.as_written,
    )


def add_decisions_option(parser: argparse.ArgumentParser, purpose: str) -> None:
    said = f"saved from the page of `egd grow --review`: {purpose}; may be repeated"
    parser.add_argument("--decisions", type=Path, action="append", default=[], metavar="FILE", help=said)
