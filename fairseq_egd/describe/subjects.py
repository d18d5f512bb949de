"""What a list's triples show each of its subjects to be, and so what it may be called for short."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from fairseq_egd.describe.name_phrases import NO, NOTHING, noun_of
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.triples import Triple, Triples, names_of
from fairseq_egd.kb.vocabularies import IS_A, TOOK_PLACE, WAS_A
from fairseq_egd.pairing.pronouns import GENDERED, GENDERS
from fairseq_egd.text.english import (
    OF_THE_PAST,
    OF_THINGS,
    PLACES,
    WORKS,
    is_organisation,
    usually_takes_article,
)

SURELY_A_THING = 2  # relations, if they only place it: a person too may have a `country`
_TAXON = re.compile(r"[A-Z][a-z]+(?:idae|aceae|iformes)")
_SURNAME_FIRST = re.compile(r"[\u4e00-\u9fff\uac00-\ud7af]|Chin(?:a|ese)|Korea|Vietnam|Taiwan|Hong Kong")
# Of three words, the last two may be the surname.
_FULL_NAME = re.compile(
    r"(?:[A-Z]\. )*(?:[A-ZÀ-Þ][^\W\d]+|[A-Z]\.) (?:[A-Z]\. )*([A-ZÀ-Þ][a-zß-ž]{2,}(?:-[A-Z][a-z]+)?)"
)


class Kind(NamedTuple):
    person: bool = False
    thing: bool = False  # surely no person
    place: bool = False
    work: bool = False
    taxon: bool = False
    past: bool = False  # dead, or at an end
    short_name: str = ""  # a pronoun, or a surname
    guessed: bool = False  # a person only by the look of the name, so what is said must suit a thing too


IsPerson = Callable[[str], bool]  # by the name alone


def kinds_in(triples: Triples, style: Style, is_person: IsPerson | None = None) -> dict[str, Kind]:
    about = defaultdict(list)
    for triple in triples:
        about[triple.head].append(triple)
    kinds, names = {}, names_of(triples)
    by_surname = not any(map(_SURNAME_FIRST.search, names))
    uses = Counter(word for name in names for word in set(name.replace(",", "").split()))
    for head, facts in about.items():
        kind = _kind(head, facts, style)
        given = (GENDERS[tail.lower()] for _, relation, tail in facts if _is_gender(relation, tail))
        short = "It" if kind.thing else _surname(head, uses) if kind.person and by_surname else ""
        if _is_only_placed(head, facts, style) and (
            GENDERED.fullmatch(head) or is_person and is_person(head)
        ):
            kind, short = Kind(person=True, past=kind.past, guessed=True), ""
        kinds[head] = kind._replace(short_name=next(given, short))
    return kinds


def _kind(head: str, facts: list[Triple], style: Style) -> Kind:
    """`It` needs relations that the texts never give a person, or words that English never does."""
    relations = {relation for _, relation, tail in facts if tail.lower() not in NO + NOTHING}
    words = {word for relation in relations for word in relation.split()}
    nouns = {noun_of(t) for _, r, t in facts if r in (IS_A, WAS_A, "type") or style.gives_noun(r)}
    person = not nouns & (PLACES | WORKS) and any(style.is_personal(fact.relation) for fact in facts)
    signs = sum(
        1 if style.is_placing(r) else SURELY_A_THING for r in relations if style.is_personal(r) is False
    )
    taxon = bool(words & {"genus", "phylum"}) or any(_TAXON.fullmatch(fact.tail) for fact in facts)
    named = (
        usually_takes_article(head) or is_organisation(head) or words & OF_THINGS or nouns & (PLACES | WORKS)
    )
    thing = not person and bool(signs >= SURELY_A_THING or taxon or named)
    ended = thing and {"active", "end"} <= words
    past = ended or bool(relations & {WAS_A, TOOK_PLACE}) or any(map(_tells_of_an_end, relations))
    return Kind(
        person,
        thing,
        thing and bool(nouns & PLACES),
        thing and bool(nouns & WORKS or "starring" in words),
        thing and taxon,
        past,
    )


def _is_only_placed(head: str, facts: list[Triple], style: Style) -> bool:
    """Whether it would be said to be `in` a place, with nothing else to show what it is."""
    others = [fact for fact in facts if not style.gives_place(fact)]
    kind = _kind(head, others, style)
    return len(others) < len(facts) and not kind.person and not kind.thing


def _tells_of_an_end(relation: str) -> bool:
    """`date of death`, but not `death toll`."""
    words = set(relation.split()) - {"date", "year", "place", "cause", "of", "in", "on"}
    return bool(words) and words <= OF_THE_PAST


def _is_gender(relation: str, tail: str) -> bool:
    return tail.lower() in GENDERS and not {"gender", "sex"}.isdisjoint(relation.split())


def _surname(head: str, uses: Counter[str]) -> str:
    """Unless it could be taken for a relative's, or for a place."""
    found = _FULL_NAME.fullmatch(head)
    return found[1] if found and uses[found[1]] == 1 else ""
