"""What a numeral may mean with a decimal point or a decimal comma, and writing another in its style."""

import re
from collections.abc import Iterator
from typing import NamedTuple

NUMERAL = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
LONGEST = 30  # characters; a longer run of digits is a code
_CONVENTIONS = [
    (
        group,
        mark,
        re.compile(rf"(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:\{group}[0-9]{{3}})+)(?:\{mark}([0-9]+))?"),
    )
    for group, mark in (",.", ".,")
]

Value = tuple[int, str]  # the whole part, and the fraction's digits


class NumeralStyle(NamedTuple):
    group: str  # between thousands
    mark: str  # before the fraction
    zeros: str  # after it

    def write(self, whole: int, fraction: str) -> str:
        digits = f"{whole:,}".replace(",", self.group) if self.group else str(whole)
        return digits + self.mark + fraction + self.zeros


def readings(numeral: str) -> Iterator[tuple[Value, NumeralStyle]]:
    """With a decimal point first."""
    for group, mark, pattern in _CONVENTIONS:
        if len(numeral) <= LONGEST and (match := pattern.fullmatch(numeral)):
            whole, decimals = match[1], match[2] or ""
            fraction = decimals.rstrip("0")
            style = NumeralStyle(group * (group in whole), mark * bool(decimals), decimals[len(fraction) :])
            yield (int(whole.replace(group, "")), fraction), style


def meanings(numeral: str) -> set[Value]:
    """Everything that it may mean, a day such as 05 included."""
    return {value for value, _ in readings(re.sub("^0+(?=[0-9])", "", numeral))}
