"""Swapping names and numbers on both sides of a pair, which teaches the models to copy them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Pair, Triple
from fairseq_egd.pairing.invented_names import Inventor, Inventors, can_stand_in
from fairseq_egd.pairing.value_swapping import Slot, is_redrawn, redraw_digits, value_slot
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.numerals import NUMERAL, meanings
from fairseq_egd.text.words import spans_of, splits_word, words_of, written_words

CHANGED = 0.8  # of the entities that can change; the rest keep known names among the new ones
SAME_ROLE = 0.12  # of new names come from the same relation: the text, not memory, says which one it is
CACHED_PAIRS = 100_000
STEM = 4  # letters that a capitalised word shares with a name that it may be a form of
CHANCE_WORD = 3  # letters of a lower-case name that a text may hold by chance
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

    def __init__(self, kb: KBIndex) -> None:
        self._kb = kb
        names = [entity for entity in kb.entities if not is_redrawn(entity)]
        self._inventors = Inventors(name for name in names if not _is_code(name))
        uses: Counter[str] = Counter()
        self._ordinary = set(written_words(" ".join(kb.relations)))
        for name in names:
            words = written_words(name)
            uses.update({word.lower() for word in words})
            if not name.islower():
                self._ordinary.update(filter(str.islower, words))
        self._widespread = {word for word, count in uses.items() if count >= WIDESPREAD}
        self._players = cache(self._stand_ins)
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
        amounts = [entity for entity in roles if is_redrawn(entity)]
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
        spans = spans_of(text)
        for first, last, known in self._kb.spot(words_of(text)):
            written = text[spans[first][0] : spans[last][1]]
            if any(written in name and not is_redrawn(name) for name in known):
                found.append((spans[first][0], spans[last][1]))
        claimed = bytearray(len(text))
        mentions = defaultdict(list)
        for start, end in sorted(set(found), key=lambda span: (span[0] - span[1], span[0])):
            if not (claimed.count(1, start, end) or splits_word(text, start) or splits_word(text, end)):
                claimed[start:end] = b"\1" * (end - start)
                if text[start:end] in names:
                    mentions[text[start:end]].append((start, end))
        return mentions

    def _is_echoed(self, name: str, others: "_Words") -> bool:
        """Whether other words may refer to `name`, as "Bean" does to "Alan Bean" and "Italian" to "Italy"."""
        for word in written_words(name):
            lower = word.lower()
            if word.islower() and not name.islower():
                continue
            ordinary = lower in self._ordinary or (lower in self._widespread and lower in others.words)
            if ordinary and len(word) < STEM:
                continue
            if lower[:STEM] in others.stems or (lower in others.words and (not ordinary or word == lower)):
                return True
        return False

    def _stand_ins(self, relation: str, is_head: bool) -> list[str]:
        usage = self._kb.usage(relation)
        return [
            name
            for name in (usage.heads if is_head else usage.tails)
            if can_stand_in(name) and not is_redrawn(name)
        ]

    def _drawer(
        self, name: str, role: tuple[str, bool], mentions: int
    ) -> Callable[[random.Random], list[str]]:
        if _is_code(name):
            return lambda rng: [redraw_digits(name, rng)] * (1 + mentions)
        inventor = self._inventors.for_name(name)
        return partial(_draw_name, inventor, self._players(*role), name.islower(), 1 + mentions)


class _Words:
    def __init__(self, text: str) -> None:
        self.words = set(written_words(text))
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
    return len(name) > (CHANCE_WORD if name.islower() else 1) and not (
        name.endswith(".") and text.endswith(name)
    )


def _is_code(name: str) -> bool:
    return sum(map(str.isdigit, name)) > sum(map(str.isalpha, name))


def _blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _value_slots(
    amounts: list[str], unplaced: list[str], text: str, numerals: list[re.Match[str]]
) -> list[Slot]:
    """The numbers and dates whose numerals no other entity of the pair has a claim on."""
    held = {
        entity: {value for numeral in NUMERAL.findall(entity) for value in meanings(numeral)}
        for entity in (*amounts, *unplaced)
    }
    slots = []
    for entity in amounts:
        shared = {value for other in held if other != entity for value in held[other]}
        slot = value_slot(entity, text, numerals)
        if slot and not any(shared & meanings(text[start:end]) for start, end in slot.spans):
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
