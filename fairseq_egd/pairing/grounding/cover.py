"""Choosing the facts that best account for one text: assembled one by one, or a whole list of the KB.

A set of facts earns its likelihood and pays for being an unlikely set. Amounts are in nats.
"""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from fairseq_egd.pairing.grounding.lists import BUSY
from fairseq_egd.pairing.grounding.masks import PER_NAT
from fairseq_egd.pairing.grounding.options import FACT, End, Option, Options

STRAY = 10.0  # a name may be there without any fact, so it earns no more than this
APART = 7.0  # for a fact that shares no entity with those chosen; back when two groups are joined
CYCLE = 2.0  # for one between entities that are joined already
SIBLING = 0.3  # back for one more fact about the same head
SECOND_PARENT = 1.5  # for one more with the same tail
STRANGERS = 1.5  # for one that shares no list with those chosen
REPEATED = 0.5  # of the cost of absent wording, for a relation that is worded already
LIST_BONUS = 7.0  # for a whole list, where texts always state one
LIST_DOUBT = 4.0  # against it, where they never do
LISTS_TRIED = 6


class Cover(NamedTuple):
    options: Options
    assembled: list[Option]
    lists: list[tuple[float, list[Option]]]  # those that do better than the assembled facts, best first

    @property
    def chosen(self) -> list[Option]:
        return self.lists[0][1] if self.lists else self.assembled


def choose(options: Options, use_companions: bool) -> Cover:
    assembled, prior = _assemble(options, use_companions)
    if not assembled or not options.model.list_trust:
        return Cover(options, assembled, [])
    return Cover(options, assembled, _better_lists(options, assembled, prior))


def _assemble(options: Options, use_companions: bool) -> tuple[list[Option], float]:
    """Add the best fact until none earns its cost. Returns the facts and their cost as a set."""
    chosen: list[Option] = []
    companions: list[frozenset[int]] = []
    group: dict[str, str] = {}  # entities joined by chosen facts share a value
    heads: set[str] = set()
    tails: set[str] = set()
    topics: set[str] = set()
    ends, waiting, unexplained, total = options.ends, options.named, -1, 0.0
    while waiting:
        best, best_gain, best_prior, hopeful = None, 0.0, 0.0, []
        for option in waiting:
            fact, topic, head, tail, wording, _, absent, prior = option
            if topic in topics:
                absent *= REPEATED
            earned = (wording & unexplained).bit_count() / PER_NAT - absent
            if head not in group and tail not in group:
                more, less = _earned_by_both(ends[head], ends[tail], unexplained)
                if not chosen and less + min(earned, 2.0) < 1:
                    hopeful.append(option)
                    continue  # one name alone, however clear, is no fact
                earned += more + less
                prior += APART if chosen else 0
            elif head in group and tail in group:
                prior += CYCLE if group[head] == group[tail] else -APART
            else:
                mask, cost, _, _, _ = ends[tail if head in group else head]
                nats = (mask & unexplained).bit_count() / PER_NAT
                earned += (nats if nats < STRAY else STRAY) - cost
            prior += SECOND_PARENT * (tail in tails) - SIBLING * (head in heads)
            if earned - prior > -APART / 2:
                hopeful.append(option)
            if companions and earned - prior > best_gain:
                prior += STRANGERS * sum([fact not in others for others in companions]) / len(companions)
            if earned - prior > best_gain:
                best, best_gain, best_prior = option, earned - prior, prior
        if best is None:
            break
        chosen.append(best)
        if use_companions and (others := options.kb.companions(best.fact)):
            companions.append(others)
        heads.add(best.head)
        tails.add(best.tail)
        topics.add(best.topic)
        _join(group, best.head, best.tail)
        unexplained &= ~best.mask
        total += best_prior
        hopeful.remove(best)
        waiting = hopeful
    return chosen, total


def _earned_by_both(one: End, other: End, unexplained: int) -> tuple[float, float]:
    """What the clearer and the fainter of two new ends earn; words they share count once."""
    first, second = (one.mask & unexplained).bit_count(), (other.mask & unexplained).bit_count()
    if first < second:
        one, other, first = other, one, second
    rest = ((one.mask | other.mask) & unexplained).bit_count() - first
    earned = min(STRAY, first / PER_NAT) - one.cost, min(STRAY, rest / PER_NAT) - other.cost
    return earned if earned[0] > earned[1] else earned[::-1]


def _join(group: dict[str, str], head: str, tail: str) -> None:
    if head in group and tail in group:
        kept, merged = group[head], group[tail]
        group.update((name, kept) for name, leader in list(group.items()) if leader == merged)
    else:
        group[head] = group[tail] = group.get(head, group.get(tail, head))


def _better_lists(
    options: Options, assembled: list[Option], prior: float
) -> list[tuple[float, list[Option]]]:
    kb, trust = options.kb, options.model.list_trust
    # A list gets a vote for each fact that is in the text, and another if that fact was chosen.
    postings = [kb.lists_of.get(option.fact, ()) for option in options.named + assembled]
    votes = Counter(chain.from_iterable(lists for lists in postings if len(lists) <= BUSY))
    least = len(assembled)
    ranked = sorted(
        [(len(kb.lists[index]) / 2 - count, index) for index, count in votes.items() if count >= least]
    )
    to_beat = options.likelihood(assembled) - prior
    better = []
    for _, index in ranked[:LISTS_TRIED]:
        stated = [options[fact] for fact in kb.lists[index]]
        score = (
            options.likelihood(stated) + trust * LIST_BONUS - (1 - trust) * (LIST_DOUBT + FACT * len(stated))
        )
        if score > to_beat:
            better.append((score, stated))
    return sorted(better, key=lambda scored: -scored[0])
