"""The knowledge base as numbered facts, indexed by entity and by list."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from fairseq_egd.data.triples import Triple, Triples

BUSY = 400  # a fact in more lists than this says little about which one a text states
LONGEST_LIST = 50  # a longer list is a record, not what one text states


class Graph:
    """Facts and lists are numbered in sorted order, so nothing depends on the order of the input."""

    def __init__(self, lists: Sequence[Triples], flat: Sequence[Triple]) -> None:
        self.facts: list[Triple] = sorted({*flat, *(triple for triples in lists for triple in triples)})
        number = {fact: index for index, fact in enumerate(self.facts)}
        distinct = {tuple(sorted({number[triple] for triple in triples})) for triples in lists}
        self.lists = sorted(facts for facts in distinct if 0 < len(facts) <= LONGEST_LIST)
        self.lists_of: dict[int, list[int]] = {}
        for index, facts in enumerate(self.lists):
            for fact in facts:
                self.lists_of.setdefault(fact, []).append(index)
        self.tails: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)  # head -> tail -> facts
        self.facts_about: dict[str, list[int]] = defaultdict(list)  # by tail
        for index, (head, _, tail) in enumerate(self.facts):
            self.tails[head][tail] = (*self.tails[head].get(tail, ()), index)
            self.facts_about[tail].append(index)
        self.names = sorted(self.tails.keys() | self.facts_about.keys())
        self.relations = Counter(fact.relation for fact in self.facts)
        self.companions = lru_cache(maxsize=1 << 15)(self._companions)

    def facts_among(self, names: Collection[str]) -> list[int]:
        """The facts with both ends among the names, in time that does not depend on their degree."""
        found: list[int] = []
        for head in names:
            if tails := self.tails.get(head):
                for tail in tails.keys() & names:
                    found += tails[tail]
        return sorted(found)

    def _companions(self, fact: int) -> frozenset[int]:
        """The facts that share a list with this one."""
        return frozenset().union(*(self.lists[index] for index in self.lists_of.get(fact, ())[:BUSY]))
