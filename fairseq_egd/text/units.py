"""Units of measurement, recognised in any spelling that Unicode's locale data has, and never converted."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex
from babel import Locale
from babel.units import format_unit

from fairseq_egd.text.languages import locale_of

_PER = regex.compile(r" ?/ ?| per ")
_OPENING = regex.compile(r"[\s-]?\(?")
_TYPED_POWERS = str.maketrans("²³", "23")
_AMBIGUOUS = {"in", "at", "a", "to", "c", "point", "points", "part", "parts"}  # far oftener plain words


class Unit(NamedTuple):
    start: int
    end: int
    key: tuple[str, ...]  # the same for `km/s` and `kilometres per second`


def unit_at(text: str, at: int, language: str) -> Unit | None:
    """The unit that stands at this place, such as the end of a number."""
    names, pattern = _names(language)
    opening = _OPENING.match(text, at)
    start = opening.end() if opening else at
    if not (first := pattern.match(text, start)):
        return None
    key, end = names[first[0].casefold()], first.end()
    if (per := _PER.match(text, end)) and (second := pattern.match(text, per.end())):
        key, end = key + names[second[0].casefold()], second.end()
    return Unit(start, end, key)


def units_in(text: str, language: str) -> Iterator[Unit]:
    """Those in a name such as `elevation (in feet)`."""
    end = 0
    for word in regex.finditer(r"\p{L}+", text):
        if word.start() >= end and (unit := unit_at(text, word.start(), language)):
            end = unit.end
            yield unit


@cache
def _names(language: str) -> tuple[dict[str, tuple[str, ...]], regex.Pattern]:
    names: dict[str, tuple[str, ...]] = {"s": ("second",)}
    for locale in locale_of(language), Locale("en"), Locale("en", "GB"):
        for unit in map(str, locale.unit_display_names):
            key = tuple(unit.partition("-")[2].split("-per-"))
            for length in ("long", "short"):
                for count in (1, 2, 5):  # one for each plural form
                    written = format_unit(count, unit, length, locale=locale)  # type: ignore[arg-type]
                    if written.startswith(str(count)):
                        names.setdefault(" ".join(written[1:].casefold().split()), key)
    names = {name: key for name, key in names.items() if name and name not in _AMBIGUOUS}
    names |= {name.translate(_TYPED_POWERS): key for name, key in names.items()}
    return names, regex.compile(r"\L<names>(?![\p{Ll}\p{Lu}²³\d]|\.\p{Ll})", regex.I, names=list(names))
