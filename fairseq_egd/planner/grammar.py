"""The candidate generator: which leaves may be added where, as the training trees show."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple

import numpy as np

from fairseq_egd.planner.settings import Settings
from fairseq_egd.planner.trees import Act, Item, Node, Tree

USUAL = 0.9  # a node that has a child on one side this often is unfinished without it

SUBJECT = "n:subj"
ANY_SLOT = ""

Pair = tuple[Act, Tree[int]]


class Limits(NamedTuple):
    """What one input allows."""

    rules: np.ndarray  # whether each rule may be used
    uses: np.ndarray  # how often each item may be said; item 0 stands for none
    size: float
    at_depth: np.ndarray  # most nodes at each depth; the last entry holds for all deeper ones


class Grammar:
    """A rule is a parent type, a side and a child. Nodes go by their number in `nodes`."""

    def __init__(self, nodes: Sequence[Node], pairs: Sequence[Pair], settings: Settings) -> None:
        self.nodes, self.settings = nodes, settings
        self.items = {item: at for at, item in enumerate(dict.fromkeys(node.item for node in nodes))}
        self.item_of = np.array([self.items[node.item] for node in nodes])
        self._types = [node if settings.parent_lemma else node.formeme for node in nodes]
        self._learn_rules(pairs)
        self._learn_child_counts(pairs)
        self._learn_sizes(pairs)
        self._learn_company(pairs)
        self._learn_topics(pairs)

    def rules(self, parent: int, right: bool) -> range:
        return self._rules.get((self._types[parent], right), range(0))

    def lacking(self, node: int, left: int, right: int) -> int:
        """On how many sides a node with these child counts is without its usual child."""
        needs_left, needs_right = self._needs[node]
        return (needs_left and not left) + (needs_right and not right)

    def awaited(self, tree: Tree[int]) -> list[str]:
        """What nodes of the tree usually have below them but here have not: a slot, ANY_SLOT or SUBJECT."""
        below = self._slots_below(tree)
        return [
            slot for node, said in zip(tree.nodes, below, strict=True) for slot in self._topics[node] - said
        ]

    def _slots_below(self, tree: Tree[int]) -> list[set[str]]:
        below: list[set[str]] = [set() for _ in tree.nodes]
        for at, node in enumerate(tree.nodes):
            if at and self.nodes[node].formeme.endswith(SUBJECT):
                below[tree.parents[at]].add(SUBJECT)
            if item := self.nodes[node].item:
                while (at := tree.parents[at]) > 0:
                    below[at].update((item.slot, ANY_SLOT))
        return below

    def limits(self, act: Act) -> Limits:
        known = [item for item in act if item in self._rules_with]
        rules = np.zeros(len(self.child_of), dtype=bool)
        for item in known:
            rules[self._rules_with[item]] = True
        items, slots = set(act), {item.slot for item in act}
        fits = [
            _enough(shared_items, items, self.settings.shared_items)
            and _enough(shared_slots, slots, self.settings.shared_slots)
            for shared_items, shared_slots in self._companies
        ]
        rules &= np.array(fits)[self._company_of[self.child_of]]
        uses = np.bincount(
            [self.items[item] for item in act if item in self.items], minlength=len(self.items)
        )
        uses[0] = np.iinfo(uses.dtype).max
        if not (self.settings.size_limits and known):
            return Limits(rules, uses, np.inf, np.array([np.inf]))
        sizes = np.max([self._sizes[item] for item in known], axis=0)
        return Limits(rules, uses, sizes[0], sizes[1:])

    def _learn_rules(self, pairs: Sequence[Pair]) -> None:
        seen: defaultdict[tuple[Hashable, bool], defaultdict[int, list[Act]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for act, tree in pairs:
            for at in range(1, len(tree)):
                parent = tree.parents[at]
                seen[self._types[tree.nodes[parent]], at > parent][tree.nodes[at]].append(act)
        children: list[int] = []
        self._rules: dict[tuple[Hashable, bool], range] = {}
        rules_with = defaultdict(list)
        for place, options in seen.items():
            first = len(children)
            for child, acts in options.items():
                for item in {item for act in acts for item in act}:
                    rules_with[item].append(len(children))
                children.append(child)
            self._rules[place] = range(first, len(children))
        self.child_of = np.array(children, dtype=np.intp)
        self._rules_with = {item: np.array(rules) for item, rules in rules_with.items()}

    def _learn_child_counts(self, pairs: Sequence[Pair]) -> None:
        sides = defaultdict(list)
        for _, tree in pairs:
            for at, children in enumerate(tree.children()):
                left = sum(child < at for child in children)
                sides[self._types[tree.nodes[at]]].append((left, len(children) - left))
        counts = [np.array(sides.get(kind, [(0, 0)])) for kind in self._types]
        self.most_children = [int(seen.sum(axis=1).max()) for seen in counts]
        self.mean_children = np.array([seen.sum(axis=1).mean() for seen in counts])
        self._needs = [((seen > 0).mean(axis=0) >= USUAL).tolist() for seen in counts]

    def _learn_sizes(self, pairs: Sequence[Pair]) -> None:
        """For each item, the largest tree and then the most nodes at each depth."""
        depths = [tree.depths() for _, tree in pairs]
        width = max(map(max, depths)) + 2
        self._sizes: dict[Item, np.ndarray] = {}
        for (act, _), own in zip(pairs, depths, strict=True):
            sizes = np.array([len(own), *np.bincount(own, minlength=width)])
            for item in act:
                self._sizes[item] = np.maximum(self._sizes.get(item, sizes), sizes)

    def _learn_company(self, pairs: Sequence[Pair]) -> None:
        """For each word, the items and the slots that all its acts share."""
        words = [node.lemma.lower() if self.settings.shared_by == "lemma" else node for node in self.nodes]
        shared: dict[Hashable, tuple[frozenset[Item], frozenset[str]]] = {}
        texts: Counter[Hashable] = Counter()
        for act, tree in pairs:
            items, slots = frozenset(act), frozenset(item.slot for item in act)
            for word in {words[node] for node in tree.nodes}:
                so_far = shared.get(word, (items, slots))
                shared[word] = (so_far[0] & items, so_far[1] & slots)
                texts[word] += 1
        free = (frozenset[Item](), frozenset[str]())  # a node that says an item needs only that item
        own = [
            free if node.item else shared.get(word, free)
            for node, word in zip(self.nodes, words, strict=True)
        ]
        numbers = {company: at for at, company in enumerate(dict.fromkeys(own))}
        self._companies = list(numbers)
        self._company_of = np.array([numbers[company] for company in own])

    def _learn_topics(self, pairs: Sequence[Pair]) -> None:
        """For each node, the slots it introduces, as "range" does a price."""
        uses = Counter(node for _, tree in pairs for node in tree.nodes)
        governed: list[Counter[str]] = [Counter() for _ in self.nodes]
        for _, tree in pairs:
            for node, slots in zip(tree.nodes, self._slots_below(tree), strict=True):
                governed[node].update(slots)
        self._topics = [
            {slot for slot, count in slots.items() if count >= USUAL * uses[node]}
            for node, slots in enumerate(governed)
        ]


def _enough(shared: Set[Hashable], given: Set[Hashable], most: int | None) -> bool:
    return shared <= given if most is None else len(shared & given) >= min(most, len(shared))
