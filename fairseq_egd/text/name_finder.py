"""Finding one name in a text: whole, in a shorter form, inflected, or by an alias."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from fairseq_egd.text.name_forms import Form, forms_of, learn_months
from fairseq_egd.text.variants import STEM, ending_of
from fairseq_egd.text.words import Words, by_initial, is_number, spans_of, words_of

# A mention's score, if it is not the whole name: a filler more or less, another ending, or an alias.
FILLED, INFLECTED, ALIAS_SCORE = 0.9, 0.85, 0.7
CONTENT = 0.5  # from which a word says something
JOINED = 4  # words that may be written as one

_Calendar = tuple[tuple[int, Words], ...]  # the months, in a form that can key a cache


class Mention(NamedTuple):
    start: int
    end: int
    score: float  # 1 for the whole name; less when shortened, inflected or an alias


@dataclass
class NameFinder:
    """With nothing learned, it finds names by their shape: folded, shortened, or as dates and numbers."""

    aliases: dict[str, list[str]] = field(default_factory=dict)  # name -> folded phrases
    fillers: dict[str, float] = field(default_factory=dict)  # frequent word -> how much content it has, 0-1
    endings: list[str] = field(default_factory=list)  # `a>e`: a name's word in -a may be written with -e
    months: dict[int, list[str]] = field(default_factory=lambda: learn_months((), ()))
    decimal_comma: bool = False

    def find(self, name: str, text: str) -> Mention | None:
        """The best place where the text states the name, which need not be one of the KB's."""
        return max(self.find_all(name, text), key=lambda mention: mention.score, default=None)

    def find_all(self, name: str, text: str) -> list[Mention]:
        """Every place where the text states the name, in order and without overlaps."""
        words, spans = words_and_spans(text)
        if not (forms := _forms(name, self._calendar, self.decimal_comma)):  # a name made of signs alone
            start = text.find(name) if name else -1
            return [Mention(start, start + len(name), 1.0)] if start >= 0 else []
        found = [
            Mention(spans[first][0], spans[last][1], round(form.score * score, 3))
            for form in forms
            for first, last, score in self._matches(form.words, text)
            if not _qualified_otherwise(form, words, text[spans[last][1] : spans[last][1] + 3])
        ]
        for alias in self.aliases.get(name, ()):
            for first, last, score in self._matches(tuple(alias.split()), text):
                if score == 1 and self._alias_fits(name, text, first, last):
                    found.append(Mention(spans[first][0], spans[last][1], ALIAS_SCORE))
        kept: list[Mention] = []
        covered: set[int] = set()
        for mention in sorted(found, key=lambda mention: (-mention.score, mention.start - mention.end)):
            if covered.isdisjoint(range(mention.start, mention.end)):
                covered.update(range(mention.start, mention.end))
                kept.append(_as_written(mention, name, text))
        return sorted(kept)

    def content(self, word: str) -> float:
        """0 for a folded word that any text may hold, up to 1 for one that says something."""
        return self.fillers.get(word, 1.0)

    @cached_property
    def _calendar(self) -> _Calendar:
        return tuple((month, tuple(words)) for month, words in self.months.items())

    def _alias_fits(self, name: str, text: str, first: int, last: int) -> bool:
        words, spans = words_and_spans(text)
        (start, _), (_, end), own = spans[first], spans[last], words_of(name)
        if not any(word[:STEM] == words[first][:STEM] for word in own):
            return not (name[0].isupper() and text[start].islower())  # `US`, but not `us`
        if not set(words[first : last + 1]) <= set(own):
            return True
        # Part of a name must not run on into another: `World War` in `World War I`.
        runs_on = text[end : end + 1] == " " and (
            text[end + 1 : end + 2].isupper() or text[end + 1 : end + 2].isdecimal()
        )
        if first and text[spans[first - 1][1] : start] == " " and self.content(words[first - 1]) >= CONTENT:
            runs_on = runs_on or text[spans[first - 1][0]].isupper()
        return not runs_on

    def _matches(self, form: Words, text: str) -> Iterator[tuple[int, int, float]]:
        """First word, last word and closeness of each occurrence of a form."""
        words, openings = words_and_spans(text)[0], [(form, 1.0)]
        if len(form) > 2 and self.content(form[0]) == 0:
            openings.append((form[1:], FILLED))  # without its article
        for opening, score in openings:
            for first in by_initial(words).get(opening[0][0], ()):
                if match := self._match_from(opening, words, first):
                    yield first, match[0], score * match[1]

    def _match_from(self, form: Words, words: Words, first: int) -> tuple[int, float] | None:
        wanted, at, score, skips = 0, first, 1.0, 0
        while wanted < len(form):
            if at == len(words):
                return None
            if form[wanted] == words[at]:
                step = 1, 1
            elif joined := _joined(form[wanted : wanted + JOINED], words[at : at + JOINED]):
                step = joined
            elif ending_of(form[wanted], words[at]) in self.endings:
                step, score = (1, 1), min(score, INFLECTED)
            else:
                # Fillers may differ inside a name, never at its ends: `Serie A` is not `Serie B`.
                skips, score = skips + 1, min(score, FILLED)
                if not wanted or skips > 1 + len(form) // 2:
                    return None
                if wanted < len(form) - 1 and len(form[wanted]) > 1 and self.content(form[wanted]) == 0:
                    step = 1, 0
                elif self.content(words[at]) == 0 or _is_date_sign(words[at], form):
                    step = 0, 1
                else:
                    return None
            wanted, at = wanted + step[0], at + step[1]
        return at - 1, score


@lru_cache(maxsize=64)
def words_and_spans(text: str) -> tuple[Words, list[tuple[int, int]]]:
    return words_of(text), spans_of(text)


@lru_cache(maxsize=1 << 14)
def _forms(name: str, calendar: _Calendar, decimal_comma: bool) -> list[Form]:
    return forms_of(name, dict(calendar), decimal_comma)


def _joined(form: Words, words: Words) -> tuple[int, int] | None:
    """How many words on each side spell the same letters, as in `Air Base` and `Airbase`."""
    for parts, whole, flip in ((form, words[0], 1), (words, form[0], -1)):
        if whole.startswith(parts[0]) and not is_number(whole):
            for count in range(2, len(parts) + 1):
                if "".join(parts[:count]) == whole:
                    return (count, 1) if flip == 1 else (1, count)
    return None


def _is_date_sign(word: str, form: Words) -> bool:
    """Such as the one-letter words for year and month in `1927年7月23`."""
    return len(word) == 1 and not word.isascii() and word.isalpha() and all(map(is_number, form))


def _qualified_otherwise(form: Form, words: Words, following: str) -> bool:
    """`Albany` may stand for `Albany, Oregon`, but `Albany, Georgia` does not."""
    another = following[:2] == ", " and following[2:].isupper()
    return bool(form.qualifier) and another and set(words).isdisjoint(form.qualifier)


def _as_written(mention: Mention, name: str, text: str) -> Mention:
    """Take in the signs around a name's words, such as a closing bracket, where the text has them too."""
    inner = name.find(text[mention.start : mention.end])
    start = mention.start - inner
    if inner >= 0 and start >= 0 and text.startswith(name, start):
        return Mention(start, start + len(name), mention.score)
    return mention
