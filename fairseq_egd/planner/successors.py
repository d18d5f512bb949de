"""All the trees one leaf larger than a tree, each as the few atoms in which it differs.

Nothing here depends on the act or the weights, so it is worked out once and serves every input and pass.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fairseq_egd.planner.features import MEASURES, Features, Part
from fairseq_egd.planner.grammar import Limits
from fairseq_egd.planner.trees import Tree

DEPTH, SIZE, WIDEST, REPEATS, SAID, LACKING = range(1, len(MEASURES))
_NO_CHANGES = (np.zeros(0, dtype=np.int32),) * 3


class Site(NamedTuple):
    """A place for a new leaf, as far as the features can see it."""

    parent: int
    right: bool
    before: int  # the nodes on either side in surface order; -1 at the end
    after: int
    elder: tuple[int, ...]  # the siblings on either side
    younger: tuple[int, ...]


class Successors(NamedTuple):
    """One row a successor."""

    present: np.ndarray  # the binary atoms of the tree itself
    own_measures: np.ndarray
    rules: np.ndarray
    parents: np.ndarray
    positions: np.ndarray
    depths: np.ndarray  # of the new leaf
    crowding: np.ndarray  # nodes already at that depth
    items: np.ndarray  # what the new leaf says
    times_said: np.ndarray  # and how often the tree says that already
    measures: np.ndarray  # (successors, MEASURES)
    outlook: np.ndarray  # the future promise before its weight
    rows: np.ndarray  # with `changes`, a sparse matrix of the atoms gained and, numbered after them, lost
    changes: np.ndarray

    def gains(self, weights: np.ndarray) -> np.ndarray:
        """Each successor's lead over the tree. `weights` has the atoms' weights, then their negatives."""
        changed = np.bincount(self.rows, weights.take(self.changes), len(self.rules))
        return changed + (self.measures - self.own_measures) @ weights[: len(MEASURES)]

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return (
            self.gains(weights) + weights[self.present].sum() + self.own_measures @ weights[: len(MEASURES)]
        )

    def allowed(self, limits: Limits) -> np.ndarray:
        roomy = self.crowding < limits.at_depth.take(self.depths, mode="clip")
        unsaid = self.times_said < limits.uses[self.items]
        return limits.rules[self.rules] & roomy & unsaid & (self.own_measures[SIZE] < limits.size)


class Expander:
    def __init__(self, features: Features) -> None:
        self.features, self.grammar = features, features.grammar
        nodes = range(len(self.grammar.nodes))
        self._leaf_lacks = np.array([self.grammar.lacking(node, 0, 0) for node in nodes])
        self._again = {
            level: np.array([(*features.atoms_of(("again", node, level)), -1)[0] for node in nodes])
            for level in ("L", "LF")
        }
        self.expand = lru_cache(maxsize=1 << 11)(self._expand)
        self._changes = lru_cache(maxsize=1 << 15)(self._site_changes)

    def _expand(self, tree: Tree[int]) -> Successors:
        grammar, features, children = self.grammar, self.features, tree.children()
        sites = list(self._sites(tree, children))
        tables = [self._changes(site) for site, _ in sites]
        sizes = np.array([len(rules) for rules, _, _ in tables], dtype=int)
        rules, lengths, changes = (
            np.concatenate(column) for column in zip(*tables, _NO_CHANGES, strict=True)
        )
        places = np.array([place for _, place in sites], dtype=int).reshape(-1, 3)
        parents, positions, finishes = np.repeat(places.T, sizes, axis=1)
        nodes, leaves = np.array(tree.nodes), grammar.child_of[rules]

        # A binary atom is gained only if the tree lacks it, and lost only if this was its one occurrence.
        counts = features.counts(tree)
        real = np.concatenate([counts == 0, counts == 1]).take(changes)
        rows, atoms = [np.repeat(np.arange(len(rules)), lengths)[real]], [changes[real]]
        same_node = np.bincount(nodes, minlength=len(grammar.nodes))[leaves]
        same_lemma = np.bincount(features.lemma_of[nodes], minlength=len(grammar.nodes))[
            features.lemma_of[leaves]
        ]
        for level, same in (("LF", same_node), ("L", same_lemma)):
            again = self._again[level][leaves]
            rows.append(np.flatnonzero((same == 1) & (again >= 0)))
            atoms.append(again[rows[-1]])

        own_depths, widths = np.array(tree.depths()), np.array([len(own) for own in children])
        depths, items = own_depths[parents] + 1, grammar.item_of[leaves]
        own_measures = np.array(features.measures(tree), dtype=float)
        measures = np.tile(own_measures, (len(rules), 1))
        measures[:, DEPTH] = np.maximum(measures[:, DEPTH], depths)
        measures[:, SIZE] += 1
        measures[:, WIDEST] = np.maximum(measures[:, WIDEST], widths[parents] + 1)
        measures[:, REPEATS] += (same_node > 0) * 1 + (same_node == 1)
        measures[:, SAID] += items > 0
        measures[:, LACKING] += self._leaf_lacks[leaves] - finishes

        own, grown = self.prospects(nodes, widths), self.prospects(nodes, widths + 1)
        outlook = (own.sum() + (grown - own)[parents] + self.prospects(leaves, 0)) / (len(nodes) + 1)
        crowding = np.bincount(own_depths, minlength=len(nodes) + 1)[depths]
        times_said = np.bincount(grammar.item_of[nodes], minlength=len(grammar.items))[items]
        return Successors(
            *(
                np.flatnonzero(counts > 0),
                own_measures,
                rules,
                parents,
                positions,
                depths,
                crowding,
                items,
                times_said,
            ),
            *(measures, outlook, np.concatenate(rows), np.concatenate(atoms)),
        )

    def step(self, successors: Successors, row: int) -> tuple[int, int, int]:
        """The arguments of `Tree.with_leaf` that make this successor."""
        leaf = self.grammar.child_of[successors.rules[row]]
        return int(leaf), int(successors.parents[row]), int(successors.positions[row])

    def prospects(self, nodes: np.ndarray, child_counts: np.ndarray | int) -> np.ndarray:
        """How far each node falls short of the average child count of its type, or exceeds it."""
        shortfall = self.grammar.mean_children[nodes] - child_counts
        return np.maximum(-shortfall if self.grammar.settings.promise == "surplus" else shortfall, 0)

    def _sites(
        self, tree: Tree[int], children: list[list[int]]
    ) -> Iterator[tuple[Site, tuple[int, int, int]]]:
        """Each site with its parent's position, its own, and whether it mends a lack of the parent's."""
        nodes, grammar = (*tree.nodes, -1), self.grammar
        starts, ends = list(range(len(tree))), list(range(1, len(tree) + 1))
        for at, own in enumerate(children):
            if own and own[0] < at:
                starts[at] = starts[own[0]]
        for at, own in reversed(list(enumerate(children))):
            if own and own[-1] > at:
                ends[at] = ends[own[-1]]
        for at, own in enumerate(children):
            node = nodes[at]
            if len(own) >= grammar.most_children[node]:
                continue
            siblings = tuple([nodes[child] for child in own])
            left = sum(child < at for child in own)
            lacking = grammar.lacking(node, left, len(own) - left)
            for right in (False, True):
                if not grammar.rules(node, right):
                    continue
                finishes = lacking - grammar.lacking(node, left + (not right), len(own) - left + right)
                gaps = (
                    [at + 1, *(ends[c] for c in own[left:])]
                    if right
                    else [*(starts[c] for c in own[:left]), at]
                )
                for rank, position in enumerate(gaps, left * right):
                    site = Site(
                        node, right, nodes[position - 1], nodes[position], siblings[:rank], siblings[rank:]
                    )
                    yield site, (at, position, finishes)

    def _site_changes(self, site: Site) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The site's rules, how many atoms each may change, and those atoms."""
        parent, right, before, after, elder, younger = site
        atoms_of, lost = self.features.atoms_of, self.features.atom_count
        width = len(elder) + len(younger)
        removed = {
            *atoms_of(("children", parent, width)),
            *(atoms_of(("bigram", before, after)) * (after >= 0)),
        }
        rules = self.grammar.rules(parent, right)
        lengths, changes = [], []
        for leaf in self.grammar.child_of[rules.start : rules.stop].tolist():
            parts: list[Part] = [("node", leaf), ("children", leaf, 0), ("children", parent, width + 1)]
            parts += [("bigram", before, leaf)] + [("bigram", leaf, after)] * (after >= 0)
            parts += [("edge", parent, leaf, right)] * (parent != 0)
            parts += [("siblings", one, leaf) for one in elder] + [("siblings", leaf, one) for one in younger]
            added = set().union(*map(atoms_of, parts))
            changed = [*(added - removed), *[lost + atom for atom in removed - added]]
            lengths.append(len(changed))
            changes += changed
        return np.arange(rules.start, rules.stop), np.array(lengths), np.array(changes, dtype=np.int32)
