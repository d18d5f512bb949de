"""Words of any script, folded so that case, accents and number formats do not matter."""

import re
import unicodedata
from functools import lru_cache

import regex

Words = tuple[str, ...]

# Scripts that put no space between words, or between a name and its particles, are read a letter at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[\p{{L}}--[{_UNSPACED}]]"
_WORD = regex.compile(
    "|".join(
        [
            rf"\p{{Lu}}(?:\.\p{{Lu}})+(?!{_LETTER})",  # U.S.A
            r"\p{Lu}(?:\. \p{Lu}(?=\. ))+",  # T. S. Eliot
            rf"{_LETTER}[{_LETTER}\p{{M}}]*",
            r"\d\d?(?=\.\d\d?\.\d{4}(?!\d))|(?<=(?<![\d.])\d\d?\.)\d\d?(?=\.\d{4}(?!\d))",  # 23.07.1927
            r"\d{4}(?=\.\d\d\.\d\d(?![.,]?\d))|(?<=(?<![\d.])\d{4}\.)\d\d(?=\.\d\d(?![.,]?\d))",  # 1927.07.23
            r"(?:(?<![^\s(\[:=])[-−])?\d+(?:[.,]\d+)*(?:[eE][-+]?\d\d?\b|(?:st|nd|rd|th)\b)?",  # -1,202.5
            r"(?<![^\s(])\.\d+",  # .25
            r"\p{L}\p{M}*",
        ]
    ),
    regex.V1,
)
_INSIDE_WORD = regex.compile(
    rf"(?<={_LETTER}\p{{M}}*){_LETTER}|\p{{M}}|(?<=\d[.,]?)\d|(?<=\d)[.,]\d", regex.V1
)
_BETWEEN_SPACES = regex.compile(rf"[^\s{_UNSPACED}]+|[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f. ]")
_NUMBER = re.compile(r"(-?)([\d.,]+)(?:e([-+]?\d+))?")


def written_words(text: str) -> list[str]:
    """The words as they stand, unfolded."""
    return _WORD.findall(text)


def split_at_spaces(text: str) -> list[str]:
    """Words with their punctuation."""
    return _BETWEEN_SPACES.findall(text)


def words_of(text: str) -> Words:
    return tuple(map(fold, _WORD.findall(text)))


name_words = lru_cache(maxsize=1 << 14)(words_of)  # names come again and again, and texts do not


@lru_cache(maxsize=64)
def by_initial(words: Words) -> dict[str, list[int]]:
    """The places of the words that begin with each character."""
    places: dict[str, list[int]] = {}
    for at, word in enumerate(words):
        places.setdefault(word[0], []).append(at)
    return places


def spans_of(text: str) -> list[tuple[int, int]]:
    """The character span of each word of `words_of(text)`."""
    return [match.span() for match in _WORD.finditer(text)]


def splits_word(text: str, at: int) -> bool:
    """Whether a cut before this character would part a word or a number."""
    return bool(_INSIDE_WORD.match(text, at))


def is_unspaced(text: str) -> bool:
    """Whether it is all in a script that marks no word's end."""
    return bool(regex.fullmatch(rf"[{_UNSPACED}]+", text))


def is_number(word: str) -> bool:
    return word[-1].isdecimal()


@lru_cache(maxsize=1 << 17)
def fold(word: str) -> str:
    if number := _NUMBER.match(word.lower().replace("−", "-")):
        return number[1] + _plain_number(number[2], int(number[3] or 0))
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()) or word


def _plain_number(digits: str, exponent: int) -> str:
    """`1,202.50`, `1.202,5` and `1.2025e3` all become `1202.5`."""
    digits = "".join(str(unicodedata.decimal(digit, digit)) for digit in digits)
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(\.\d{3}|,\d+)", digits):
        digits = digits.replace(".", "")
    whole, *fractions = re.split("[.,]", digits)
    if len(fractions) > 1:
        return digits  # a version or a list, not an amount
    fraction = "".join(fractions)
    if exponent:
        padding = "0" * abs(exponent)
        padded, point = padding + whole + fraction + padding, len(padding + whole) + exponent
        whole, fraction = padded[:point], padded[point:]
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")
