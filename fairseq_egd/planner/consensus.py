"""Choosing among finished sentences the one whose n-grams writers use most for acts like this one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from fairseq_egd.planner.trees import Act
from fairseq_egd.planner.wording import Words

ORDER = 4
SHARPNESS = 0.5  # how fast a training text's vote falls with each slot or item in which its act differs
NGRAM_COST = 0.2  # an n-gram is worth saying if one of two writers would use it more often than this
NEW_BIGRAM_COST = 3.0  # two words that no training text puts together are seldom good English
REGRET_COST = 0.3  # the scorer's own say

Numbered = tuple[Any, int]


def _numbered(things: Iterable[Hashable]) -> list[Numbered]:
    """A multiset as a set: the second `near` is a different member from the first."""
    return [(thing, number) for thing, count in Counter(things).items() for number in range(count)]


def _ngrams(words: Words) -> list[Numbered]:
    padded = ["", *("a" if word.lower() == "an" else word.lower() for word in words)]
    return _numbered(
        tuple(padded[at : at + n]) for n in range(1, ORDER + 1) for at in range(len(padded) - n + 1)
    )


def _holders(members: Iterable[Iterable[Numbered]]) -> dict[Numbered, np.ndarray]:
    holders = defaultdict(list)
    for number, own in enumerate(members):
        for member in own:
            holders[member].append(number)
    return {member: np.array(numbers) for member, numbers in holders.items()}


class Neighbours:
    """Distances from an act to the training acts: the slots and items that only one of two has."""

    def __init__(self, acts: Sequence[Act]) -> None:
        members = [self._members(act) for act in acts]
        self._sizes, self._acts_with = np.array([len(own) for own in members]), _holders(members)

    @staticmethod
    def _members(act: Act) -> list[Numbered]:
        return _numbered([*act, *(item.slot for item in act)])

    def distances(self, act: Act) -> np.ndarray:
        distances = self._sizes + len(members := self._members(act))
        for member in members:
            if member in self._acts_with:
                distances[self._acts_with[member]] -= 2
        return distances


class Consensus:
    def __init__(self, pairs: Sequence[tuple[Act, Words]]) -> None:
        self._neighbours = Neighbours([act for act, _ in pairs])
        self._texts_with = _holders(_ngrams(words) for _, words in pairs)

    def best(self, act: Act, candidates: Sequence[Words], regrets: Sequence[float]) -> int:
        distances = self._neighbours.distances(act)
        votes = np.exp(-SHARPNESS * (distances - distances.min()))
        votes /= votes.sum()

        @cache
        def worth(ngram: Numbered) -> float:
            if ngram not in self._texts_with:
                return -NGRAM_COST - NEW_BIGRAM_COST * (len(ngram[0]) == 2)
            return 1 - (1 - votes[self._texts_with[ngram]].sum()) ** 2 - NGRAM_COST

        totals = np.array([sum(map(worth, _ngrams(words))) for words in candidates])
        return int(np.argmax(totals - REGRET_COST * np.array(regrets)))
