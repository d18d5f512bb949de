"""How two mentions of a name may relate, and where a text has a name only in part."""

import re
from collections.abc import Container, Sequence
from enum import IntEnum

from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import Words, name_words, spans_of, words_of

Span = tuple[int, int]  # characters, as in `text[start:end]`

LEAST_SHARE = 0.4  # of a name's letters, for words to be a loose mention of it
GAP = 3  # words from one of them to the next, at most
_WITHIN_NAME = re.compile(r"\s*[-–'’&/]?\s*")
_ARTICLE, _LEGAL_FORM = re.compile("^[Tt]he "), re.compile(r",? (?:Ltd|Inc|Corp|LLC|plc)\.?$")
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


def inside(inner: tuple, outer: tuple) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]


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


def bare_words(name: str) -> Words:
    """A name's folded words, less what texts add at will: an article, a title or a legal form."""
    bare = _LEGAL_FORM.sub("", _ARTICLE.sub("", name))
    untitled = _TITLE.sub("", bare, count=1) if _TITLE.match(bare) else bare
    return name_words(untitled if len(name_words(untitled)) > 1 else bare) or (
        name,
    )  # `Mr Varga` is not `Ms Varga`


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


def loose_mention(wanted: Sequence[str], words: Words, free: Sequence[bool]) -> tuple[int, int] | None:
    """The first and last of the free words that have most of a name's, inflected or in another order."""
    own = set(wanted)
    hits = [(at, one) for at, word in enumerate(words) if free[at] for one in own if resembles(one, word)]
    best, least = None, LEAST_SHARE * sum(map(len, own)) - 0.5
    for first, _ in hits:
        found, last = set(), first
        for at, word in hits:
            if first <= at <= last + GAP and word not in found and all(free[last:at]):
                found.add(word)
                last = at
        if (letters := sum(map(len, found))) > least:
            best, least = (first, last), letters
    return best


def capitalised_runs(text: str, ordinary: Container[str]) -> list[Span]:
    """Runs of words that look like a name. An `ordinary` word that opens a sentence does not."""
    runs: list[Span] = []
    last, before = 0, ""
    for word, (start, end) in zip(words_of(text), spans_of(text), strict=True):
        gap = text[last:start]
        if text[start].isupper() and not (word in ordinary and (not last or re.search("[.!?:]", gap))):
            after_initial = len(before) == 1 and gap.rstrip() == "."
            joins = runs and runs[-1][1] == last and (after_initial or _WITHIN_NAME.fullmatch(gap))
            runs.append((runs.pop()[0] if joins else start, end))
        last, before = end, word
    return runs
