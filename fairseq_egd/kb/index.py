"""A KB's readable triples, indexed by name, by pair and by relation. Each index is built on first use."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.words import Words, words_of

Kind = Literal["date", "number", "name"]

AMOUNT = re.compile(r"(?P<number>-?\d[\d.,]*(?:[eE][-+]?\d+)?)(?: ?\((?P<unit>[^()]*)\))?")
_SHORT_UNIT = re.compile(r"(?P<number>-?\d[\d.,]*) (?P<unit>[^\W\dA-Z]{1,3})")
FEW_VALUES = 8  # a relation with no more, each used again and again, takes its values from a closed set
COMMON = 15  # subjects of a relation
TYPICAL = 100  # of a relation's values, the commonest, show how it writes them


def kind_of(name: str) -> Kind:
    return (
        "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", name) else "number" if AMOUNT.fullmatch(name) else "name"
    )


class Amount(NamedTuple):
    number: str
    unit: str | None
    bracketed: bool


def as_amount(name: str) -> Amount | None:
    match = AMOUNT.fullmatch(name) or _SHORT_UNIT.fullmatch(name)
    return Amount(match["number"], match["unit"], "(" in name) if match else None


@dataclass
class Usage:
    """How the KB uses one relation."""

    heads: Counter[str] = field(default_factory=Counter)
    tails: Counter[str] = field(default_factory=Counter)

    @cached_property
    def closed(self) -> bool:
        """Whether it is a slot such as `family friendly`, whose values texts may put in other words."""
        return 0 < len(self.tails) <= min(FEW_VALUES, self.tails.total() / 4)

    @cached_property
    def typical(self) -> list[str]:
        return [tail for tail, _ in self.tails.most_common(TYPICAL)]

    @cached_property
    def amounts(self) -> list[Amount]:
        """The typical values that are numbers, with a unit or without."""
        return list(filter(None, map(as_amount, self.typical)))


class KBIndex:
    def __init__(self, triples: Collection[Triple]) -> None:
        self.triples = triples

    def usage(self, relation: str) -> Usage:
        return self.usages.get(relation) or Usage()

    def is_closed_value(self, relation: str, name: str) -> bool:
        return (usage := self.usage(relation)).closed and name in usage.tails

    def is_unlike(self, triples: Iterable[Triple]) -> bool:
        """Whether a new subject has two common relations that no subject here has together."""
        common = defaultdict(set)
        for head, relation, _ in triples:
            if head not in self.entities and len(self.usage(relation).heads) >= COMMON:
                common[head].add(relation)
        return any(
            self.usages[one].heads.keys().isdisjoint(self.usages[other].heads.keys())
            for relations in common.values()
            for one, other in combinations(relations, 2)
        )

    def relations_between(self, head: str, tail: str) -> list[str]:
        return self._links.get(head, {}).get(tail, [])

    def tails_of(self, head: str, relation: str) -> list[str]:
        return [tail for tail, relations in self._links.get(head, {}).items() if relation in relations]

    def holds(self, triple: Triple) -> bool:
        return triple.relation in self.relations_between(triple.head, triple.tail)

    def facts_among(self, entities: Iterable[str]) -> list[Triple]:
        """In time that does not depend on the entities' degrees."""
        names = set(entities)
        return sorted(
            Triple(head, relation, tail)
            for head in names & self._links.keys()
            for tail in self._links[head].keys() & names
            for relation in self._links[head][tail]
            if head != tail
        )

    def spot(self, words: Words) -> Iterator[tuple[int, int, list[str]]]:
        """Each run of words that is all of a name: its first word, its last, and the names spelled so."""
        for first, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if first + length <= len(words) and (names := self.named.get(words[first : first + length])):
                    yield first, first + length - 1, names

    @cached_property
    def usages(self) -> dict[str, Usage]:
        usages: dict[str, Usage] = defaultdict(Usage)
        for head, relation, tail in self.triples:
            usages[relation].heads[head] += 1
            usages[relation].tails[tail] += 1
        return dict(usages)

    @cached_property
    def entities(self) -> dict[str, set[str]]:
        """Each with the relations that it is a head of."""
        entities: dict[str, set[str]] = {}
        for head, relation, tail in self.triples:
            entities.setdefault(head, set()).add(relation)
            entities.setdefault(tail, set())
        return entities

    @cached_property
    def named(self) -> dict[Words, list[str]]:
        """The entities by their folded words."""
        named = defaultdict(list)
        for name in self.entities:
            if words := words_of(name):
                named[words].append(name)
        return dict(named)

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        lengths = defaultdict(set)
        for words in self.named:
            lengths[words[0]].add(len(words))
        return lengths

    @cached_property
    def _links(self) -> dict[str, dict[str, list[str]]]:
        links: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for head, relation, tail in self.triples:
            links[head].setdefault(tail, []).append(relation)
        return links
