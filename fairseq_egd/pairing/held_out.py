"""Setting texts aside together with their facts, so that the reader can be tried on facts it never saw."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence

from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple

SHARE, MOST = 0.05, 400  # of the texts
FEW = 8  # a fact is hidden only if that takes no more texts than this


def hold_out(
    labelled: Sequence[Labelled], already: Collection[str], rng: random.Random
) -> tuple[list[Labelled], list[Labelled]]:
    """Those for training, and the rest: the texts `already` chosen, and all that state some rare facts."""
    stating: dict[Triple, list[int]] = defaultdict(list)
    for at, one in enumerate(labelled):
        for fact in one.facts:
            stating[fact].append(at)
    held = {at for at, one in enumerate(labelled) if one.text in already}
    wanted = min(MOST + len(held), SHARE * len(labelled))
    for one in rng.sample(labelled, len(labelled)):
        rarest = min((stating[fact] for fact in one.facts), key=len, default=())
        if len(rarest) <= FEW and len(held) + len(rarest) <= wanted:
            held.update(rarest)
    kept = [one for at, one in enumerate(labelled) if at not in held]
    # A handful of texts have to serve as both.
    return kept if any(one.facts for one in kept) else list(labelled), [labelled[at] for at in sorted(held)]


def hidden_facts(train: Sequence[Labelled], held: Sequence[Labelled]) -> set[Triple]:
    return {fact for one in held for fact in one.facts} - {fact for one in train for fact in one.facts}
