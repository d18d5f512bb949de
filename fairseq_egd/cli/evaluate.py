"""`egd evaluate`: score models or their saved outputs, alone or side by side."""

import argparse
import importlib.util
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fairseq_egd.cli.decoding import add_length_penalty, add_search_options, open_model
from fairseq_egd.cli.reading import reading_options
from fairseq_egd.cli.score import add_scoring_options, data_and_split
from fairseq_egd.errors import UserError, existing_model

if TYPE_CHECKING:
    from fairseq_egd.evaluation.outputs import Outputs
    from fairseq_egd.kb.triples import Entry

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.pt", help="a model, or outputs saved from one")
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="paired data, or only triples or only texts for round-trip scores; "
        "further models (.pt) and saved outputs are scored side by side",
    )
    parser.add_argument("--report", type=Path, metavar="PAGE.html", help="write a self-contained report")
    parser.add_argument(
        "--outputs",
        type=Path,
        metavar="FILE",
        help="save what the model said, to score later without it (gzipped if named .gz)",
    )
    decoding = add_search_options(parser)
    decoding.add_argument("--fast", action="store_true", help="decode as `egd describe --fast` does")
    add_length_penalty(decoding)
    add_scoring_options(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.evaluation.outputs import check_comparable, holds_outputs, load_outputs, save_outputs
    from fairseq_egd.evaluation.system import score_answers
    from fairseq_egd.evaluation.table import notes, score_tables

    paths = [args.model, *args.files]
    for path in paths:
        if path.suffix == ".pt":
            existing_model(path)
        elif str(path) != "-":
            path.stat()  # a missing file says so before any decoding
    saved = {path: load_outputs(path) for path in paths if holds_outputs(path)}
    files = [path for path in args.files if path not in saved and path.suffix != ".pt"]
    sources = [path for path in paths if path not in files]
    _check(args, sources, [path for path in sources if path not in saved], files)

    entries = _read(files, args)
    systems = {
        name: saved[path] if path in saved else _run_model(path, entries, files, args)
        for name, path in zip(_names(sources), sources, strict=True)
    }
    check_comparable(systems)
    if args.outputs:
        save_outputs(next(iter(systems.values())), args.outputs)
    scores = {
        name: score_answers(outputs.answers, outputs.data, outputs.split, java=args.java)
        for name, outputs in systems.items()
    }
    if args.json:
        for reason in {found["unavailable"] for found in scores.values() if "unavailable" in found}:
            log.warning(reason)
        print(json.dumps(scores if len(scores) > 1 else next(iter(scores.values())), indent=2))
    else:
        print(*(table.as_text() for table in score_tables(scores)), "\n".join(notes(scores)), sep="\n\n")
    if args.report:
        from fairseq_egd.evaluation.report.page import write_report

        write_report(systems, scores, args.report)
        log.info("wrote %s", args.report)


def _check(args: argparse.Namespace, sources: list[Path], models: list[Path], files: list[Path]) -> None:
    """Refuse now what would otherwise fail after minutes of decoding."""
    if models and not files:
        raise UserError("expected saved outputs, or a model followed by files to evaluate it on", models[0])
    if files and not models:
        raise UserError(
            "saved outputs hold their own references; give data files only with a model", files[0]
        )
    if args.outputs and len(sources) > 1:
        raise UserError("--outputs saves one system; evaluate them one at a time")
    if args.report and not all(map(importlib.util.find_spec, ("matplotlib", "jinja2"))):
        raise UserError('--report needs an extra: run pip install ".[report]" in the fairseq-egd folder')
    taken = [path.resolve() for path in (*sources, *files)]
    for target in filter(None, (args.outputs, args.report)):
        if target.is_dir() or target.resolve() in taken:
            raise UserError("is a folder or another file of this command; name a new file to write", target)
        taken.append(target.resolve())


def _names(paths: Sequence[Path]) -> list[str]:
    """File names without their endings, or whole paths where those clash."""
    names = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return names if len(set(names)) == len(names) else [str(path) for path in paths]


def _read(files: Sequence[Path], args: argparse.Namespace) -> list["Entry"]:
    from fairseq_egd.formats.reading import read_entries

    entries = []
    for path in files:
        found = list(read_entries(path, reading_options(args)))
        if not any(entry.triples or "".join(entry.texts).strip() for entry in found):
            raise UserError("holds no triples and no texts", path)
        entries += found
    return entries


def _run_model(path: Path, entries: list["Entry"], files: list[Path], args: argparse.Namespace) -> "Outputs":
    from fairseq_egd.evaluation.outputs import Outputs
    from fairseq_egd.evaluation.predictions import answer_all

    model = open_model(path, args, length_penalty=args.length_penalty)
    log.info("running %s on %d entries", path, len(entries))
    return Outputs(*data_and_split(files, args), model.history, answer_all(model, entries, args.fast))
