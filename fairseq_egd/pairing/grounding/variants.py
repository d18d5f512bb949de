"""Text words that may stand for a KB word: inflected, misspelt, rounded or in another unit."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from os.path import commonprefix

from fairseq_egd.text.variants import SHORT, ending_of, is_slip, resembles
from fairseq_egd.text.words import Words, is_number

_NEIGHBOURS = 4  # on each side in sorted order, which keeps the search linear
_MOST_VARIANTS = 4
_RARE = 5  # a word used more often than this is not a slip of the pen
_COMMON = 1 / 2000  # of all words; a short word as frequent is a function word, and no variant
_STEMS_FOR_AN_ENDING, _USUAL_ENDING = 4, 1 / 25  # the stems, and the share of all, that show it is no chance
_LONGEST_AMOUNT = 20  # digits
_YEAR = 4  # digits
_FEWEST_ROUNDED = 3  # digits


def find_variants(text_words: Counter[str], kb_words: Collection[str]) -> dict[str, Words]:
    """For each text word, the other KB words that it resembles."""
    forwards = sorted(word for word in kb_words if not is_number(word))
    backwards = sorted(word[::-1] for word in forwards)
    amounts: dict[str, list[str]] = defaultdict(list)
    for number in sorted(filter(is_number, kb_words)):
        for digits in _roundings(number):
            amounts[digits].append(number)
    variants = {}
    common = max(_RARE, text_words.total() * _COMMON)
    for word, count in text_words.items():
        if is_number(word):
            alike = [] if word in kb_words else amounts.get(_significant(word), [])
            alike = alike if len(alike) <= _MOST_VARIANTS else []
        elif len(word) < SHORT and count > common:
            continue
        else:
            near = {*_around(forwards, word), *(other[::-1] for other in _around(backwards, word[::-1]))}
            slip = count <= _RARE and word not in kb_words
            alike = sorted(
                other
                for other in near
                if other != word and (resembles(other, word) or slip and is_slip(word, other))
            )
            alike.sort(key=lambda other: -len(commonprefix((other, word))))
        if alike:
            variants[word] = tuple(alike[:_MOST_VARIANTS])
    return variants


def learn_endings(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The endings that several different KB words were seen to take."""
    stems = Counter(ending_of(kb_word, word) for kb_word, word in set(pairs))
    del stems[None]
    least = max(_STEMS_FOR_AN_ENDING, stems.total() * _USUAL_ENDING)
    return sorted(ending for ending, count in stems.items() if ending and count >= least)


def _around(ordered: list[str], word: str) -> list[str]:
    at = bisect_left(ordered, word)
    return [
        other for other in ordered[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1] if other[0] == word[0]
    ]


def _significant(number: str) -> str:
    return number.replace(".", "").lstrip("-0").rstrip("0")


def _roundings(number: str) -> Iterator[str]:
    """The leading digits that identify an amount whatever its unit: three at least, unless it has but two."""
    digits = _significant(number)
    if digits.isdecimal() and 2 <= len(digits) <= _LONGEST_AMOUNT:
        yield digits
        if "." in number or len(number) > _YEAR:  # a rounded year is another year
            for kept in range(_FEWEST_ROUNDED, len(digits)):
                yield _significant(str(int(digits[:kept]) + (digits[kept] >= "5")))
