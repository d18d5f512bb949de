"""Cutting a long triple list into connected groups that read well one after another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

from fairseq_egd.kb.triples import Triple, Triples

Group = list[int]  # positions in the list
Branch = tuple[int, bool]  # a triple's position, and whether the walk went on to its tail from there
Tree = dict[str, list[Branch]]  # by subject, in the order of the walk


def connected_groups(triples: Sequence[Triple], size: int) -> list[Triples]:
    """Split `triples` into connected groups of at most `size`, as even as their shape allows.

    Every triple is in one group. A subject's triples come together, before those about its tails.
    """
    rank: dict[int, int] = {}
    groups: list[Group] = []
    for tree in _trees(triples):
        before = len(rank)
        for branches in tree.values():
            for position, _ in branches:
                rank[position] = len(rank)
        groups += _cut(tree, triples, _even_share(len(rank) - before, size))
    ordered = [sorted(group, key=rank.__getitem__) for group in _joined(groups, triples, size)]
    by_first = {group[0]: group for group in ordered}
    return [tuple(triples[at] for at in by_first[first]) for first in rank if first in by_first]


def _even_share(total: int, size: int) -> int:
    return ceil(total / ceil(total / size))


def _trees(triples: Sequence[Triple]) -> Iterator[Tree]:
    """Walk from head to tail, depth first, starting at the subjects that nothing points to."""
    about = defaultdict(list)
    for position, triple in enumerate(triples):
        about[triple.head].append(position)
    tails = {triple.tail for triple in triples}
    reached = set()
    for root in [*(head for head in about if head not in tails), *about]:
        if root in reached:
            continue
        reached.add(root)
        tree: Tree = {}
        waiting = [root]
        while waiting:
            subject = waiting.pop()
            tree[subject] = []
            for position in about[subject]:
                tail = triples[position].tail
                tree[subject].append((position, tail in about and tail not in reached))
                if tail in about:
                    reached.add(tail)
            waiting += [triples[position].tail for position, follows in reversed(tree[subject]) if follows]
        yield tree


def _cut(tree: Tree, triples: Sequence[Triple], size: int) -> list[Group]:
    """From the leaves up: what fits stays with the triple that leads to it, and the rest is shared out."""
    groups: list[Group] = []
    carried: dict[str, Group] = {}
    for subject, branches in reversed(tree.items()):
        bundles = [[at, *carried.pop(triples[at].tail, ())] if follows else [at] for at, follows in branches]
        left = sum(map(len, bundles))
        if left < size:
            carried[subject] = [at for bundle in bundles for at in bundle]
            continue
        room = 0
        for bundle in bundles:
            if room <= 0 or len(groups[-1]) + len(bundle) > size:
                groups.append([])
                room = _even_share(left, size)
            groups[-1] += bundle
            room -= len(bundle)
            left -= len(bundle)
    return [*groups, *carried.values()]


def _joined(groups: list[Group], triples: Sequence[Triple], size: int) -> list[Group]:
    """Merge groups that share an entity and fit together, such as two subjects with one tail."""
    latest: dict[str, Group] = {}

    def entities(group: Group) -> list[str]:
        return [name for at in group for name in (triples[at].head, triples[at].tail)]

    for group in groups:
        for name in entities(group):
            other = latest.get(name)
            if other and len(other) + len(group) <= size:
                group += other
                other.clear()
        latest.update(dict.fromkeys(entities(group), group))
    return [group for group in groups if group]
