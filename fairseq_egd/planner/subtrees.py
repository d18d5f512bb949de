"""Differing subtrees: the steps by which two trees grow apart from what they have in common."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from fairseq_egd.planner.trees import Tree


def common_subtree[Label](first: Tree[Label], second: Tree[Label]) -> list[tuple[int, int]]:
    """The matching positions, from the roots down."""
    trees, children, matches = (first, second), (first.children(), second.children()), [(0, 0)]
    for parents in matches:
        below = [own[parent] for own, parent in zip(children, parents, strict=True)]
        labels = [
            [(tree.nodes[child], child > parent) for child in own]
            for tree, own, parent in zip(trees, below, parents, strict=True)
        ]
        matches += [(below[0][i], below[1][j]) for i, j in _common_subsequence(*labels)]
    return matches


def differing_subtrees[Label](
    first: Tree[Label], second: Tree[Label]
) -> list[tuple[Tree[Label], Tree[Label]]]:
    """Ever larger pairs of subtrees. The last pair is the trees themselves."""
    matches = common_subtree(first, second)
    steps = min(len(first), len(second)) - len(matches)
    if not steps:
        return [(first, second)]
    in_first, in_second = zip(*matches, strict=True)
    return list(zip(_growing(first, in_first, steps), _growing(second, in_second, steps), strict=True))


def _growing[Label](tree: Tree[Label], start: Sequence[int], steps: int) -> Iterator[Tree[Label]]:
    kept = list(start)
    remaining = sorted((at for at in range(len(tree)) if at not in kept), key=tree.depths().__getitem__)
    for group in np.array_split(remaining, steps):
        kept += group.tolist()
        yield tree.keeping(kept)


def _common_subsequence(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[tuple[int, int]]:
    best: list[list[tuple[int, int]]] = [[] for _ in range(len(second) + 1)]
    for i, one in enumerate(first):
        above, best = best, [[]]
        for j, other in enumerate(second):
            best.append([*above[j], (i, j)] if one == other else max(above[j + 1], best[j], key=len))
    return best[-1]
