"""How far to believe each claim about a text: a sum of log-odds, one for each sign."""

import math

from fairseq_egd.inference.claims import Claim, are_rivals
from fairseq_egd.inference.denial import is_denied
from fairseq_egd.inference.knowledge import kind_of
from fairseq_egd.inference.passage import LOOSE, Passage, overlap
from fairseq_egd.inference.results import MIN_CONFIDENCE
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.text.words import words_of

Signs = dict[str, float]

CARRIED, IMPLIED = 0.8, 0.8  # how well stated an earlier sentence's subject is, and a slot's unnamed value

# For a triple that the KB holds, and for a new one. Signs run from 0 to 1, apart from the generator's.
LOG_ODDS = {
    "start": (-3.9, -6.1),
    "on_beam": (1.2, 1.1),
    "belief": (1.6, 0.8),
    "chance": (0.7, 2.0),
    "guessed": (0.0, -0.5),
    "head_stated": (0.9, 0.4),
    "tail_stated": (1.4, 1.2),
    "one_span": (-1.7, -1.2),
    "worded_near": (0.4, 2.1),
    "denied": (-12.0, -12.0),  # a rule; the rest are fitted
    "head_first": (0.5, 0.1),
    "unfamiliar": (-0.4, -2.9),
    "usual_head": (0.0, 1.4),
    "usual_tail": (0.0, 1.1),
    "swapped": (0.0, -0.8),
    "known_head": (0.0, -0.6),
    "new_amount": (0.0, 0.8),
    "odd_kind": (0.0, -1.4),
    "no_name": (0.0, -2.7),
    "known_rival": (0.0, -2.7),
    "among_known": (-0.4, -0.4),
    "gain": (0.5, 0.3),
    "lead": (0.4, 0.1),
    "alone": (0.1, 0.7),
    "unasked": (0.7, 0.3),
    "fresh_wording": (1.6, 0.7),
    "tail_taken": (-0.9, -0.9),
    "tail_new": (0.5, -0.7),
    "borrowed": (-1.7, 0.0),
    "same_ends": (-1.4, -0.6),
    "apart": (-0.7, -0.1),
}


def weigh(claims: list[Claim], passage: Passage) -> list[Claim]:
    """Set each confidence and return the claims believed. The likeliest goes first and weakens rivals."""
    recalled = [claim for claim in claims if claim.known and _wholly_stated(claim, passage)]
    for claim in claims:
        if claim.own_odds is None:
            claim.own_odds = _log_odds(
                claim, _text_signs(claim, passage) | _kb_signs(claim, recalled, passage)
            )
    waiting = {claim: (claim.own_odds or 0) + _log_odds(claim, _generator_signs(claim)) for claim in claims}
    believed: list[Claim] = []
    while waiting:
        for claim, odds in waiting.items():
            claim.confidence = 1 / (
                1 + math.exp(-odds - _log_odds(claim, _company_signs(claim, believed, passage)))
            )
        best = max(waiting, key=lambda claim: claim.confidence)
        if best.confidence < MIN_CONFIDENCE:
            break
        believed.append(best)
        del waiting[best]
    return believed


def _log_odds(claim: Claim, signs: Signs) -> float:
    return sum(LOG_ODDS[sign][not claim.known] * strength for sign, strength in signs.items())


def _wholly_stated(claim: Claim, passage: Passage) -> bool:
    whole = all(end and end.score >= LOOSE for end in (claim.head, claim.tail))
    return whole and not _in_one_span(claim, passage)


def _in_one_span(claim: Claim, passage: Passage) -> bool:
    """Whether the same words would have to state both names."""
    if not (claim.head and claim.tail and overlap(claim.head, claim.tail)):
        return False
    return all(len(passage.mentions(name)) < 2 for name in claim.triple[::2])


