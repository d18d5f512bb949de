"""Folding statement and event nodes, which have no name, into the subject that they are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fairseq_egd.kb.terms import literal_parts
from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.kb.vocabularies import RDF, TYPE, UNITS, VALUES, WIKIBASE

_STATED = re.compile(r"<.*/prop/statement/P\d+>")
_QUALIFIER = re.compile(r"<.*/prop/qualifier/P\d+>")
_ITEM = re.compile(r"<.*/entity/[QPL]\d+>")
_DAY = re.compile(r"\+?(-?\d{4,})-(\d\d)-(\d\d)T.*")
MONTH, DAY = 10, 11  # Wikibase's precisions; a lower one is a year or more
DEEPEST = 3  # nodes within nodes


class Folded(NamedTuple):
    triple: Triple
    path: tuple[str, ...] = ()  # the relations that led to the triple's own: `birth`, before `date`
    details: Triples = ()  # what else the node says of this value
    unit: str = ""  # a term


def fold_nodes(facts: Sequence[Triple], is_unnamed: Callable[[str], bool]) -> list[Folded]:
    """Every fact once: folded into its subject, or as it was."""
    about: dict[str, list[Triple]] = defaultdict(list)
    for fact in facts:
        about[fact.head].append(fact)
    pointers, siblings = Counter(fact.tail for fact in facts), Counter(fact[:2] for fact in facts)
    direct, used = set(facts), set[Triple]()

    def value(node: str | None, relation: str) -> str | None:
        return next((tail for _, own, tail in about.get(node or "", ()) if own == relation), None)

    def statement(fact: Triple, stated: Triple) -> list[Folded]:
        """Wikibase's. One that is outranked or deprecated is no fact of its subject."""
        triple = Triple(fact.head, stated.relation.replace("/statement/", "/direct/"), stated.tail)
        deprecated = value(fact.tail, f"{WIKIBASE}rank>") == f"{WIKIBASE}DeprecatedRank>"
        if deprecated or triple not in direct and triple[:2] in siblings:
            return []
        qualifiers = [one for one in about[fact.tail] if _QUALIFIER.fullmatch(one.relation)]
        used.update((fact, stated, triple, *qualifiers))
        details = tuple(one._replace(tail=precisely(one, "/qualifier/")) for one in qualifiers)
        unit = value(value(fact.tail, stated.relation.replace("/P", "/value/P")), f"{WIKIBASE}quantityUnit>")
        return [Folded(triple._replace(tail=precisely(stated, "/statement/")), (), details, unit or "")]

    def precisely(fact: Triple, kind: str) -> str:
        """Wikibase writes a year as its 1 January, and gives the precision elsewhere or not at all."""
        if not (day := _DAY.fullmatch((literal_parts(fact.tail) or ("",))[0])):
            return fact.tail
        stored = value(
            value(fact.head, fact.relation.replace(kind, f"{kind}value/")), f"{WIKIBASE}timePrecision>"
        )
        digits = (literal_parts(stored or "") or ("",))[0]
        precision = (
            int(digits) if digits.isdecimal() else DAY - (day[3] == "01") - (day.groups()[1:] == ("01", "01"))
        )
        return (
            fact.tail if precision >= DAY else f'"{day[1]}-{day[2]}"' if precision == MONTH else f'"{day[1]}"'
        )

    def is_node(term: str) -> bool:
        return term in about and pointers[term] == 1 and is_unnamed(term) and not _ITEM.fullmatch(term)

    def unfolded(subject: str, fact: Triple, path: tuple[str, ...]) -> list[Folded]:
        if not is_node(fact.tail) or len(path) == DEEPEST or fact.tail == subject:
            return [Folded(fact._replace(head=subject), path)]
        own = [one for one in about[fact.tail] if one.relation != TYPE]
        used.update(about[fact.tail])
        if value(fact.tail, f"{RDF}first>"):
            return [Folded(Triple(subject, fact.relation, item), path) for item in items(fact.tail)]
        if main := next((one for one in own if VALUES.fullmatch(one.relation) or one[1] == fact[1]), None):
            unit = next((one for one in own if UNITS.fullmatch(one.relation)), main)
            details = tuple(one for one in own if one not in (main, unit))
            return [
                Folded(Triple(subject, fact.relation, main.tail), path, details, unit.tail * (unit != main))
            ]
        if siblings[fact[:2]] == 1 or not own:
            return [new for one in own for new in unfolded(subject, one, (*path, fact.relation))]
        # Each of several events has to keep its parts together.
        main = next((one for one in own if not one.tail.startswith('"')), own[0])
        return [
            Folded(main._replace(head=subject), (*path, fact.relation), tuple(o for o in own if o != main))
        ]

    def items(node: str | None) -> list[str]:
        found: dict[str, str] = {}
        while node and node not in found and (item := value(node, f"{RDF}first>")):
            used.update(about[node])
            found[node], node = item, value(node, f"{RDF}rest>")
        return list(found.values())

    folded: dict[Triple, list[Folded]] = {}
    stated = {fact.head: fact for fact in facts if _STATED.fullmatch(fact.relation)}
    for fact in facts:
        if fact.tail in stated:
            folded[fact] = statement(fact, stated[fact.tail])
        elif fact.relation == f"{RDF}subject>" and is_unnamed(fact.head):
            parts = [value(fact.head, f"{RDF}{part}>") for part in ("subject", "predicate", "object")]
            if (triple := Triple(*(part or "" for part in parts))) in direct or all(parts):
                details = tuple(one for one in about[fact.head] if not one.relation.startswith(RDF))
                used.update((triple, *about[fact.head]))
                folded[fact] = [Folded(triple, (), details)]
        elif is_node(fact.tail) and not is_node(fact.head) and "/prop/" not in fact.relation:
            folded[fact] = unfolded(fact.head, fact, ())

    def as_it_is(fact: Triple) -> list[Folded]:
        truthy = "/prop/direct/" in fact.relation
        return (
            []
            if fact in used
            else [Folded(fact._replace(tail=precisely(fact, "/direct/")) if truthy else fact)]
        )

    return [one for fact in facts for one in folded.get(fact) or as_it_is(fact)]
