"""Phrases that are true of one kind of subject: a village is in its country, and a film is from it."""

import re

from fairseq_egd.describe.name_phrases import NOTHING
from fairseq_egd.describe.places import Size, size_named
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.subjects import Kind
from fairseq_egd.kb.triples import Triple
from fairseq_egd.kb.vocabularies import TOOK_PLACE
from fairseq_egd.text.dictionary import lemmas
from fairseq_egd.text.english import MAKERS, RANKS, is_demonym, time_preposition

BELONGS = "{head} belongs to"
_LATIN = re.compile(r"(?:ae|[ais]|um)$")  # `the family Felidae`, but `the cat family`
_DIVISION = re.compile(r"(?:federal |home )?\w+")  # not `twin city` or `country of origin`


def phrase_for_kind(triple: Triple, kind: Kind, event: bool, style: Style) -> str | None:
    """In English."""
    _, relation, tail = triple
    if tail.lower() in NOTHING or style.gives_adjective(triple) or kind.guessed:
        return None
    if kind.taxon and relation in RANKS:
        latin = relation == "genus" or _LATIN.search(tail) or not lemmas(tail.split()[-1].lower())
        return f"{BELONGS} the {relation} {{tail}}" if latin else f"{BELONGS} the {{tail}} {relation}"
    if kind.work and (verb := MAKERS.get(relation)):
        return f"{{head}} {verb} by {{tail}}"
    if kind.thing and relation == "year" and time_preposition(relation, tail):
        return "{head} dates from {tail}"
    if not tail[0].isupper() or is_demonym(tail):
        return None
    size = size_named(relation) if _DIVISION.fullmatch(relation) else None
    if size is not None and size > Size.SITE:
        if kind.person or kind.work and size == Size.COUNTRY:
            return "{head} is from {tail}"
        if event:
            return f"{{head}} {TOOK_PLACE} in {{tail}}"
    placed = size is not None and size > Size.SITE or style.gives_place(triple)
    return "{head} is in {tail}" if kind.place and placed else None
