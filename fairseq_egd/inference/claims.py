"""The triples that a text might state: those on the extractor's beam, and the KB's between names it mentions."""

import math
from dataclasses import dataclass

from fairseq_egd.data.triples import Triple
from fairseq_egd.inference.anchoring import Anchor, Anchors
from fairseq_egd.inference.passage import Passage
from fairseq_egd.inference.translators import Reading
from fairseq_egd.pairing.grounding import Mention


@dataclass
class Claim:
    triple: Triple
    head: Mention | None
    tail: Mention | None
    belief: float = 0.0  # the share of the beam's probability that lists with this triple have
    chance: float = 0.0  # the extractor's probability of the triple's own tokens
    guessed: bool = False  # one of its names replaces a name that the text does not have
    gain: float | None = None  # nats by which the triple makes the text likelier to the generator
    confidence: float = 0.0


def claims_of(passage: Passage, readings: list[Reading], subject: str | None) -> list[Claim]:
    """`subject` is what the text before this one was about, for which a pronoun may stand."""
    knowledge, anchors = passage.knowledge, Anchors(passage)
    claims: dict[Triple, Claim] = {}
    top = max((reading.total for reading in readings), default=0)
    weights = [math.exp(reading.total - top) for reading in readings]
    for reading, weight in sorted(zip(readings, weights, strict=True), key=lambda pair: -pair[1]):
        seen = set()
        for read, (head, tail) in anchors.of_list(reading.chances).items():
            head = head or (Anchor(subject, None) if subject else None)
            relation = knowledge.nearest_relation(read.relation)
            if not head or not tail or not relation or head.name == tail.name:
                continue
            triple = Triple(head.name, relation, tail.name)
            claim = claims.setdefault(triple, Claim(triple, head.mention, tail.mention, guessed=True))
            claim.belief += weight / sum(weights) * (triple not in seen)
            claim.chance = max(claim.chance, reading.chances[read])
            claim.guessed &= head.guessed or tail.guessed
            seen.add(triple)
    mentioned: dict[str, Mention | None] = {**({subject: None} if subject else {}), **anchors.entities}
    for triple in knowledge.facts_among(mentioned):
        if mentioned[triple.tail]:
            claims.setdefault(triple, Claim(triple, mentioned[triple.head], mentioned[triple.tail]))
    return list(claims.values())
