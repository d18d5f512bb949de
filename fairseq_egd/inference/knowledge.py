"""The questions that checking asks of the KB. Each index is built when first needed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple

from fairseq_egd.data.names import Names
from fairseq_egd.data.triples import Triple
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.grounding.lexicon import WORDS_RELATION
from fairseq_egd.text.words import is_number, words_of

Kind = Literal["date", "number", "name"]

AMOUNT = re.compile(r"(?P<number>-?\d[\d.,]*(?:[eE][-+]?\d+)?)(?: ?\((?P<unit>[^()]*)\))?")
_SHORT_UNIT = re.compile(r"(?P<number>-?\d[\d.,]*) (?P<unit>[^\W\dA-Z]{1,3})")
FEW_VALUES = 8  # a relation with no more, each used again and again, takes its values from a closed set
LABEL_NATS = 3.0  # the evidence of a word of the relation's own name, where texts taught no better
RARE_STEM = 12  # a stem of no more entities than this points to them all


def kind_of(name: str) -> Kind:
    return (
        "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", name) else "number" if AMOUNT.fullmatch(name) else "name"
    )


def stem(word: str) -> str:
    return word if is_number(word) else word[:5]


class Amount(NamedTuple):
    number: str
    unit: str | None
    bracketed: bool


class Role(NamedTuple):
    """What the KB shows of the heads, or of the tails, of one relation."""

    numbered: tuple[float, float]  # the shares of its names that begin, and that end, with a number
    last_words: set[str]  # such as `airport`, which many of its names end with and texts write in lower case
    wording: dict[str, float]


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
    def kinds(self) -> set[Kind]:
        """Those of its commonest values."""
        return {kind_of(tail) for tail, _ in self.tails.most_common(100)}

    @cached_property
    def amounts(self) -> list[Amount]:
        """The commonest values that are numbers, with a unit or without."""
        tails = (tail for tail, _ in self.tails.most_common(100))
        found = filter(None, (AMOUNT.fullmatch(tail) or _SHORT_UNIT.fullmatch(tail) for tail in tails))
        return [Amount(match["number"], match["unit"], "(" in match[0]) for match in found]


class Knowledge:
    def __init__(self, names: Names, lexicon: Lexicon) -> None:
        self.names, self.lexicon = names, lexicon
        self._wordings: dict[str, dict[str, float]] = {}
        self._roles: dict[tuple[str, bool], Role] = {}

    def usage(self, relation: str) -> Usage:
        return self._usages.get(relation) or Usage()

    def fills_slot(self, relation: str, name: str) -> bool:
        """Whether the name is one of the few values of a closed relation."""
        return (usage := self.usage(relation)).closed and name in usage.tails

    def wording(self, relation: str) -> dict[str, float]:
        """The folded words that speak for a relation, each with its evidence in nats."""
        if relation not in self._wordings:
            label = {word: LABEL_NATS * self.lexicon.content(word) for word in words_of(relation)}
            self._wordings[relation] = label | self.lexicon.wordings.get(relation, {})
        return self._wordings[relation]

    def role(self, relation: str, is_head: bool) -> Role:
        if (relation, is_head) not in self._roles:
            usage = self.usage(relation)
            names = [name for name, _ in (usage.heads if is_head else usage.tails).most_common(100)]
            named = [words for name in names if kind_of(name) == "name" and len(words := words_of(name)) > 1]
            first, last = (
                sum(is_number(words[end]) for words in named) / max(1, len(names)) for end in (0, -1)
            )
            ends = Counter(words[-1] for words in named)
            usual = {word for word, count in ends.items() if count >= max(2, len(names) / 5)}
            self._roles[relation, is_head] = Role((first, last), usual, self.wording(relation))
        return self._roles[relation, is_head]

    @cached_property
    def units(self) -> list[str]:
        amounts = (amount for usage in self._usages.values() for amount in usage.amounts)
        return list(dict.fromkeys(amount.unit for amount in amounts if amount.unit))

    def relations_worded_by(self, words: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(relation for word in words for relation in self._by_wording.get(word, ())))

    def relations_with_tail(self, name: str) -> list[str]:
        return [relation for relation, usage in self._usages.items() if name in usage.tails]

    def nearest_relation(self, name: str) -> str | None:
        """The KB's relation of this name, or the one that it is a slip for."""
        if name in self.names.relations:
            return name
        return next(iter(get_close_matches(name, self.names.relations, 1, 0.8)), None)

    @cached_property
    def ordinary_words(self) -> set[str]:
        """Folded words that texts use outside names."""
        wordings = self.lexicon.wordings.values()
        worded = {word for wording in wordings for word, nats in wording.items() if nats >= WORDS_RELATION}
        return {*worded, *self.lexicon.fillers}

    def entities_near(self, words: Iterable[str]) -> list[str]:
        """The entities that a text of these folded words may mention, found without a scan of the KB."""
        stems = dict.fromkeys(map(stem, words))
        return list(dict.fromkeys(name for key in stems for name in self._by_stem.get(key, ())))

    def facts_among(self, entities: Collection[str]) -> list[Triple]:
        return [
            Triple(head, relation, tail)
            for head in entities
            if (tails := self._links.get(head))
            for tail in entities
            for relation in tails.get(tail, ())
        ]

    @cached_property
    def _usages(self) -> dict[str, Usage]:
        usages: dict[str, Usage] = defaultdict(Usage)
        for head, relation, tail in self.names.triples:
            usages[relation].heads[head] += 1
            usages[relation].tails[tail] += 1
        return usages

    @cached_property
    def _by_wording(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for relation in self.names.relations:
            for word, nats in self.wording(relation).items():
                if nats >= WORDS_RELATION and self.lexicon.content(word) + nats > 2 * WORDS_RELATION:
                    index[word].append(relation)
        return index

    @cached_property
    def _links(self) -> dict[str, dict[str, list[str]]]:
        links: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for head, relation, tail in self.names.triples:
            links[head].setdefault(tail, []).append(relation)
        return links

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        """Each name and alias is filed under its rarest stem, and under any other rare one."""
        forms = [
            (name, [stem(word) for word in words_of(form)])
            for name in self.names.entities
            for form in dict.fromkeys(
                (name, re.split(r", | \(", name)[0], *self.lexicon.aliases.get(name, ()))
            )
        ]
        counts = Counter(key for _, stems in forms for key in stems)
        index = defaultdict(list)
        for name, stems in forms:
            stems = [key for key in stems if self.lexicon.content(key) > 0] or stems
            rarest = min(stems, key=counts.__getitem__, default=None)
            for key in dict.fromkeys(stems):
                if key == rarest or counts[key] <= RARE_STEM:
                    index[key].append(name)
        return index
