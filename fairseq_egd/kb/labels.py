"""Choosing each term's name among the labels and names that a graph gives it."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from fairseq_egd.kb.terms import language_in, literal_parts, page_title
from fairseq_egd.kb.triples import Triple, clean_entity
from fairseq_egd.kb.vocabularies import DISAMBIGUATION, GIVEN_NAMES, LABELS, NAMES, SURNAMES
from fairseq_egd.text.languages import primary

ANY_LANGUAGE = "mul"  # Wikidata's tag for what is the same in all languages


class Fit(IntEnum):
    """How well a language tag suits the chosen language, best first. The examples are for `en-GB`."""

    EXACT = 0
    GENERAL = 1  # `en`
    ANY = 2  # `mul`, or no tag
    REGIONAL = 3  # `en-CA`
    FOREIGN = 4


@cache
def fit(tag: str, language: str) -> Fit:
    tag = tag.lower()
    if tag == language.lower():
        return Fit.EXACT
    if tag in ("", ANY_LANGUAGE):
        return Fit.ANY
    if primary(tag) != primary(language):
        return Fit.FOREIGN
    return Fit.GENERAL if tag == primary(tag) else Fit.REGIONAL


def text_of(term: str) -> tuple[str, str]:
    """A literal's value and language tag. A table's cell is its own value; an IRI or a node has none."""
    if term.startswith(("<", "_:")):
        return "", ""
    value, suffix = literal_parts(term) or (term, "")
    return value, language_in(suffix)


class _Candidate(NamedTuple):
    rank: tuple[bool, int, Fit]  # a regional spelling comes last whichever relation gives it
    text: str


@cache
def _role(relation: str) -> tuple[str, int] | None:
    """What kind of name the relation gives, and its rank among those that do."""
    roles = {"label": LABELS, "name": [NAMES], "given name": [GIVEN_NAMES], "surname": [SURNAMES]}
    ranked = ((role, rank, one) for role, patterns in roles.items() for rank, one in enumerate(patterns))
    return next(((role, rank) for role, rank, pattern in ranked if pattern.fullmatch(relation)), None)


def find_labels(facts: Iterable[Triple], language: str) -> dict[str, str]:
    """A label in this language, or else a name in any, or else a given name with a surname."""
    best: dict[str, dict[str, _Candidate]] = defaultdict(dict)
    page_names: dict[str, set[str]] = defaultdict(set)
    for head, relation, tail in facts:
        if not (found := _role(relation)):
            continue
        (role, rank), (text, tag) = found, text_of(tail)
        suits, titled = fit(tag, language), role != "label" and page_title(head)
        if not text.strip() or suits is Fit.FOREIGN and (role == "label" or titled):
            continue
        if not titled:
            candidate = _Candidate((suits >= Fit.REGIONAL, rank, suits), text)
            if candidate.rank < best[role].setdefault(head, candidate).rank:
                best[role][head] = candidate
        elif role == "name":
            page_names[head].add(text)
    surnames = best["surname"]
    labels = {
        head: f"{given.text} {surnames[head].text}"
        for head, given in best["given name"].items()
        if head in surnames
    }
    labels |= {head: _name_of_page(head, names) for head, names in page_names.items()}
    return labels | {head: one.text for role in ("name", "label") for head, one in best[role].items()}


def _name_of_page(term: str, names: set[str]) -> str:
    """DBpedia cuts names such as `Carr, Roderick` from infoboxes, so the page's title may be better."""
    title = clean_entity(page_title(term))
    if (bare := DISAMBIGUATION.sub("", title)) in names:
        return bare
    name, *others = names
    return title if others or name in title else name
