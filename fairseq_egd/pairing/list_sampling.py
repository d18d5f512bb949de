"""Triple lists for a flat graph, shaped like those that grounding finds in the texts."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle

from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.index import KBIndex, Pattern
from fairseq_egd.kb.triples import Triple, Triples

FREE_STARTS = 0.2  # lists that start at any triple, so that relations no text states are seen too
TRIES = 4  # draws before giving up: a hub then costs no more than any other entity
# With nothing grounded, lists are one to three facts about a subject.
PLAIN_SHAPES = [tuple(Triple("subject", "", str(tail)) for tail in range(size)) for size in (1, 2, 3)]


def sample_lists(
    flat: Sequence[Triple], found: Sequence[Triples], count: int, rng: random.Random
) -> list[Triples]:
    """Draw `count` connected lists from `flat`, each copying the links and relations of one in `found`."""
    if not flat:
        return []
    sampler = _Sampler(KBIndex(rng.sample(flat, len(flat))), rng)
    examples = rng.choices([triples for triples in found if triples] or PLAIN_SHAPES, k=count)
    return [sampler.imitate(max(connected_groups(example, len(example)), key=len)) for example in examples]


class _Sampler:
    def __init__(self, kb: KBIndex, rng: random.Random) -> None:
        self.rng, self.matching = rng, kb.matching
        # Starts take turns, which covers the graph sooner than drawing them would.
        self.any_start = cycle(kb.facts)
        self.starts = {relation: cycle(kb.matching[None, relation, None]) for relation in kb.relations}

    def imitate(self, shape: Triples) -> Triples:
        free = self.rng.random() < FREE_STARTS
        starts = self.any_start if free else self.starts.get(shape[0].relation, self.any_start)
        best: Triples = ()
        for _ in range(TRIES):
            best = max(best, self._grow(next(starts), shape), key=len)
            if free or len(best) == len(shape):
                break
        return best

    def _grow(self, start: Triple, shape: Triples) -> Triples:
        chosen = [start]
        standing_for = {shape[0].head: start.head, shape[0].tail: start.tail}
        for head, relation, tail in shape[1:]:
            options = self._options(standing_for.get(head), relation, standing_for.get(tail), chosen)
            if triple := next((option for option in options if option not in chosen), None):
                chosen.append(triple)
                standing_for.setdefault(head, triple.head)
                standing_for.setdefault(tail, triple.tail)
        return tuple(chosen)

    def _options(
        self, head: str | None, relation: str, tail: str | None, chosen: list[Triple]
    ) -> Iterator[Triple]:
        """Triples linked to the chosen ones, those most like the wanted one first."""
        alike: list[Pattern] = (
            [(head, relation, None), (head, None, None)] if head else [(None, relation, tail)]
        )
        for pattern in (*alike, (chosen[0].head, None, None), (self.rng.choice(chosen).tail, None, None)):
            if triples := self.matching.get(pattern):
                yield from self.rng.sample(triples, min(len(triples), TRIES + len(chosen)))
