"""The scorer: an averaged perceptron over whole trees, with the search inside its loop."""

import logging
import random
import time
from collections.abc import Iterator, Sequence

import numpy as np

from fairseq_egd.planner.covering import cover
from fairseq_egd.planner.features import Active, Features
from fairseq_egd.planner.grammar import Grammar, Pair
from fairseq_egd.planner.search import Search
from fairseq_egd.planner.settings import Effort
from fairseq_egd.planner.stepwise import stepwise_gradient
from fairseq_egd.planner.subtrees import differing_subtrees
from fairseq_egd.planner.successors import Expander
from fairseq_egd.planner.trees import Act, Tree

log = logging.getLogger(__name__)


class Perceptron:
    def __init__(self, grammar: Grammar, pairs: Sequence[Pair]) -> None:
        self.grammar, self.settings, self.pairs = grammar, grammar.settings, pairs
        self.features = Features(grammar, pairs)
        self.expander = Expander(self.features)
        self.weights = np.full(len(self.features), self.settings.initial_weight)
        self._squares = np.ones(len(self.features))  # AdaGrad's sums, for stepwise updates
        self.pass_seconds: list[float] = []  # CPU time

    def best_trees(self, act: Act, wanted: Act, effort: Effort) -> list[tuple[Tree[int], float]]:
        """One or more trees, best first, each with how far the scorer doubts it."""
        weights = self.features.atom_weights(self.weights, self.features.active(act))
        limits = self.grammar.limits(act)
        if self.settings.coverage:
            drafts = cover(self.expander, limits, wanted, weights, effort.expansions)
            return [(draft.tree, draft.regret) for draft in drafts]
        search = Search(self.expander, limits, weights, self._promise(self.weights))
        return [(next(search.run(effort).ranked()), 0.0)]

    def passes(self) -> Iterator[int]:
        """Train. After each pass, yield its number, with `weights` the average so far."""
        settings, order = self.settings, list(self.pairs)
        shuffler, each_example = random.Random(settings.seed), settings.average_over == "examples"
        current, total, summed = self.weights.copy(), np.zeros_like(self.weights), 0
        for number in range(1, settings.passes + 1):
            started, promise, reproduced = time.process_time(), self._promise(current), 0
            if settings.shuffle:
                shuffler.shuffle(order)
            for done, (act, gold) in enumerate(order, 1):
                reproduced += self._learn(current, act, gold, promise)
                if each_example or done == len(order):
                    total += current
                    summed += 1
            self.weights = total / summed
            self.pass_seconds.append(time.process_time() - started)
            log.info("pass %d: %d of %d trees reproduced", number, reproduced, len(order))
            yield number
            if reproduced == len(order):
                return

    def _promise(self, weights: np.ndarray) -> float:
        return 0.0 if self.settings.promise == "none" else self.settings.promise_weight * float(weights.sum())

    def _learn(self, weights: np.ndarray, act: Act, gold: Tree[int], promise: float) -> bool:
        """Update `weights` on one example, and tell whether the search found its tree best."""
        active = self.features.active(act)
        atom_weights = self.features.atom_weights(weights, active)
        if self.settings.updates == "stepwise":
            by_atom, reproduced = stepwise_gradient(
                self.expander, self.grammar.limits(act), atom_weights, gold
            )
            gradient = active.scales * by_atom[active.atoms]
            self._squares[active.features] += gradient**2
            weights[active.features] += (
                self.settings.rate * gradient / np.sqrt(self._squares[active.features])
            )
            return reproduced
        search = Search(self.expander, self.grammar.limits(act), atom_weights, promise)
        ranked = search.run(self.settings.training).ranked()
        rival = next(ranked)
        if reproduced := rival == gold:
            rival = next(ranked, gold)
        if (self.features.vector(rival) - self.features.vector(gold)) @ atom_weights > 0:
            self._update(weights, active, gold, rival)
        return reproduced

    def _update(self, weights: np.ndarray, active: Active, gold: Tree[int], rival: Tree[int]) -> None:
        pairs = differing_subtrees(gold, rival) if self.settings.updates == "subtrees" else [(gold, rival)]
        vector = self.features.vector
        difference = np.sum([vector(good) - vector(bad) for good, bad in pairs], axis=0)
        weights[active.features] += self.settings.rate * active.scales * difference[active.atoms]
