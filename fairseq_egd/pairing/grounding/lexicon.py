"""What grounding learned about words, kept with the model to check its outputs."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property

from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.name_finder import CONTENT, Mention, NameFinder, words_and_spans
from fairseq_egd.text.words import is_number, name_words

WORDS_RELATION = 1.0  # nats of evidence from which a word counts as part of a relation's wording
TELLING = 2.0  # nats
FLAG_MARK = "\t"  # no readable name holds one
FLAG_WINDOW = 4, 1  # words before and after a flag's cue that tell its value
_CLEAR = 4.0  # nats that score .63; a relation's commonest word has about as many
_LABEL_EVIDENCE = 4.0  # for a word of a relation that no text was seen to state


def flag_topic(relation: str, value: str) -> str:
    """The key of the wording of one value of a flag."""
    return relation + FLAG_MARK + value


@dataclass
class Lexicon(NameFinder):
    """How the texts word each relation, beside how they write names."""

    wordings: dict[str, dict[str, float]] = field(default_factory=dict)  # relation -> word -> nats
    flags: dict[str, dict[str, float]] = field(default_factory=dict)  # relation -> value -> nats if unworded

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, stored: str) -> "Lexicon":
        lexicon = cls(**json.loads(stored))
        lexicon.months = {int(month): words for month, words in lexicon.months.items()}
        return lexicon

    def wording(self, relation: str, text: str) -> float:
        """How strongly the text words the relation, 0-1. Above 0.5 is clear."""
        nats = self._wording(relation)
        return 1 - math.exp(
            -sum(nats.get(word, 0) for word in sorted(set(words_and_spans(text)[0]))) / _CLEAR
        )

    def flag_value(self, relation: str, text: str) -> str | None:
        """The value that the text gives a relation in `flags`, such as yes or no; None if it gives none.

        Texts never name these values, so `find` cannot vouch for them.
        """
        words, cues = words_and_spans(text)[0], self._wording(relation)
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
        words, spans = words_and_spans(text)
        worded = {word for triple in triples for word in self.words_stating(triple)}
        if mentions is None:
            names = {name for triple in triples for name in triple[::2]}
            mentions = (mention for name in names for mention in self.find_all(name, text))
        named = {at for mention in mentions for at in range(mention.start, mention.end)}
        return [
            text[start:end]
            for word, (start, end) in zip(words, spans, strict=True)
            if start not in named and word not in worded and self.content(word) >= CONTENT
        ]

    def words_stating(self, triple: Triple) -> set[str]:
        """Its relation's words and its names', which also come back alone: a surname, a unit."""
        head, relation, tail = triple
        named = (word for word in name_words(head) + name_words(tail) if not is_number(word))
        return self.words_for(relation, tail).union(named)

    def words_for(self, relation: str, value: str = "") -> set[str]:
        """The folded words with which texts state a relation, or this value of a flag."""
        wording = self.wordings.get(flag_topic(relation, value)) or self._wording(relation)
        return {word for word, nats in wording.items() if nats >= WORDS_RELATION}

    @cached_property
    def telling(self) -> set[str]:
        """The words that speak clearly for some relation."""
        return {word for words in self.wordings.values() for word, nats in words.items() if nats >= TELLING}

    @cached_property
    def ordinary(self) -> set[str]:
        """The words that texts use outside names."""
        wordings = self.wordings.values()
        return {word for words in wordings for word, nats in words.items() if nats >= WORDS_RELATION}.union(
            self.fillers
        )

    def _wording(self, relation: str) -> dict[str, float]:
        label = {word: _LABEL_EVIDENCE * self.content(word) for word in name_words(relation)}
        return label | self.wordings.get(relation, {})
