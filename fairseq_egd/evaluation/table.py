"""Scores laid out as tables, one row a system, for the terminal, the report and Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairseq_egd.evaluation.text import E2E_METRICS

Scores = Mapping[str, Any]


def _e2e(key: str) -> dict[str, str]:
    return {"E2E BLEU" if name == "BLEU" else name: f"{key}.{name}" for name in E2E_METRICS}


def _whole_triples(suffix: str) -> dict[str, str]:
    return {"Precision": f"precision{suffix}", "Recall": f"recall{suffix}", "F1": f"f1{suffix}"}


# For each table, its column headings and their keys in scores.json.
SECTIONS = {
    "Triples to text, multi-reference protocol": {"BLEU": "bleu", "chrF++": "chrf", **_e2e("e2e")},
    "Triples to text, paper protocol": {"BLEU": "bleu_paper", "chrF++": "chrf_paper", **_e2e("e2e_paper")},
    "Text to triples, micro average": _whole_triples(""),
    "Text to triples, per example": _whole_triples("_paper"),
    "Text to triples, as flat text": {"chrF++": "chrf_extractor", **_e2e("e2e_extractor")},
    "Round trips": {"F1 of triples (micro)": "round_trip_f1", "BLEU of texts": "round_trip_bleu"},
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def as_text(self) -> str:
        rows = [self.header, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
        return "\n  ".join([self.title, *lines])

    def as_markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join([f"### {self.title}", "", *(f"| {' | '.join(row)} |" for row in rows)])


def flatten(scores: Scores) -> dict[str, Any]:
    """Add nested scores under keys such as `e2e.NIST`."""
    nested = {key: inner for key, inner in scores.items() if isinstance(inner, dict)}
    return {**scores, **{f"{key}.{name}": inner[name] for key, inner in nested.items() for name in inner}}


def show(key: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return "unavailable"
    out_of_100 = "bleu" in key or "chrf" in key  # the E2E scorer's is written BLEU, and is out of 1
    return f"{value:{sign}.{1 if out_of_100 else 2 if key.endswith(('NIST', 'CIDEr')) else 3}f}"


def score_tables(systems: Mapping[str, Scores]) -> list[Table]:
    found = {name: flatten(scores) for name, scores in systems.items()}
    tables = []
    for title, section in SECTIONS.items():
        columns = {label: key for label, key in section.items() if all(key in one for one in found.values())}
        rows = [[name, *(show(key, one[key]) for key in columns.values())] for name, one in found.items()]
        tables += [Table(title, ["System", *columns], rows)] if columns else []
    return tables


def notes(systems: Mapping[str, Scores]) -> list[str]:
    """What was scored, what could not be and the signature, each said once."""
    lines = []
    for scores in systems.values():
        if scores["entries"]:
            lines.append(
                f"Scored against references: {scores['entries']:,} entries, {scores['texts']:,} texts"
            )
        if scores["skipped"]:
            lines.append(f"Skipped, except in round trips: {scores['skipped']:,} entries without references")
        lines += [scores["unavailable"]] if "unavailable" in scores else []
        lines.append(f"Signature: {scores['signature']}")
    return list(dict.fromkeys(lines))
