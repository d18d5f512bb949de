"""Facts that the training texts state and the KB lacks: the reader proposes, and a reward may sift."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from fairseq_egd.extract.extractor import Candidate, confidence
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.reader import Settings
from fairseq_egd.text.mentions import Span, overlap

SIFTED = 1.5  # proposals that a reward sees, for each that it lets through
SLACK = 1  # characters by which a span may differ from a label, as by a full stop

Sieve = Callable[[Sequence[tuple[Triple, Labelled]]], list[float]]  # rewards for facts claimed of passages


class Proposal(NamedTuple):
    passage: int
    fact: Triple
    mentions: tuple[Mention, ...]  # of its two ends


def surest(
    passages: Sequence[Labelled],
    found: Sequence[Sequence[Candidate]],
    count: int,
    hidden: Collection[Triple],
    sieve: Sieve | None = None,
) -> list[Proposal]:
    """By rank, as a reader that was taught to doubt these very facts is sure of none.

    A fixed count also keeps it from feeding on its own errors without end.
    """
    chances: dict[Proposal, float] = {}
    for at, (one, some) in enumerate(zip(passages, found, strict=True)):
        for (triple, head_span, tail_span), signs in () if one.complete or one.judged else some:
            head, tail = _mention(triple.head, head_span, one), _mention(triple.tail, tail_span, one)
            if head and tail and head.entity != tail.entity:
                fact = Triple(head.entity, triple.relation, tail.entity)
                if fact not in one.facts and fact not in hidden:
                    chances[Proposal(at, fact, (head, tail))] = confidence(Settings().calibration, signs)
    ranked = sorted(chances, key=lambda one: -chances[one])[: math.ceil(count * (SIFTED if sieve else 1))]
    if sieve and ranked:
        rewards = dict(zip(ranked, sieve([(fact, passages[at]) for at, fact, _ in ranked]), strict=True))
        ranked.sort(key=lambda one: -rewards[one])
    return ranked[:count]


def with_proposals(passages: Sequence[Labelled], proposals: Sequence[Proposal]) -> list[Labelled]:
    passages = list(passages)
    for at, fact, mentions in proposals:
        one = passages[at]
        new = set(mentions).difference(one.mentions)
        if fact not in one.facts and not any(overlap(mine, old) for mine in new for old in one.mentions):
            passages[at] = one._replace(
                mentions=tuple(sorted((*one.mentions, *new))), facts=(*one.facts, fact)
            )
    return passages


def _mention(name: str, span: Span | None, one: Labelled) -> Mention | None:
    """The labelled one that stands there, or a new one. A span that only cuts one is neither."""
    if not span:
        return None
    if not (known := [mention for mention in one.mentions if overlap(mention, span)]):
        return Mention(*span, name)
    return known[0] if abs(known[0].start - span[0]) + abs(known[0].end - span[1]) <= SLACK else None
