"""Turn a folder of saved outputs into the paper's tables and figures, beside the published values.

Files are named NAME.jsonl.gz, and NAME.seed2.jsonl.gz for further seeds; any may be absent.
"""

import argparse
import gc
import hashlib
import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from fairseq_egd import __version__
from fairseq_egd.errors import UserError
from fairseq_egd.evaluation.bootstrap import paired_bootstrap
from fairseq_egd.evaluation.breakdown import errors_by_relation, scores_by_size
from fairseq_egd.evaluation.matching import match
from fairseq_egd.evaluation.outputs import Outputs, check_comparable, load_outputs
from fairseq_egd.evaluation.report.charts import TITLES, relation_chart, size_chart
from fairseq_egd.evaluation.report.page import write_report
from fairseq_egd.evaluation.system import corpora, entry_tallies, nested_e2e_scores, score_answers
from fairseq_egd.evaluation.table import Scores, Table, flatten, notes, show
from fairseq_egd.evaluation.text import E2E_METRICS
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.kb.triples import Triples

log = logging.getLogger("fairseq_egd.tables")

SOURCE = (
    'Fu, Shi, Bing and Lam, "Unsupervised KB-to-Text Generation with Auxiliary Triple Extraction using '
    'Dual Learning", AACL 2020'
)
SYSTEMS = {
    "pdg": "PDG",
    "dl": "DL",
    "dl-rl1": "DL-RL1",
    "dl-rl2": "DL-RL2",
    "egd": "EGD",
    "egd-tuned": "EGD, tuned ARL",
    "egd-light": "EGD, light ARL",
    "no-arle": "EGD without ARLE",
    "no-arlg": "EGD without ARLG",
    "no-pdg": "EGD without PDG",
    "seg": "SEG",
}
TRUE_PAIRS = {f"gold-{share}": f"{share}% true pairs" for share in (10, 15, 20, 25)}
LABELS = SYSTEMS | TRUE_PAIRS
EGDS = "egd", "egd-tuned", "egd-light"

GENERATOR = {name: f"e2e_paper.{name}" for name in E2E_METRICS} | {"BLEU": "bleu_paper"}
EXTRACTOR = {name: f"e2e_extractor.{name}" for name in E2E_METRICS} | {"BLEU": "extractor_bleu"}
EXTRACTOR |= {"P": "precision_paper", "R": "recall_paper", "F1": "f1_paper"}
BOTH = {
    f"{side} {name}": columns[name]
    for side, columns in (("G", GENERATOR), ("E", EXTRACTOR))
    for name in ("BLEU", "ROUGE_L")
}

# From SOURCE, in the order of GENERATOR and then EXTRACTOR; for true pairs, in the order of BOTH.
PUBLISHED = {
    "pdg": "32.2 7.06 .349 .505 2.63  48.9 6.01 .351 .618 3.97 .635 .465 .510",
    "dl": "35.2 7.71 .347 .528 2.96  73.5 10.4 .502 .743 5.67 .644 .691 .646",
    "dl-rl1": "35.6 7.73 .350 .532 3.00  76.0 10.8 .501 .755 5.92 .670 .687 .658",
    "dl-rl2": "35.6 7.75 .350 .533 2.99  75.7 10.7 .503 .755 5.90 .668 .691 .659",
    "egd": "36.9 7.77 .364 .541 3.13  77.5 11.1 .503 .772 6.25 .704 .691 .680",
    "no-arle": "35.1 7.72 .347 .529 2.97  77.0 10.9 .501 .764 6.11 .683 .682 .665",
    "no-arlg": "35.3 7.77 .348 .531 2.99  72.9 10.4 .505 .746 5.61 .639 .695 .645",
    "no-pdg": "1.0 0.82 .037 .119 0.02  2.0 0.42 .026 .042 0.08 .011 .008 .007",
    "seg": "40.6 8.31 .385 .585 3.66  84.8 11.8 .595 .867 7.43 .783 .830 .796",
    "gold-10": "23.5 .439  33.5 .557",
    "gold-15": "28.1 .490  65.5 .708",
    "gold-20": "30.8 .506  74.6 .757",
    "gold-25": "34.7 .524  71.0 .764",
}


