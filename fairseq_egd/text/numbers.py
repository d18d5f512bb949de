"""Numbers as texts write them: `-1,202.5`, `12 400`, `2.5 million`, `three hundred and twelve`."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from babel.numbers import format_compact_decimal
from text_to_num import text2num

from fairseq_egd.text.languages import locale_of, primary
from fairseq_egd.text.words import fold

MOST_WORDS = 12  # of a number that is spelled out
GROUPED = range(5, 31)  # digits that English parts by commas: `1500` reads well without, and more are a code
_DIGITS = regex.compile(
    r"(?<![\d.,]|[\p{Ll}\p{Lu}])(?:(?<![^\s(\[:=])[-−])?"
    r"(?:\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*(?:[eE][-+]?\d\d?\b)?)"
)
_AS_STORED = regex.compile(r"\.0$|[eE][-+]?\d\d?$")
_BELOW_ZERO = regex.compile(r"\)? below (?:(?:the )?sea level|zero|freezing)\b")
_LETTERS = regex.compile(r"\p{L}+(?:-\p{L}+)*")


class Number(NamedTuple):
    start: int
    end: int
    value: Decimal


def plain(value: Decimal) -> str:
    """Without an exponent or needless zeros."""
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def plainly(number: str) -> str:
    """Without a final `.0` or an exponent, which only a database writes. Any other stays as it is."""
    with suppress(InvalidOperation):
        if _AS_STORED.search(number):
            return plain(Decimal(number))
    return number


def with_commas(number: str) -> str:
    """A long whole number as English writes it."""
    return f"{int(number):,}" if number.isdecimal() and len(number) in GROUPED else number


def is_below_zero(text: str, at: int) -> bool:
    """Whether the words after an amount, which ends at this place, stand for its minus sign."""
    return bool(_BELOW_ZERO.match(text, at))


@lru_cache(maxsize=64)
def find_numbers(text: str, language: str, decimal_comma: bool = False) -> list[Number]:
    """Every number of a text, in order, each with its sign and scale."""
    found = list(_in_digits(text, language, decimal_comma))
    taken = {at for number in found for at in range(number.start, number.end)}
    return sorted(found + [number for number in _in_words(text, language) if number.start not in taken])


def _in_digits(text: str, language: str, decimal_comma: bool) -> Iterator[Number]:
    scales, scale_word = _scales(language)
    for match in _DIGITS.finditer(text):
        digits = "".join(match[0].split())
        if decimal_comma and regex.fullmatch(r"[-−]?\d+,\d{3}|[-−]?[1-9]\d{0,2}\.\d{3}", digits):
            digits = digits.replace(".", "").replace(",", ".")
        if not regex.fullmatch(r"-?\d+(\.\d+)?", digits := fold(digits)):
            continue  # a version or a date
        if scale := scale_word.match(text, match.end()):
            yield Number(match.start(), scale.end(), Decimal(digits) * scales[scale[1].casefold()])
        else:
            yield Number(match.start(), match.end(), Decimal(digits))


def _in_words(text: str, language: str) -> Iterator[Number]:
    words, end = list(_LETTERS.finditer(text)), 0
    for at, first in enumerate(words):
        if first.start() >= end and _spelled(first[0].lower(), language) is not None:
            for last in reversed(words[at : at + MOST_WORDS]):
                if (value := _spelled(text[first.start() : last.end()].lower(), language)) is not None:
                    yield Number(first.start(), end := last.end(), Decimal(value))
                    break


@lru_cache(maxsize=1 << 16)
def _spelled(words: str, language: str) -> int | None:
    try:
        # The library reads `o` as zero, and would let a number end in `and`.
        return text2num(words, primary(language)) if len(words) > 1 and not words.endswith(" and") else None
    except ValueError:  # no number, or a language whose numerals it does not know
        return None


@cache
def _scales(language: str) -> tuple[dict[str, int], regex.Pattern]:
    """The language's words for thousand, million and so on, and a pattern for one after a number."""
    scales = {}
    for power in range(3, 13):
        for count in ("1", "2", "5", "1.5"):  # one for each plural form
            for length in ("long", "short"):
                written = format_compact_decimal(
                    Decimal(count) * 10**power,
                    format_type=length,  # type: ignore[arg-type]
                    locale=locale_of(language),
                    fraction_digits=1,
                )
                parts = regex.fullmatch(r"\d(?:[.,]\d)?\s?(\D+)", written)
                # A lone Latin letter is as often a unit.
                if parts and not (len(parts[1]) == 1 and parts[1].isascii()):
                    scales[parts[1].casefold()] = 10**power
    return scales, regex.compile(r"\s?(\L<words>)(?![\p{Ll}\p{Lu}])", regex.I, words=list(scales) or ["\0"])
