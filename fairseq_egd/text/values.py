"""Telling a KB's dates and amounts from its names."""

import re
from decimal import Decimal, InvalidOperation
from typing import Literal, NamedTuple

from fairseq_egd.text.numerals import NUMERAL, readings
from fairseq_egd.text.words import name_words

Kind = Literal["date", "number", "name"]

DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
AMOUNT = re.compile(r"(?P<number>-?\d[\d.,]*(?:[eE][-+]?\d+)?)(?: ?\((?P<unit>[^()]*)\))?")
_SHORT_UNIT = re.compile(r"(?P<number>-?\d[\d.,]*) (?P<unit>[^\W\dA-Z]{1,3})")
_QUANTITY = re.compile(rf"(\W{{0,2}})({NUMERAL.pattern})(%?| ?\([^()]*\)| [^0-9]+)")
LETTERS_A_DIGIT = 3  # at most, in a value: `4 September 1950` is one, and `Apollo 1` is not


class Amount(NamedTuple):
    number: str
    unit: str | None
    bracketed: bool


def kind_of(name: str) -> Kind:
    return "date" if DATE.fullmatch(name) else "number" if AMOUNT.fullmatch(name) else "name"


def as_amount(name: str) -> Amount | None:
    match = AMOUNT.fullmatch(name) or _SHORT_UNIT.fullmatch(name)
    return Amount(match["number"], match["unit"], "(" in name) if match else None


def value_of(name: str) -> Decimal | None:
    """The number that an amount opens with."""
    try:
        return Decimal(name_words(amount.number)[0]) if (amount := as_amount(name)) else None
    except InvalidOperation:  # a version
        return None


def as_quantity(name: str) -> tuple[str, str, str] | None:
    """What stands before the numeral, the numeral, and what follows: `£30`, `-3.5`, `12 light years`."""
    match = _QUANTITY.fullmatch(name)
    if match and any(readings(match[2])) and (match[3].endswith(")") or match[3] == match[3].lower()):
        return match[1], match[2], match[3]
    return None


def is_value(words: str) -> bool:
    """A number, a date or a code, however it is written."""
    digits = sum(map(str.isdecimal, words))
    return digits > 0 and sum(map(str.isalpha, words)) <= LETTERS_A_DIGIT * digits
