"""Swapping names and numbers on both sides of a pair, which teaches the models to copy them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from fairseq_egd.kb.triples import Pair, Triple, Triples
from fairseq_egd.pairing.invented_names import Inventor, Inventors, can_stand_in
from fairseq_egd.pairing.value_swapping import (
    NUMERAL,
    Slot,
    Span,
    is_value,
    redraw_digits,
    value_slot,
    values,
)
from fairseq_egd.pairing.words import INSIDE_WORD, WORD

CHANGED = 0.8  # of the entities that can change; the rest keep known names among the new ones
SAME_ROLE = 0.12  # of new names come from the same relation: the text, not memory, says which one it is
CACHED_PAIRS = 100_000
STEM = 4  # letters that a capitalised word shares with a name that it may be a form of
WIDESPREAD = 3  # names that share a word before it stops pointing at one of them


class _Plan(NamedTuple):
    """A text cut at its slots: the entity, the pieces that mention it, and how to draw another."""

    pieces: list[str]
    slots: list[tuple[str, list[int], Callable[[random.Random], Sequence[str]]]]


class NameSwapper:
    """Replaces the entities of a pair that can be replaced without making its two sides disagree.

    A name changes if it occurs verbatim and nothing else in the pair may refer to it. A number or date also
    changes where the text writes it differently.
    """

    def __init__(self, lists: Sequence[Triples]) -> None:
        triples = sorted({triple for triples in lists for triple in triples})
        entities = dict.fromkeys(entity for head, _, tail in triples for entity in (head, tail))
        names = [entity for entity in entities if not is_value(entity)]
        self._known = set(names)
        self._inventors = Inventors(name for name in names if not _is_code(name))
        self._lengths = defaultdict(set)  # of the known names, by their first word
        uses: Counter[str] = Counter()
        self._ordinary = set(WORD.findall(" ".join({relation for _, relation, _ in triples})))
        for name in names:
            words = WORD.findall(name)
            uses.update({word.lower() for word in words})
            if words:
                self._lengths[words[0]].add(len(name))
            if not name.islower():
                self._ordinary.update(filter(str.islower, words))
        self._widespread = {word for word, count in uses.items() if count >= WIDESPREAD}
        roles: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        for head, relation, tail in triples:
            for name, is_head in (head, True), (tail, False):
                if name in self._known and can_stand_in(name):
                    roles[relation, is_head][name] = None
        self._roles = {role: list(players) for role, players in roles.items()}
        self._plan = lru_cache(CACHED_PAIRS)(self._make_plan)

    def swap(self, pair: Pair, rng: random.Random) -> Pair:
        triples, text, weight = pair
        pieces, slots = self._plan(frozenset(triples), text)
        pieces = pieces.copy()
        new: dict[str, str] = {}
        taken = [entity for triple in triples for entity in triple]
        for entity, places, draw in slots:
            if rng.random() < CHANGED:
                drawn = draw(rng)
                # A name or number that is already there would make two entities one.
                if drawn[0] not in taken and drawn[1] not in text:
                    new[entity] = drawn[0]
                    taken.append(drawn[0])
                    for at, place in enumerate(places, 1):
                        pieces[place] = drawn[at]
        if not new:
            return pair
        get = new.get
        swapped = [Triple(get(head, head), relation, get(tail, tail)) for head, relation, tail in triples]
        return Pair(tuple(swapped), "".join(pieces), weight)

    def _make_plan(self, triples: frozenset[Triple], text: str) -> _Plan:
        roles = {}
        for head, relation, tail in sorted(triples):
            roles[head], roles[tail] = (relation, True), (relation, False)
        amounts = [entity for entity in roles if is_value(entity)]
        names = [entity for entity in roles if entity not in amounts]
        mentions = self._mentions(names, text)
        # What is left of the text, and the entities that it must account for.
        rest = _blanked(text, (span for spans in mentions.values() for span in spans))
        unplaced = [name for name in names if name not in mentions]
        others = _Words(" ".join([rest, *unplaced, *amounts]))
        slots = [
            Slot(name, spans, self._drawer(name, roles[name], len(spans)))
            for name, spans in mentions.items()
            if _stands_alone(name, text) and not self._is_echoed(name, others)
        ]
        if amounts:
            slots += _value_slots(amounts, unplaced, text, list(NUMERAL.finditer(rest)))
        return _cut(text, slots)

    def _mentions(self, names: Collection[str], text: str) -> dict[str, list[Span]]:
        """Where `names` stand as whole words, outside every longer name of the pair or of the KB."""
        found = []
        for name in filter(None, names):
            start = text.find(name)
            while start >= 0:
                found.append((start, start + len(name)))
                start = text.find(name, start + len(name))
        if not found:
            return {}
        for word in WORD.finditer(text):
            for length in self._lengths.get(word[0], ()):
                start = word.start()
                if start + length <= len(text) and text[start : start + length] in self._known:
                    found.append((start, start + length))
        claimed = bytearray(len(text))
        mentions = defaultdict(list)
        for start, end in sorted(set(found), key=lambda span: (span[0] - span[1], span[0])):
            if not (claimed.count(1, start, end) or _splits_word(text, start) or _splits_word(text, end)):
                claimed[start:end] = b"\1" * (end - start)
                if text[start:end] in names:
                    mentions[text[start:end]].append((start, end))
        return mentions

    def _is_echoed(self, name: str, others: "_Words") -> bool:
        """Whether other words may refer to `name`, as "Bean" does to "Alan Bean" and "Italian" to "Italy"."""
        for word in WORD.findall(name):
            lower = word.lower()
            if word.islower() and not name.islower():
                continue
            ordinary = lower in self._ordinary or (lower in self._widespread and lower in others.words)
            if ordinary and len(word) < STEM:
                continue
            if lower[:STEM] in others.stems or (lower in others.words and (not ordinary or word == lower)):
                return True
        return False

    def _drawer(
        self, name: str, role: tuple[str, bool], mentions: int
    ) -> Callable[[random.Random], list[str]]:
        if _is_code(name):
            return lambda rng: [redraw_digits(name, rng)] * (1 + mentions)
        inventor = self._inventors.for_name(name)
        return partial(_draw_name, inventor, self._roles.get(role, ()), name.islower(), 1 + mentions)


class _Words:
    def __init__(self, text: str) -> None:
        self.words = set(WORD.findall(text))
        self.stems = {word[:STEM].lower() for word in self.words if word[0].isupper()}


def _draw_name(
    inventor: Inventor, peers: Sequence[str], lower: bool, copies: int, rng: random.Random
) -> list[str]:
    if rng.random() < SAME_ROLE and peers:
        return [peers[int(rng.random() * len(peers))]] * copies
    name = inventor.name(rng)
    return [name.lower() if lower else name] * copies


def _stands_alone(name: str, text: str) -> bool:
    """False for a word like "no", which is there by chance, and for an "Inc." that also ends the text."""
    return len(name) > (3 if name.islower() else 1) and not (name.endswith(".") and text.endswith(name))


def _is_code(name: str) -> bool:
    return sum(map(str.isdigit, name)) > sum(map(str.isalpha, name))


def _splits_word(text: str, at: int) -> bool:
    return bool(INSIDE_WORD.match(text, at))


def _blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _value_slots(
    amounts: list[str], unplaced: list[str], text: str, numerals: list[re.Match[str]]
) -> list[Slot]:
    """The numbers and dates whose numerals no other entity of the pair has a claim on."""
    held = {
        entity: {value for numeral in NUMERAL.findall(entity) for value in values(numeral)}
        for entity in (*amounts, *unplaced)
    }
    slots = []
    for entity in amounts:
        shared = {value for other in held if other != entity for value in held[other]}
        slot = value_slot(entity, text, numerals)
        if slot and not any(shared & values(text[start:end]) for start, end in slot.spans):
            slots.append(slot)
    return slots


def _cut(text: str, slots: Sequence[Slot]) -> _Plan:
    pieces: list[str] = []
    place = {}
    done = 0
    for start, end in sorted(span for slot in slots for span in slot.spans):
        if start < done:  # two entities read the same digits differently
            return _Plan([text], [])
        place[start] = len(pieces) + 1
        pieces += text[done:start], text[start:end]
        done = end
    pieces.append(text[done:])
    return _Plan(
        pieces, [(entity, [place[start] for start, _ in spans], draw) for entity, spans, draw in slots]
    )
