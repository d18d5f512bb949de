"""The triples that a text might state, from the extractor's beam, the KB and the text's own values."""

import math
from dataclasses import dataclass

from fairseq_egd.data.triples import Triple
from fairseq_egd.inference.anchoring import Anchor, Anchors
from fairseq_egd.inference.knowledge import kind_of
from fairseq_egd.inference.passage import inside, overlap
from fairseq_egd.inference.translators import Reading
from fairseq_egd.pairing.grounding import Mention

MOST_VALUES = 8  # of one passage, for which further claims are made
FURTHER = 3  # claims for each of them


@dataclass(eq=False)
class Claim:
    triple: Triple
    head: Mention | None
    tail: Mention | None
    known: bool  # whether the KB holds the triple
    belief: float = 0.0  # the share of the beam's probability that lists with this triple have
    chance: float = 0.0  # the extractor's probability of the triple's own tokens
    guessed: bool = False  # one of its names replaces a name that the text does not have
    gain: float | None = None  # nats by which the triple makes the text likelier to the generator
    lead: float | None = None  # and by which it does so better than any other triple with its tail
    own_odds: float | None = None  # log-odds before the generator and other claims are heard
    confidence: float = 0.0


def are_rivals(one: Claim, other: Claim) -> bool:
    """Whether two claims are readings of the same words, or of the same slot with an unnamed value."""
    if one.tail and other.tail:
        return one is not other and (overlap(one.tail, other.tail) or one.triple[::2] == other.triple[::-2])
    return one is not other and one.triple[:2] == other.triple[:2]


def claims_of(anchors: Anchors, readings: list[Reading], subject: str | None) -> list[Claim]:
    """`subject` is what the text before this one was about, for which a pronoun may stand."""
    knowledge = anchors.passage.knowledge
    claims: dict[Triple, Claim] = {}
    # By probability a token, as the search ranks them: whole probabilities would favour short lists.
    weights = [math.exp((one.score - readings[0].score) * readings[0].length) for one in readings]
    for reading, weight in zip(readings, weights, strict=True):
        seen = set()
        for read, (head, tail) in anchors.of_list(reading.chances).items():
            head = head or (Anchor(subject, None) if subject else None)
            relation = knowledge.nearest_relation(read.relation)
            if not head or not tail or not relation or head.name == tail.name:
                continue
            triple = Triple(head.name, relation, tail.name)
            if triple not in claims:
                claims[triple] = Claim(
                    triple, head.mention, tail.mention, knowledge.names.holds(triple), guessed=True
                )
            claim = claims[triple]
            claim.belief += weight / sum(weights) * (triple not in seen)
            claim.chance = max(claim.chance, reading.chances[read])
            claim.guessed &= head.guessed or tail.guessed
            seen.add(triple)
    mentioned: dict[str, Mention | None] = {**({subject: None} if subject else {}), **anchors.entities}
    for triple in knowledge.facts_among(mentioned):
        if mentioned[triple.tail]:
            claims.setdefault(
                triple, Claim(triple, mentioned[triple.head], mentioned[triple.tail], known=True)
            )
    return list(claims.values())


def further_claims(anchors: Anchors, claims: list[Claim], believed: list[Claim]) -> list[Claim]:
    """For each value that no believed claim accounts for, the heads and relations that fit it best."""
    passage, knowledge = anchors.passage, anchors.passage.knowledge
    stated = {
        name: span for c in believed for name, span in ((c.triple.tail, c.tail), (c.triple.head, c.head))
    }
    taken = [span for name, mention in stated.items() for span in passage.places(name, mention)]
    worded, seen = knowledge.relations_worded_by(passage.words), {claim.triple for claim in claims}
    values = sorted(anchors.unclaimed(taken)[:MOST_VALUES])
    as_head = [(relation, True) for relation in worded]
    names = [anchors.completed(anchors.named(value, None), as_head, taken) for value in values]
    heads = stated | {name: mention for name, mention, _ in names if kind_of(name) == "name"}
    subjects = {claim.triple.head for claim in believed} or list(heads)[:1]
    further = []
    for value, (name, _, _) in zip(values, names, strict=True):
        if value.kind == "number" and any(one and inside(value, one) for one in heads.values()):
            continue
        fits = {}
        for relation in dict.fromkeys([*worded, *knowledge.relations_with_tail(name)]):
            if value.kind in (usage := knowledge.usage(relation)).kinds:
                fit = passage.wording_near(relation, value) + 0.7 * (name in usage.tails)
                for head in heads.keys() - {name}:
                    fits[head, relation] = fit + 0.5 * (head in usage.heads) + 0.4 * (head in subjects)
        for head, relation in sorted(sorted(fits), key=fits.__getitem__, reverse=True)[:FURTHER]:
            tail = anchors.completed(anchors.named(value, relation), [(relation, False)], taken)
            if (triple := Triple(head, relation, tail.name)) not in seen and head != tail.name:
                seen.add(triple)
                further.append(Claim(triple, heads[head], tail.mention, knowledge.names.holds(triple)))
    return further
