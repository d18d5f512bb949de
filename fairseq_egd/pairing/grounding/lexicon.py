"""What grounding learned about words, kept with the model to check its outputs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.grounding.variants import ending_of
from fairseq_egd.text.name_forms import Form, forms_of, learn_months
from fairseq_egd.text.words import Words, by_initial, is_number, name_words, spans_of, words_of

ALIAS_SCORE = 0.7
WORDS_RELATION = 1.0  # nats of evidence from which a word counts as part of a relation's wording
TELLING = 2.0  # nats
FLAG_MARK = "\t"  # no readable name holds one
FLAG_WINDOW = 4, 1  # words before and after a flag's cue that tell its value
_LABEL_EVIDENCE = 4.0  # for a word of a relation that no text was seen to state

_Calendar = tuple[tuple[int, Words], ...]  # the months, in a form that can key a cache


def flag_topic(relation: str, value: str) -> str:
    """The key of the wording of one value of a flag."""
    return relation + FLAG_MARK + value


class Mention(NamedTuple):
    start: int
    end: int
    score: float  # 1 for the whole name; less when shortened, inflected or an alias


@dataclass
class Lexicon:
    """An empty `Lexicon()` still finds names by their shape: folded, shortened, or as dates and numbers."""

    aliases: dict[str, list[str]] = field(default_factory=dict)  # name -> folded phrases
    wordings: dict[str, dict[str, float]] = field(default_factory=dict)  # relation -> word -> nats
    fillers: dict[str, float] = field(default_factory=dict)  # frequent word -> how much content it has, 0-1
    endings: list[str] = field(default_factory=list)  # `a>e`: a name's word in -a may be written with -e
    months: dict[int, list[str]] = field(default_factory=lambda: learn_months((), ()))
    decimal_comma: bool = False
    flags: dict[str, dict[str, float]] = field(default_factory=dict)  # relation -> value -> nats if unworded

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, stored: str) -> "Lexicon":
        lexicon = cls(**json.loads(stored))
        lexicon.months = {int(month): words for month, words in lexicon.months.items()}
        return lexicon

    def find(self, name: str, text: str) -> Mention | None:
        """The best place where the text states the name, which need not be one of the KB's."""
        return max(self.find_all(name, text), key=lambda mention: mention.score, default=None)

    def find_all(self, name: str, text: str) -> list[Mention]:
        """Every place where the text states the name, in order and without overlaps."""
        words, spans = _read(text)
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

    def flag_value(self, relation: str, text: str) -> str | None:
        """The value that the text gives a relation in `flags`, such as yes or no; None if it gives none.

        Texts never name these values, so `find` cannot vouch for them.
        """
        words, cues = _read(text)[0], self._wording(relation)
        before, after = FLAG_WINDOW
        cued = [at for at, word in enumerate(words) if cues.get(word, 0) >= WORDS_RELATION]
        near = sorted({word for at in cued for word in words[max(0, at - before) : at + after + 1]})
        margins = {
            value: sum(self.wordings[flag_topic(relation, value)].get(word, 0) for word in near) - absent
            for value, absent in sorted(self.flags.get(relation, {}).items())
        }
        best = max(margins, key=margins.__getitem__, default=None)
        return best if best is not None and margins[best] > 0 else None

    def unexplained(
        self, triples: Sequence[Triple], text: str, mentions: Iterable[Mention] | None = None
    ) -> list[str]:
        """The text's content words, as written, that neither name nor word any of the triples.

        `mentions` are those of the triples' names, if they have been found already.
        """
        words, spans = _read(text)
        worded: set[str] = set()
        if mentions is None:
            names = {name for triple in triples for name in triple[::2]}
            mentions = (mention for name in names for mention in self.find_all(name, text))
        named = {at for mention in mentions for at in range(mention.start, mention.end)}
        for head, relation, tail in triples:
            worded.update(self.words_for(relation, tail))
            # A name's words also come back alone: a surname, a unit.
            worded.update(word for word in name_words(head) + name_words(tail) if not is_number(word))
        return [
            text[start:end]
            for word, (start, end) in zip(words, spans, strict=True)
            if start not in named and word not in worded and self.content(word) >= 0.5
        ]

    def words_for(self, relation: str, value: str = "") -> set[str]:
        """The folded words with which texts state a relation, or this value of a flag."""
        wording = self.wordings.get(flag_topic(relation, value)) or self._wording(relation)
        return {word for word, nats in wording.items() if nats >= WORDS_RELATION}

    def content(self, word: str) -> float:
        """0 for a folded word that any text may hold, up to 1 for one that says something."""
        return self.fillers.get(word, 1.0)

    @cached_property
    def telling(self) -> set[str]:
        """The words that speak clearly for some relation."""
        return {word for words in self.wordings.values() for word, nats in words.items() if nats >= TELLING}

    @cached_property
    def _calendar(self) -> _Calendar:
        return tuple((month, tuple(words)) for month, words in self.months.items())

    def _wording(self, relation: str) -> dict[str, float]:
        label = {word: _LABEL_EVIDENCE * self.content(word) for word in name_words(relation)}
        return label | self.wordings.get(relation, {})

    def _alias_fits(self, name: str, text: str, first: int, last: int) -> bool:
        words, spans = _read(text)
        (start, _), (_, end), own = spans[first], spans[last], words_of(name)
        if not any(word[:3] == words[first][:3] for word in own):
            return not (name[0].isupper() and text[start].islower())  # `US`, but not `us`
        if not set(words[first : last + 1]) <= set(own):
            return True
        # Part of a name must not run on into another: `World War` in `World War I`.
        runs_on = text[end : end + 1] == " " and (
            text[end + 1 : end + 2].isupper() or text[end + 1 : end + 2].isdecimal()
        )
        if first and text[spans[first - 1][1] : start] == " " and self.content(words[first - 1]) >= 0.5:
            runs_on = runs_on or text[spans[first - 1][0]].isupper()
        return not runs_on

    def _matches(self, form: Words, text: str) -> Iterator[tuple[int, int, float]]:
        """First word, last word and closeness of each occurrence of a form."""
        words, openings = _read(text)[0], [(form, 1.0)]
        if len(form) > 2 and self.content(form[0]) == 0:
            openings.append((form[1:], 0.9))  # without its article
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
            elif joined := _joined(form[wanted : wanted + 4], words[at : at + 4]):
                step = joined
            elif ending_of(form[wanted], words[at]) in self.endings:
                step, score = (1, 1), min(score, 0.85)
            else:
                # Fillers may differ inside a name, never at its ends: `Serie A` is not `Serie B`.
                skips, score = skips + 1, min(score, 0.9)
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
def _read(text: str) -> tuple[Words, list[tuple[int, int]]]:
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