def published(name: str) -> dict[str, str]:
    keys = BOTH.values() if name in TRUE_PAIRS else [*GENERATOR.values(), *EXTRACTOR.values()]
    values = [f"0{value}" if value[0] == "." else value for value in PUBLISHED.get(name, "").split()]
    return dict(zip(keys, values, strict=bool(values)))


def find_runs(folder: Path) -> dict[str, list[Path]]:
    """Each system's files, lowest seed first."""
    runs: dict[str, list[tuple[int, Path]]] = {name: [] for name in LABELS}
    for path in folder.glob("*.jsonl.gz"):
        parts = re.fullmatch(r"(.+?)(?:\.seed(\d+))?\.jsonl\.gz", path.name)
        if parts and parts[1] in runs:
            runs[parts[1]].append((int(parts[2] or 1), path))
        else:
            log.warning("%s: skipped, as it is named after no system", path)
    if not any(runs.values()):
        raise UserError(f"holds no NAME.jsonl.gz, with NAME one of {', '.join(LABELS)}", folder)
    return {name: [path for _, path in sorted(found)] for name, found in runs.items() if found}


def cheap_scores(outputs: Outputs) -> dict[str, Any]:
    return score_answers(outputs.answers, outputs.data, outputs.split, full=False)


def cached_scores(path: Path, outputs: Outputs, java: bool) -> Scores:
    """Scores are kept beside the outputs until those change, or until missing ones may be had."""
    cache = path.with_name(path.name.removesuffix(".jsonl.gz") + ".scores.json")
    stamp = f"{__version__} {hashlib.sha256(path.read_bytes()).hexdigest()}"
    scores = json.loads(cache.read_text(encoding="utf-8")) if cache.exists() else {}
    if scores.get("outputs") != stamp or (java and "unavailable" in scores):
        log.info("scoring %s", path)
        # The paper gives the slow metrics neither for several references nor with chrF++.
        needed = {ending: corpus for ending, corpus in corpora(outputs.paired).items() if ending}
        scores = cheap_scores(outputs) | nested_e2e_scores(needed, java) | {"outputs": stamp}
        write(cache, json.dumps(scores, indent=2))
    return scores


def beside_published(
    title: str, names: Sequence[str], columns: dict[str, str], scores: dict[str, Scores]
) -> Table:
    rows = []
    for name in names:
        ours, theirs = flatten(scores.get(name, {})), published(name)
        if ours:
            ours["extractor_bleu"] = 100 * ours["e2e_extractor.BLEU"]
        cells = [
            (show(key, ours[key]) if ours else "not run") + (f" ({theirs[key]})" if key in theirs else "")
            for key in columns.values()
        ]
        rows.append([LABELS[name], *cells])
    return Table(title, ["System", *columns], rows)


def seed_table(seeds: dict[str, list[Scores]]) -> Table:
    """The headline scores; with several seeds, their mean and standard deviation."""

    def cell(key: str, values: list[float]) -> str:
        return show(key, fmean(values)) + (f" ± {show(key, stdev(values))}" if values[1:] else "")

    rows = [
        [LABELS[name], str(len(runs)), *(cell(key, [run[key] for run in runs]) for key in TITLES)]
        for name, runs in seeds.items()
    ]
    title = "Both protocols (mean ± standard deviation over seeds)"
    return Table(title, ["System", "Seeds", *TITLES.values()], rows)


def bootstrap_table(runs: dict[str, list[Path]], outputs: dict[Path, Outputs]) -> Table:
    """Each run of EGD against the run of DL with the same seed."""
    rows = []
    for name in EGDS:
        for path in runs.get(name, []):
            ending = path.name.removeprefix(name)
            if (baseline := path.with_name("dl" + ending)) in outputs:
                ours, theirs = (entry_tallies(outputs[one].paired) for one in (path, baseline))
                cells = [
                    "{} [{}, {}]".format(
                        *(show(key, value, "+") for value in paired_bootstrap(ours[key], theirs[key]))
                    )
                    for key in TITLES
                ]
                rows.append([LABELS[name], re.sub(r"\D", "", ending) or "1", *cells])
    title = "Difference from DL (95% paired bootstrap interval, 1,000 resamples of the entries)"
    return Table(title, ["System", "Seed", *TITLES.values()], rows)


