"""What kind of table a grid is: by its header, or else by what its columns hold."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fairseq_egd.formats.grids import Grid, Row, UnknownLayout, filled_cells, mostly
from fairseq_egd.formats.headers import (
    PARTS,
    Columns,
    declares_relation,
    find_header,
    heading,
    subject_column,
)
from fairseq_egd.formats.options import Expect
from fairseq_egd.kb.terms import term_name

log = logging.getLogger(__name__)

ADVICE = "head the columns subject, relation and object, or head the column that each row is about name"
SAMPLED = 1000  # rows, which are plenty to show what a column holds
_MANY_ROWS = 20  # with fewer, a fact often shares nothing with the others
_MEASURE = re.compile(r"[-+]?[\d.,:/ -]*\d(?:[eE][-+]?\d+)?|(?:un)?directed|mutual", re.IGNORECASE)
_EDGE_DETAIL = re.compile(r"weight|colou?r|date|time|timestamp|count|score|key|distance|cost")
_HEADING = re.compile(r"\??[^\W\d]+(?:[ .-][^\W\d]+){0,2}(?: ?\d|\(\w+\))?")  # up to three words
_RELATION = re.compile(r"[^\W\dA-Z].*|P\d+|\w+_\w+|[A-Z]{4,}|/.*")  # birthPlace, P19, ACTED_IN, /film/genre


class Layout(NamedTuple):
    header: list[str]  # empty if there is none
    columns: Columns
    titles: int  # how many rows stand above
    rows: list[Row]


def layout_of(grid: Grid, expect: Expect) -> Layout:
    at, columns = find_header(grid.rows)
    if not columns:
        layout = _without_known_header(grid, expect)
    else:
        layout = _below(grid, at, columns)
        classed = "relation" in columns and not declares_relation(layout.header[columns["relation"]])
        if classed and "text" in columns and expect != "triples":  # texts, with a class under `label`
            return layout._replace(columns={role: at for role, at in columns.items() if role not in PARTS})
        if expect == "triples" and columns.keys() <= {"text", "id"}:
            columns.update(subject_column(layout.header))
    line = grid.rows[layout.titles].line
    if expect == "text":
        if "text" not in layout.columns:
            raise UnknownLayout('no column is headed "text"', grid.name, line)
    elif "head" in layout.columns:
        _check_relation(layout, grid.name, line)
    elif expect == "triples" and not layout.columns.keys() & {"mr", "name"}:
        raise UnknownLayout("no columns are headed subject, relation and object", grid.name, line)
    return layout


def _below(grid: Grid, at: int, columns: Columns) -> Layout:
    return Layout(grid.rows[at].cells, columns, at, grid.rows_below(at))


def holds_relations(rows: Sequence[Row], at: int) -> bool:
    """Whether a column's cells are spelled as relations are, rather than as names or values."""
    cells = filled_cells(rows[:SAMPLED], at)
    return mostly(_RELATION.fullmatch, [term_name(f"<{c.strip('<>')}>") if "://" in c else c for c in cells])


def _check_relation(layout: Layout, name: str, line: int) -> None:
    """An edge list's weight, time or direction is no relation."""
    at = layout.columns.get("relation")
    word = heading(layout.header[at]) if layout.header and at is not None else ""
    cells = [] if at is None else filled_cells(layout.rows[:SAMPLED], at)
    is_detail = _EDGE_DETAIL.fullmatch(word) or mostly(_MEASURE.fullmatch, cells) or layout.rows and not cells
    if at is None or not declares_relation(word) and (is_detail or not word and _links_heads(layout, cells)):
        held = f" (expected one, but found {cells[0][:40]!r})" if cells else ""
        advice = "add one headed relation" if layout.header else ADVICE
        raise UnknownLayout(f"no column holds a relation{held}; {advice}", name, line)


