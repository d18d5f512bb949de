"""Tying each name of an extracted list to the text, which confirms, completes or corrects it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from fairseq_egd.data.triples import Triple, clean_text
from fairseq_egd.inference.amounts import in_form_of
from fairseq_egd.inference.boundaries import whole_name
from fairseq_egd.inference.knowledge import AMOUNT, kind_of
from fairseq_egd.inference.passage import LOOSE, PARTLY, Passage, inside, overlap, similarity
from fairseq_egd.inference.values import (
    Value,
    dates_and_numbers,
    free_phrases,
    free_values,
    nearest_span,
)
from fairseq_egd.pairing.grounding import Mention


class Anchor(NamedTuple):
    name: str
    mention: Mention | None  # None if the text only implies the name
    guessed: bool = False  # the extractor had another name here, unlike anything in the text


class Anchors:
    """Finds, for the names of one text's candidate lists, what the text really says."""

    def __init__(self, passage: Passage) -> None:
        self.passage, self._knowledge = passage, passage.knowledge
        self._values: dict[frozenset[tuple], list[Value]] = {}

    @cached_property
    def entities(self) -> dict[str, Mention]:
        """The KB's entities that the text mentions, at least in part."""
        found = {name: self._best(name) for name in self._knowledge.entities_near(self.passage.words)}
        return {name: mention for name, mention in found.items() if mention}

    def _best(self, name: str) -> Mention | None:
        passage = self.passage
        loose = passage.loose_mention(name)
        if not loose and kind_of(name) == "name" and name not in passage.lexicon.aliases:
            return None
        mention = max(passage.mentions(name), key=lambda mention: mention.score, default=loose)
        if not mention or mention.score < PARTLY:
            return None
        return None if mention.score < 0.9 and self._continuation(name, mention, []) else mention

    def of_list(self, triples: Iterable[Triple]) -> dict[Triple, tuple[Anchor | None, Anchor | None]]:
        """The head and tail of each triple; None where the text has nothing for it."""
        triples = list(triples)
        roles = {tail: relation for _, relation, tail in reversed(triples)}
        names = list(dict.fromkeys(name for head, _, tail in triples for name in (head, tail)))
        taken: list[tuple] = [mention for name in names for mention in self.passage.mentions(name)]
        anchors: dict[str, Anchor | None] = {}
        # Names that are partly there choose first, so that the others cannot take their words.
        for name in sorted(names, key=lambda name: -(self.passage.loose_mention(name) or (0, 0, 0))[2]):
            anchors[name] = anchor = self._anchor(name, roles.get(name), names, taken)
            if anchor and anchor.mention:
                taken.append(anchor.mention)
        for name, anchor in anchors.items():
            parts = [(triple.relation, triple.head == name) for triple in triples if name in triple[::2]]
            if anchor and (whole := self.completed(anchor, parts, taken)).mention and whole != anchor:
                anchors[name] = whole
                taken.append(whole.mention)
        return {triple: (anchors[triple.head], anchors[triple.tail]) for triple in triples}

    def completed(self, anchor: Anchor, parts: list[tuple[str, bool]], taken: Sequence[tuple]) -> Anchor:
        """A new name with all of its words. `parts` are its relations, each with whether it is the head."""
        name, mention, guessed = anchor
        amount = name[0].isdecimal() and not any(map(str.isupper, name))
        if not mention or amount or kind_of(name) != "name" or name in self._knowledge.names.entities:
            return anchor
        whole = whole_name(mention, [self._knowledge.role(*part) for part in parts], taken, self.passage)
        return self.named(whole, None)._replace(guessed=guessed) if whole else anchor

    def _anchor(self, name: str, relation: str | None, names: list[str], taken: list[tuple]) -> Anchor | None:
        """`relation` is one that has the name as its tail."""
        passage, known = self.passage, name in self._knowledge.names.entities
        if mentions := passage.own_mentions(name, names) or passage.mentions(name):
            mention = max(mentions, key=lambda mention: mention.score)
            longer = self._continuation(name, mention, taken) if mention.score < 0.9 or not known else None
            if longer:
                return self.named(longer, relation)
            return Anchor(name, mention) if known else self.named(self._as_value(name, mention), relation)
        loose = passage.loose_mention(name)
        if known and loose and loose.score >= PARTLY:
            longer = self._continuation(name, loose, taken) if loose.score < LOOSE else None
            return self.named(longer, relation) if longer else Anchor(name, loose)
        if kind_of(name) == "name" and (near := nearest_span(name, passage, taken)):
            return self.named(self._continuation(name, near, taken) or near, relation)
        in_slot = relation is not None and self._knowledge.fills_slot(relation, name)
        if relation and in_slot:
            if stated := passage.slot_values(relation, names):
                return Anchor(stated[0], passage.mentions(stated[0])[0], guessed=True)
            if not any(map(str.isdecimal, name)) and not name[0].isupper():
                return Anchor(name, None)
        if rival := self._rival(name, relation, taken):
            return self.named(rival, relation)._replace(guessed=True)
        return Anchor(name, None) if in_slot else None

    def free(self, taken: list[tuple]) -> list[Value]:
        key = frozenset(taken)
        if key not in self._values:
            self._values[key] = free_values(self.passage, taken)
        return self._values[key]

    def unclaimed(self, taken: Sequence[tuple]) -> list[Value]:
        """The KB's names, then other values, in what is left of the text."""
        values: list[Value] = []
        for name, mention in sorted(self.entities.items(), key=lambda item: item[1].start - item[1].end):
            whole = mention.score > LOOSE and kind_of(name) == "name"
            if whole and not any(overlap(mention, span) for span in (*taken, *values)):
                values.append(Value(mention.start, mention.end, "name", name))
        return values + self.free([*taken, *values])

    def _continuation(self, name: str, mention: tuple, taken: list[tuple]) -> Value | None:
        """The longer name that the text has where only a part was read: `Lake Placid` for `Lake Louise`."""
        if kind_of(name) != "name":
            return None
        passage, (start, end) = self.passage, mention[:2]
        for run in self.free(
            [
                span
                for span in taken
                if not overlap(span, mention)
                or inside(mention, span)
                and name in self._knowledge.names.entities
            ]
        ):
            if run.kind == "name" and overlap(run, mention):
                start, end = min(start, run.start), max(end, run.end)
        more = [
            word
            for word, span in zip(passage.words, passage.spans, strict=True)
            if overlap(span, (start, end)) and not overlap(span, mention)
        ]
        if any(word not in self._knowledge.ordinary_words and word not in name.casefold() for word in more):
            return Value(start, end, "name", clean_text(passage.text[start:end]))
        return None

    def _rival(self, name: str, relation: str | None, taken: list[tuple]) -> Value | None:
        """The text's own value for a recited name: a free one of its kind, near the relation's words."""
        kind = kind_of(name)
        rivals = [value for value in self.free(taken) if value.kind == kind]
        if not rivals and kind == "name" and not name[0].isupper():
            rivals = free_phrases(self.passage, taken)
        cue = (self.passage.cue(relation) if relation else None) or 0
        return max(
            rivals,
            key=lambda value: similarity(name, value.name) - abs(value.start - cue) / 100,
            default=None,
        )

    def _as_value(self, name: str, mention: Mention) -> Value:
        for value in dates_and_numbers(self.passage):
            if value[:2] == mention[:2] or (
                AMOUNT.fullmatch(name) and value.start == mention.start and value.kind == "number"
            ):
                return value
        return Value(
            mention.start, mention.end, "name", clean_text(self.passage.text[mention.start : mention.end])
        )

    def named(self, value: Value, relation: str | None) -> Anchor:
        """The KB's name for a span if it has one, and else the span in the relation's form."""
        tails = self._knowledge.usage(relation or "").tails
        name = in_form_of(value, relation, self.passage) if relation else value.name
        same = [
            (other in tails, mention.score, other)
            for other, best in self.entities.items()
            if best.score >= LOOSE and (value.kind == "name" or other in tails)
            for mention in self.passage.mentions(other) or [best]
            if overlap(mention, value) and not self.passage.words_between(value, mention)
        ]
        _, score, name = max(same, default=(False, 1.0, name))
        return Anchor(name, Mention(value.start, value.end, score))