def _text_signs(claim: Claim, passage: Passage) -> Signs:
    relation = claim.triple.relation
    ends = [mention for mention in (claim.head, claim.tail) if mention]
    plain = [word for word, span in passage.plain_words if not any(overlap(span, end) for end in ends)]
    cue = passage.cue(relation) or 0
    return {
        "start": 1,
        "on_beam": claim.belief > 0,
        "belief": claim.belief,
        "chance": claim.chance,
        "guessed": claim.guessed,
        "head_stated": claim.head.score if claim.head else CARRIED,
        "tail_stated": claim.tail.score if claim.tail else IMPLIED,
        "one_span": _in_one_span(claim, passage),
        "worded_near": passage.wording_near(relation, claim.tail or (cue - 1, cue)),
        "denied": is_denied(claim, passage),
        "head_first": len(ends) == 2 and ends[0].start < ends[1].start,
        # Off-topic text is made of words that the training texts had no use for.
        "unfamiliar": sum(word not in passage.knowledge.ordinary_words for word in plain) / (len(plain) + 1),
    }


def _kb_signs(claim: Claim, recalled: list[Claim], passage: Passage) -> Signs:
    """`recalled` are the KB's triples whose two ends the text states."""
    knowledge, (head, relation, tail) = passage.knowledge, claim.triple
    usage, entities = knowledge.usage(relation), knowledge.names.entities
    others = [other for other in recalled if not are_rivals(claim, other) and other is not claim]
    signs: Signs = {"among_known": 1 - 0.5 ** sum(other.belief for other in others)}
    if claim.known:
        return signs
    new = [name for name in (head, tail) if name not in entities]
    lower_head = head in new and next(iter(usage.heads))[0].isupper() and head.split()[-1][0].islower()
    lower_head = lower_head and head.split()[-1] not in knowledge.role(relation, is_head=True).last_words
    return signs | {
        "usual_head": head in usage.heads,
        "usual_tail": tail in usage.tails,
        "swapped": head in usage.tails
        and head not in usage.heads
        or tail in usage.heads
        and tail not in usage.tails,
        "known_head": head not in new,
        "new_amount": tail in new and kind_of(tail) != "name",
        "odd_kind": kind_of(tail) not in usage.kinds,
        "no_name": lower_head or any(set(words_of(name)) <= knowledge.ordinary_words for name in new),
        # A KB triple that the text could just as well be stating is the likelier reading.
        "known_rival": max(
            (0.5 + other.belief / 2 for other in recalled if are_rivals(claim, other)), default=0
        ),
    }


def _generator_signs(claim: Claim) -> Signs:
    """A few nats tell much, and many more only a little more."""
    gain, lead = (math.asinh(nats / 2) for nats in (claim.gain or 0, claim.lead or 0))
    alone = claim.gain is None and claim.lead is not None  # no list without it to compare with
    return {"gain": gain, "lead": lead, "unasked": claim.lead is None, "alone": alone}


def _company_signs(claim: Claim, believed: list[Claim], passage: Passage) -> Signs:
    """What the claim accounts for that those already believed do not."""
    head, relation, tail = claim.triple
    named = {
        n: at for one in believed for n, at in ((one.triple.head, one.head), (one.triple.tail, one.tail))
    }
    taken = [span for name, mention in named.items() for span in passage.places(name, mention)]

    def borrowed(name: str, mention: Mention | None) -> bool:
        spans = passage.places(name, mention)
        return name not in named and bool(spans) and all(any(overlap(a, b) for b in taken) for a in spans)

    used = [passage.evidence(one.triple.relation) for one in believed]
    fresh = sum(
        max(0, nats - max((other.get(word, 0) for other in used), default=0))
        for word, nats in passage.evidence(relation).items()
    )
    return {
        "fresh_wording": 1 - math.exp(-fresh / 4),
        "tail_taken": sum(one.triple.tail == tail for one in believed) >= max(1, len(passage.mentions(tail))),
        "tail_new": tail not in named,
        "borrowed": borrowed(head, claim.head) or borrowed(tail, claim.tail),
        "same_ends": any(
            {head, tail} == {one.triple.head, one.triple.tail}
            or not (claim.tail and one.tail)
            and are_rivals(claim, one)
            for one in believed
        ),
        "apart": bool(believed) and head not in named and tail not in named,
    }
