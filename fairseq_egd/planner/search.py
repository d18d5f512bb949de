"""The published A*-style search: from the bare root, one leaf at a time, until scores stop rising."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairseq_egd.planner.grammar import Limits
from fairseq_egd.planner.settings import Effort
from fairseq_egd.planner.successors import Expander, Successors
from fairseq_egd.planner.trees import BARE_ROOT, Tree


class Found(NamedTuple):
    tree: Tree[int]
    score: float


class _Opened(NamedTuple):
    """The allowed successors of one tree, most promising first. They become trees only when needed."""

    tree: Tree[int]
    successors: Successors
    rows: np.ndarray
    priorities: np.ndarray
    scores: np.ndarray


class Search:
    def __init__(self, expander: Expander, limits: Limits, weights: np.ndarray, promise: float = 0.0) -> None:
        """`weights` has one weight an atom, and `promise` is the weight of a tree's outlook."""
        self._expander, self._limits, self._promise = expander, limits, promise
        self._weights = np.concatenate([weights, -weights])
        self._opened: list[_Opened] = []
        self._queue: list[tuple[float, int, int]] = []  # the next successor of each expanded tree
        self.closed: set[Tree[int]] = set()

    def run(self, effort: Effort) -> "Search":
        head: Found | None = Found(BARE_ROOT, -np.inf)
        best, fruitless = -np.inf, 0
        while head and len(self.closed) < effort.expansions and fruitless <= effort.patience:
            self._close(head.tree)
            best = max(best, head.score)
            head = self._pop()
            fruitless = fruitless + 1 if head and head.score < best else 0
        return self

    def ranked(self) -> Iterator[Tree[int]]:
        """Every tree met, open or closed, from the best score down. The bare root comes last."""
        scores = np.concatenate([opened.scores for opened in self._opened])
        starts = np.cumsum([0] + [len(opened.rows) for opened in self._opened])
        seen = set()
        for _ in range(len(scores)):
            at = scores.argmax()
            scores[at] = -np.inf
            source = int(starts.searchsorted(at, side="right")) - 1
            if (tree := self._found(source, int(at - starts[source])).tree) not in seen:
                seen.add(tree)
                yield tree
        yield BARE_ROOT

    def _close(self, tree: Tree[int]) -> None:
        self.closed.add(tree)
        successors = self._expander.expand(tree)
        rows, scores = np.flatnonzero(successors.allowed(self._limits)), successors.scores(self._weights)
        priorities = scores + self._promise * successors.outlook
        rows = rows[np.argsort(-priorities[rows], kind="stable")]
        self._opened.append(_Opened(tree, successors, rows, priorities[rows], scores[rows]))
        self._push(len(self._opened) - 1, 0)

    def _push(self, source: int, rank: int) -> None:
        priorities = self._opened[source].priorities
        if rank < len(priorities):
            heapq.heappush(self._queue, (-float(priorities[rank]), source, rank))

    def _pop(self) -> Found | None:
        while self._queue:
            _, source, rank = heapq.heappop(self._queue)
            self._push(source, rank + 1)
            found = self._found(source, rank)
            if found.tree not in self.closed:
                return found
        return None

    def _found(self, source: int, rank: int) -> Found:
        tree, successors, rows, _, scores = self._opened[source]
        return Found(tree.with_leaf(*self._expander.step(successors, rows[rank])), float(scores[rank]))