def _links_heads(layout: Layout, middle: Sequence[str]) -> bool:
    """Whether rows without a header are `source, target, weight`."""
    heads, tails = (filled_cells(layout.rows[:SAMPLED], layout.columns[part]) for part in ("head", "tail"))
    return mostly(_MEASURE.fullmatch, tails) and len({*middle} & {*heads}) > len({*middle}) / 2


def _without_known_header(grid: Grid, expect: Expect) -> Layout:
    rows = grid.rows
    if expect != "triples" and all(row.filled == 1 for row in rows):
        return Layout([], {"text": next(at for at, cell in enumerate(rows[0].cells) if cell)}, 0, rows)
    if expect == "text":
        raise UnknownLayout('no column is headed "text"', grid.name, rows[0].line)
    start = _first_row(rows)
    first, headed = rows[start], _below(grid, start, {})
    filled = [at for at, cell in enumerate(first.cells) if cell]
    says_relation = len(filled) == 3 and _says_relation(first.cells[filled[1]])
    columns = {} if says_relation else subject_column(first.cells)
    if columns and headed.rows and (len(filled) != 3 or _stands_alone(first, headed.rows)):
        return headed._replace(columns=columns)
    if len(filled) != 3:
        cause = f"expected 3 columns but found {len(filled)}; {ADVICE}"
        raise UnknownLayout(cause, grid.name, first.line)

    columns = dict(zip(PARTS, filled, strict=True))
    shown = " | ".join(first.cells[at] for at in filled)
    if headed.rows and _stands_alone(first, headed.rows):
        relations = filled_cells(headed.rows, filled[1])
        repeated = len(set(relations)) < len(relations)
        if grid.query or _is_header(first, headed.rows, filled, says_relation, repeated):
            if not says_relation and not holds_relations(headed.rows, filled[1]):
                cause = f"{shown!r} looks like a header, but no column holds a relation; {ADVICE}"
                raise UnknownLayout(cause, grid.name, first.line)
            advice = "if it is a fact, put the header subject, relation, object above it"
            log.warning("%s:%d: taking %r for the header; %s", grid.name, first.line, shown, advice)
            return headed._replace(columns=columns)
        if repeated and all(_HEADING.fullmatch(first.cells[at]) for at in filled):
            advice = "if it is a header, name the columns subject, relation and object"
            log.warning("%s:%d: reading %r as a fact; %s", grid.name, first.line, shown, advice)
    return Layout([], columns, start, rows[start:])


def _first_row(rows: Sequence[Row]) -> int:
    """The first that is no title, which has one cell, nor an export's detail such as `Date:, 2024`."""
    is_title = (row.filled == 1 or row.filled == 2 and row.cells[0].endswith(":") for row in rows)
    return next((at for at, title in enumerate(is_title) if not title), 0)


def _says_relation(cell: str) -> bool:
    return len(cell) > 1 and declares_relation(cell)  # a letter is as likely a toy relation


def _stands_alone(first: Row, rows: Sequence[Row]) -> bool:
    """A fact nearly always shares a name or its relation with another; a header shares nothing."""
    own = set(first.cells) - {""}
    return all(own.isdisjoint(row.cells) for row in rows)


def _is_header(
    first: Row, rows: Sequence[Row], filled: list[int], says_relation: bool, repeated: bool
) -> bool:
    """Whether a row that stands alone is a few words in one style, and no other row is like it."""

    def is_worded(row: Row) -> bool:
        cells = [row.cells[at] for at in filled if at < len(row.cells)]
        return all(map(_HEADING.fullmatch, cells)) and len({cell[0].isupper() for cell in cells}) == 1

    if not is_worded(first):
        return False
    if says_relation or all("://" in cell for cell in filled_cells(rows, filled[0])):
        return True
    if repeated and not any(map(is_worded, rows)):
        return True
    uses = Counter(cell for row in rows for cell in row.cells if cell)
    return len(rows) >= _MANY_ROWS and all(any(uses[cell] > 1 for cell in row.cells) for row in rows)
