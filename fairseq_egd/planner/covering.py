"""The default system's search, which may stop only at a tree that says each item exactly once.

It takes the best step each time, and then goes back to try the steps that were passed over most narrowly.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from fairseq_egd.planner.grammar import ANY_SLOT, Limits
from fairseq_egd.planner.successors import LACKING, SAID, Expander
from fairseq_egd.planner.trees import BARE_ROOT, Act, Tree

ALTERNATIVES = 6  # steps kept open for each tree
URGENCIES = (0.0, 1.0, 3.0)  # the promise of each item said; raised until a tree is finished


class Draft(NamedTuple):
    owed: int  # items unsaid, and nodes without what they usually govern; 0 in a finished tree
    regret: float  # by how much its steps, stopping included, scored below the best ones
    tree: Tree[int]


class _Open(NamedTuple):
    priority: float
    newness: int  # negative, so that ties go to the newest tree
    rank: int
    regret: float
    tree: Tree[int]
    step: tuple[int, int, int] | None


def cover(
    expander: Expander, limits: Limits, to_say: Act, weights: np.ndarray, expansions: int
) -> list[Draft]:
    """The finished trees, best first, or failing any the least unfinished."""
    signed, slots = np.concatenate([weights, -weights]), Counter(item.slot for item in to_say)
    drafts: list[Draft] = []
    for urgency in URGENCIES:
        drafts += islice(_drafts(expander, limits, slots, signed, urgency), expansions)
        if not (least := min(draft.owed for draft in drafts)):
            break
    return sorted((draft for draft in drafts if draft.owed == least), key=lambda draft: draft.regret)


def _drafts(
    expander: Expander, limits: Limits, slots: Counter[str], weights: np.ndarray, urgency: float
) -> Iterator[Draft]:
    grammar = expander.grammar
    queue, closed = [_Open(0.0, 0, 0, 0.0, BARE_ROOT, None)], set()
    while queue:
        *_, regret, tree, step = heapq.heappop(queue)
        tree = tree.with_leaf(*step) if step else tree
        if tree in closed:
            continue
        closed.add(tree)
        items = (grammar.nodes[node].item for node in tree.nodes)
        unsaid, awaited = slots - Counter(item.slot for item in items if item), grammar.awaited(tree)
        if any(slot in slots and slot not in unsaid for slot in awaited) or (
            ANY_SLOT in awaited and not unsaid
        ):
            continue  # "in the price range" cannot be completed once the price is said elsewhere
        successors = expander.expand(tree)
        rows = np.flatnonzero(successors.allowed(limits))
        gains = successors.gains(weights)[rows]
        regret += gains.max(initial=0.0)  # stopping gains nothing
        yield Draft(unsaid.total() + len(awaited) + int(successors.own_measures[LACKING]), regret, tree)
        priorities = regret - gains - urgency * successors.measures[rows, SAID]
        for rank, at in enumerate(np.argsort(priorities, kind="stable")[:ALTERNATIVES]):
            step = expander.step(successors, rows[at])
            heapq.heappush(queue, _Open(priorities[at], -len(closed), rank, regret - gains[at], tree, step))
