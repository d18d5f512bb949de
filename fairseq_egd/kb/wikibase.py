"""The claims of a Wikibase dump, such as Wikidata's, which spreads each over several triples."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from fairseq_egd.kb.terms import XSD, literal, literal_parts
from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.kb.vocabularies import WIKIBASE

ITEM = re.compile(r"<.*/entity/[QPL]\d+>")
# A property has a predicate for each use: `direct/`, `statement/`, `qualifier/value/` and so on.
_PREDICATE = re.compile(
    r"(<.*)/prop/(|direct(?:-normalized)?/|(?:statement|qualifier|reference)/(?:value(?:-normalized)?/)?)(P\d+>)"
)
_DAY = re.compile(r"\+?(-?\d{4,})-(\d\d)-(\d\d)T.*")
MILLENNIUM, CENTURY, DECADE, YEAR, MONTH, DAY = range(6, 12)  # the values of `wikibase:timePrecision`
_FIRST = ("00", "01")  # what stands for a month or a day that is not known


class Claim(NamedTuple):
    triple: Triple
    qualifiers: Triples = ()
    unit: str = ""  # a term


@cache
def use_of(relation: str) -> str | None:
    """`direct/` for `…/prop/direct/P19`, nothing for `…/prop/P19`, and None for any other's relation."""
    parts = _PREDICATE.fullmatch(relation)
    return parts[2] if parts else None


def entity_of(relation: str) -> str:
    """Wikibase labels a property's entity, not its predicates."""
    return _PREDICATE.sub(r"\1/entity/\3", relation) if "/prop/" in relation else relation


@cache
def in_use(relation: str, use: str) -> str:
    """The same property's predicate for another use."""
    return _PREDICATE.sub(rf"\1/prop/{use}\3", relation)


def find_claims(facts: Sequence[Triple]) -> dict[Triple, Claim | None]:
    """The claim that takes a fact's place, or None if the fact is part of another's. The rest stand."""
    uses = {relation: use_of(relation) for relation in {fact.relation for fact in facts}}
    if not any(uses.values()):
        return {}
    dump, claims = _Dump(facts), dict[Triple, Claim | None]()
    stated = {fact.head: fact for fact in facts if uses[fact.relation] == "statement/"}
    qualifiers: dict[str, list[Triple]] = defaultdict(list)
    for fact in facts:
        if uses[fact.relation] == "qualifier/":
            qualifiers[fact.head].append(fact)
        elif uses[fact.relation] == "direct/" and (precise := dump.precise(fact)) != fact:
            claims[fact] = Claim(precise)
    for link in facts:
        if not (value := stated.get(link.tail)):
            continue
        direct = Triple(link.head, in_use(value.relation, "direct/"), value.tail)
        if dump.holds(link, direct):
            own = qualifiers[link.tail]
            claims |= dict.fromkeys((value, direct, *own))
            claims[link] = Claim(
                direct._replace(tail=dump.precise(value).tail),
                tuple(map(dump.precise, own)),
                dump.detail(value, "quantityUnit"),
            )
    return claims


class _Dump:
    def __init__(self, facts: Sequence[Triple]) -> None:
        self._facts = set(facts)
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        for head, relation, tail in facts:
            self._values[head, relation].append(tail)
        self._with_preferred = {fact[:2] for fact in facts if self._has_rank(fact.tail, "Preferred")}

    def _has_rank(self, statement: str, rank: str) -> bool:
        return f"{WIKIBASE}{rank}Rank>" in self._values.get((statement, f"{WIKIBASE}rank>"), ())

    def holds(self, link: Triple, direct: Triple) -> bool:
        """A statement that is deprecated or outranked is no fact of its subject."""
        if self._has_rank(link.tail, "Deprecated"):
            return False
        if direct[:2] in self._values:
            return direct in self._facts
        return link[:2] not in self._with_preferred or self._has_rank(link.tail, "Preferred")

    def detail(self, fact: Triple, name: str) -> str:
        """What the node with the full value says of a statement's or a qualifier's."""
        nodes = self._values.get((fact.head, in_use(fact.relation, f"{use_of(fact.relation)}value/")), ())
        details = (one for node in nodes for one in self._values.get((node, f"{WIKIBASE}{name}>"), ()))
        return next(details, "")

    def precise(self, fact: Triple) -> Triple:
        """A year is written as its 1 January, with the precision given elsewhere or not at all."""
        if not (written := _DAY.fullmatch((literal_parts(fact.tail) or ("",))[0])):
            return fact
        year, month, day = written.groups()
        given = (literal_parts(self.detail(fact, "timePrecision")) or ("",))[0]
        least = DAY if day not in _FIRST else MONTH if month not in _FIRST else YEAR
        precision = int(given) if given.isdecimal() else least
        return fact if precision >= DAY else fact._replace(tail=_period(year, month, precision))


def _period(year: str, month: str, precision: int) -> str:
    if precision == MONTH:
        return literal(f"{year}-{month}", f"^^<{XSD}gYearMonth>")
    if not MILLENNIUM <= precision <= DECADE or int(year) <= 0:
        return literal(year, f"^^<{XSD}gYear>")
    years = 10 ** (YEAR - precision)
    start = int(precision != DECADE)  # the 1950s begin in 1950, but the 20th century in 1901
    first = (int(year) - start) // years * years + start
    return literal(f"{first}–{first + years - 1}")
