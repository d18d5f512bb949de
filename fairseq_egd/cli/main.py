"""Parses the command line, runs one command and turns mistakes into one line."""

import argparse
import gc
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from fairseq_egd import __version__
from fairseq_egd.errors import UserError

YOUNG_OBJECTS = 100_000  # between two collections; at Python's 700, they slow imports and loading a KB
# Each is a module of this package with `add_arguments(parser)` and `run(args)`, imported only when chosen.
COMMANDS = {
    "train": "learn a model from a knowledge base and unaligned texts",
    "describe": "turn triples into text",
    "extract": "turn text into triples",
    "grow": "find the facts in documents that the knowledge base lacks, for review",
    "check": "tell whether texts state their triples, and nothing else",
    "phrases": "print each relation's phrase, for editing",
    "info": "show what a model holds and how it was trained",
    "align": "find the triples of a knowledge base that each text states",
    "evaluate": "score a model",
    "score": "score any system's output files",
    "prepare": "write the data folder that fairseq-train reads",
    "planner": "train and run the tree-based sentence planner",
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="egd", description="Triples to text and text to triples.")
    parser.add_argument("--version", action="version", version=f"fairseq-egd {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if list(argv[:1]) == [name]:
            module = importlib.import_module(f"fairseq_egd.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # results are data files, whatever the locale
    gc.set_threshold(YOUNG_OBJECTS)
    log, progress = logging.getLogger("fairseq_egd"), logging.StreamHandler(sys.stderr)
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    try:
        args = parse(sys.argv[1:] if argv is None else argv)  # it imports, so Ctrl-C may come here
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 128 + signal.SIGPIPE
    except (UserError, OSError) as error:
        cause = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        print(f"egd: {cause}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("egd: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    finally:
        log.removeHandler(progress)
    return 0
