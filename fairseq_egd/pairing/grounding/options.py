"""The facts that one text may state, each with the words it would explain. Amounts are in nats."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fairseq_egd.pairing.grounding.lexicon import FLAG_MARK, FLAG_WINDOW, flag_topic
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.pairing.grounding.masks import FULL, PER_NAT, WIDTH, pack, weaken, window
from fairseq_egd.pairing.grounding.model import Model, Reading, Spot
from fairseq_egd.pairing.grounding.spotting import NESTED

FACT = 1.5  # for each fact
POPULAR = 0.6  # back for each nat of the number of lists that hold it
CLOSE = 1.0  # back when the head stands close to the tail
BACKWARDS = 0.8  # when the tail comes first
UNNAMED = 6.0  # for an entity that is not in the text
LOOSE_BITS = 2 * PER_NAT  # taken off a name's word that stands away from the name
FAR_BITS = 4  # taken off wording that stands away from the tail
WORDING_WINDOW = 5, 3  # words before and after the tail
HEAD_WINDOW = 6, 2


class End(NamedTuple):
    """An entity as the head or tail of a fact."""

    mask: int
    cost: float
    firm: int = 0
    wording_window: int = -1
    head_window: int = -1


class Option(NamedTuple):
    fact: int
    topic: str
    head: str
    tail: str  # a flag's topic stands in for its value, which is no entity
    wording: int  # the mask of its relation's words
    mask: int  # with those of its two ends
    absent: float
    prior: float  # what it costs before anything is explained

    @property
    def is_flag(self) -> bool:
        return FLAG_MARK in self.topic


_UNNAMED = End(0, UNNAMED)


class Options:
    def __init__(self, reading: Reading, kb: ListedKB, model: Model) -> None:
        self.reading, self.kb, self.model = reading, kb, model
        self.spots = _with_aliases(reading, model)
        self.ends: dict[str, End] = {}
        self._worth = pack(map(model.worth.__getitem__, reading.words))
        self._wordings: dict[str, tuple[int, int]] = {}
        self._made: dict[int, Option] = {}
        facts = kb.numbers_among(self.spots.keys())
        if flagged := model.flags.facts:
            facts = sorted({*facts, *(fact for name in self.spots for fact in flagged.get(name, ()))})
        self.named = [self._make(fact) for fact in facts]  # those with both ends in the text

    def __getitem__(self, fact: int) -> Option:
        return self._made.get(fact) or self._make(fact)

    def likelihood(self, options: Iterable[Option]) -> float:
        """The evidence of the words explained, each once, less what is missing from names and wording."""
        covered, cost = 0, 0.0
        names: dict[str, None] = {}  # ordered, so that the sum is the same in every run
        for _, _, head, tail, _, mask, absent, _ in options:
            covered |= mask
            cost += absent
            names[head] = names[tail] = None
        for name in names:
            cost += self.ends[name].cost
        return covered.bit_count() / PER_NAT - cost

    def places_named(self, options: Iterable[Option]) -> int:
        places = 0
        for option in options:
            places |= self.ends[option.head].firm | self.ends[option.tail].firm
        return places

    def _make(self, fact: int) -> Option:
        head, topic, tail = self.kb.facts[fact]
        ends, places = self.ends, self.reading.places
        if cues := self.model.flags.cues.get(topic):
            topic = tail = flag_topic(topic, tail)
            ends[tail] = End(0, 0.0, 0, window(sum(places.get(cue, 0) for cue in cues), *FLAG_WINDOW))
        head_mask, _, head_at, _, _ = ends.get(head) or self._end(head)
        tail_mask, _, tail_at, wording_window, head_window = ends.get(tail) or self._end(tail)
        runs, absent = self.model.wordings[topic]
        if topic not in self._wordings:
            mask = 0
            for word in runs.keys() & places.keys():
                mask |= places[word] * runs[word]
            self._wordings[topic] = mask, weaken(mask, FAR_BITS)
        near, far = self._wordings[topic]
        names = head_mask | tail_mask
        mask = near & wording_window | far | names
        prior = FACT - POPULAR * self.kb.popularity[fact]
        if head_at & head_window:
            prior -= CLOSE
        if head_at & -head_at > tail_at & -tail_at:
            prior += BACKWARDS
        option = self._made[fact] = Option(fact, topic, head, tail, mask ^ names, mask, absent, prior)
        return option

    def _end(self, name: str) -> End:
        end = _UNNAMED
        if spot := self.spots.get(name):
            firm, loose, cost, _ = spot
            bits, wording_window, head_window = _surroundings(firm)
            mask = self._worth & bits
            if loose:
                mask |= weaken(self._worth, LOOSE_BITS) & loose * FULL
            end = End(mask, cost, firm, wording_window, head_window)
        self.ends[name] = end
        return end


@lru_cache(maxsize=1 << 14)
def _surroundings(places: int) -> tuple[int, int, int]:
    return places * FULL, window(places, *WORDING_WINDOW), window(places, *HEAD_WINDOW)


def _with_aliases(reading: Reading, model: Model) -> dict[str, Spot]:
    words, places, spots, named = reading
    phrases = model.aliases.keys() & [*zip(places), *pairwise(words)]
    spots = dict(spots) if phrases else spots
    for phrase in sorted(phrases):
        firm = places[phrase[0]]
        if len(phrase) == 2:
            firm &= places[phrase[1]] >> WIDTH
            firm |= firm << WIDTH
        for name, cost in model.aliases[phrase].items():
            cost += 0 if firm & ~named else NESTED
            old = spots.get(name) or Spot(0, 0, cost, False)
            spots[name] = Spot(old.firm | firm, old.loose, min(old.cost, cost), old.whole)
    return spots
