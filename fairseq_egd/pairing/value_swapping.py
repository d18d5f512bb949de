"""Finding a number or a date in a text, and drawing a new one written the same way."""

import random
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from fairseq_egd.text.mentions import Span
from fairseq_egd.text.numerals import NumeralStyle, readings
from fairseq_egd.text.values import DATE, as_quantity

_COMPOUND = re.compile(r"[0-9][-–/:]|[-–/:][0-9]")
MOST_DIGITS = 15  # that a float draws
SMALL = 100  # a whole number below it may decide grammar, or stand twice by chance
YEARS = range(1000, 2061)
STAYS_A_YEAR = 0.7  # the chance for a number that looks like one
LENGTH_CHANGES = (-1, 0, 0, 0, 0, 1)  # in digits
DAYS = range(1, 29)  # of every month
DAY_REACH = 24  # characters between a date's day and its year
# An ending such as the "th" of "15th" depends on the number. These days can trade places and keep theirs.
PLAIN_DAYS = (*range(4, 21), *range(24, 29))
TH_DAYS = (*PLAIN_DAYS, 29, 30)


class Slot(NamedTuple):
    """One entity that can change. `draw` gives its new name, then the new text for each of `spans`."""

    entity: str
    spans: Sequence[Span]
    draw: Callable[[random.Random], Sequence[str]]


def is_redrawn(entity: str) -> bool:
    """Whether `entity` is a date or a quantity, as opposed to a name or a code."""
    return bool(as_quantity(entity) or DATE.fullmatch(entity))


def value_slot(entity: str, text: str, numerals: Sequence[re.Match[str]]) -> Slot | None:
    """The slot for a date or quantity, given the text's numerals that are part of no name."""
    if not (quantity := as_quantity(entity)):
        date = DATE.fullmatch(entity)
        return date and _date_slot(date, text, numerals)
    before, numeral, after = quantity
    value, style = next(readings(numeral))
    whole, fraction = value
    found = [(at.span(), written) for at in numerals for read, written in readings(at[0]) if read == value]
    styles = dict(reversed(found))
    small = whole < SMALL and not fraction
    if (
        not styles
        or (small and (whole < 2 or len(styles) > 1))  # 1 decides grammar, and a second 3 may be another 3
        or len(str(whole) + fraction) > MOST_DIGITS
        or any(_is_attached(text, span) or (small and _has_ending(text, span)) for span in styles)
    ):
        return None
    draw = partial(_draw_quantity, before, after, whole, len(fraction), (style, *styles.values()))
    return Slot(entity, list(styles), draw)


def _is_attached(text: str, span: Span) -> bool:
    """Whether the numeral is part of a code or a range: A320, 20-25, 3:45."""
    start, end = span
    before = text[max(0, start - 2) : start]
    cased = before[-1:].lower() != before[-1:].upper()
    return cased or bool(_COMPOUND.match(before) or _COMPOUND.match(text, end))


def _has_ending(text: str, span: Span) -> bool:
    return text[span[1] : span[1] + 1].islower()


def _draw_quantity(
    before: str, after: str, old: int, decimals: int, styles: Sequence[NumeralStyle], rng: random.Random
) -> list[str]:
    draw = rng.random
    if old in YEARS and not decimals and draw() < STAYS_A_YEAR:
        whole = _draw_year(rng)
    else:
        digits = max(1, len(str(old)) + rng.choice(LENGTH_CHANGES))
        lowest = 10 ** (digits - 1) if digits > 1 else 0 if decimals else 2
        whole = lowest + int(draw() * (10**digits - lowest))
    fraction = ""
    if decimals:
        fraction = str(int(draw() * 10 ** (decimals - 1)) * 10 + 1 + int(draw() * 9)).zfill(decimals)
    written = [style.write(whole, fraction) for style in styles]
    written[0] = before + written[0] + after
    return written


def _draw_year(rng: random.Random) -> int:
    return YEARS[-1 - int(rng.random() ** 2 * len(YEARS))]  # recent years are the commoner ones


def _date_slot(date: re.Match[str], text: str, numerals: Sequence[re.Match[str]]) -> Slot | None:
    year, month, day = map(int, date.groups())
    years = [at for at in numerals if at[0] == date[1]]
    if not years or (month, day) == (2, 29):
        return None
    if all(text.startswith(date[0], at.start()) for at in years):
        spans = [(at.start(), at.start() + len(date[0])) for at in years]
        return Slot(date[0], spans, partial(_draw_iso_date, len(spans)))
    # The month's name is the language's business, so the month stays; so does a day that is in doubt.
    days = [at for at in numerals if at[0] in (str(day), date[3])]
    spans, forms = [at.span() for at in years], ["{0}"] * len(years)
    choices: Sequence[int] = (day,)
    if len(days) == len(years) == 1 and day != month and abs(days[0].start() - years[0].start()) <= DAY_REACH:
        ending = _has_ending(text, days[0].span())
        choices = DAYS if not ending else PLAIN_DAYS if day in TH_DAYS else choices
        spans.append(days[0].span())
        forms.append("{1:02}" if days[0][0][0] == "0" or _is_attached(text, days[0].span()) else "{1}")
    return Slot(date[0], spans, partial(_draw_date, (f"{{0}}-{date[2]}-{{1:02}}", *forms), choices))


def _draw_iso_date(mentions: int, rng: random.Random) -> list[str]:
    date = f"{_draw_year(rng)}-{rng.randint(1, 12):02}-{rng.choice(DAYS):02}"
    return [date] * (1 + mentions)


def _draw_date(forms: Sequence[str], days: Sequence[int], rng: random.Random) -> list[str]:
    year, day = _draw_year(rng), days[int(rng.random() * len(days))]
    return [form.format(year, day) for form in forms]


def redraw_digits(code: str, rng: random.Random) -> str:
    """A code of the same shape, such as another ISBN."""
    return "".join(
        [str(int(rng.random() * 10)) if "0" <= character <= "9" else character for character in code]
    )
