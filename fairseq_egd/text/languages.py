"""From a language tag to what Unicode's locale data knows of the language."""

from functools import cache

from babel import Locale, localedata


def primary(language: str) -> str:
    """`pt` for `pt-BR`."""
    return language.lower().partition("-")[0]


@cache
def locale_of(language: str) -> Locale:
    """English, for a language that the data lacks."""
    return Locale(primary(language) if localedata.exists(primary(language)) else "en")
