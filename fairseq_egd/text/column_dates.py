"""A column's dates, as databases and spreadsheets write them, put in ISO form."""

import datetime
import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from fairseq_egd.text.columns import TYPED_SHARE, Column, Doubt

ORDERS = ("dmy", "mdy", "ymd")
CENTURY = 100
YEARS = range(1000, 2200)  # four digits outside these are more likely part of a code
SERIAL_DAYS = range(3_000, 73_051)  # counted from 1900 up to 2100; a smaller number may be a year
REAL_SHARE = 0.5  # with fewer real days than this, values that are shaped like dates are codes

_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_MONTH, _DAY, _YEAR = r"(?P<m>[^\W\d]{3,})\.?", r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<y>\d{4}|\d\d)"
_CLOCK = (
    r"(?:(?:T|,? |:)(?P<clock>(?P<time>\d\d?(?:[:.]\d\d){1,2}(?:[.,:]\d+)?)\s?(?P<half>[AP]M)?"
    r" ?(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?(?:\[[\w/]+\])?))?"
)
_IN_FIGURES, _DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = (
    re.compile(date + _CLOCK, re.IGNORECASE)
    for date in (
        r"(?P<a>\d{4}|\d\d?)(?P<mark>[-/]|\. ?)(?P<b>\d\d?)(?P=mark)(?P<c>\d{4}|\d\d?)\.?",
        rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}(?:[-/]|,? +){_YEAR}",
        rf"(?P<y>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
    )
)
_ISO = re.compile(r"\d{4}(?:-\d\d){0,2}")
_PADDED = re.compile(r"\+?(-?\d{4}(?:-\d\d)??)(?:-01){1,2}T00:00:00Z")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")


class _Day(NamedTuple):
    year: str  # as written: two digits or four
    month: int
    day: int


class _Written(NamedTuple):
    family: str  # values of one family come from one writer, and so share an order
    days: dict[str, _Day]  # the real day that each order gives
    clock: str = ""
    midnight: bool = False


def read_dates(
    values: Collection[str],
    language: str,
    order: str | None = None,
    years_from: int | None = None,
    named_date: bool = False,
) -> Column:
    """`values` are distinct. `order` serves where they show none, and `named_date` lets digits be a day."""
    if named_date and (serials := _serial_days(values)):
        return Column(doubts=serials)
    unsettled = [value for value in values if not _ISO.fullmatch(value)]
    matches = {value: match for value in unsettled if (match := _match(value, named_date))}
    if len(unsettled) - len(matches) > (1 - TYPED_SHARE) * len(values):
        return Column()
    written = {value: _parse(match, language, order) for value, match in matches.items()}
    real = {value: one for value, one in written.items() if one.days}
    if len(written) - len(real) > (1 - REAL_SHARE) * len(values):
        return Column()
    column = Column(
        doubts=dict.fromkeys((value for value in written if value not in real), Doubt.NO_SUCH_DAY)
    )

    possible: dict[str, set[str]] = defaultdict(lambda: set(ORDERS))
    for one in real.values():
        possible[one.family] &= one.days.keys()
    # A database without a type for days adds midnight to each; among other times, midnight is one too.
    midnights = sum(one.midnight for one in real.values())
    padded = midnights >= sum(bool(one.clock) for one in real.values()) - midnights
    for value, one in real.items():
        orders = possible[one.family] or set(one.days)  # in a mixed column each value is on its own
        days = {one.days[name] for name in ([order] if order in orders else orders)}
        day = next(iter(days))
        short = len(day.year) == 2 and years_from is None
        if len(days) > 1:
            column.doubts[value] = Doubt.ORDER_AND_CENTURY if short else Doubt.ORDER
        elif short:
            column.doubts[value] = Doubt.CENTURY
        elif not (date := _date(day, years_from)):
            column.doubts[value] = Doubt.NO_SUCH_DAY
        elif not one.clock or one.midnight and padded:
            column.plain[value] = date.isoformat()
        else:
            iso = date.isoformat()
            column.plain[value] = value if value.startswith(iso) else f"{iso} {one.clock}"
            column.doubts[value] = Doubt.TIME_OF_DAY
    return column


def without_padding(value: str) -> str:
    """Wikibase writes a year as its 1 January and a month as its first day, which they need not mean."""
    padded = _PADDED.fullmatch(value)
    return padded[1] if padded else value


def _match(value: str, named_date: bool) -> re.Match[str] | None:
    if figures := _IN_FIGURES.fullmatch(value):
        first, mark, month, last = figures.group("a", "mark", "b", "c")
        if len(first) == 4 or len(last) == 4:
            return figures if len(first) != len(last) else None
        is_version = mark == "." and len(first + month) < len("ddmm") and not named_date  # 1.2.10
        return figures if len(last) == 2 and not is_version else None
    worded = _DAY_FIRST.fullmatch(value) or _MONTH_FIRST.fullmatch(value) or _YEAR_FIRST.fullmatch(value)
    return worded or (_COMPACT.fullmatch(value) if named_date else None)


def _parse(match: re.Match[str], language: str, order: str | None) -> _Written:
    if match.re is _COMPACT:
        return _Written("", _real({"ymd": _Day(match[1], int(match[2]), int(match[3]))}))
    if match.re is _IN_FIGURES:
        a, mark, b, c = match.group("a", "mark", "b", "c")
        family = f"{mark}{len(a) == 4}{len(c)}"
        days = {
            "dmy": _Day(c, int(b), int(a)),
            "mdy": _Day(c, int(a), int(b)),
            "ymd": _Day(a, int(b), int(c)),
        }
        if len(a) == 4 or len(c) == 4:
            days = {name: day for name, day in days.items() if len(day.year) == 4}
        if len(a) == 4:
            days = {"ymd": days["ymd"]}
    else:
        year, day = match.group("y", "d")
        if order == "ymd" and match.re is _DAY_FIRST and len(year) == 2:
            year, day = day, year
        family, days = "worded", {"dmy": _Day(year, _month(match["m"].lower(), language), int(day))}
    if not match["clock"]:
        return _Written(family, _real(days))
    time, half = match["time"], (match["half"] or "").upper()
    midnight = half != "PM" and not time.removeprefix("12" if half else "").strip("0:.,")
    return _Written(family, _real(days), match["clock"], midnight)


def _real(days: dict[str, _Day]) -> dict[str, _Day]:
    # Any leap year that a two-digit one may stand for is one from 2000 on, too.
    return {name: day for name, day in days.items() if _date(day, years_from=2000)}


def _date(day: _Day, years_from: int | None) -> datetime.date | None:
    year = int(day.year)
    if len(day.year) == 2 and years_from is not None:
        year = years_from + (year - years_from) % CENTURY
    try:
        return datetime.date(year, day.month, day.day) if year in YEARS else None
    except ValueError:
        return None


@lru_cache(maxsize=1 << 10)
def _month(word: str, language: str) -> int:
    """0 if it is no month. Asking once a word keeps the slow date parser out of the loop over values."""
    from fairseq_egd.text.dates import read_date  # its locale data is slow to load

    date = read_date(f"15 {word} 2000", language)
    return date.month if date else 0


def _serial_days(values: Collection[str]) -> dict[str, Doubt]:
    serials = [value for value in values if re.fullmatch(r"\d{4,5}", value) and int(value) in SERIAL_DAYS]
    return dict.fromkeys(serials, Doubt.SERIAL_DAY) if len(serials) > TYPED_SHARE * len(values) else {}
