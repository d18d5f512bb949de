"""A column's numbers, with any decimal mark and grouping, put in plain digits with a point."""

import re
from collections.abc import Collection
from decimal import Decimal

from fairseq_egd.text.columns import TYPED_SHARE, Column, Doubt

MARKS = (".", ",")
ODD_SHARE = 0.1  # more values that no mark explains, such as `1.2.3` or `007`, are not slips but codes

_SPACES = " \u00a0\u202f\u2009'’"
_AMOUNT = re.compile(
    rf"(?P<before>[-+−]?(?:[$€£¥₹]\s?)?[-+−]?)(?P<digits>\d(?:[\d.,{_SPACES}]*\d)?)"
    r"(?P<exponent>[eE][-+][01]?\d)?"  # past that, plain digits would be harder to read
    r"(?P<after>\s?[%$€£¥₹]|\s\(?[^\W\d][^\s\d]{0,11})?"  # a sign or one word
)
_WITH_MARK = {
    mark: re.compile(
        rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?P<gap>[{other}{_SPACES}])\d{{3}}(?:(?P=gap)\d{{3}})*"
        rf"|[1-9]\d?(?:{lakhs}\d\d)+{lakhs}\d{{3}})(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, other, lakhs in ((".", ",", ","), (",", ".", "\0"))  # only a comma parts India's 12,34,567
}
_ADDRESS = re.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5]|\d\d?)(?:\.|$)){4}")  # of a computer
_NO_DIGIT = re.compile(r"\D")


def read_numbers(values: Collection[str], mark: str | None = None) -> Column:
    """`values` are distinct. `mark` serves where they do not show their decimal mark."""
    if all(map(str.isdecimal, values)):
        return Column()
    amounts = {value: match for value in values if (match := _AMOUNT.fullmatch(value))}
    if len(amounts) < TYPED_SHARE * len(values):
        return Column()
    readings = {value: _readings(*match.group("digits", "exponent")) for value, match in amounts.items()}
    written = [match["digits"] for match in amounts.values()]
    if sum(not some for some in readings.values()) > ODD_SHARE * len(readings) or _is_fixed_width(written):
        return Column()
    shown = {next(iter(some)) for some in readings.values() if len(some) == 1} or _shown_by_zeros(written)
    chosen = shown.pop() if len(shown) == 1 else mark
    column = Column()
    for value, some in readings.items():
        meant = {some[chosen]} if chosen in some else set(some.values())
        if len(meant) > 1:
            column.doubts[value] = Doubt.DECIMAL_MARK
        elif meant:
            before, exponent, after = amounts[value].group("before", "exponent", "after")
            digits = f"{Decimal(meant.pop() + exponent):f}" if exponent else meant.pop()
            column.plain[value] = f"{before}{digits}{after or ''}"
    return column


def _readings(digits: str, exponent: str | None) -> dict[str, str]:
    """The number that each decimal mark would make of these digits."""
    matches = {mark: pattern.fullmatch(digits) for mark, pattern in _WITH_MARK.items()}
    return {
        mark: _NO_DIGIT.sub("", match[1]) + (f".{match['fraction']}" if match["fraction"] else "")
        for mark, match in matches.items()
        if match and not _ADDRESS.fullmatch(digits) and (not exponent or len(match[1]) == 1)
    }


def _is_fixed_width(written: list[str]) -> bool:
    """Postcodes and telephone numbers are typed with spaces too, but all are of one length."""
    return len(set(map(len, written))) == 1 and all(re.fullmatch(r"\d+( \d+)+", one) for one in written)


def _shown_by_zeros(written: list[str]) -> set[str]:
    """Whoever writes `850` does not pad with zeros, so beside it `52.000` is thousands."""
    if not any(re.fullmatch(r"\d{3}", one) for one in written):
        return set()
    gaps = {padded[1] for one in written if (padded := re.fullmatch(r"\d+([.,])\d\d0", one))}
    return {mark for gap in gaps for mark in MARKS if mark != gap}
