"""Reading a day, and writing one in the way that another is written."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from babel.dates import format_date

from fairseq_egd.text.languages import locale_of
from fairseq_egd.text.words import spans_of

ISO = "{y}-{MM}-{dd}"
YEAR = re.compile(r"\b[12]\d{3}\b")  # where nothing but its digits tells that a number is one
_ISO_MONTH = re.compile(rf"({YEAR.pattern})-(0[1-9]|1[0-2])")
_ISO_OPENING = re.compile(r"(\d{4})-\d\d")
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\D*\d\d?\D+\d{4}")
_YEAR_OR_MONTH = re.compile(r"(?:[^\W\d]+ )?\d{4}|\d{4}-\d\d")
_EARLY_YEAR = re.compile(r"\d{3}")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)(?: of)?\b")
_NUMERIC = re.compile(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.]\d{4}(?!\d)")
_IN_FIGURES = re.compile(rf"{_NUMERIC.pattern}|(?<!\d)\d{{4}}-\d\d-\d\d(?!\d)")
_FIELDS = ("y", "MMMM", "MMM", "MM", "dd", "M", "d")  # as in Unicode's date patterns
LONGEST = 40  # characters
WORD_COUNTS = range(3, 6)  # from `3 May 1983` to `3 de mayo de 1983`
REACH = len("31.12.1999")


def looks_like_day(value: str) -> bool:
    """By its shape alone, which needs no language."""
    return bool(_DAY.fullmatch(value))


def looks_like_year_or_month(value: str, early: bool = False) -> bool:
    """`early` lets three digits be a year."""
    return bool(_YEAR_OR_MONTH.fullmatch(value) or early and _EARLY_YEAR.fullmatch(value))


def iso_year(value: str) -> str | None:
    """The year of a value that opens as `1983-05` does."""
    return opening[1] if (opening := _ISO_OPENING.match(value)) else None


def without_ordinals(written: str) -> str:
    """`3 May` for `3rd of May`."""
    return _ORDINAL.sub("", written)


def whole_date(span: tuple[int, int], text: str) -> tuple[int, int]:
    """The span of the date in figures that this one is a part of, if any; otherwise itself."""
    dates = _IN_FIGURES.finditer(text, max(0, span[0] - REACH), span[1] + REACH)
    return next((date.span() for date in dates if date.start() <= span[0] and span[1] <= date.end()), span)


@lru_cache(maxsize=64)
def puts_month_first(text: str) -> bool:
    """Whether a text's own dates show that `03/04/1932` is in March. Otherwise the day comes first."""
    pairs = [(int(first), int(second)) for first, second in _NUMERIC.findall(text)]
    return any(second > 12 for _, second in pairs) and not any(first > 12 for first, _ in pairs)


@lru_cache(maxsize=1 << 16)
def read_date(written: str, language: str, month_first: bool = False) -> datetime.date | None:
    """The day, if these words are one and give its day, month and year."""
    lengths = [len(digits) for digits in re.findall(r"\d+", written)]
    if len(written) > LONGEST or lengths.count(4) != 1 or len(lengths) not in (2, 3):
        return None
    with suppress(ValueError):  # so that a KB's own dates do not wait for the parser to load
        return datetime.date.fromisoformat(written if lengths == [4, 2, 2] else "")
    order = "YMD" if lengths[0] == 4 else "MDY" if month_first else "DMY"
    moment = _parser(language, order).get_date_data(written).date_obj
    return moment.date() if moment else None


def date_in(text: str, written: str, language: str) -> datetime.date | None:
    """The day that these words of a text are, if possible in the text's own order of day and month."""
    if not (either := read_date(written, language) or read_date(written, language, True)):
        return None
    return read_date(written, language, puts_month_first(text)) or either


def find_dates(text: str, language: str) -> Iterator[tuple[int, int]]:
    """The span of each whole date, which begins or ends with its year."""
    spans, done = spans_of(text), 0
    for at in (at for at, span in enumerate(spans) if re.fullmatch(r"\d{4}", text[slice(*span)])):
        runs = (run for count in WORD_COUNTS for run in ((at + 1 - count, at), (at, at + count - 1)))
        for first, last in runs:
            if done <= first and last < len(spans):
                start, end = spans[first][0], spans[last][1]
                if date_in(text, text[start:end], language):
                    yield start, end
                    done = last + 1
                    break


@cache
def _parser(language: str, order: str) -> Any:
    from dateparser.data import language_order
    from dateparser.date import DateDataParser  # slow to load, and most texts hold no date

    languages = [tag for tag in dict.fromkeys((locale_of(language).language, "en")) if tag in language_order]
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": order}
    return DateDataParser(languages=languages, settings=settings)


def date_patterns(written: str, language: str) -> set[str]:
    """The patterns by which `write_date` could give this date: several, as `12` may be padded or not."""
    patterns: set[str] = set()
    for day in filter(None, {read_date(written, language, month_first) for month_first in (False, True)}):
        fields, some = _fields(day, language), [""]
        for part in re.split(r"(\d+|[^\W\d]+)", written):
            options = [f"{{{name}}}" for name, value in fields.items() if value == part]
            options = options or [part.replace("{", "{{").replace("}", "}}")]
            some = [pattern + option for pattern in some for option in options]
        patterns.update(one for one in some if all(re.search(f"{{{key}+}}", one) for key in "yMd"))
    return {pattern for pattern in patterns if not re.search(r"d}(st|nd|rd|th)", pattern)}


def write_date(day: datetime.date, pattern: str, language: str) -> str:
    return pattern.format_map(_fields(day, language))


def reworded_day(iso: str, pattern: str, language: str) -> str | None:
    """By the pattern, or without one as the language usually writes a day."""
    with suppress(ValueError):  # no such day
        day = datetime.date.fromisoformat(iso)
        return (
            write_date(day, pattern, language) if pattern else format_date(day, "long", locale_of(language))
        )
    return None


def reworded_month(iso: str, language: str) -> str | None:
    """`May 1983` for `1983-05`. None for any other value, and for `2004-05`, which may be a season."""
    month = _ISO_MONTH.fullmatch(iso)
    if not month or int(month[2]) == (int(month[1]) + 1) % 100:
        return None
    return format_date(datetime.date(int(month[1]), int(month[2]), 1), "LLLL y", locale_of(language))


def _fields(day: datetime.date, language: str) -> dict[str, str]:
    return {name: format_date(day, name, locale_of(language)) for name in _FIELDS}
