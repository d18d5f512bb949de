"""The order in which the user's texts would state a list's triples."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fairseq_egd.kb.triples import Triple, Triples

BEAM = 6  # orders; only the first two are ever drafted
PRIOR = 3.0  # how many sightings a way of linking is worth against those of two relations
UNSEEN = 0.1  # the share of a way of linking that no text could have taken
FLOOR, CEILING = 1e-3, 1.01  # so that a step never taken has odds above 0, and one always taken finite ones


def _steps(said: Sequence[Triple], left: Sequence[Triple]) -> Iterator[tuple[str, str]]:
    """For each triple that could come next: how it links on, and that with the two relations."""
    last, named = said[-1] if said else Triple("", "", ""), {name for one in said for name in one[::2]}
    tails = {triple.tail for triple in left}
    for head, relation, _ in left:
        if head in named:
            link = "same" if head == last.head else "on" if head == last.tail else "back"
        else:
            link = ("inner" if head in tails else "root") + ("" if said else " first")
        yield link, f"{link}\t{last.relation}\t{relation}"


def learn_order(lists: Iterable[Triples]) -> dict[str, float]:
    """From lists in their texts' order: the share of times that each step was taken when it could be."""
    offered, taken = Counter[str](), Counter[str]()
    for triples in lists:
        for at in range(len(triples) - 1):
            steps = list(_steps(triples[:at], triples[at:]))
            taken.update(steps[0])
            offered.update(key for step in steps for key in step)
    links = {key: (taken[key] + 1) / (count + 2) for key, count in offered.items() if "\t" not in key}
    pairs = {
        key: (taken[key] + PRIOR * links[key.partition("\t")[0]]) / (count + PRIOR)
        for key, count in offered.items()
        if "\t" in key and count > 1
    }
    return {key: round(share, 3) for key, share in (links | pairs).items()}


def likely_orders(triples: Triples, shares: dict[str, float]) -> list[Triples]:
    """The likeliest first. Of equals, the one that is nearest to the given order."""
    beam: list[tuple[float, Triples]] = [(0.0, ())]
    for _ in triples:
        longer = []
        for cost, said in beam:
            left = [triple for triple in triples if triple not in said]
            odds = [shares.get(pair, shares.get(link, UNSEEN)) + FLOOR for link, pair in _steps(said, left)]
            odds = [share / (CEILING - share) for share in odds]
            longer += [
                (cost - math.log(odd / sum(odds)), (*said, t)) for t, odd in zip(left, odds, strict=True)
            ]
        beam = sorted(longer, key=lambda order: round(order[0], 6))[:BEAM]
    return [said for _, said in beam]
