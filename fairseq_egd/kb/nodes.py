"""Folding statement and event nodes, which have no name, into the subject that they are about."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.kb.vocabularies import RDF, TYPE, UNITS, VALUES
from fairseq_egd.kb.wikibase import ITEM, find_claims, use_of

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
    claims, used = find_claims(facts), set[Triple]()

    def value(node: str | None, relation: str) -> str | None:
        return next((tail for _, own, tail in about.get(node or "", ()) if own == relation), None)

    def is_node(term: str) -> bool:
        return term in about and pointers[term] == 1 and is_unnamed(term) and not ITEM.fullmatch(term)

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
    for fact in facts:
        if fact in claims:
            used.add(fact)
            if claim := claims[fact]:
                folded[fact] = [Folded(claim.triple, (), claim.qualifiers, claim.unit)]
        elif fact.relation == f"{RDF}subject>" and is_unnamed(fact.head):
            parts = [value(fact.head, f"{RDF}{part}>") for part in ("subject", "predicate", "object")]
            if all(triple := Triple(*(part or "" for part in parts))):
                details = tuple(one for one in about[fact.head] if not one.relation.startswith(RDF))
                used.update((triple, *about[fact.head]))
                folded[fact] = [Folded(triple, (), details)]
        elif is_node(fact.tail) and not is_node(fact.head) and use_of(fact.relation) is None:
            folded[fact] = unfolded(fact.head, fact, ())
    return [one for fact in facts for one in folded.get(fact) or [Folded(fact)] * (fact not in used)]
