"""A text with the labels that the reader learns from."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from fairseq_egd.kb.triples import Triple, Triples


class Mention(NamedTuple):
    start: int
    end: int
    entity: str  # its readable name in the KB


class Named(NamedTuple):
    words: str
    entity: str


Part = str | Named


class Labelled(NamedTuple):
    text: str
    mentions: tuple[Mention, ...] = ()  # in order, and not overlapping
    facts: Triples = ()  # taken as stated; a tail without a mention is implied
    complete: bool = False  # whether the text is known to state nothing else
    judged: Triples = ()  # if any, all that is known is which of these are facts

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Labelled":
        facts = tuple(Triple(*triple) for triple in row["facts"])
        mentions = tuple(Mention(*mention) for mention in row["mentions"])
        return cls(
            row["text"], mentions, facts, row["complete"], tuple(Triple(*t) for t in row.get("judged", ()))
        )

    def written(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def facts_between(self, first: str, second: str) -> Triples:
        """In either direction."""
        return tuple(fact for fact in self.facts if {fact.head, fact.tail} == {first, second})

    def shared_roles(self, first: str, second: str) -> set[tuple[str, str]]:
        """Each head and relation of which both are values."""
        roles = ({fact[:2] for fact in self.facts if fact.tail == end} for end in (first, second))
        return set.intersection(*roles)

    def starts(self) -> dict[str, int]:
        """Where each entity is first mentioned."""
        return {mention.entity: mention.start for mention in reversed(self.mentions)}

    def in_text_order(self) -> Triples:
        """Each fact where the text has named both of its ends. An implied value keeps its place."""
        starts, places, place = self.starts(), {}, (0, 0)
        for fact in self.facts:
            ends = starts.get(fact.head, 0), starts.get(fact.tail, 0)
            places[fact] = place = (max(ends), -min(ends)) if fact.tail in starts else place
        return tuple(sorted(places, key=places.__getitem__))

    def parts(self) -> list[Part]:
        """Plain words and mentions by turns, with words first and last."""
        parts: list[Part] = []
        done = 0
        for start, end, entity in self.mentions:
            parts += self.text[done:start], Named(self.text[start:end], entity)
            done = end
        return [*parts, self.text[done:]]

    def reworded(self, parts: Iterable[Part]) -> "Labelled":
        """The same facts, in a text of these parts."""
        text, mentions = "", []
        for part in parts:
            if isinstance(part, Named):
                mentions.append(Mention(len(text), len(text) + len(part.words), part.entity))
            text += part.words if isinstance(part, Named) else part
        return self._replace(text=text, mentions=tuple(mentions))

    def without(self, cuts: Sequence[tuple[int, int]]) -> "Labelled":
        """Less these spans, which are in order, and the mentions that touch them."""
        text, mentions = self.text, self.mentions
        for start, end in reversed(cuts):
            moved = (Mention(a - end + start, b - end + start, name) for a, b, name in mentions if a >= end)
            text, mentions = text[:start] + text[end:], (*(m for m in mentions if m.end <= start), *moved)
        return self._replace(text=text, mentions=mentions)


def in_tail_order(triples: Iterable[Triple], starts: Mapping[str, int]) -> Triples:
    """As a seq2seq extractor writes them: by where each tail starts, and last if the text lacks it."""
    return tuple(sorted(triples, key=lambda triple: starts.get(triple.tail, inf)))
