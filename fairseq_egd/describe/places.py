"""Runs of places such as `Bergen, Norway`. A comma claims that one lies in the next."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention, Named, Part
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.english import BRITAIN, HOME_NATIONS
from fairseq_egd.text.mentions import without_qualifier

_OPENS = re.compile(r" (?:in|at) (?:the )?$")
_LISTED = re.compile(r",? and (?:the )?[A-Z]")
_GOES_ON = re.compile(r",? in (?:the )?|, (?:the )?")


class Size(IntEnum):
    SITE = 0
    TOWN = 1  # or a place of which nothing is known
    TOWNSHIP = 2
    DISTRICT = 3
    COUNTY = 4
    REGION = 5
    COUNTRY = 6


_NOUNS = {
    Size.COUNTRY: "country",
    Size.REGION: "state|province|region|oblast|canton|prefecture|voivodeship|governorate|territory"
    r"|\w+shire|county(?= )",
    Size.COUNTY: "county",
    Size.TOWNSHIP: "township|rural district|parish|municipality",
    Size.DISTRICT: "district",
    Size.TOWN: "city|town|village",
    Size.SITE: r"stadium|arena|\w*park|street|avenue|road|route|square|hall|hospital|campus|cemetery|venue",
}
_NAMED = {
    size: re.compile(rf"(?:.* )?(?:{nouns})(?: \d+)?|(?:{nouns}) of .*|(?=county )(?:{nouns}) .*", re.I)
    for size, nouns in _NOUNS.items()
}


def size_named(words: str) -> Size | None:
    """What the name of a place or of a relation says: `Kelby County`, `Canton of Uri`, `federal state`."""
    own = without_qualifier(words.partition(", ")[0])
    return next((size for size, pattern in _NAMED.items() if pattern.fullmatch(own)), None)


def size_of(triple: Triple, style: Style) -> Size:
    if style.gives_country(triple):
        return Size.COUNTRY
    for size in size_named(triple.tail), size_named(triple.relation):
        if size is not None:
            return size
    return Size.REGION if style.is_region(triple.tail) else Size.TOWN


def tiers(triples: Sequence[Triple], style: Style) -> list[list[str]]:
    """The places of one head, narrowest first. Of those in one tier, none is known to hold another."""
    sizes = {triple: size_of(triple, style) for triple in triples}
    # A bare name may be a town in the county, or the state around it. It may always hold a township.
    bare = {t.relation for t in triples if sizes[t] == Size.TOWN}
    sure = Size.DISTRICT if Size.REGION in sizes.values() else Size.REGION
    sizes |= {t: Size.TOWN for t in triples if t.relation in bare and Size.TOWN < sizes[t] < sure}
    local = {t for t in triples if sizes[t] == Size.TOWN}
    if Size.DISTRICT in sizes.values() and any(size_named(t.relation) == Size.TOWN for t in triples):
        local = {t for t in triples if Size.TOWN <= sizes[t] <= Size.DISTRICT}  # in the city, or around it?
    elif not any(style.habit(t.relation).nested for t in local):
        local = set()  # each relation has places of one size, so its usual position tells
    inner = HOME_NATIONS if any(t.tail in BRITAIN for t in triples) else frozenset()
    countries = {t.tail for t in triples if style.is_country(t.tail)} - inner

    def key(triple: Triple) -> tuple[int, float]:
        if len(countries) > 1 or triple in local:  # nothing tells which country holds what
            return Size.TOWN, 0
        if style.is_country(triple.tail):
            return Size.COUNTRY + 1, triple.tail in countries
        return sizes[triple], style.habit(triple.relation).place

    keys = {triple.tail: key(triple) for triple in sorted(triples, key=sizes.__getitem__)}
    return [list(tier) for _, tier in groupby(sorted(keys, key=keys.__getitem__), keys.__getitem__)]


def in_a_run(places: list[list[str]], conjunction: str = " and ") -> tuple[list[str], list[str]]:
    """The names, and what stands between them."""
    joints = [conjunction if at == len(tier) - 2 else ", " for tier in places for at in range(len(tier))]
    return [name for tier in places for name in tier], joints[:-1]


def with_places_in_order(one: Labelled, style: Style) -> Labelled:
    """In English: each place of a run once, and the wider later. A generator knows little geography."""
    parts: list[Part] = one.parts()
    for run in _runs(one, style):
        places = {one.mentions[at].entity: one.written(one.mentions[at]) for at in run}
        facts = [fact for name in places for fact in one.facts if fact.tail == name]
        names, joints = in_a_run(tiers(facts, style))
        if _LISTED.match(one.text, one.mentions[run[-1]].end):
            continue
        if names == [one.mentions[at].entity for at in run] and " and " not in joints:
            continue
        parts[2 * run[0]] = str(parts[2 * run[0]]).removesuffix("the ")
        parts[2 * run[0] + 1 : 2 * run[-1] + 2] = [""] * (2 * len(run) - 1)
        for nth, (at, name) in enumerate(zip(run, names, strict=False)):
            parts[2 * at] = joints[nth - 1] if nth else parts[2 * at]
            parts[2 * at + 1] = Named(places[name], name)
    return one.reworded(parts)


def _runs(one: Labelled, style: Style) -> Iterator[list[int]]:
    """Each as the numbers of its mentions: values that all place one head, or are of one nested relation."""
    heads = {fact.head for fact in one.facts}

    def roles(mention: Mention) -> set[tuple[str, str]]:
        return {
            (head, "" if style.is_placing(relation) else relation)
            for head, relation, tail in one.facts
            if tail == mention.entity and tail not in heads
            if style.is_placing(relation) or style.habit(relation).nested
        }

    run: list[int] = []
    for at, mention in enumerate(one.mentions):
        before = one.mentions[at - 1] if at else Mention(0, 0, "")
        gap = one.text[before.end : mention.start]
        if run and _GOES_ON.fullmatch(gap) and roles(before) & roles(mention):
            run.append(at)
        else:
            yield from [run] * (len(run) > 1)
            run = [at] if _OPENS.search(gap) and roles(mention) else []
    yield from [run] * (len(run) > 1)
