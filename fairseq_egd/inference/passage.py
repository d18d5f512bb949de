"""One text, and where it states names."""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.text.mentions import overlap, resembles, without_qualifier
from fairseq_egd.text.words import Words, by_initial, is_number, spans_of, words_of

WHOLE = 0.85  # the score from which a mention holds all of a name, apart from brackets and inflection
LOOSE = 0.6  # the score of a mention that has all of a name's words, but altered or in another order
PARTLY = 0.4 * LOOSE  # the least score of a loose mention that supports a name


def inside(inner: tuple, outer: tuple) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]


def similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold(), autojunk=False).ratio()


@lru_cache(maxsize=1 << 14)
def _core_words(name: str) -> Words:
    return words_of(without_qualifier(name))


class Passage:
    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self.text, self.knowledge, self.lexicon = text, knowledge, knowledge.lexicon
        self.words, self.spans = words_of(text), spans_of(text)
        self._by_initial = by_initial(self.words)
        self._mentions: dict[str, list[Mention]] = {}
        self._loose: dict[tuple, Mention | None] = {}

    def mentions(self, name: str) -> list[Mention]:
        """Where the text has the name, whole or in a usual short form."""
        if name not in self._mentions:
            self._mentions[name] = self.lexicon.find_all(name, self.text)
        return self._mentions[name]

    def own_mentions(self, name: str, others: Iterable[str]) -> list[Mention]:
        """Mentions that are no part of another name's: `Abilene Airport` does not state `Abilene`."""
        taken = [mention for other in others if other != name for mention in self.mentions(other)]
        return [one for one in self.mentions(name) if not any(inside(one, other) for other in taken)]

    def slot_values(self, relation: str, names: Collection[str]) -> list[str]:
        """The values of a closed relation, other than `names`, that the text has word for word."""
        values = (value for value in self.knowledge.kb.usage(relation).tails if value not in names)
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
            if resembles(word, self.words[at]) and not any(overlap(self.spans[at], span) for span in taken)
        )
        for first, _ in hits:
            near = [(at, word) for at, word in hits if first <= at <= first + len(_core_words(name)) + 1]
            found = {word for _, word in near}
            if all(word in found for word in wanted if is_number(word)):
                share = sum(map(len, found)) / sum(map(len, set(wanted)))
                yield Mention(self.spans[first][0], self.spans[near[-1][0]][1], LOOSE * share)

    def cue(self, relation: str) -> int | None:
        """Where the word stands that best words the relation."""
        nats = self.knowledge.wording(relation)
        cues = [
            (nats[word], start)
            for word, (start, _) in zip(self.words, self.spans, strict=True)
            if word in nats
        ]
        return max(cues, default=(0, None))[1]

    def looks_like_name(self, at: int) -> bool:
        """Whether a word is capitalised, and not merely for opening a sentence."""
        start, word = self.spans[at][0], self.words[at]
        if not self.text[start].isupper():
            return False
        opens = at == 0 or bool(re.search(r"[.!?:]", self.text[self.spans[at - 1][1] : start]))
        return not (opens and word in self.knowledge.ordinary_words)
