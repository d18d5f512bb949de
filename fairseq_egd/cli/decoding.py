"""What `egd describe`, `extract` and `check` share: their options, and reading inputs a batch at a time."""

import argparse
import io
import logging
import select
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_egd.cli.reading import add_reading_options
from fairseq_egd.errors import UserError, existing_model

if TYPE_CHECKING:
    from fairseq_egd.api import EGD

log = logging.getLogger(__name__)


PROGRESS_SECONDS = 3
FIRST_BATCH = 32  # texts


def add_model_options(parser: argparse.ArgumentParser, inputs: str, several: bool = False) -> Any:
    parser.add_argument("model", type=Path, metavar="MODEL.pt")
    parser.add_argument(
        "file",
        type=Path,
        nargs="*" if several else "?",
        metavar="FILE",
        help=f"{inputs} (default: standard input)",
    )
    group = add_search_options(parser)
    add_reading_options(parser)
    return group


def add_search_options(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("decoding")
    group.add_argument("--exact", action="store_true", help="compute in fp32, with all words and a full beam")
    group.add_argument("--beam", type=int, default=5, metavar="N", help="beam width (default: %(default)s)")
    group.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU if there is one)")
    return group


def add_length_penalty(group: Any) -> None:
    group.add_argument(
        "--length-penalty",
        type=float,
        default=1.0,
        metavar="X",
        help="a higher one prefers longer descriptions (default: %(default)s)",
    )


def add_decoding_options(parser: argparse.ArgumentParser, inputs: str) -> Any:
    group = add_model_options(parser, inputs, several=True)
    group.add_argument("--fast", action="store_true", help="plain beam search, without checking the outputs")
    return group


def add_filters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-confidence",
        type=float,
        metavar="P",
        help="from 0 to 1: leave out triples below it (default: 0.5)",
    )
    parser.add_argument(
        "--relations", nargs="+", action="extend", metavar="R", help="give only these relations"
    )


def load_model(args: argparse.Namespace, files: Sequence[Path | None], **options: Any) -> "EGD":
    existing_model(args.model)
    for path in files:
        if path and str(path) != "-":
            path.stat()  # a missing file says so before torch is imported
    return open_model(args.model, args, **options)


def open_model(path: Path, args: argparse.Namespace, **options: Any) -> "EGD":
    from fairseq_egd.api import EGD
    from fairseq_egd.nn.process import tune_process

    tune_process()
    return EGD.load(path, beam=args.beam, exact=args.exact, device=args.device, **options)


def batches[Item](
    inputs: Iterable[Item],
    size: int,
    files: Sequence[Path | None],
    weight: Callable[[Item], float] = lambda _: 1,
    first: int | None = None,
) -> Iterator[list[Item]]:
    """Full batches, or what has come so far whenever standard input has nothing more to give yet.

    They double from the size of the `first`, so that progress shows early.
    """
    done, reported = 0, time.monotonic()
    from_stdin = any(file is None or str(file) == "-" for file in files)
    for batch, full in _batches(inputs, first or size, size, from_stdin, weight):
        yield batch
        sys.stdout.flush()
        done += len(batch)
        if full and time.monotonic() - reported > PROGRESS_SECONDS:
            log.info("%s inputs done", f"{done:,}")
            reported = time.monotonic()


def _batches[Item](
    inputs: Iterable[Item], size: int, largest: int, from_stdin: bool, weight: Callable[[Item], float]
) -> Iterator[tuple[list[Item], bool]]:
    batch, held = [], 0.0
    try:
        for one in inputs:
            batch.append(one)
            held += weight(one)
            if held >= size or (from_stdin and _stdin_waits()):
                yield batch, held >= size
                batch, held, size = [], 0, min(2 * size, largest)
    except UserError:
        yield batch, False  # the inputs before a bad line still get their outputs
        raise
    yield batch, False


def _stdin_waits() -> bool:
    try:
        return not select.select([sys.stdin], [], [], 0)[0]
    except io.UnsupportedOperation:  # it is in memory
        return False
