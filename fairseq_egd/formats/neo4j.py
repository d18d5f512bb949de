"""Neo4j's files: the CSV that `neo4j-admin import` takes, and APOC's CSV and JSON exports."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.grids import Exact, Grid, UnknownLayout, check_width, padded
from fairseq_egd.formats.headers import ROWS_SEARCHED
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.property_graphs import Node, PropertyGraph
from fairseq_egd.formats.rows import load_json
from fairseq_egd.formats.table_values import plain_values

_FIELD = re.compile(r"(?P<key>.*?)(?::(?P<kind>\w+(?:\[\])?)(?:\((?P<space>[^()]*)\))?(?:\{.*\})?)?", re.S)
_EXPORTED = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_STRUCTURE = {*_EXPORTED.values()}
_TYPES = "int long float double boolean byte short char string point vector duration date time datetime"
_KINDS = {*_STRUCTURE, *_TYPES.upper().split(), "LOCALTIME", "LOCALDATETIME", "IGNORE", "ACTION", ""}
_NAME_KEYS = ("name", "title", "label", "fullname", "displayname")
_ARRAY_DELIMITER = ";"  # the import tool's default


class _Field(NamedTuple):
    key: str
    kind: str
    space: str


class _Found(NamedTuple):
    line: int
    node: Node
    labels: list[str]
    properties: list[tuple[str, str]]


def _field(cell: str) -> _Field:
    if cell.lower() in _EXPORTED:
        return _Field("", _EXPORTED[cell.lower()], "")
    parts = _FIELD.fullmatch(cell)
    assert parts
    return _Field(parts["key"], (parts["kind"] or "").upper(), parts["space"] or "")


def neo4j_header(grid: Grid) -> int | None:
    """Where the header is, if it is Neo4j's. `_id` alone is not enough: other databases write it too."""
    for at, row in enumerate(grid.rows[:ROWS_SEARCHED]):
        kinds = {_field(cell).kind.removesuffix("[]") for cell in row.cells if cell != "_id"}
        is_node = (
            "ID" in kinds and any(":ID" in cell for cell in row.cells) or {"_id", "_labels"} <= {*row.cells}
        )
        if kinds <= _KINDS and (is_node or kinds >= {"ID", "LABEL"} or kinds >= {"START_ID", "END_ID"}):
            return at
        if row.filled > 2:  # wider than a title
            break
    return None


def is_neo4j_item(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    keys = {"node": {"id"}, "relationship": {"label", "start", "end"}}.get(str(value.get("type")))
    return bool(keys and keys <= value.keys() and not value.keys() & {"text", "texts", "triples"})


def neo4j_items(document: Any) -> list[Any]:
    """The nodes and relationships of a JSON document, if it is an export in any of APOC's four shapes."""
    if isinstance(document, dict) and document and document.keys() <= {"nodes", "rels"}:
        groups = (group.values() if isinstance(group, dict) else group for group in document.values())
        document = [item for group in groups if isinstance(group, Iterable) for item in group]
    items = document if isinstance(document, list) else [document]
    return items if all(map(is_neo4j_item, items)) else []


class Neo4jReader:
    def __init__(self, graph: PropertyGraph, options: ReadOptions, skipped: Counter[str]) -> None:
        self._graph, self._options, self._skipped = graph, options, skipped

    def read_grid(self, grid: Grid, at: int) -> None:
        line, header = grid.rows[at]
        fields = list(map(_field, header))
        kinds = {field.kind for field in fields}
        if at == len(grid.rows) - 1:
            raise UserError(
                "a Neo4j header without rows; join it and its data into one file", grid.name, line
            )
        if "START_ID" in kinds and "TYPE" not in kinds:
            raise UnknownLayout("no column holds a relation; add one headed :TYPE", grid.name, line)
        self._skipped.update(["title rows"] * at)
        nodes = []
        for row in grid.rows_below(at):
            check_width(row, len(header), grid.name)
            filled = [pair for pair in zip(fields, padded(row, len(header)), strict=False) if pair[1]]
            given = {field.kind: Node(field.space, str(cell)) for field, cell in filled}
            properties = [
                (field.key, value)
                for field, cell in filled
                if field.key and field.kind not in _STRUCTURE and field.kind != "IGNORE"
                for value in _cell_values(cell, field.kind)
            ]
            if given.keys() >= {"START_ID", "TYPE", "END_ID"}:
                self._edge(given["START_ID"], given["TYPE"].id, given["END_ID"], len(properties))
            elif "ID" in given:
                labels = re.split("[;:]", ";".join(cell for field, cell in filled if field.kind == "LABEL"))
                # An id that is also the name, as under `name:ID`, outranks the other properties.
                named = [
                    (f.key, cell) for f, cell in filled if f.kind == "ID" and f.key.lower() in _NAME_KEYS
                ]
                nodes.append(_Found(row.line, given["ID"], labels, named + properties))
            else:
                self._skipped["rows with an empty cell"] += 1
        self._add_nodes(nodes, grid.name)

    def read_items(self, items: Iterable[tuple[int, Any]], name: str) -> None:
        """APOC's JSON objects, each after its line or number. An edge may bring its ends' properties."""
        nodes: dict[Node, _Found] = {}

        def node(line: int, item: Any) -> Node:
            found = Node("", str(item["id"]))
            if item.get("properties") or found not in nodes:
                properties = list(_json_properties(item.get("properties") or {}))
                nodes[found] = _Found(line, found, list(map(str, item.get("labels") or ())), properties)
            return found

        for line, item in items:
            try:
                if item["type"] == "node":
                    node(line, item)
                else:
                    start, end = node(line, item["start"]), node(line, item["end"])
                    self._edge(start, str(item["label"]), end, len(item.get("properties") or ()))
            except (KeyError, TypeError, AttributeError):
                raise UserError("expected a node or a relationship as APOC exports it", name, line) from None
        self._add_nodes(list(nodes.values()), name)

    def _edge(self, start: Node, relation: str, end: Node, properties: int) -> None:
        self._graph.add_edge(start, relation, end)
        if properties:
            self._skipped["properties of relationships"] += properties

    def _add_nodes(self, nodes: list[_Found], file: str) -> None:
        names = list(map(_name, nodes))
        facts = [
            [pair for pair in one.properties if pair != name] for one, name in zip(nodes, names, strict=True)
        ]
        cells = [(one.line, *pair) for one, some in zip(nodes, facts, strict=True) for pair in some]
        values = iter(plain_values(cells, file, self._options, self._skipped))
        for one, (_, name), some in zip(nodes, names, facts, strict=True):
            plain = [("type", label) for label in one.labels] + [(key, next(values)) for key, _ in some]
            self._graph.add_node(one.node, str(name), (pair for pair in plain if pair[1]))


def _name(found: _Found) -> tuple[str, str]:
    by_key = {key.lower().replace("_", ""): (key, value) for key, value in reversed(found.properties)}
    return next((by_key[key] for key in _NAME_KEYS if key in by_key), ("", ""))


def _cell_values(cell: str, kind: str) -> list[str]:
    if cell.startswith("[") and not kind:  # APOC writes a list as JSON
        with suppress(UserError):
            return [value for _, value in _json_properties({"": load_json(cell)})]
    values = [one.strip() for one in cell.split(_ARRAY_DELIMITER)] if kind.endswith("[]") else [cell]
    return list(map(Exact, values)) if kind.startswith(("FLOAT", "DOUBLE")) else values


def _json_properties(properties: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, given in properties.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, str):
                yield key, value.strip()
            elif value is not None:
                yield key, Exact(getattr(value, "written", None) or json.dumps(value, ensure_ascii=False))
