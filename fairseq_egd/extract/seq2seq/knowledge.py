"""The questions that checking a text asks of the KB and the lexicon together."""

from functools import cached_property

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.grounding.lexicon import WORDS_RELATION
from fairseq_egd.text.words import words_of

LABEL_NATS = 3.0  # the evidence of a word of the relation's own name, where texts taught no better


class Knowledge:
    def __init__(self, kb: KBIndex, lexicon: Lexicon) -> None:
        self.kb, self.lexicon = kb, lexicon
        self._wordings: dict[str, dict[str, float]] = {}

    def wording(self, relation: str) -> dict[str, float]:
        """The folded words that speak for a relation, each with its evidence in nats."""
        if relation not in self._wordings:
            label = {word: LABEL_NATS * self.lexicon.content(word) for word in words_of(relation)}
            self._wordings[relation] = label | self.lexicon.wordings.get(relation, {})
        return self._wordings[relation]

    @cached_property
    def ordinary_words(self) -> set[str]:
        """Folded words that texts use outside names."""
        wordings = self.lexicon.wordings.values()
        worded = {word for wording in wordings for word, nats in wording.items() if nats >= WORDS_RELATION}
        return {*worded, *self.lexicon.fillers}
