"""Fills in the report's template."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from fairseq_egd.evaluation.breakdown import errors_by_relation, scores_by_size
from fairseq_egd.evaluation.matching import match
from fairseq_egd.evaluation.outputs import Outputs
from fairseq_egd.evaluation.report import charts
from fairseq_egd.evaluation.system import Answer
from fairseq_egd.evaluation.table import Scores, Table, notes, score_tables, show
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.kb.triples import Triples


def write_report(systems: Mapping[str, Outputs], scores: Mapping[str, Scores], path: Path) -> None:
    """One page for systems that answered the same entries."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    first = next(iter(systems.values()))
    histories = {name: outputs.history for name, outputs in systems.items()}
    page = templates.get_template("page.html").render(
        data=first.data,
        split=first.split,
        tables=score_tables(scores),
        notes=notes(scores),
        breakdowns=[_sizes(systems), _relations(systems)] if first.paired else [],
        rounds=charts.round_chart(histories) if any(histories.values()) else None,
        examples=_examples(systems),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _sizes(systems: Mapping[str, Outputs]) -> tuple[str, Table]:
    found = {name: scores_by_size(outputs.paired) for name, outputs in systems.items()}
    rows = [
        [name, str(size), f"{scores['entries']:,}", *(show(key, scores[key]) for key in charts.TITLES)]
        for name, by_size in found.items()
        for size, scores in by_size.items()
    ]
    header = ["System", "Triples", "Entries", *charts.TITLES.values()]
    return charts.size_chart(found), Table("Scores by triple count", header, rows)


def _relations(systems: Mapping[str, Outputs]) -> tuple[str, Table]:
    found = {name: errors_by_relation(outputs.paired) for name, outputs in systems.items()}
    rows = [
        [relation, name, *(f"{count:,}" for count in errors[relation])]
        for relation in next(iter(found.values()))
        for name, errors in found.items()
    ]
    header = ["Relation", "System", "In the references", "False positives", "False negatives"]
    return charts.relation_chart(found), Table("Extraction errors of the commonest relations", header, rows)


def _examples(systems: Mapping[str, Outputs]) -> dict[str, Any]:
    """What page.js shows. Texts and triples repeat across systems, so each is stored once and numbered."""
    strings: dict[str, int] = {}

    def number(text: str) -> int:
        return strings.setdefault(text, len(strings))

    def numbers(triples: Triples) -> list[int]:
        return [number(" | ".join(triple)) for triple in triples]

    def said(answer: Answer) -> list[Any]:
        stated = answer.entry.triples
        marked = [match(triples, stated or triples) for triples in answer.extractions]
        lists = [[numbers(kind) for kind in kinds] for kinds in marked]
        return [number(answer.description), lists, [number(text) for text in answer.retold]]

    entries = []
    for at, answers in enumerate(zip(*(outputs.answers for outputs in systems.values()), strict=True), 1):
        entry = answers[0].entry
        title = number(f"Entry {at}" + ("" if entry.id is None else f" · {entry.id}"))
        texts = [number(text) for text in entry.texts]
        entries.append([title, numbers(entry.triples), texts, [said(answer) for answer in answers]])
    return {"systems": list(systems), "strings": list(strings), "entries": entries}
