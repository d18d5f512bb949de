"""Deep-syntax trees: content words in surface order under an artificial root."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Item(NamedTuple):
    """One thing to say."""

    slot: str
    value: str

    def __str__(self) -> str:
        return f"{self.slot}={self.value}"


Act = tuple[Item, ...]


class Node(NamedTuple):
    lemma: str
    formeme: str  # syntactic form with its function words, such as n:subj, n:near+X or v:rc
    item: Item | None = None  # what the node says, where wordings are learned


ROOT = Node("", "root")


@dataclass(frozen=True, slots=True)
class Tree[Label]:
    """A projective tree. Position 0 is the root, whose parent is -1. Search labels nodes with numbers."""

    nodes: tuple[Label, ...]
    parents: tuple[int, ...] = (-1,)

    def __len__(self) -> int:
        return len(self.nodes)

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for position in range(1, len(self.nodes)):
            children[self.parents[position]].append(position)
        return children

    def depths(self) -> list[int]:
        children, depths, order = self.children(), [0] * len(self.nodes), [0]
        for parent in order:
            for child in children[parent]:
                depths[child] = depths[parent] + 1
                order.append(child)
        return depths

    def with_leaf(self, node: Label, parent: int, position: int) -> "Tree[Label]":
        """Put a leaf before what is now at `position`, under what is now at `parent`."""
        parents = (*self.parents[:position], parent, *self.parents[position:])
        nodes = (*self.nodes[:position], node, *self.nodes[position:])
        return Tree(nodes, tuple([one + (one >= position) for one in parents]))

    def keeping(self, positions: Iterable[int]) -> "Tree[Label]":
        """The subtree of these positions, which must include their own parents."""
        moved = {old: new for new, old in enumerate(sorted(positions))}
        parents = tuple(moved.get(self.parents[old], -1) for old in moved)
        return Tree(tuple(self.nodes[old] for old in moved), parents)

    def relabelled[Other](self, label: Callable[[Label], Other]) -> "Tree[Other]":
        return Tree(tuple(map(label, self.nodes)), self.parents)


BARE_ROOT = Tree((0,))


def draw(tree: Tree[Node]) -> str:
    """One node a line, in surface order, indented by depth."""
    lines = [
        "  " * depth + f"{node.lemma} [{node.formeme}]" + (f"  <- {node.item}" if node.item else "")
        for node, depth in zip(tree.nodes[1:], tree.depths()[1:], strict=True)
    ]
    return "\n".join(lines)
