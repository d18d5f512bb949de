"""One text, and where it states names."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from fairseq_egd.extract.seq2seq.knowledge import Knowledge
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.text.words import spans_of, words_of


def inside(inner: tuple, outer: tuple) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner[:2] != outer[:2]


def similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold(), autojunk=False).ratio()


class Passage:
    def __init__(self, text: str, knowledge: Knowledge) -> None:
        self.text, self.knowledge, self.lexicon = text, knowledge, knowledge.lexicon
        self.words, self.spans = words_of(text), spans_of(text)
        self._mentions: dict[str, list[Mention]] = {}

    def mentions(self, name: str) -> list[Mention]:
        """Where the text has the name, whole or in a usual short form."""
        if name not in self._mentions:
            self._mentions[name] = self.lexicon.find_all(name, self.text)
        return self._mentions[name]

    def own_mentions(self, name: str, others: Iterable[str]) -> list[Mention]:
        """Mentions that are no part of another name's: `Abilene Airport` does not state `Abilene`."""
        taken = [mention for other in others if other != name for mention in self.mentions(other)]
        return [one for one in self.mentions(name) if not any(inside(one, other) for other in taken)]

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
