"""What growing gives back, and its files."""

import csv
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.formats.python_objects import as_frame, as_graph
from fairseq_egd.formats.writing import TripleWriter, json_line, safe_cell
from fairseq_egd.grow.facts import NewFact
from fairseq_egd.grow.provenance import check_base, statements_of
from fairseq_egd.grow.review import write_review
from fairseq_egd.kb.terms import literal_parts
from fairseq_egd.kb.triples import Triple

OUTPUT_SUFFIXES = (".jsonl", ".csv", ".ttl", ".nt")
COLUMNS = (
    *Triple._fields,
    "confidence",
    "conflicts",
    "mentions",
    "file",
    "page",
    "line",
    "sentence",
    "evidence",
)


@dataclass(frozen=True)
class Growth:
    facts: tuple[NewFact, ...]  # the surest first; given decisions, only those that were accepted
    undecided: tuple[NewFact, ...]  # what the review page shows
    rejected: int
    relations: Mapping[str, str]  # the KB's spelling of each, for corrections
    unreadable: tuple[str, ...] = ()  # each file with the cause

    @property
    def triples(self) -> list[Triple]:
        """Spelled as the KB spells them."""
        return [fact.triple for fact in self.facts]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row a fact."""
        return as_frame(map(_cells, self.facts), COLUMNS)

    def to_graph(self, base: str | None = None) -> Any:
        """An rdflib Graph of the facts and their provenance. New entities get IRIs under `base`."""
        check_base(base)
        return as_graph(statement for fact in self.facts for statement in statements_of(fact, base))

    def write(self, path: str | Path, base: str | None = None) -> None:
        """Whole or not at all, in the format that the name ends in."""
        check_output(path := Path(path), base)
        writers: dict[str, Callable[[TextIO], Any]] = {
            ".jsonl": lambda file: file.writelines(json_line(fact.as_row()) + "\n" for fact in self.facts),
            ".csv": self._write_table,
            ".ttl": lambda file: self._write_rdf(TripleWriter(file, "ttl"), base),
            ".nt": lambda file: self._write_rdf(TripleWriter(file, "nt"), base),
        }
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            writers[path.suffix.lower()](file)

    def write_review(self, path: str | Path) -> None:
        write_review([fact.as_row() for fact in self.undecided], self.relations, Path(path))

    def _write_rdf(self, writer: TripleWriter, base: str | None) -> None:
        for fact in self.facts:
            writer.write(statements_of(fact, base), " | ".join(fact.names))

    def _write_table(self, file: TextIO) -> None:
        file.write("\ufeff")  # without it, Excel garbles all but ASCII
        table = csv.writer(file)
        table.writerow(COLUMNS)
        for fact in self.facts:
            row = dict(zip(COLUMNS, _cells(fact), strict=True))
            row |= {"tail": fact.names.tail} if literal_parts(fact.triple.tail) else {}
            # Neo4j takes a backslash before a quote for an escape, so the JSON has none.
            evidence = json.dumps(row["evidence"], ensure_ascii=False)
            row["evidence"] = re.sub(r'\\([\\"])', lambda escaped: f"\\u{ord(escaped[1]):04x}", evidence)
            row["conflicts"] = " | ".join(fact.conflicts)
            table.writerow(safe_cell(cell) if isinstance(cell, str) else cell for cell in row.values())


def check_output(path: Path, base: str | None) -> None:
    check_base(base)
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UserError(f"the output's name must end in one of {', '.join(OUTPUT_SUFFIXES)}", path)


def _cells(fact: NewFact) -> tuple[Any, ...]:
    evidence = [one._asdict() for one in fact.evidence]
    return *fact.triple, fact.confidence, list(fact.conflicts), len(evidence), *fact.evidence[0][:4], evidence
