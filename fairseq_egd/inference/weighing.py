"""How far to believe each claim about a text: a sum of log-odds, one for each sign."""

import math

from fairseq_egd.inference.claims import Claim
from fairseq_egd.inference.knowledge import kind_of
from fairseq_egd.inference.passage import Passage, overlap
from fairseq_egd.inference.results import MIN_CONFIDENCE
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.pairing.grounding.words import words_of

LOG_ODDS = {
    "start": -7.9,
    "belief": 2.0,
    "chance": 0.4,
    "guessed": 0.1,
    "known": 2.0,
    "head_stated": 0.8,
    "tail_stated": 1.2,
    "slot": 1.0,
    "worded": 0.3,
    "fresh": 1.4,
    "usual_head": 1.0,
    "usual_tail": 1.3,
    "known_head": -0.0,
    "known_tail": -0.3,
    "lower_head": -0.9,
    "odd_tail": -0.3,
    "foreign": -1.0,
    "tail_taken": -1.2,
    "tail_borrowed": -1.7,
    "head_borrowed": -1.5,
    "tail_new": 0.7,
    "head_new": 0.3,
    "same_ends": -0.7,
    "same_slot": -0.3,
    "apart": -0.8,
    "gain": 0.4,
    "common_name": -1.3,
    "new_value": 0.8,
    "new_guess": -0.6,
    "known_whole": 0.8,
    "one_span": -1.5,
    "lead": 0.1,
    "near": 0.6,
    "proposed": 0.2,
    "unchecked": 0.8,
}


def weigh(claims: list[Claim], passage: Passage) -> list[Claim]:
    """Set each claim's confidence, the likeliest first, and return those believed. Each weakens its rivals."""
    for claim in claims:
        if claim.own_odds is None:
            claim.own_odds = _log_odds(_own_signs(claim, passage))
    waiting = [(claim, (claim.own_odds or 0) + _log_odds(_generator_signs(claim))) for claim in claims]
    believed: list[Claim] = []
    while waiting:
        odds = [base + _log_odds(_shared_signs(claim, believed, passage)) for claim, base in waiting]
        for (claim, _), one in zip(waiting, odds, strict=True):
            claim.confidence = 1 / (1 + math.exp(-one))
            claim.signs = (claim, list(believed))
        best, _ = waiting.pop(odds.index(max(odds)))
        if best.confidence < MIN_CONFIDENCE:
            break
        believed.append(best)
    return believed


def _log_odds(signs: dict[str, float]) -> float:
    return sum(LOG_ODDS[sign] * strength for sign, strength in signs.items())


def _own_signs(claim: Claim, passage: Passage) -> dict[str, float]:
    knowledge, (head, relation, tail) = passage.knowledge, claim.triple
    usage = knowledge.usage(relation)
    ends = [mention for mention in (claim.head, claim.tail) if mention]
    rest = [at for at, span in enumerate(passage.spans) if not any(overlap(span, end) for end in ends)]
    plain = [
        passage.words[at] for at in rest if not passage.looks_like_name(at) and passage.words[at].isalpha()
    ]
    evidence = knowledge.wording(relation)
    return {
        "start": 1,
        "belief": claim.belief,
        "chance": claim.chance,
        "guessed": claim.guessed,
        "known": knowledge.names.holds(claim.triple),
        "head_stated": claim.head.score if claim.head else 0,
        "tail_stated": claim.tail.score if claim.tail else 0,
        "slot": not claim.tail,
        "worded": 1
        - math.exp(-sum(evidence.get(word, 0) for word in {passage.words[at] for at in rest}) / 4),
        "near": passage.wording_near(relation, claim.tail) if claim.tail else 0,
        "proposed": claim.belief > 0,
        "common_name": any(
            n not in knowledge.names.entities and set(words_of(n)) <= knowledge.ordinary_words
            for n in (head, tail)
        ),
        "new_value": tail not in knowledge.names.entities and kind_of(tail) != "name",
        "new_guess": claim.guessed and tail not in knowledge.names.entities,
        "known_whole": knowledge.names.holds(claim.triple)
        and all(end.score > 0.6 for end in ends)
        and len(ends) == 2,
        "one_span": len(ends) == 2
        and overlap(*ends)
        and len(passage.mentions(tail)) < 2
        and len(passage.mentions(head)) < 2,
        "usual_head": head in usage.heads,
        "usual_tail": tail in usage.tails,
        "known_head": head in knowledge.names.entities,
        "known_tail": tail in knowledge.names.entities,
        "lower_head": head not in knowledge.names.entities and not _looks_like(head, next(iter(usage.heads))),
        "odd_tail": kind_of(tail) not in usage.examples,
        "foreign": sum(word not in knowledge.ordinary_words for word in plain) / (len(plain) + 1),
    }


def _generator_signs(claim: Claim) -> dict[str, float]:
    """A few nats tell much, and many more only a little more."""
    return {
        "gain": math.asinh((claim.gain or 0) / 2),
        "lead": math.asinh(claim.lead / 2),
        "unchecked": claim.gain is None,
    }


def _looks_like(name: str, example: str) -> bool:
    return not example[0].isupper() or not (name[0].islower() or name.split()[-1][0].islower())


def _shared_signs(claim: Claim, believed: list[Claim], passage: Passage) -> dict[str, float]:
    head, relation, tail = claim.triple
    named = {
        name: mention
        for c in believed
        for name, mention in ((c.triple.head, c.head), (c.triple.tail, c.tail))
    }

    def borrowed(name: str, mention: Mention | None) -> bool:
        others = [
            span
            for other, one in named.items()
            if other != name
            for span in passage.mentions(other) or [one]
            if span
        ]
        spans = passage.mentions(name) or [mention]
        return name not in named and all(
            span and any(overlap(span, other) for other in others) for span in spans
        )

    evidence = passage.knowledge.wording(relation)
    used = [passage.knowledge.wording(c.triple.relation) for c in believed]
    fresh = sum(
        max(0, evidence[w] - max((u.get(w, 0) for u in used), default=0))
        for w in set(passage.words)
        if w in evidence
    )
    return {
        "fresh": 1 - math.exp(-fresh / 4),
        "tail_taken": sum(c.triple.tail == tail for c in believed) >= max(1, len(passage.mentions(tail))),
        "tail_borrowed": borrowed(tail, claim.tail),
        "head_borrowed": borrowed(head, claim.head),
        "tail_new": tail not in named,
        "head_new": head not in named,
        "same_ends": any({head, tail} == {c.triple.head, c.triple.tail} for c in believed),
        "same_slot": any((head, relation) == c.triple[:2] for c in believed),
        "apart": bool(believed) and head not in named and tail not in named,
    }
