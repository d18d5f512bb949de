"""A KB's readable triples, indexed by name, by pair and by relation. Each index is built on first use."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.mentions import without_qualifier
from fairseq_egd.text.values import Amount, as_amount, kind_of
from fairseq_egd.text.variants import stems
from fairseq_egd.text.words import Words, words_of

Pattern = tuple[str | None, str | None, str | None]  # a triple with None for "any"

_LIST = re.compile(r", .* (or|and) ")
REUSE = 4  # times a value, on average
FEW_VALUES = 8  # a relation with no more, each used again and again, takes its values from a closed set
COMMON = 15  # subjects of a relation
SINGLE, ENOUGH_HEADS = 0.8, 3  # the share of a relation's subjects with one value, as KBs have their faults
TYPICAL = 100  # of a relation's values, the commonest, show how it writes them


@dataclass
class Usage:
    """How the KB uses one relation."""

    heads: Counter[str] = field(default_factory=Counter)
    tails: Counter[str] = field(default_factory=Counter)

    @cached_property
    def closed(self) -> bool:
        """Whether it is a slot such as `family friendly`, whose values texts may put in other words."""
        return 0 < len(self.tails) <= min(FEW_VALUES, self.tails.total() / REUSE)

    @cached_property
    def single_valued(self) -> bool:
        """Whether a subject has one value, as with a birth date. A few subjects show that only for dates."""
        shown = len(self.heads) >= ENOUGH_HEADS or any(kind_of(tail) == "date" for tail in self.tails)
        return shown and sum(count == 1 for count in self.heads.values()) >= SINGLE * len(self.heads)

    @cached_property
    def typical(self) -> list[str]:
        return [tail for tail, _ in self.tails.most_common(TYPICAL)]

    @cached_property
    def amounts(self) -> list[Amount]:
        """The typical values that are numbers, with a unit or without."""
        return list(filter(None, map(as_amount, self.typical)))


class KBIndex:
    def __init__(self, triples: Sequence[Triple]) -> None:
        """A fact's number is its place among the triples, which are distinct."""
        self.facts = triples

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
        return [self.facts[fact].relation for fact in self.tails.get(head, {}).get(tail, ())]

    def tails_of(self, head: str, relation: str) -> list[str]:
        return [tail for tail in self.tails.get(head, ()) if relation in self.relations_between(head, tail)]

    def holds(self, triple: Triple) -> bool:
        return triple.relation in self.relations_between(triple.head, triple.tail)

    def facts_among(self, entities: Iterable[str]) -> list[Triple]:
        """Those between two different ones."""
        facts = map(self.facts.__getitem__, self.numbers_among(set(entities)))
        return sorted(fact for fact in facts if fact.head != fact.tail)

    def numbers_among(self, names: Collection[str]) -> list[int]:
        """Of the facts with both ends among the names, in time that does not depend on their degree."""
        found: list[int] = []
        for head in names:
            if tails := self.tails.get(head):
                for tail in tails.keys() & names:
                    found += tails[tail]
        return sorted(found)

    def spot(self, words: Words) -> Iterator[tuple[int, int, list[str]]]:
        """Each run of words that is all of a name: its first word, its last, and the names spelled so."""
        for first, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if first + length <= len(words) and (names := self.named.get(words[first : first + length])):
                    yield first, first + length - 1, names

    @cached_property
    def usages(self) -> dict[str, Usage]:
        usages: dict[str, Usage] = defaultdict(Usage)
        for head, relation, tail in self.facts:
            usages[relation].heads[head] += 1
            usages[relation].tails[tail] += 1
        return dict(usages)

    @cached_property
    def entities(self) -> dict[str, set[str]]:
        """Each with the relations that it is a head of."""
        entities: dict[str, set[str]] = {}
        for head, relation, tail in self.facts:
            entities.setdefault(head, set()).add(relation)
            entities.setdefault(tail, set())
        return entities

    @cached_property
    def relations(self) -> Counter[str]:
        """Each with the number of its facts."""
        return Counter(fact.relation for fact in self.facts)

    @cached_property
    def tails(self) -> dict[str, dict[str, tuple[int, ...]]]:
        """The facts' numbers by head, and then by tail."""
        tails: dict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
        for number, (head, _, tail) in enumerate(self.facts):
            tails[head][tail] = (*tails[head].get(tail, ()), number)
        return dict(tails)

    @cached_property
    def facts_about(self) -> dict[str, list[int]]:
        """The facts' numbers by tail."""
        return _grouped((fact.tail, number) for number, fact in enumerate(self.facts))

    @cached_property
    def matching(self) -> dict[Pattern, list[Triple]]:
        """The facts by their head, their relation, or their relation with one end."""

        def patterns(head: str, relation: str, tail: str) -> tuple[Pattern, ...]:
            return (head, None, None), (None, relation, None), (head, relation, None), (None, relation, tail)

        return _grouped((pattern, fact) for fact in self.facts for pattern in patterns(*fact))

    @cached_property
    def named(self) -> dict[Words, list[str]]:
        """The entities by their folded words."""
        return _grouped((words, name) for name in self.entities if (words := words_of(name)))

    @cached_property
    def named_without_bracket(self) -> dict[Words, list[str]]:
        return _grouped((words_of(without_qualifier(n)), n) for n in self.entities if n.endswith(")"))

    @cached_property
    def named_before_comma(self) -> dict[Words, list[str]]:
        parted = (name for name in self.entities if ", " in name and not _LIST.search(name))
        return _grouped((words_of(name.partition(", ")[0]), name) for name in parted)

    @cached_property
    def named_by_two_words(self) -> dict[Words, list[str]]:
        """Names of three words or more, by their first word with their second, and with their last."""
        return _grouped(
            ((words[0], other), name)
            for words, names in self.named.items()
            if len(words) > 2
            for other in {words[1], words[-1]}
            for name in names
            if kind_of(name) == "name" and not _LIST.search(name)
        )

    @cached_property
    def named_by_stems(self) -> dict[Words, list[str]]:
        names = (name for name in self.entities if kind_of(name) == "name")
        return _grouped((stems(words_of(without_qualifier(name))), name) for name in names)

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        lengths = defaultdict(set)
        for words in self.named:
            lengths[words[0]].add(len(words))
        return lengths


def _grouped[Key, Item](pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return dict(groups)
