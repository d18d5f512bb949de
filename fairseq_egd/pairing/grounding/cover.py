"""Choosing the facts that best account for one text.

A set of facts earns the evidence of the words it explains, each word once, and pays for names that are
incomplete, for wording that is absent, and for being an unlikely set. All amounts are in nats.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fairseq_egd.pairing.grounding.graph import BUSY, Graph
from fairseq_egd.pairing.grounding.masks import FULL, PER_NAT, WIDTH, pack, weaken, window
from fairseq_egd.pairing.grounding.model import Evidence, Model, Reading
from fairseq_egd.pairing.grounding.spotting import NESTED, Spot

FACT = 2.0  # for each fact
POPULAR = 0.4  # back for each nat of the number of lists that hold it
STRANGERS = 1.5  # for a fact that shares no list with those chosen
APART = 3.0  # for one that shares no entity with them
CYCLE = 2.0  # for one between two entities already accounted for
STRAY = 7.0  # a name may be there without any fact, so it earns no more than this
UNNAMED = 7.0  # for an entity that is not in the text
FIRST = 2.0  # the least that a text's first fact must earn
LIST_BONUS = 2.0
LIST_DOUBT = 4.0
LISTS_TRIED = 12
LOOSE_BITS = 9  # taken off a name's word that stands away from the name
FAR_BITS = 4  # taken off wording that stands away from the tail
BEFORE, AFTER = 5, 3  # words around the tail that count as near


class End(NamedTuple):
    mask: int
    cost: float
    near: int


class Option(NamedTuple):
    fact: int
    head: str
    tail: str
    wording: int  # the mask of its relation's words
    mask: int  # with those of its two ends
    cost: float  # of the wording that is absent
    prior: float


class Cover:
    def __init__(self, reading: Reading, graph: Graph, model: Model, evidence: Evidence) -> None:
        self.reading, self._graph, self._model, self._evidence = reading, graph, model, evidence
        self.spots = _with_aliases(reading, model) if model.aliases else reading.spots
        self._worth = pack(map(model.worth.__getitem__, reading.words))
        self._loose_worth = weaken(self._worth, LOOSE_BITS)
        self.ends: dict[str, End] = {}
        self._wordings: dict[str, tuple[int, int]] = {}
        self._options: dict[int, Option] = {}
        self.candidates = [self._option(fact) for fact in graph.facts_among(self.spots.keys())]
        if model.unspoken:
            self.candidates += self._unspoken_values()
        self.assembled, prior = self._assemble()
        self.chosen, self.from_list = self.assembled, False
        if model.list_trust:
            self._try_lists(prior)

    def likelihood(self, options: Iterable[Option]) -> float:
        covered, cost, names = 0, 0.0, {}
        for _, head, tail, _, mask, absent, _ in options:
            covered |= mask
            cost += absent
            names[head] = names[tail] = None
        for name in names:
            cost += self.ends[name].cost
        return covered.bit_count() / PER_NAT - cost

    def _end(self, name: str) -> End:
        if spot := self.spots.get(name):
            mask = self._worth & spot.firm * FULL | self._loose_worth & spot.loose * FULL
            end = End(mask, spot.cost, window(spot.firm, BEFORE, AFTER))
        else:
            cost = self._model.unspoken.get(name)
            end = End(0, UNNAMED, 0) if cost is None else End(0, cost, -1)
        self.ends[name] = end
        return end

    def _option(self, fact: int) -> Option:
        head, relation, tail = self._graph.facts[fact]
        first, last = self.ends.get(head) or self._end(head), self.ends.get(tail) or self._end(tail)
        runs, cost = self._model.wordings[relation]
        if relation not in self._wordings:
            mask, places = 0, self.reading.places
            for word in runs.keys() & places.keys():
                mask |= places[word] * runs[word]
            self._wordings[relation] = mask, weaken(mask, FAR_BITS)
        near, far = self._wordings[relation]
        wording = near & last.near | far
        lists = self._graph.lists_of.get(fact)
        prior = FACT - POPULAR * math.log(min(len(lists), 30) / 4) if lists else FACT
        option = Option(fact, head, tail, wording, wording | first.mask | last.mask, cost, prior)
        self._options[fact] = option
        return option

    def _unspoken_values(self) -> list[Option]:
        """Facts such as `family friendly | yes`, which only their relation's wording gives away."""
        facts = [
            fact
            for head in self.spots
            if (tails := self._graph.tails.get(head))
            for tail in tails.keys() & self._model.unspoken.keys()
            if tail not in self.spots
            for fact in tails[tail]
        ]
        return [self._option(fact) for fact in sorted(facts)]

    def _assemble(self) -> tuple[list[Option], float]:
        """Add the best fact until none earns its cost. Returns the facts and their cost as a set."""
        chosen: list[Option] = []
        companions: list[frozenset[int]] = []
        known: set[str] = set()
        ends, waiting = self.ends, self.candidates
        open_, total, least = -1, 0.0, FIRST
        while waiting:
            earned: dict[str, float] = dict.fromkeys(known, 0.0)
            best, best_gain, best_prior, hopeful = None, least, 0.0, []
            for option in waiting:
                fact, head, tail, wording, _, cost, prior = option
                for name in head, tail:
                    if name not in earned:
                        earned[name] = (
                            min(STRAY, (ends[name].mask & open_).bit_count() / PER_NAT) - ends[name].cost
                        )
                head_mask, tail_mask = ends[head].mask, ends[tail].mask
                gain = (
                    (wording & open_ & ~(head_mask | tail_mask)).bit_count() / PER_NAT - cost + earned[head]
                )
                if head_mask & tail_mask and head not in known and tail not in known:
                    own = (
                        (tail_mask & open_ & ~head_mask).bit_count(),
                        (head_mask & open_ & ~tail_mask).bit_count(),
                    )
                    gain += min(STRAY, min(own) / PER_NAT) - ends[tail].cost
                else:
                    gain += earned[tail]
                if gain - prior < -1:
                    continue
                hopeful.append(option)
                if gain - prior <= best_gain:
                    continue
                if chosen:
                    prior += (APART, 0.0, CYCLE)[(head in known) + (tail in known)]
                    if companions:
                        prior += (
                            STRANGERS * sum(fact not in others for others in companions) / len(companions)
                        )
                if gain - prior > best_gain:
                    best, best_gain, best_prior = option, gain - prior, prior
            if best is None:
                break
            chosen.append(best)
            if self._evidence.companions and best.fact in self._graph.lists_of:
                companions.append(self._graph.companions(best.fact))
            known.update((best.head, best.tail))
            open_ &= ~best.mask
            total, least = total + best_prior, 0.0
            waiting = [option for option in hopeful if option is not best]
        return chosen, total

    def _try_lists(self, prior: float) -> None:
        """Replace the assembled facts by one of the KB's lists, if it does better."""
        if not self.assembled:
            return
        graph, trust = self._graph, self._model.list_trust
        votes: Counter[int] = Counter()
        for option in (*self.candidates, *self.assembled):
            lists = graph.lists_of.get(option.fact, ())
            if len(lists) <= BUSY:
                votes.update(lists)
        least = len(self.assembled)
        ranked = sorted(
            (1.3 * len(graph.lists[index]) - count, index) for index, count in votes.items() if count >= least
        )
        best = self.likelihood(self.assembled) - prior
        options = self._options
        for _, index in ranked[:LISTS_TRIED]:
            stated = [options.get(fact) or self._option(fact) for fact in graph.lists[index]]
            score = (
                self.likelihood(stated) + trust * LIST_BONUS - (1 - trust) * (LIST_DOUBT + FACT * len(stated))
            )
            if score > best:
                best, self.chosen, self.from_list = score, stated, True

    def confidences(self, options: Sequence[Option]) -> list[float]:
        """From how much worse the text is explained without each fact."""
        whole = self.likelihood(options)
        margins = (
            whole - self.likelihood(other for other in options if other is not option) for option in options
        )
        return [round(1 / (1 + math.exp(-max(-20, margin) / 2)), 3) for margin in margins]


def _with_aliases(reading: Reading, model: Model) -> dict[str, Spot]:
    words, places, spots = reading
    phrases = model.aliases.keys() & {*zip(words), *pairwise(words)}
    if not phrases:
        return spots
    spots, taken = dict(spots), 0
    for spot in spots.values():
        taken |= spot.firm if spot.whole else 0
    for phrase in sorted(phrases):
        firm = places[phrase[0]]
        if len(phrase) == 2:
            firm &= places[phrase[1]] >> WIDTH
            firm |= firm << WIDTH
        for name, cost in model.aliases[phrase].items():
            cost += 0 if firm & ~taken else NESTED
            old = spots.get(name) or Spot(0, 0, cost, False)
            spots[name] = Spot(old.firm | firm, old.loose, min(old.cost, cost), old.whole)
    return spots
