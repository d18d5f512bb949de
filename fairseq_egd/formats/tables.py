"""CSV and TSV as people save them: triples, texts, or slot-value records."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import MAX_LINE_CHARACTERS, Expect
from fairseq_egd.formats.rows import PART_NAMES
from fairseq_egd.formats.slots import parse_slots, slot_triples
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.triples import Entry, Triple, Triples

log = logging.getLogger(__name__)

FORMULA_START = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet runs such a cell unless an apostrophe leads it

_PARTS = ("head", "relation", "tail")
_ROLES = {
    **{name: part for part, names in zip(_PARTS, PART_NAMES, strict=True) for name in names},
    **dict.fromkeys(("text", "texts", "sentence", "ref", "reference"), "text"),
    **{name: name for name in ("mr", "id", "name")},
}
_ROWS_SEARCHED = 30  # for the delimiter and the header


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def plain_cell(written: str) -> str:
    cell = written.strip()
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def _rows(lines: Sequence[str], name: str, delimiter: str, quoted: bool, strict: bool) -> Iterator[_Row]:
    """The rows that are not empty, each with the line it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [plain_cell(cell) for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"broken quoting ({error}); close the quote, and double any quote inside a cell"
        raise UserError(cause, name, line) from None


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """The column of each role, if these cells are a header."""
    columns: dict[str, int] = {}
    words = [cell.lower().strip("?#:* ") for cell in cells]
    for word in sorted(set(words) & _ROLES.keys(), key=list(_ROLES).index):  # "subject" before "source"
        columns.setdefault(_ROLES[word], words.index(word))
    filled = [at for at, cell in enumerate(cells) if cell]
    parts = [part for part in _PARTS if part in columns]
    if len(parts) == 2 and len(filled) == 3:  # the third column can only be the third part
        (missing,), (column,) = set(_PARTS) - set(parts), set(filled) - {columns[part] for part in parts}
        return {part: columns[part] for part in parts} | {missing: column}
    if len(parts) == 3:
        return columns
    columns = {role: at for role, at in columns.items() if role not in _PARTS}
    is_fact = len(filled) == 3 and columns == {"name": filled[1]}  # as in `Q1, name, Paris`
    return {} if is_fact or columns.keys() == {"id"} else columns


def _header(rows: Sequence[_Row]) -> tuple[int, dict[str, int]]:
    """Where the header is and its columns, or -1. Only narrower rows, such as a title, may stand above."""
    widest = 0
    best: tuple[int, dict[str, int]] = -1, {}
    for at, row in enumerate(rows[:_ROWS_SEARCHED]):
        if row.filled > widest or widest == 1:
            best = max(best, (at, _columns(row.cells)), key=lambda header: len(header[1]))
        widest = max(widest, row.filled)
    return best


def _parse(source: Source, usual: str) -> list[_Row]:
    lines = [line for _, line in source.lines()]

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = list(islice(_rows(lines, source.name, delimiter, True, False), _ROWS_SEARCHED))
        at, columns = _header(rows)
        widths = [row.filled for row in (rows[at : at + 1] if columns else rows)]
        return len(columns), widths.count(3), sum(width > 1 for width in widths)

    if lines and (declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):
        delimiter, lines[0] = declared[1], ""
    else:
        delimiter = max((usual, "\t", ",", ";", "|"), key=fit)
    if delimiter != "\t":
        return list(_rows(lines, source.name, delimiter, True, True))
    with suppress(UserError):
        return list(_rows(lines, source.name, delimiter, True, True))
    # Spreadsheets quote the cells of a TSV file and scripts do not, so there a quote is part of a name.
    return list(_rows(lines, source.name, delimiter, False, True))


def _assume_columns(rows: list[_Row], name: str, expect: Expect) -> tuple[int, dict[str, int]]:
    """Where the data starts in a table without a header, and its columns."""
    if expect != "triples" and all(row.filled == 1 for row in rows):
        return 0, {"text": next(at for at, cell in enumerate(rows[0].cells) if cell)}
    if expect == "text":
        raise UserError('no column is headed "text"', name, rows[0].line)
    start = next((at for at, row in enumerate(rows) if row.filled > 1), 0)
    filled = [at for at, cell in enumerate(rows[start].cells) if cell]
    if len(filled) != 3:
        cause = f"expected 3 columns but found {len(filled)}; head them subject, relation and object"
        raise UserError(cause, name, rows[start].line)
    first = [rows[start].cells[at] for at in filled]
    relations = Counter(row.cells[filled[1]] for row in rows if len(row.cells) > filled[1])
    if relations[first[1]] == 1 and len(relations) < len(rows):
        advice = "if it is a header, name the columns subject, relation and object"
        log.warning("%s:%d: reading %r as a fact; %s", name, rows[start].line, " | ".join(first), advice)
    return start, dict(zip(_PARTS, filled, strict=True))


def _triple_records(rows: list[dict[str, str]], skipped: Counter[str]) -> Iterator[Entry | Triple]:
    """Rows that share an id or a text are one list; rows that share nothing are a flat graph."""
    groups: dict[tuple[str, str], list[Triple]] = {}
    for row in rows:
        triple = Triple(*(row[part] for part in _PARTS))
        key = row.get("id", ""), row.get("text", "")
        if all(triple):
            groups.setdefault(key, []).append(triple)
        elif any(key) and not any(triple):
            groups.setdefault(key, [])
        else:
            skipped["rows with an empty cell"] += 1
    listed = any(text or (id and len(triples) != 1) for (id, text), triples in groups.items())
    for (id, text), triples in groups.items():
        yield from [Entry(tuple(triples), (text,) * bool(text), id or None)] if listed else triples


def read_table(source: Source, usual: str, expect: Expect, skipped: Counter[str]) -> Iterator[Entry | Triple]:
    """Read a table whose delimiter is probably `usual`."""
    rows = _parse(source, usual)
    if not rows:
        return
    at, columns = _header(rows)
    header = rows[at].cells if columns else []
    start, columns = (at + 1, columns) if columns else _assume_columns(rows, source.name, expect)
    if titles := start - bool(header):
        skipped["title rows"] += titles
    if expect == "text" and "text" not in columns:
        raise UserError('no column is headed "text"', source.name, rows[at].line)
    if expect == "triples" and not columns.keys() & {"head", "mr", "name"}:
        raise UserError("no columns are headed subject, relation and object", source.name, rows[at].line)

    width = len(header) or max(columns.values()) + 1
    facts: list[dict[str, str]] = []
    records: dict[str, tuple[Triples, list[str]]] = {}  # each distinct one, with all its texts
    for line, cells in rows[start:]:
        if cells == header:
            continue  # joined files repeat it
        try:
            if any(cells[width:]):
                raise UserError(f"{len(cells)} cells where {width} are expected; quote any with a delimiter")
            if "head" in columns and len(cells) <= max(columns[part] for part in _PARTS) and len(cells) > 1:
                raise UserError(f"{len(cells)} cells where {width} are expected")
            cells = cells + [""] * (width - len(cells))
            row = {role: cells[column] for role, column in columns.items()}
            texts = (row["text"],) if "text" in row else ()
            if "head" in row:
                facts.append(row)
            elif "mr" in row:
                if row["mr"] not in records:
                    records[row["mr"]] = slot_triples(parse_slots(row["mr"])), []
                records[row["mr"]][1].extend(texts)
            elif "name" in row and expect != "text":
                others = {columns.get("id"), columns.get("text")}
                slots = [pair for at, pair in enumerate(zip(header, cells, strict=False)) if at not in others]
                yield Entry(slot_triples(slots), texts, row.get("id"))
            else:
                yield Entry((), texts, row.get("id"))
        except UserError as error:
            raise UserError(str(error), source.name, line) from None
    yield from _triple_records(facts, skipped)
    yield from (Entry(triples, tuple(texts)) for triples, texts in records.values())
