"""Writing extracted triples as they come: JSON Lines, TSV, N-Triples or Turtle."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO
from urllib.parse import quote

from fairseq_egd.formats.grids import FORMULA_START
from fairseq_egd.kb.datatypes import XSD, is_valid
from fairseq_egd.kb.terms import (
    BLANK,
    IRI,
    WEB_ADDRESS,
    datatype_in,
    iri,
    literal,
    literal_parts,
    term_name,
    typed_like,
    whole_characters,
)
from fairseq_egd.kb.triples import Triple, clean_entity, with_bracketed_iris

OUTPUT_FORMATS = ("jsonl", "tsv", "nt", "ttl")
NEW_NAMESPACE = "urn:egd:"

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_WITH_EXPONENT = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]+")  # `1E5` may be a code


def json_line(row: Mapping[str, Any]) -> str:
    """One row on one line, even for readers that also break lines at Unicode's separators."""
    line = json.dumps(row, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda separator: f"\\u{ord(separator[0]):04x}", line)


def _resource(name: str, kind: str) -> str:
    if IRI.fullmatch(name) or (kind == "entity" and BLANK.fullmatch(name)):
        return name
    if kind == "entity" and WEB_ADDRESS.fullmatch(name):
        return iri(name)
    local = term_name(name).replace(" ", "_")
    escaped = re.sub(r"[^\w,.()'-]+", lambda characters: quote(characters[0], safe=""), local)
    return f"<{NEW_NAMESPACE}{kind}:{escaped}>"


def _valid_literal(name: str, value: str, suffix: str) -> str:
    """A knowledge base may itself hold a literal that its datatype does not allow."""
    if not IRI.fullmatch(f"<{(datatype := datatype_in(suffix))}>"):
        return literal(value, suffix if suffix.startswith("@") else "")
    if is_valid(value, datatype):
        return literal(value, f"^^<{datatype}>")
    return typed_like(term_name(name) if value.strip() else value, suffix)


def _value(name: str) -> str:
    if parts := literal_parts(name):
        return _valid_literal(name, *parts)
    for datatype in ("date", "integer", "decimal", *["double"] * bool(_WITH_EXPONENT.fullmatch(name))):
        if is_valid(name, XSD + datatype):
            is_code = datatype != "date" and re.match("0[0-9]", name)  # a number would lose the zero
            return literal(name, "" if is_code else f"^^<{XSD}{datatype}>")
    if name.startswith('"'):
        return literal(clean_entity(name))
    return _resource(name, "entity")


def rdf_terms(triple: Triple) -> Triple:
    """Valid N-Triples terms for any spelled triple. Names that are not terms get IRIs made from them."""
    head, relation, tail = with_bracketed_iris(Triple(*map(whole_characters, triple)))
    return Triple(_resource(head, "entity"), _resource(relation, "relation"), _value(tail))


def safe_cell(cell: str) -> str:
    return f"'{cell}" if FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell) else cell


class TripleWriter:
    """Writes one output an input, and keeps nothing."""

    def __init__(self, stream: TextIO, to: str) -> None:
        self._stream, self._to, self._written = stream, to, 0
        self._table = csv.writer(stream, dialect="excel-tab", lineterminator="\n")
        self._quoted_table = csv.writer(
            stream, dialect="excel-tab", lineterminator="\n", quoting=csv.QUOTE_ALL
        )
        if to == "tsv":
            self._table.writerow((*Triple._fields, "id"))

    def write(self, triples: Iterable[Triple], id: Any = None, **details: Any) -> None:
        """Write one input's spelled triples. Only JSON Lines has room for `details`, such as the text."""
        self._written += 1
        triples = list(triples)
        name = str(self._written if id is None else id)
        if self._to == "jsonl":
            print(
                json_line({**({} if id is None else {"id": id}), "triples": triples, **details}),
                file=self._stream,
            )
        elif self._to == "tsv":
            for triple in triples or [Triple("", "", "")]:
                cells = [safe_cell(cell) for cell in (*triple, name)]
                # The csv module would leave a lone carriage return unquoted.
                (self._quoted_table if "\r" in "".join(cells) else self._table).writerow(cells)
        else:
            print("#", " ".join(whole_characters(name).split()), file=self._stream)
            self._write_rdf([rdf_terms(triple) for triple in triples])

    def _write_rdf(self, triples: list[Triple]) -> None:
        subjects: dict[str, list[str]] = {}
        for head, relation, tail in triples:
            subjects.setdefault(head, []).append(f"{relation} {tail}")
        for head, statements in subjects.items():
            joint = " ;\n    " if self._to == "ttl" else f" .\n{head} "
            print(head, joint.join(statements), ".", file=self._stream)
