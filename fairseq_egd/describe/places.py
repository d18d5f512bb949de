"""Runs of places such as `Bergen, Norway`, which go from the narrowest to the widest."""

import re
from collections.abc import Iterable, Iterator

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention, Named
from fairseq_egd.kb.triples import Triple

_OPENS = re.compile(r" in (?:the )?$")
_GOES_ON = re.compile(r",? in (?:the )?|, (?:the )?")


def narrowest_first(triples: Iterable[Triple], style: Style) -> list[str]:
    """The values of triples that place one head."""
    ordered = sorted(
        triples, key=lambda t: (style.gives_country(t), style.habit(t.relation).place, style.breadth(t.tail))
    )
    return list(dict.fromkeys(triple.tail for triple in ordered))


def with_places_in_order(one: Labelled, style: Style) -> Labelled:
    """In English: each place of a run once, and a country last. A generator knows little geography."""
    parts, countries = one.parts(), {fact.tail for fact in one.facts if style.gives_country(fact)}
    for run in _runs(one, style):
        places = {one.mentions[at].entity: one.written(one.mentions[at]) for at in run}
        names = sorted(places, key=countries.__contains__)
        if names == [one.mentions[at].entity for at in run]:
            continue
        parts[2 * run[0]] = _OPENS.sub(" in ", str(parts[2 * run[0]]))
        parts[2 * run[0] + 1 : 2 * run[-1] + 2] = [""] * (2 * len(run) - 1)
        for nth, (at, name) in enumerate(zip(run, names, strict=False)):
            parts[2 * at] = ", " if nth else parts[2 * at]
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
