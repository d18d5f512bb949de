"""The lists that a KB's facts came in."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Triple, Triples

BUSY = 400  # a fact in more lists than this says little about which one a text states
LONGEST_LIST = 50  # a longer list is a record, not what one text states
USUAL, MOST_COUNTED = 4, 30  # lists that hold a fact
_REMEMBERED = 1 << 15


class ListedKB(KBIndex):
    """Facts and lists are numbered in sorted order, so nothing depends on the order of the input."""

    def __init__(self, lists: Sequence[Triples], flat: Sequence[Triple]) -> None:
        super().__init__(sorted({*flat, *(triple for triples in lists for triple in triples)}))
        number = {fact: index for index, fact in enumerate(self.facts)}
        distinct = {tuple(sorted({number[triple] for triple in triples})) for triples in lists}
        self.lists = sorted(facts for facts in distinct if 0 < len(facts) <= LONGEST_LIST)
        self.lists_of: dict[int, list[int]] = {}
        for index, facts in enumerate(self.lists):
            for fact in facts:
                self.lists_of.setdefault(fact, []).append(index)
        # Log of the number of lists that hold each fact, about 0 for a usual one.
        counts = (len(self.lists_of.get(fact, ())) or USUAL for fact in range(len(self.facts)))
        self.popularity = array("f", (math.log(min(count, MOST_COUNTED) / USUAL) for count in counts))
        self._companions: dict[int, frozenset[int]] = {}

    def is_list(self, facts: Sequence[int]) -> bool:
        """Whether these facts, in sorted order, are exactly one list."""
        at = bisect_left(self.lists, tuple(facts))
        return self.lists[at : at + 1] == [tuple(facts)]

    def companions(self, fact: int) -> frozenset[int]:
        """The facts that share a list with this one."""
        if fact not in self._companions:
            if len(self._companions) >= _REMEMBERED:
                self._companions.clear()
            lists = self.lists_of.get(fact, ())[:BUSY]
            self._companions[fact] = frozenset().union(*map(self.lists.__getitem__, lists))
        return self._companions[fact]
