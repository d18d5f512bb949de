"""Placeholders: taking real values out of the training texts, and putting new ones into plans."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fairseq_egd.planner.acts import Example
from fairseq_egd.planner.trees import Act, Item, Node, Tree
from fairseq_egd.planner.wording import Wordings, Words, key, phrases_from
from fairseq_egd.planner.words import is_placeholder, placeholder, split_words

FEW_VALUES = 10  # a slot with no more values than this, each with that many examples, keeps them as words
WELL_KNOWN = 4  # examples of a value that are enough to learn its own wording


def open_item(slot: str) -> Item:
    return Item(slot, placeholder(slot))


def abstract(examples: Sequence[Example]) -> list[tuple[Act, tuple[str, ...]]]:
    """Replace by placeholders the values that texts copy, in slots that take many values."""
    texts = [split_words(text) for _, text in examples]
    uses = Counter(item for act, _ in examples for item in act)
    if any(item == open_item(item.slot) for item in uses):  # the data has made its own choice
        return [(act, tuple(words)) for (act, _), words in zip(examples, texts, strict=True)]
    copied = {
        item
        for (act, _), words in zip(examples, texts, strict=True)
        for item in act
        if _spans(item.value, words)
    }
    counts = defaultdict(list)
    for item, count in uses.items():
        counts[item.slot].append(count)
    closed = {slot for slot, seen in counts.items() if len(seen) <= min(FEW_VALUES, sum(seen) / FEW_VALUES)}
    closed |= counts.keys() - {item.slot for item in copied}
    opened = {
        item for item in uses if item.slot not in closed and (item in copied or uses[item] < WELL_KNOWN)
    }

    pairs = []
    for (act, _), words in zip(examples, texts, strict=True):
        for item in sorted((item for item in act if item in opened), key=lambda item: -len(item.value)):
            for start, end in reversed(_spans(item.value, words)):
                words[start:end] = [placeholder(item.slot)]
        pairs.append((tuple(open_item(item.slot) if item in opened else item for item in act), tuple(words)))
    return pairs


def _spans(value: str, words: Words) -> list[tuple[int, int]]:
    wanted, longest = key(value), 2 * len(split_words(value)) + 1
    spans: list[tuple[int, int]] = []
    for start, word in enumerate(words):
        if wanted.startswith(key(word)) and not (spans and start < spans[-1][1]):
            ends = [end for end, phrase in phrases_from(words, start, longest) if phrase == wanted]
            for end in ends:
                spans.append((start, end + (value.endswith(")") and list(words[end : end + 1]) == [")"])))
    return spans


class Casting(NamedTuple):
    """An act in the planner's own items."""

    roles: list[tuple[Item, Item]]  # each real item with the one that plays it
    unknown: list[Item]

    @property
    def act(self) -> Act:
        return tuple(role for _, role in self.roles)

    def values(self, tree: Tree[Node]) -> dict[int, str]:
        """The real value for each position that stands in for one, in the act's order."""
        waiting: dict[Item | str | None, list[tuple[Item, Item]]] = defaultdict(list)
        for real, role in self.roles:
            waiting[role.value if is_placeholder(role.value) else role].append((real, role))
        values = {}
        for at, node in enumerate(tree.nodes):
            if queue := waiting.get(node.lemma if is_placeholder(node.lemma) else node.item):
                real, role = queue.pop(0) if len(queue) > 1 else queue[0]
                if key(real.value) != key(role.value) or is_placeholder(role.value):
                    values[at] = real.value
        return values


class Repertoire:
    """The items of the training pairs, and which of them can play an item that is new or rare."""

    def __init__(self, pairs: Sequence[tuple[Act, Tree[Node]]], wordings: Wordings) -> None:
        self._uses = Counter(item for act, _ in pairs for item in act)
        self._uses.update(dict.fromkeys(wordings.silent, WELL_KNOWN))
        self._by_key = {(item.slot, key(item.value)): item for item in self._uses}
        self.slots = {item.slot for item in self._uses}
        nodes = (node for _, tree in pairs for node in tree.nodes)
        copies = Counter(node.item for node in nodes if node.item and key(node.lemma) == key(node.item.value))
        # Such a value, like "none" for a name, means something else than it would in a stand-in's place.
        self._never_copied = {item for item in self._uses if not copies[item]}
        self._stand_ins = defaultdict(list)
        for item, count in copies.most_common():
            if 2 * count >= self._uses[item]:
                self._stand_ins[item.slot].append(item)

    def cast(self, act: Act, recast: Sequence[Item] = ()) -> Casting:
        """Items in `recast` get a stand-in, if their slot has one, even though they are well known."""
        casting = Casting([], [])
        known = [self._by_key.get((item.slot, key(item.value))) for item in act]
        for item, role in zip(act, known, strict=True):
            if role is None and open_item(item.slot) in self._uses:
                role = open_item(item.slot)
            elif role not in self._never_copied and (
                role is None or self._uses[role] < WELL_KNOWN or item in recast
            ):
                stand_ins = self._stand_ins[item.slot]
                free = [one for one in stand_ins if one not in known and one not in casting.act]
                role = next(iter(free or stand_ins), role)
            if role is None:
                casting.unknown.append(item)
            else:
                casting.roles.append((item, role))
        return casting