def case_study(systems: dict[str, Outputs]) -> Table:
    """The first entry with three triples, or the nearest to that: chosen without looking at any output."""
    entries = [answer.entry for answer in next(iter(systems.values())).paired]
    at = min(range(len(entries)), key=lambda at: abs(len(entries[at].triples) - 3))

    def listed(triples: Triples, mark: str = "") -> list[str]:
        return [mark + literal(f"({', '.join(triple)})") + mark for triple in triples]

    rows = [["Reference", literal(entries[at].texts[0]), "<br>".join(listed(entries[at].triples))]]
    for name, outputs in systems.items():
        answer = outputs.paired[at]
        right, invented, missing = match(answer.extractions[0], answer.entry.triples)
        marked = listed(right) + listed(invented, "**") + listed(missing, "~~")
        rows.append([LABELS[name], literal(answer.description), "<br>".join(marked)])
    header = ["System", "Text from the triples", "Triples from the text (**invented**, ~~missing~~)"]
    return Table(f"Case study: the first entry with {len(entries[at].triples)} triples", header, rows)


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", " ".join(text.split()))


def figures(systems: dict[str, Outputs], out: Path) -> Iterator[str]:
    """Draw the systems that the paper draws, or all if none of those was run."""

    def chosen(*names: str) -> dict[str, Outputs]:
        return {LABELS[name]: systems[name] for name in [one for one in names if one in systems] or systems}

    sizes = {name: scores_by_size(one.paired) for name, one in chosen("pdg", "dl", *EGDS, "seg").items()}
    write(out / "by-size.svg", size_chart(sizes, ["bleu_paper", "f1_paper"]))
    yield "### Scores by triple count\n\n![BLEU and F1 by the number of triples](by-size.svg)"
    errors = {name: errors_by_relation(one.paired) for name, one in chosen("pdg", "dl", *EGDS).items()}
    write(out / "by-relation.svg", relation_chart(errors))
    yield "### Errors by relation\n\n![False positives and false negatives by relation](by-relation.svg)"


def write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def write_tables(folder: Path, out: Path, java: bool) -> None:
    runs = find_runs(folder)
    outputs = {path: load_outputs(path) for paths in runs.values() for path in paths}
    check_comparable({path.name: one for path, one in outputs.items()})
    if not next(iter(outputs.values())).paired:
        raise UserError("the outputs have no references; evaluate on paired data", folder)
    systems = {name: outputs[first] for name, (first, *_) in runs.items()}
    scores = {name: cached_scores(first, outputs[first], java) for name, (first, *_) in runs.items()}
    seeds = {name: [scores[name], *(cheap_scores(outputs[one]) for one in runs[name][1:])] for name in runs}

    tables = [
        beside_published("Generator, paper protocol", list(SYSTEMS), GENERATOR, scores),
        beside_published(
            "Extractor: flat output, and whole triples per example", list(SYSTEMS), EXTRACTOR, scores
        ),
        beside_published("A few true pairs instead of PDG", ["pdg", *TRUE_PAIRS], BOTH, scores),
        seed_table(seeds),
        bootstrap_table(runs, outputs),
    ]
    sections = [
        f"Each cell is our score on the first seed, with the published one in brackets ({SOURCE}).",
        *(table.as_markdown() for table in tables if table.rows),
        *figures(systems, out),
        case_study(systems).as_markdown(),
        *(f"`{note}`" if note.startswith("Signature") else f"{note}." for note in notes(scores)),
    ]
    write(out / "tables.md", "\n\n".join(sections))
    write_report(
        {LABELS[name]: one for name, one in systems.items()},
        {LABELS[name]: one for name, one in scores.items()},
        out / "report.html",
    )
    log.info("wrote tables.md, by-size.svg, by-relation.svg and report.html in %s", out)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of files written by `egd evaluate --outputs`")
    parser.add_argument("--out", type=Path, help="the folder to write in (default: the same)")
    parser.add_argument("--no-java", dest="java", action="store_false", help="skip METEOR, ROUGE_L and CIDEr")
    args = parser.parse_args(argv)
    try:
        write_tables(args.folder, args.out or args.folder, args.java)
    except (UserError, OSError) as error:
        print(f"tables.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("fairseq_egd").setLevel(logging.INFO)
    gc.disable()  # collecting would walk millions of cached counts again and again, and free none
    sys.exit(main())
