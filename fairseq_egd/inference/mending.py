"""Putting right the names in a draft: garbled ones, those that stood in for others, and units."""

from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.inference.amounts import wrong_units
from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.inference.passage import Passage
from fairseq_egd.inference.reviewing import Review, names_of
from fairseq_egd.inference.values import dates_and_numbers, nearest_span
from fairseq_egd.kb.index import AMOUNT, kind_of
from fairseq_egd.text.mentions import overlap
from fairseq_egd.text.words import words_of

Edit = tuple[int, int, str]  # a span, and the name to put there


def mend(review: Review, passage: Passage) -> str:
    """Spell out each lost name where the text has a near miss, or one wrong number in its place."""
    if not review.lost:
        return passage.text
    kept = [name for name in names_of(review.order) if name not in review.lost]
    taken: list[tuple] = [mention for name in kept for mention in passage.mentions(name)]
    values = [one for one in dates_and_numbers(passage) if not any(overlap(one, span) for span in taken)]
    edits: list[Edit] = []
    for name in review.lost:
        if (kind := kind_of(name)) == "name":
            while span := nearest_span(name, passage, [*taken, *edits]):
                edits.append((span.start, span.end, name))
        else:
            wrong = [
                value for value in values if value.kind == kind and not any(overlap(value, e) for e in edits)
            ]
            if len(wrong) == 1 == sum(kind_of(other) == kind for other in review.lost):
                edits.append((wrong[0].start, wrong[0].end, name))
    return _edited(passage.text, edits)


def mend_units(review: Review, passage: Passage) -> str:
    text = passage.text
    for start, end, unit in sorted(set(wrong_units(review.order, passage)), reverse=True):
        text = text[:start] + unit + text[end:]
    return text


def stand_ins(triples: Triples, names: list[str], knowledge: Knowledge) -> dict[str, str]:
    """For each of these names, a KB name that plays the same part, which the generator knows how to write."""
    used = {word for name in names_of(triples) for word in words_of(name)}
    chosen = {}
    slot_values = {t for _, r, t in triples if knowledge.fills_slot(r, t)}
    for name in (
        name for name in names if name not in slot_values
    ):  # a text may hold those without naming them
        roles = [knowledge.kb.usage(relation).heads for head, relation, _ in triples if head == name]
        roles += [knowledge.kb.usage(relation).tails for _, relation, tail in triples if tail == name]
        fitting = [
            other
            for role in roles
            for other, _ in role.most_common(30)
            if _shape(other) == _shape(name) and used.isdisjoint(words_of(other))
        ]
        if fitting:
            # Short and plain, so that no part of it is left behind when it is taken out again.
            chosen[name] = max(
                fitting,
                key=lambda other: (
                    not set(other) & set(",("),
                    sum(other in role for role in roles),
                    -len(other) // 12,
                ),
            )
            used.update(words_of(chosen[name]))
    return chosen


def disguised(triples: Triples, aliases: dict[str, str]) -> Triples:
    return tuple(Triple(aliases.get(h, h), relation, aliases.get(t, t)) for h, relation, t in triples)


def undisguised(passage: Passage, aliases: dict[str, str]) -> str:
    edits: list[Edit] = []
    for name, alias in aliases.items():
        edits += [(*at[:2], name) for at in passage.mentions(alias) if not any(overlap(at, e) for e in edits)]
    return _edited(passage.text, edits)


def _shape(name: str) -> tuple[str, str | None]:
    amount = AMOUNT.fullmatch(name)
    return kind_of(name), amount and amount["unit"]


def _edited(text: str, edits: list[Edit]) -> str:
    for start, end, name in sorted(edits, reverse=True):
        amount = AMOUNT.fullmatch(name)
        written = amount["number"] if amount else name  # the text has its own words for the unit
        rest = text[end:]
        text = (
            text[:start] + written + (rest[1:] if written[-1] in ".)" and rest[:1] == written[-1] else rest)
        )
    return text
