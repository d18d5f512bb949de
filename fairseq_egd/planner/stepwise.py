"""Stepwise updates: teaching the scorer each next leaf of a training tree, and when to stop.

Whole-tree updates happen only when a wrong tree outscores the right one. They never mend a search that fails
to reach the right tree, and a search that must say every item fails in just that way.
"""

from bisect import bisect, insort

import numpy as np

from fairseq_egd.planner.features import MEASURES
from fairseq_egd.planner.grammar import Limits
from fairseq_egd.planner.successors import Expander, Successors
from fairseq_egd.planner.trees import Tree


def stepwise_gradient(
    expander: Expander, limits: Limits, weights: np.ndarray, gold: Tree[int]
) -> tuple[np.ndarray, bool]:
    """Grow `gold`, best-scoring leaf first. At each step a softmax spans the successors and stopping.

    Returns the gradient, by atom, of the log probability of the steps that lead on to `gold`,
    and whether such a step always scored best.
    """
    signed, gradient = np.concatenate([weights, -weights]), np.zeros(2 * len(weights))
    kept, reproduced = [0], True
    while True:
        successors = expander.expand(tree := gold.keeping(kept))
        rows = np.flatnonzero(successors.allowed(limits))
        gains = np.append(successors.gains(signed)[rows], 0.0)  # the last choice is to stop
        adds = np.append(_gold_positions(expander, successors, gold, kept)[rows], 0)
        right = adds > 0
        right[-1] = finished = len(tree) == len(gold)
        if not right.any():
            reproduced = False
            break
        best = int(np.where(right, gains, -np.inf).argmax())
        reproduced &= bool(right[gains.argmax()])
        pull = np.zeros(len(successors.rules))
        pull[rows] = (_softmax(np.where(right, gains, -np.inf)) - _softmax(gains))[:-1]
        gradient += np.bincount(successors.changes, pull[successors.rows], len(gradient))
        gradient[: len(MEASURES)] += pull @ (successors.measures - successors.own_measures)
        if finished:
            break
        insort(kept, int(adds[best]))
    return gradient[: len(weights)] - gradient[len(weights) :], reproduced


def _gold_positions(
    expander: Expander, successors: Successors, gold: Tree[int], kept: list[int]
) -> np.ndarray:
    """For each successor, the position in `gold` of the leaf it adds, or 0."""
    leaves, found = expander.grammar.child_of[successors.rules], np.zeros(len(successors.rules), dtype=int)
    for at, parent in enumerate(gold.parents):
        if at not in kept and parent in kept:
            placed = (successors.parents == kept.index(parent)) & (successors.positions == bisect(kept, at))
            found[placed & (leaves == gold.nodes[at])] = at
    return found


def _softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores - scores.max())
    return shares / shares.sum()
