"""`egd score`: any system's texts or triples against references."""

import argparse
import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fairseq_egd.cli.reading import add_reading_options, reading_options
from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Entry

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hyp",
        type=Path,
        required=True,
        metavar="FILE",
        help="the system's output: one text a line, or JSON Lines of texts or triples",
    )
    parser.add_argument(
        "--refs",
        type=Path,
        required=True,
        nargs="+",
        metavar="FILE",
        help="groups of lines with a blank line between, one reference a line in one or more files, "
        "or any file of paired data",
    )
    parser.add_argument(
        "--triples",
        action="store_true",
        help="score triples; needed for plain files of 'head | relation | tail ; ...'",
    )
    parser.add_argument(
        "--paper",
        action="store_true",
        help="use the paper protocol for texts: each reference alone, lower-cased, punctuation split off",
    )
    add_scoring_options(parser)


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--no-java",
        dest="java",
        action="store_false",
        help="skip METEOR, ROUGE_L and CIDEr, which are slow to start",
    )
    add_reading_options(parser)


def data_and_split(paths: Sequence[Path], args: argparse.Namespace) -> tuple[str, str]:
    """What a signature calls these files."""
    from fairseq_egd.evaluation.system import WHOLE
    from fairseq_egd.formats.streams import is_collection, members
    from fairseq_egd.formats.webnlg import is_release, split_files

    split = WHOLE
    for path in filter(is_collection, paths):
        with members(path, args.encoding) as files:
            if is_release(files) and args.split in split_files(files, path, reading_options(args)):
                split = args.split
    names = [path.absolute().name for path in paths]
    return ",".join(names if len(names) <= 3 else [names[0], f"{len(names) - 1} more"]), split


def run(args: argparse.Namespace) -> None:
    from fairseq_egd.evaluation.files import read_hypotheses, read_references
    from fairseq_egd.evaluation.matching import triple_tallies
    from fairseq_egd.evaluation.signature import signature
    from fairseq_egd.evaluation.text import Corpus, chrf, e2e_scores

    options = reading_options(args)
    references = read_references(args.refs, options, args.triples)
    # An output may spell a name as the opaque id that only the references label.
    labels = {name: label for entry in references for name, label in entry.labels.items()}
    hypotheses = read_hypotheses(args.hyp, options, args.triples, labels)
    triples = args.triples or _is_extraction(hypotheses, references)
    pairs = _pair(hypotheses, references, triples, args)
    kept = [(said, wanted) for said, wanted in pairs if (wanted.triples if triples else wanted.texts)]
    if not kept:
        lacking = "triples" if triples else "texts; to score triples, add --triples"
        raise UserError(f"holds no reference {lacking}", args.refs[0])

    scores: dict[str, Any] = {}
    if triples:
        lists = [said.triples for said, _ in kept], [wanted.triples for _, wanted in kept]
        scores |= {name: tally.score() for name, tally in triple_tallies(*lists).items()}
        corpus, protocol = Corpus.flattened(*lists), "whole triples, micro; *_paper per example; flat text"
    else:
        corpus = Corpus([" ".join(said.texts) for said, _ in kept], [wanted.texts for _, wanted in kept])
        corpus, protocol = (corpus.singly(), "paper") if args.paper else (corpus, "multi-reference")
    (five,), unavailable = e2e_scores([corpus], args.java)
    scores |= five | {"chrF++": chrf(corpus), "entries": len(kept), "skipped": len(pairs) - len(kept)}
    if unavailable:
        log.warning(unavailable)
        scores["unavailable"] = unavailable
    tok = "lower-cased, punctuation split off; " * (triples or args.paper) + "13a and PTB"
    data, split = data_and_split(args.refs, args)
    scores["signature"] = signature(data, split, references, protocol=protocol, tok=tok)
    print(json.dumps(scores, indent=2) if args.json else _as_text(scores))


def _is_extraction(hypotheses: list[Entry], references: list[Entry]) -> bool:
    """Rows with both triples and text come from an extractor if the texts are the references' own."""
    said, wanted = ({text for entry in side for text in entry.texts} for side in (hypotheses, references))
    if any(entry.triples for entry in hypotheses):
        return said <= wanted or not wanted
    return not wanted and not said and any(entry.triples for entry in references)


def _pair(
    hypotheses: list[Entry], references: list[Entry], triples: bool, args: argparse.Namespace
) -> list[tuple[Entry, Entry]]:
    by_text = [entry for entry in references for _ in entry.texts]
    if triples and len(references) != len(hypotheses) == len(by_text):
        references = by_text  # an extractor answers each text of an entry
    if len(hypotheses) != len(references):
        counts = f"{len(hypotheses)} outputs, but {args.refs[0]} has references for {len(references)}"
        raise UserError(f"has {counts}", args.hyp)
    ours, theirs = ([str(entry.id) for entry in side] for side in (hypotheses, references))
    if ours != theirs and Counter(ours) == Counter(theirs):
        raise UserError(f"has the ids of {args.refs[0]} in another order; sort both alike", args.hyp)
    if not triples and any(len(entry.texts) > 1 for entry in hypotheses):
        raise UserError("has several texts for one input; are --hyp and --refs swapped?", args.hyp)
    return list(zip(hypotheses, references, strict=True))


def _as_text(scores: dict[str, Any]) -> str:
    def shown(value: object) -> object:
        return "unavailable" if value is None else f"{value:.4f}" if isinstance(value, float) else value

    return "\n".join(f"{name}: {shown(value)}" for name, value in scores.items() if name != "unavailable")
