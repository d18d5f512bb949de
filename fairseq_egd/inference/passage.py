"""One text, and where it states names."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from os.path import commonprefix

from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.text.words import Words, by_initial, is_number, spans_of, words_of

REACH = 30  # characters, over which a word's bearing on a name falls to about a third
WHOLE = 0.85  # the score from which a mention holds all of a name, apart from brackets and inflection
LOOSE = 0.6  # the score of a mention that has all of a name's words, but altered or in another order
PARTLY = 0.4 * LOOSE  # the least score of a loose mention that supports a name


def overlap(one: tuple, other: tuple) -> bool:
    """Whether two things that begin with a start and an end share a character."""
    return one[0] < other[1] and other[0] < one[1]


def inside(inner: tuple, outer: tuple) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]


def similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold(), autojunk=False).ratio()


@lru_cache(maxsize=1 << 14)
def _core_words(name: str) -> Words:
    return words_of(re.sub(r" \([^()]*\)$", "", name))


@lru_cache(maxsize=1 << 16)
def _resembles(word: str, other: str) -> bool:
    """The same but for an ending, or for one letter of a long word."""
    if word == other or word[0] != other[0] or is_number(word):
        return word == other
    shorter, longer = sorted((len(word), len(other)))
    start = len(commonprefix((word, other)))
    if start >= max(4, shorter - 1, longer - 4):
        return True
    return shorter >= 5 and start + len(commonprefix((word[::-1], other[::-1]))) >= longer - 1


class Passage:
    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self.text, self.knowledge, self.lexicon = text, knowledge, knowledge.lexicon
        self.words, self.spans = words_of(text), spans_of(text)
        self._by_initial = by_initial(self.words)
        self._mentions: dict[str, list[Mention]] = {}
        self._evidence: dict[str, dict[str, float]] = {}
        self._loose: dict[tuple, Mention | None] = {}

    def mentions(self, name: str) -> list[Mention]:
        """Where the text has the name, whole or in a usual short form."""
        if name not in self._mentions:
            self._mentions[name] = self.lexicon.find_all(name, self.text)
        return self._mentions[name]

    def places(self, name: str, mention: Mention | None) -> list[Mention]:
        """The name's mentions, or else the one place that it was tied to."""
        return self.mentions(name) or ([mention] if mention else [])

    def own_mentions(self, name: str, others: Iterable[str]) -> list[Mention]:
        """Mentions that are no part of another name's: `Abilene Airport` does not state `Abilene`."""
        taken = [mention for other in others if other != name for mention in self.mentions(other)]
        return [one for one in self.mentions(name) if not any(inside(one, other) for other in taken)]

    def slot_values(self, relation: str, names: Collection[str]) -> list[str]:
        """The values of a closed relation, other than `names`, that the text has word for word."""
        values = (value for value in self.knowledge.usage(relation).tails if value not in names)
        return [value for value in values if any(at.score >= WHOLE for at in self.own_mentions(value, names))]

    def loose_mention(self, name: str, taken: tuple[tuple, ...] = ()) -> Mention | None:
        """The stretch outside `taken` that has most of the name's words, and all of its numbers."""
        if (name, taken) not in self._loose:
            self._loose[name, taken] = max(
                self._stretches(name, taken), key=lambda one: one.score, default=None
            )
        return self._loose[name, taken]

    def _stretches(self, name: str, taken: tuple[tuple, ...]) -> Iterator[Mention]:
        wanted = [word for word in _core_words(name) if self.lexicon.content(word) > 0]
        hits = sorted(
            (at, word)
            for word in set(wanted)
            for at in self._by_initial.get(word[0], ())
            if _resembles(word, self.words[at]) and not any(overlap(self.spans[at], span) for span in taken)
        )
        for first, _ in hits:
            near = [(at, word) for at, word in hits if first <= at <= first + len(_core_words(name)) + 1]
            found = {word for _, word in near}
            if all(word in found for word in wanted if is_number(word)):
                share = sum(map(len, found)) / sum(map(len, set(wanted)))
                yield Mention(self.spans[first][0], self.spans[near[-1][0]][1], LOOSE * share)

    def words_between(self, one: tuple, other: tuple) -> list[str]:
        """The content words that only one of two spans holds."""
        return [
            word
            for word, span in zip(self.words, self.spans, strict=True)
            if overlap(span, one) != overlap(span, other) and self.lexicon.content(word) > 0
        ]

    def cue(self, relation: str) -> int | None:
        """Where the word stands that best words the relation."""
        return max(self._cues(relation), default=(0, None))[1]

    def wording_near(self, relation: str, span: tuple) -> float:
        """How strongly the words around a span word the relation, 0-1."""
        nats = sum(
            nats * math.exp(-max(span[0] - end, start - span[1]) / REACH)
            for nats, start, end in self._cues(relation)
            if not overlap((start, end), span)
        )
        return 1 - math.exp(-nats / 4)

    def evidence(self, relation: str) -> dict[str, float]:
        """The text's words that speak for the relation, each with its nats."""
        if relation not in self._evidence:
            wording = self.knowledge.wording(relation)
            self._evidence[relation] = {word: wording[word] for word in self.words if word in wording}
        return self._evidence[relation]

    def _cues(self, relation: str) -> list[tuple[float, int, int]]:
        nats = self.evidence(relation)
        return [
            (nats[word], *span) for word, span in zip(self.words, self.spans, strict=True) if word in nats
        ]

    @cached_property
    def plain_words(self) -> list[tuple[str, tuple[int, int]]]:
        """The words that look like neither a name nor a number, with their spans."""
        plain = (
            at for at, word in enumerate(self.words) if not is_number(word) and not self.looks_like_name(at)
        )
        return [(self.words[at], self.spans[at]) for at in plain]

    def looks_like_name(self, at: int) -> bool:
        """Whether a word is capitalised, and not merely for opening a sentence."""
        start, word = self.spans[at][0], self.words[at]
        if not self.text[start].isupper():
            return False
        opens = at == 0 or bool(re.search(r"[.!?:]", self.text[self.spans[at - 1][1] : start]))
        return not (opens and word in self.knowledge.ordinary_words)
