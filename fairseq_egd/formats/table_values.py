"""Putting each relation's dates and numbers in one form, and saying where that cannot be done."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from fairseq_egd.formats.grids import Exact
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.rdf_tables import resource_in
from fairseq_egd.kb.terms import term_name
from fairseq_egd.kb.triples import clean_relation
from fairseq_egd.kb.vocabularies import is_identifier
from fairseq_egd.kb.wikibase import use_of
from fairseq_egd.text.column_dates import read_dates, without_padding
from fairseq_egd.text.column_numbers import read_numbers
from fairseq_egd.text.columns import TYPED_SHARE, Column, Doubt

log = logging.getLogger(__name__)

Cell = tuple[int, str, str]  # its line, its relation and its value

_MOST_NOTICES = 10  # a table; more would hide the other messages
_LONGEST_VALUE = 60  # characters, which is room for a weekday, a date, a time and its zone
_ORDER, _CENTURY = "--date-order dmy, mdy or ymd", "--years-from and the earliest year, such as 1900"
_NOTICES = {
    Doubt.ORDER: f"has an ambiguous order of day and month; pass {_ORDER}",
    Doubt.CENTURY: f"has a two-digit year, whose century is ambiguous; pass {_CENTURY}",
    Doubt.ORDER_AND_CENTURY: f"has an ambiguous order and a two-digit year; pass {_ORDER}, and {_CENTURY}",
    Doubt.NO_SUCH_DAY: "is no real day; correct it, or name the language of its month with --language",
    Doubt.TIME_OF_DAY: "has a time of day, which texts must state too; pass --drop-times for the day alone",
    Doubt.SERIAL_DAY: "looks like a spreadsheet's serial number for a date; format the column as dates",
    Doubt.DECIMAL_MARK: "is ambiguous: thousands or decimals; pass --decimal-mark point or comma",
}
# What databases and spreadsheets write for no value.
_MISSING = {"NULL", r"\N", "NaN", "NaT", "<NA>", "0000-00-00", "0000-00-00 00:00:00"} | {
    f"#{error}" for error in ("N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!", "SPILL!", "CALC!")
}
# These are names too, as NA is Namibia's, so they are missing only among numbers and dates.
_MISSING_FIGURE = {"NA", "N/A", "n/a", "nan", "null", "None", "-", "–", "—", "?"}
_CODE = re.compile(
    r"(?:.* )?(?:(?:post|zip|bar)code|zip|pin|version|firmware|build|(?:tele)?phone|fax|mobile|sku|ip|no|nr"
    r"|(?:part|model|account|phone|order|version) number|section|chapter|clause)\.?"
)
_DATE = re.compile(r"\b(?:\w*(?:date|datum)|dob|born|died|birthday|fecha)\b")
_DIGIT = re.compile(r"\d")


def plain_values(cells: Sequence[Cell], name: str, options: ReadOptions, skipped: Counter[str]) -> list[str]:
    """Each cell's value in its usual form, or empty if it stands for none."""
    if options.as_written:
        return [str(value) for _, _, value in cells]
    values: dict[str, set[str]] = defaultdict(set)
    for _, relation, value in cells:
        if value and not isinstance(value, Exact):
            values[relation].add(value)
    numeric = {relation for _, relation, value in cells if isinstance(value, Exact)}
    columns = {
        relation: _read(relation, some, relation in numeric, options) for relation, some in values.items()
    }
    _notify(cells, columns, name)
    plain = [
        columns[relation].plain.get(value, value) if value and not isinstance(value, Exact) else str(value)
        for _, relation, value in cells
    ]
    if missing := plain.count("") - sum(not value for _, _, value in cells):
        skipped["cells that stand for no value, such as NULL or #N/A"] += missing
    return plain


def _read(relation: str, values: set[str], numeric: bool, options: ReadOptions) -> Column:
    missing, present = values & _MISSING, values - _MISSING - _MISSING_FIGURE
    figures = sum(len(value) <= _LONGEST_VALUE and bool(_DIGIT.search(value)) for value in present)
    column, term = Column(), resource_in(relation)
    if figures and figures >= TYPED_SHARE * len(present):
        mark = options.decimal_mark or ("." if term else None)  # RDF has no other
        column = _read_figures(clean_relation(term_name(term or relation)), present, options, mark)
    if term and use_of(term):
        column.plain.update((value, short) for value in present if (short := without_padding(value)) != value)
    if present and figures == len(present) or numeric:
        missing |= values & _MISSING_FIGURE
    column.plain.update(dict.fromkeys(missing, ""))
    return column


def _read_figures(relation: str, values: set[str], options: ReadOptions, mark: str | None) -> Column:
    if is_identifier(relation) or _CODE.fullmatch(relation):
        return Column()
    named_date = bool(_DATE.search(relation))
    column = read_dates(values, options.language, options.date_order, options.years_from, named_date)
    if options.drop_times:
        for value in [value for value, doubt in column.doubts.items() if doubt is Doubt.TIME_OF_DAY]:
            column.plain[value] = column.plain[value][: len("YYYY-MM-DD")]
            del column.doubts[value]
    return column if column.plain or column.doubts else read_numbers(values, mark)


def _notify(cells: Iterable[Cell], columns: dict[str, Column], name: str) -> None:
    """One notice for each relation and cause, at its first line."""
    doubtful = {relation: column.doubts for relation, column in columns.items() if column.doubts}
    found: dict[tuple[str, Doubt], list[tuple[int, str]]] = defaultdict(list)
    for line, relation, value in cells if doubtful else ():
        if relation in doubtful and value in doubtful[relation] and not isinstance(value, Exact):
            found[relation, doubtful[relation][value]].append((line, value))
    for (relation, doubt), ((line, value), *others) in list(found.items())[:_MOST_NOTICES]:
        more = f" (as do {len(others):,} more)" * bool(others)
        log.warning(
            "%s:%d: %s %r stays as written%s: it %s", name, line, relation, value, more, _NOTICES[doubt]
        )
    if len(found) > _MOST_NOTICES:
        log.warning("%s: and %d more such notices", name, len(found) - _MOST_NOTICES)
