"""How two mentions of a name may relate, and where a text has a name only in part."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix

from fairseq_egd.text.words import Words, is_number, name_words

Span = tuple[int, int]  # characters, as in `text[start:end]`

LEAST_SHARE = 0.4  # of a name's letters, for words to be a loose mention of it
_TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof)\.? ")
_ABBREVIATED = re.compile(r"(?:\b[^\W\d]\.[^\W\d]{1,2}|[ ,](?:Ltd|Inc|Co|Corp|Bros|Jr|Sr))$")


class Likeness(IntEnum):
    NONE = 0
    SAME = 1
    PART = 2  # `Varga` of `Jon Varga`
    ACRONYM = 3


def overlap(one: tuple, other: tuple) -> bool:
    """Whether two things that begin with a start and an end share a character."""
    return one[0] < other[1] and other[0] < one[1]


def without_qualifier(name: str) -> str:
    """`Castle` for `Castle (novel)`."""
    return re.sub(r" ?\([^()]*\)$", "", name) or name


def with_full_stop(span: Span, text: str) -> Span:
    """An abbreviation that ends a name keeps its point, even where that also ends the sentence."""
    start, end = span
    return (start, end + 1) if text[end : end + 1] == "." and _ABBREVIATED.search(text, start, end) else span


def without_full_stop(span: tuple, text: str) -> Span:
    """Texts give or omit an abbreviation's last point at will, so the reader never points at it."""
    return span[0], span[1] - text.endswith(".", span[0] + 1, span[1])


def acronyms(name: str) -> set[str]:
    """Folded: the initials of its capitalised words, and of all of them."""
    words = re.findall(r"[^\W\d]+", name)
    both = ("".join(word[0] for word in some) for some in (words, [w for w in words if w[0].isupper()]))
    return {letters.casefold() for letters in both if len(letters) > 1}


def likeness(short: str, full: str) -> Likeness:
    """Whether `short` could be a way to write `full`. Only the context can tell whether it is."""
    part, whole = name_words(short), name_words(full)
    if part == whole:
        return Likeness.SAME if part or short == full else Likeness.NONE
    if len(part) == 1 and short.isupper() and part[0] in acronyms(full):
        return Likeness.ACRONYM
    rest, part = iter(whole), part[1:] if _TITLE.match(short) else part
    return Likeness.PART if part and all(word in rest for word in part) else Likeness.NONE


@lru_cache(maxsize=1 << 16)
def resembles(word: str, other: str) -> bool:
    """The same but for an ending, or for one letter of a long word."""
    if word == other or word[0] != other[0] or is_number(word):
        return word == other
    shorter, longer = sorted((len(word), len(other)))
    start = len(commonprefix((word, other)))
    if start >= max(3, shorter - 2, longer - 4) and longer > 3 and (start > 3 or shorter <= 5):
        return True
    return shorter >= 5 and start + len(commonprefix((word[::-1], other[::-1]))) >= longer - 1


def loose_mention(wanted: Sequence[str], words: Words, free: Sequence[bool]) -> tuple[int, int] | None:
    """The first and last of the free words that have most of a name's, inflected or in another order."""
    own = set(wanted)
    hits = [(at, one) for at, word in enumerate(words) if free[at] for one in own if resembles(one, word)]
    best, least = None, LEAST_SHARE * sum(map(len, own)) - 0.5
    for first, _ in hits:
        found, last = set(), first
        for at, word in hits:
            if first <= at <= last + 3 and word not in found and all(free[last:at]):
                found.add(word)
                last = at
        if (letters := sum(map(len, found))) > least:
            best, least = (first, last), letters
    return best
