"""CSV and TSV as people save them: finding the delimiter, and telling quoting from stray quotes."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.grids import OUTPUT_HEADER, Grid, Row, plain_cell
from fairseq_egd.formats.headers import ROWS_SEARCHED, find_header
from fairseq_egd.formats.options import MAX_LINE_CHARACTERS
from fairseq_egd.formats.streams import Source

log = logging.getLogger(__name__)

_LINES_SEARCHED = 1000  # for the delimiter: room for long cells, and an end to a quote that never closes
_VARIABLES = re.compile(r"\?\w+(?:\t\?\w+)+\s*")  # the first line of SPARQL's TSV


def read_grid(source: Source, usual: str) -> Grid:
    """Read a table whose delimiter is probably `usual`."""
    lines, name = [line for _, line in source.lines()], source.name
    if not lines:
        return Grid(name, [])
    if lines[0].rstrip("\r\n").split("\t") == OUTPUT_HEADER:
        return Grid(name, _tab_rows(lines, name, trusted=True), verbatim=True)
    if _VARIABLES.fullmatch(lines[0]) and not any('\t"""' in line for line in lines):
        # Its quotes mark literals, unless a spreadsheet has saved it again and doubled them.
        return Grid(name, list(_rows(lines, name, "\t", quoted=False)), query=True)
    if declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE):
        delimiter, lines[0] = declared[1], ""
    else:
        delimiter = max((usual, "\t", ",", ";", "|"), key=lambda one: _fit(lines, name, one))
    if delimiter == "\t":
        return Grid(name, _tab_rows(lines, name), query=bool(_VARIABLES.fullmatch(lines[0])))
    rows = list(_rows(lines, name, delimiter))
    if line := _swallowing(rows, lines, delimiter):
        advice = "if the quote is part of a name, double it and put the cell in quotes"
        log.warning("%s:%d: a quoted cell takes in lines that look like rows; %s", name, line, advice)
    return Grid(name, rows)


def _rows(
    lines: Sequence[str], name: str, delimiter: str, quoted: bool = True, strict: bool = True
) -> Iterator[Row]:
    """The rows that are not empty, each with the line it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [plain_cell(cell) for cell in cells]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"broken quoting ({error}); close the quote, and double any quote inside a cell"
        raise UserError(cause, name, line) from None


def _fit(lines: Sequence[str], name: str, delimiter: str) -> tuple[int, int, int]:
    """How well this delimiter makes a table: by its header, its triples and its rows of several cells."""
    fits = []
    for quoted in (True, False) if delimiter == "\t" else (True,):
        some = _rows(lines[:_LINES_SEARCHED], name, delimiter, quoted, strict=False)
        rows = list(islice(some, ROWS_SEARCHED))
        at, columns = find_header(rows)
        widths = [row.filled for row in (rows[at : at + 1] if columns else rows)]
        fits.append((len(columns), widths.count(3), sum(width > 1 for width in widths)))
    return max(fits)


def _tab_rows(lines: Sequence[str], name: str, trusted: bool = False) -> list[Row]:
    """Spreadsheets quote the cells of a TSV file and scripts do not, so there a quote is part of a name."""
    with suppress(UserError):
        rows = list(_rows(lines, name, "\t"))
        if trusted or not _swallowing(rows, lines, "\t"):
            return rows
    return list(_rows(lines, name, "\t", quoted=False))


def _swallowing(rows: Sequence[Row], lines: Sequence[str], delimiter: str) -> int | None:
    """The line of a row whose quotes enclose delimiters, though its lines are mostly whole rows."""
    usual = None
    for row, stop in zip(rows, [*(row.line - 1 for row in rows[1:]), len(lines)], strict=False):
        if stop == row.line and delimiter != "\t" or not any(delimiter in cell for cell in row.cells):
            continue
        if usual is None:
            unquoted = [line for line in lines if '"' not in line and delimiter in line] or lines
            ((usual, _),) = Counter(line.count(delimiter) for line in unquoted).most_common(1)
        whole = [line.count(delimiter) == usual for line in lines[row.line - 1 : stop] if line.strip()]
        if sum(whole) > len(whole) / 2 and (len(whole) > 1 or delimiter == "\t"):
            return row.line
    return None
