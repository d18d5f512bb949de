"""`egd phrases`: each relation's phrase, to edit and pass to `egd describe --phrases`."""

import argparse
import sys
from pathlib import Path

from fairseq_egd.errors import existing_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.pt")


def run(args: argparse.Namespace) -> None:
    existing_model(args.model)  # a missing file says so before torch is imported
    from fairseq_egd.api import EGD
    from fairseq_egd.formats.phrase_files import write_phrases

    write_phrases(EGD.load(args.model).phrases, sys.stdout)
