"""`egd planner`: train the sentence planner, generate with it, or cross-validate it."""

import argparse
import json
import logging
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairseq_egd.cli.reading import add_reading_options, reading_options
from fairseq_egd.errors import UserError

if TYPE_CHECKING:
    from fairseq_egd.planner import Settings

log = logging.getLogger(__name__)

SYSTEM_NAMES = ("default", "perceptron", "subtrees", "promise")
BASELINE = "neighbour"
PAIRS = "acts with their texts: BAGEL, an E2E table, or JSON Lines pairs such as `egd align` writes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    train = actions.add_parser("train", help="learn from acts and their texts")
    train.add_argument("file", type=Path, metavar="FILE", help=PAIRS)
    train.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")
    _add_training_options(train, SYSTEM_NAMES)

    generate = actions.add_parser("generate", help="write one text for each act")
    generate.add_argument("model", type=Path, metavar="MODEL")
    generate.add_argument(
        "file",
        type=Path,
        nargs="?",
        metavar="FILE",
        help="one act a line, or any file that training reads (default: standard input)",
    )
    generate.add_argument("--show-plan", action="store_true", help="print each text's tree too")
    generate.add_argument(
        "--expansions",
        type=int,
        metavar="N",
        help="trees to expand for each act (default: 50); long acts gain from more",
    )
    generate.add_argument("--to", choices=("text", "jsonl"), default="text", help="(default: %(default)s)")

    crossval = actions.add_parser("crossval", help="score by cross-validation")
    crossval.add_argument("file", type=Path, metavar="FILE", help=PAIRS)
    crossval.add_argument(
        "--folds",
        type=Path,
        metavar="FILE",
        help="lines of a fold's number, a tab and an act (default: ten random folds)",
    )
    crossval.add_argument("--json", action="store_true", help="print the scores as JSON")
    crossval.add_argument("--outputs", type=Path, metavar="FILE", help="save the texts as each fold ends")
    _add_training_options(crossval, (*SYSTEM_NAMES, BASELINE))

    for command, action in ((train, _train), (generate, _generate), (crossval, _crossval)):
        add_reading_options(command)
        command.set_defaults(action=action)


def _add_training_options(parser: argparse.ArgumentParser, systems: tuple[str, ...]) -> None:
    parser.add_argument(
        "--system",
        choices=systems,
        default="default",
        help="ours, or the published perceptron, plus differing subtrees, plus future promise",
    )
    parser.add_argument("--passes", type=int, metavar="N", help="over the examples (default: the system's)")
    parser.add_argument("--seed", type=int, default=1, help="for the examples' order (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _settings(args: argparse.Namespace) -> "Settings":
    from fairseq_egd.planner import SYSTEMS

    settings = replace(SYSTEMS[args.system], seed=args.seed)
    return settings if args.passes is None else replace(settings, passes=args.passes)


def _refuse_overwriting(target: Path | None, *sources: Path | None) -> None:
    if target and target.is_dir():
        raise UserError("is a folder; name a file to write", target)
    if target and target.exists() and any(source and target.samefile(source) for source in sources):
        raise UserError("is an input; name another file to write", target)


def _train(args: argparse.Namespace) -> None:
    from fairseq_egd.planner import Planner, read_examples

    _refuse_overwriting(args.out, args.file)
    Planner.train(read_examples(args.file, reading_options(args)), _settings(args)).save(args.out)
    log.info("wrote %s", args.out)


def _generate(args: argparse.Namespace) -> None:
    from fairseq_egd.planner import Planner
    from fairseq_egd.planner.acts import read_inputs

    planner = Planner.load(args.model)
    for act, place, name in read_inputs(args.file, reading_options(args)):
        plan = planner.generate(act, args.expansions)
        for item in plan.unsaid:
            cause = "could not say" if item.slot in planner.repertoire.slots else "unknown slot, so left out"
            log.warning("%s: %s: %s", place, cause, item)
        written = plan.text + f"\n{plan.draw()}\n" * args.show_plan
        if args.to == "jsonl":
            row: dict[str, Any] = {} if name is None else {"id": name}
            row.update(act=act, text=plan.text, unsaid=plan.unsaid)
            written = json.dumps(row | ({"plan": plan.draw()} if args.show_plan else {}), ensure_ascii=False)
        sys.stdout.buffer.write(written.encode() + b"\n")
        sys.stdout.buffer.flush()  # a dialogue system waits for each answer


def _crossval(args: argparse.Namespace) -> None:
    from fairseq_egd.formats.prepared import json_lines
    from fairseq_egd.planner import (
        cross_validate,
        random_folds,
        read_examples,
        read_folds,
        score,
        slot_checker,
    )
    from fairseq_egd.planner.acts import read_marks

    _refuse_overwriting(args.outputs, args.file, args.folds)
    options = reading_options(args)
    given = read_examples(args.file, options)
    examples = [one for one in given if one.act and one.text]
    if len(examples) < len(given):
        log.warning("left out %d examples without an act or a text", len(given) - len(examples))
    folds = read_folds(args.folds, examples, options.encoding) if args.folds else random_folds(examples)
    outputs, passes, inputs = [], [], []
    with args.outputs.open("wb", buffering=0) if args.outputs else nullcontext() as saved:
        for result in cross_validate(examples, folds, None if args.system == BASELINE else _settings(args)):
            outputs += result.outputs
            passes += result.pass_seconds
            inputs += result.input_seconds
            if saved:
                saved.writelines(json_lines(output._asdict() for output in result.outputs))
    scores = score(outputs, slot_checker(examples, read_marks(args.file, options)))
    scores["seconds_per_pass"] = sum(passes) / max(len(passes), 1)
    scores["seconds_per_input"] = sum(inputs) / len(inputs)
    scores["seconds_slowest_input"] = max(inputs)
    if args.json:
        print(json.dumps({"system": args.system, **scores}, indent=2))
    else:
        print("\n".join(f"{name:<22} {round(value, 4):g}" for name, value in scores.items()))
