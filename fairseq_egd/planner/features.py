"""Features. Each is the product of a *trait of the tree* (an atom) and a *trait of the act* (a context).

So one input turns the weights into one weight an atom, and a tree is scored without looking at the act.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from fairseq_egd.planner.grammar import Grammar, Pair
from fairseq_egd.planner.trees import Act, Tree

# The numeric atoms come first, in this order; all others are 0 or 1.
MEASURES = ("constant", "depth", "size", "widest", "repeats", "said", "lacking")

# The kinds of context paired with each kind of atom, at each level of detail: lemma, formeme or both.
PUBLISHED = {
    ("constant", ""): "always item slot pair",
    ("depth", ""): "always",
    ("size", ""): "always per-item",
    ("widest", ""): "always",
    ("repeats", ""): "always per-repeat",
    ("node", "L"): "always item slot pair",
    ("node", "F"): "always item",
    ("node", "LF"): "always item pair repeated",
    ("children", "F"): "always item",
    ("children", "LF"): "always item",
    **{
        (kind, level): "always"
        for kind in ("edge", "side", "siblings", "bigram")
        for level in ("L", "F", "LF")
    },
    **{(kind, "LF"): "always item" for kind in ("side", "siblings", "bigram")},
    ("again", "LF"): "repeated",
    ("again", "L"): "single",
}
# Knowing what each node says, the scorer need not work that out from the items.
COVERAGE = {
    **dict.fromkeys(PUBLISHED, "always"),
    ("said", ""): "always",
    ("lacking", ""): "always",
    ("node", "L"): "always slot repeated",
    ("node", "LF"): "always slot repeated",
}

Part = tuple  # a piece of a tree: its kind, then nodes, then possibly a count or a side
Atom = tuple  # a part at one level of detail


class Active(NamedTuple):
    """The features that one act can switch on."""

    features: np.ndarray
    atoms: np.ndarray
    scales: np.ndarray  # the context's value over the feature's deviation


def parts(tree: Tree[int]) -> Iterator[Part]:
    nodes = tree.nodes
    for at, children in enumerate(tree.children()):
        yield "node", nodes[at]
        yield "children", nodes[at], len(children)
        if at:
            for child in children:
                yield "edge", nodes[at], nodes[child], child > at
        for first, second in combinations(children, 2):
            yield "siblings", nodes[first], nodes[second]
    for first, second in pairwise(nodes):
        yield "bigram", first, second


def contexts(act: Act) -> dict[tuple, float]:
    slots = Counter(item.slot for item in act)
    recurring = sum(count for count in Counter(act).values() if count > 1)
    binary = [
        ("always",),
        *(("item", item) for item in act),
        *(("slot", slot) for slot in slots),
        *(("pair", *pair) for pair in product(slots, slots)),
        *(("repeated" if count > 1 else "single", slot) for slot, count in slots.items()),
    ]
    numeric = {("per-item",): 1 / max(len(act), 1), ("per-repeat",): 1 / (recurring + 0.5)}
    return {**dict.fromkeys(binary, 1.0), **numeric}


class Features:
    """The features seen in the training pairs, numbered in an order that the pairs decide."""

    def __init__(self, grammar: Grammar, pairs: Sequence[Pair]) -> None:
        self.grammar = grammar
        self._templates = COVERAGE if grammar.settings.coverage else PUBLISHED
        nodes = grammar.nodes
        # All the values of a slot count as one lemma, so what is learned of one serves the others.
        lemmas = [("slot", node.item.slot) if node.item else node.lemma for node in nodes]
        self._labels = {"L": _numbered(lemmas), "F": _numbered([node.formeme for node in nodes])}
        self._labels["LF"] = list(range(len(nodes)))
        self.lemma_of = np.array(self._labels["L"])

        seen = (part for _, tree in pairs for part in (*parts(tree), *self._recurring(tree)))
        atoms = [(measure, "") for measure in MEASURES]
        atoms += dict.fromkeys(atom for part in dict.fromkeys(seen) for atom in self._atoms(part))
        self._numbers = {atom: number for number, atom in enumerate(atoms)}
        self.atom_count = len(atoms)
        self.atoms_of = lru_cache(maxsize=1 << 19)(self._atoms_of)
        self._index(pairs, [self._templates.get(atom[:2], "").split() for atom in atoms])

    def __len__(self) -> int:
        return len(self._atom)

    def _atoms(self, part: Part) -> Iterator[Atom]:
        kind, *rest = part
        if kind == "again":
            yield kind, rest[1], self._labels[rest[1]][rest[0]]
            return
        for level, label in self._labels.items():
            if kind == "edge":
                yield "side", level, label[rest[0]], label[rest[1]], rest[2]
            if kind in ("node", "children"):
                if (kind, level) in self._templates:
                    yield kind, level, label[rest[0]], *rest[1:]
            else:
                yield kind, level, label[rest[0]], label[rest[1]]

    def _atoms_of(self, part: Part) -> tuple[int, ...]:
        return tuple(self._numbers[atom] for atom in self._atoms(part) if atom in self._numbers)

    def _recurring(self, tree: Tree[int]) -> Iterator[Part]:
        for level in ("L", "LF"):
            labels = [self._labels[level][node] for node in tree.nodes]
            for node, label in zip(tree.nodes, labels, strict=True):
                if labels.count(label) > 1:
                    yield "again", node, level

    def counts(self, tree: Tree[int]) -> np.ndarray:
        """How often each binary atom occurs."""
        atoms = [atom for part in (*parts(tree), *self._recurring(tree)) for atom in self.atoms_of(part)]
        return np.bincount(atoms, minlength=self.atom_count)

    def measures(self, tree: Tree[int]) -> list[int]:
        nodes, children = tree.nodes, tree.children()
        lefts = [sum(child < at for child in own) for at, own in enumerate(children)]
        rights = [len(own) - left for own, left in zip(children, lefts, strict=True)]
        return [
            1,
            max(tree.depths()),
            len(nodes),
            max(map(len, children)),
            sum(nodes.count(node) > 1 for node in nodes),
            sum(self.grammar.nodes[node].item is not None for node in nodes),
            sum(map(self.grammar.lacking, nodes, lefts, rights)),
        ]

    def vector(self, tree: Tree[int]) -> np.ndarray:
        """The value of every atom, worked out from scratch."""
        values = (self.counts(tree) > 0).astype(float)
        values[: len(MEASURES)] = self.measures(tree)
        return values

    def active(self, act: Act) -> Active:
        known = [
            (self._under[context], value)
            for context, value in contexts(act).items()
            if context in self._under
        ]
        features = np.concatenate([features for features, _ in known])
        values = np.repeat([value for _, value in known], [len(features) for features, _ in known])
        return Active(features, self._atom[features], values * self._scale[features])

    def atom_weights(self, weights: np.ndarray, active: Active) -> np.ndarray:
        return np.bincount(active.atoms, weights[active.features] * active.scales, self.atom_count)

    def _index(self, pairs: Sequence[Pair], context_kinds: Sequence[list[str]]) -> None:
        """Number the (context, atom) pairs that occur, and measure their deviations."""
        settings = self.grammar.settings
        takes = {
            kind: np.array([kind in kinds for kinds in context_kinds])
            for kind in " ".join(self._templates.values()).split()
        }
        numbers: dict[tuple, int] = {}
        keys, values = [], []
        for act, tree in pairs:
            vector = self.vector(tree)
            present = np.union1d(np.flatnonzero(vector), range(len(MEASURES)))
            for context, value in contexts(act).items():
                if context[0] in takes:
                    atoms = present[takes[context[0]][present]]
                    keys.append(numbers.setdefault(context, len(numbers)) * self.atom_count + atoms)
                    values.append(vector[atoms] * value)
        found, which, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
        mean, square = (np.bincount(which, np.concatenate(values) ** power) / len(pairs) for power in (1, 2))
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        kept = counts >= min(settings.min_count, len(pairs))
        self._scale = 1 / np.where(settings.standardise & (deviation > 1e-6), deviation, 1)[kept]
        context_of, self._atom = np.divmod(found[kept], self.atom_count)
        bounds = np.searchsorted(context_of, range(len(numbers) + 1))
        self._under = {context: np.arange(*bounds[at : at + 2]) for context, at in numbers.items()}


def _numbered(labels: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
