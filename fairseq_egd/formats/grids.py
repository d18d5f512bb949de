"""A table's cells, whether they came from CSV, a workbook or a query's results."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fairseq_egd.errors import UserError

FORMULA_START = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet runs such a cell unless an apostrophe leads it
OUTPUT_HEADER = ["head", "relation", "tail", "id"]  # of the TSV that `egd extract` writes


class Exact(str):
    """A cell that its file stores as a number, so that its point is surely a decimal point."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


class Grid(NamedTuple):
    name: str  # for messages
    rows: list[Row]  # those that are not empty
    verbatim: bool = False  # our own output, whose names are already as the KB spells them
    query: bool = False  # SPARQL results whose first row is the variables, and whose cells are RDF terms

    def rows_below(self, at: int) -> list[Row]:
        """Those under the header at this place, without its repeats, which joined files have."""
        header = self.rows[at].cells
        return [row for row in self.rows[at + 1 :] if row.cells != header]


class UnknownLayout(UserError):
    """The table as a whole is not of a kind that is read, as against having a bad row."""


def plain_cell(written: str) -> str:
    cell = written.strip()
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def check_width(row: Row, width: int, name: str) -> None:
    if any(row.cells[width:]):
        cause = f"{len(row.cells)} cells where {width} are expected; quote any with a delimiter"
        raise UserError(cause, name, row.line)


def padded(row: Row, width: int) -> list[str]:
    return row.cells + [""] * (width - len(row.cells))


def filled_cells(rows: Sequence[Row], at: int) -> list[str]:
    """Of one column."""
    return [row.cells[at] for row in rows if at < len(row.cells) and row.cells[at]]


def mostly(fits: Callable[[str], object], cells: Sequence[str]) -> bool:
    return sum(bool(fits(cell)) for cell in cells) > len(cells) / 2
