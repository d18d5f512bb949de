"""The sheets of Excel and OpenDocument workbooks. python-calamine parses them, and runs no formula."""

import datetime
import io
import logging
from collections import Counter
from decimal import Decimal
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.grids import Exact, Grid, Row, plain_cell
from fairseq_egd.formats.streams import Source, open_zip

log = logging.getLogger(__name__)

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SHOWN_DIGITS = 15  # as in spreadsheets, which hide the rest of 0.1 + 0.2
_MIDNIGHT = datetime.time()
_ZIP = b"PK\x03\x04"


def read_sheets(source: Source, skipped: Counter[str]) -> list[Grid]:
    """The visible sheets that hold anything, each named `file[sheet]`."""
    import python_calamine as calamine

    with source.binary() as stream:
        content = stream.read()
    if content.startswith(_ZIP):
        open_zip(io.BytesIO(content), source.name).close()  # holds it to the limit
    grids = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible:
                skipped["hidden sheets"] += 1
            elif about.typ == calamine.SheetTypeEnum.WorkSheet:
                excel = source.suffix != ".ods"  # the library gives merged cells only there
                name = f"{source.name}[{about.name}]"
                rows = _rows(book.get_sheet_by_name(about.name, load_merged_cells=excel), excel, name)
                grids += [Grid(name, rows)] * bool(rows)
    except calamine.PasswordError:
        raise UserError("the workbook has a password; save it without one", source.name) from None
    except calamine.CalamineError as error:
        raise UserError(f"not a workbook, or a damaged one ({error}); save it again", source.name) from None
    return grids


def _rows(sheet: Any, excel: bool, name: str) -> list[Row]:
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    table = [list(map(_text, cells)) for cells in stored]
    for at, column in enumerate(zip(*stored, strict=True)):
        # Excel's days begin in 1900, and the library gives an earlier one as a bare midnight.
        if {cell for cell in column if isinstance(cell, datetime.time)} == {_MIDNIGHT} and excel:
            lost = [row for row, cell in enumerate(column) if cell == _MIDNIGHT]
            advice = "store them as text, or save the workbook as .ods"
            log.warning("%s:%d: skipped dates before 1900: %d; %s", name, lost[0] + 1, len(lost), advice)
            for row in lost:
                table[row][at] = ""
    # A cell that is merged downwards speaks for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if excel else ():
        for cells in table[top + 1 : bottom + 1]:
            cells[left : left + 1] = table[top][left : left + 1]
    return [Row(line, cells) for line, cells in enumerate(table, 1) if any(cells)]


def _text(cell: Any) -> str:
    match cell:
        case str():
            return plain_cell(cell)
        case bool():
            return str(cell).lower()
        case float() if not cell.is_integer():
            return Exact(f"{Decimal(f'{cell:.{_SHOWN_DIGITS}g}'):f}")
        case int() | float():
            return f"{Decimal(repr(cell)).to_integral_value():f}"
        case datetime.date() | datetime.time():
            return str(cell)
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value  # an error, such as #DIV/0!
