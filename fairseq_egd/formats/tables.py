"""A table's rows as triples, texts or slot-value records."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fairseq_egd.errors import UserError
from fairseq_egd.formats.gathered import Gathered
from fairseq_egd.formats.grids import Grid, Row, UnknownLayout, check_width, padded
from fairseq_egd.formats.headers import PARTS, find_header, heading, is_edge_list
from fairseq_egd.formats.layouts import Layout, layout_of
from fairseq_egd.formats.neo4j import Neo4jReader, neo4j_header
from fairseq_egd.formats.options import Expect, ReadOptions
from fairseq_egd.formats.query_results import as_plain_table
from fairseq_egd.formats.rdf_tables import as_ntriples, is_rdf, take_labels
from fairseq_egd.formats.slots import parse_slots, slot_triples
from fairseq_egd.formats.table_values import Cell, plain_values
from fairseq_egd.kb.triples import Entry, Triple, Triples

log = logging.getLogger(__name__)

_TOTAL = re.compile(r"(?:grand )?totals?|sum")
_FENCE = "```"  # ends a table that was copied from Markdown


class TableReader:
    def __init__(
        self, options: ReadOptions, expect: Expect, skipped: Counter[str], gathered: Gathered
    ) -> None:
        self._options, self._expect, self._skipped, self._gathered = options, expect, skipped, gathered

    def read_sheets(self, sheets: Sequence[Grid]) -> Iterator[Entry | Triple]:
        """A sheet of another kind is passed over with a notice: it may be notes, or the texts."""
        unread = []
        headed = any(find_header(sheet.rows)[1] for sheet in sheets)
        for sheet in sheets:
            try:
                if headed and not find_header(sheet.rows)[1] and all(row.filled == 1 for row in sheet.rows):
                    raise UnknownLayout('its only column is not headed "text"', sheet.name)
                yield from self.read(sheet)
            except UnknownLayout as error:
                unread.append(error)
        refusal = unread.pop(0) if unread and len(unread) == len(sheets) else None
        for cause in unread:
            log.warning("skipped the sheet %s", cause)
        if refusal:
            raise refusal

    def read(self, grid: Grid) -> Iterator[Entry | Triple]:
        if grid.rows and grid.rows[-1].cells == [_FENCE]:
            grid = grid._replace(rows=grid.rows[:-1])
        if not grid.rows:
            return
        is_query = False
        if self._expect != "text" and not grid.verbatim:
            if (at := neo4j_header(grid)) is not None:
                Neo4jReader(self._gathered.graph, self._options, self._skipped).read_grid(grid, at)
                return
            if plain := as_plain_table(grid, self._options, self._gathered.labels, self._skipped):
                grid, is_query = plain, True
        layout = layout_of(grid, self._expect)
        self._skipped.update(["title rows"] * layout.titles)
        rows = self._checked_rows(layout, grid.name)
        if "head" in layout.columns:
            yield from self._triples(grid, layout, rows)
        elif "mr" in layout.columns:
            yield from _meaning_representations(layout, rows, grid.name)
        elif "name" in layout.columns and self._expect != "text":
            records = self._records(grid, layout, rows)
            # A query gives a subject one row for each combination of its values, so rows are no lists.
            yield from _facts_in(records) if is_query else records
        else:
            yield from (Entry((), *_texts_and_id(layout, row)) for row in rows)

    def _checked_rows(self, layout: Layout, name: str) -> list[Row]:
        """Each with a cell for every column."""
        columns = layout.columns
        width = len(layout.header) or max(columns.values()) + 1
        needed = max(columns.get(part, 0) for part in PARTS) + 1
        rows = list(layout.rows)
        for at, row in enumerate(rows):
            if len(row.cells) != width:
                check_width(row, width, name)
                if 1 < len(row.cells) < needed:
                    raise UserError(f"{len(row.cells)} cells where {width} are expected", name, row.line)
                rows[at] = Row(row.line, padded(row, width))
        return rows

    def _values(self, grid: Grid, cells: list[Cell]) -> list[str]:
        if grid.verbatim or self._expect == "text":
            return [value for _, _, value in cells]
        return plain_values(cells, grid.name, self._options, self._skipped)

    def _triples(self, grid: Grid, layout: Layout, rows: list[Row]) -> Iterator[Entry | Triple]:
        """Rows that share an id or a text are one list; rows that share nothing are a flat graph."""
        head, relation, tail = (layout.columns[part] for part in PARTS)
        id_at, text_at = layout.columns.get("id"), layout.columns.get("text")
        values = self._values(grid, [(line, cells[relation], cells[tail]) for line, cells in rows])
        groups: dict[tuple[str, str], list[Triple]] = {}
        for (_, cells), value in zip(rows, values, strict=True):
            triple = Triple(str(cells[head]), str(cells[relation]), value)
            key = "" if id_at is None else str(cells[id_at]), "" if text_at is None else cells[text_at]
            if all(triple):
                groups.setdefault(key, []).append(triple)
            elif any(key) and not any(triple):
                groups.setdefault(key, [])
            elif value or not cells[tail]:  # one that stands for no value is counted already
                self._skipped["rows with an empty cell"] += 1
        if any(text or (id and len(triples) != 1) for (id, text), triples in groups.items()):
            for (id, text), triples in groups.items():
                yield Entry(tuple(triples), (text,) * bool(text), id or None)
            return
        flat = [triple for triples in groups.values() for triple in triples]
        if grid.verbatim or self._expect == "text":
            yield from flat
        elif is_rdf(flat, grid.query):
            self._gathered.rdf.read_ntriples(as_ntriples(flat, grid.name))
        elif is_edge_list(layout.header, layout.columns):
            self._gathered.graph.add_listed_edges(take_labels(flat, self._options, self._gathered.labels))
        else:
            yield from take_labels(flat, self._options, self._gathered.labels)

    def _records(self, grid: Grid, layout: Layout, rows: list[Row]) -> Iterator[Entry]:
        header, columns = layout.header, layout.columns
        name_at = columns["name"]
        naming = header[name_at] if heading(header[name_at]) == "name" else "name"
        if len(rows) > 1 and _is_total(rows[-1], name_at):
            self._skipped["rows of totals"] += 1
            rows = rows[:-1]
        others = [at for at in range(len(header)) if at not in map(columns.get, ("name", "id", "text"))]
        slots = [at for at in others if header[at]]
        if unheaded := sum(bool(row.cells[at]) for at in others if not header[at] for row in rows):
            self._skipped["cells in a column without a heading"] += unheaded
        values = iter(
            self._values(grid, [(line, header[at], cells[at]) for line, cells in rows for at in slots])
        )
        # Gephi's `Id, Label` only names the ends of an edge list.
        is_node_list = "id" in columns and heading(header[name_at]) == "label" and not slots
        for row in rows:
            name, facts = str(row.cells[name_at]), [(header[at], next(values)) for at in slots]
            texts, id = _texts_and_id(layout, row)
            if id and name:
                self._gathered.graph.add_listed_node(id, name)
            if not name and any(value for _, value in facts):
                raise UserError("the record has no name, so its facts have no subject", grid.name, row.line)
            triples = tuple(Triple(name, slot, value) for slot, value in facts if value)
            if not is_node_list:
                yield Entry(triples or (Triple(name, naming, name),) * bool(name), texts, id)


def _is_total(row: Row, name_at: int) -> bool:
    """A last row of figures under such a name; a company called Total has words too."""
    figures = (cell for at, cell in enumerate(row.cells) if at != name_at)
    return bool(_TOTAL.fullmatch(heading(row.cells[name_at]))) and not any(map(str.isalpha, "".join(figures)))


def _facts_in(records: Iterable[Entry]) -> Iterable[Triple]:
    return dict.fromkeys(fact for entry in records for fact in entry.triples if fact.head != fact.tail)


def _texts_and_id(layout: Layout, row: Row) -> tuple[tuple[str, ...], str | None]:
    text, id = layout.columns.get("text"), layout.columns.get("id")
    return () if text is None else (str(row.cells[text]),), None if id is None else str(row.cells[id])


def _meaning_representations(layout: Layout, rows: list[Row], name: str) -> Iterator[Entry]:
    records: dict[str, tuple[Triples, list[str]]] = {}  # each distinct one, with all its texts
    for row in rows:
        record = row.cells[layout.columns["mr"]]
        try:
            if record not in records:
                records[record] = slot_triples(parse_slots(record)), []
        except UserError as error:
            raise UserError(str(error), name, row.line) from None
        records[record][1].extend(_texts_and_id(layout, row)[0])
    return (Entry(triples, tuple(texts)) for triples, texts in records.values())
