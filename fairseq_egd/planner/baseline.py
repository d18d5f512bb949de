"""The nearest-neighbour baseline: repeat the training text whose act is most like the input."""

import random
from collections import defaultdict
from collections.abc import Sequence

from fairseq_egd.planner.acts import Example
from fairseq_egd.planner.consensus import Neighbours
from fairseq_egd.planner.trees import Act
from fairseq_egd.planner.values import abstract, open_item
from fairseq_egd.planner.words import join_words, placeholder


class NearestNeighbour:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._pairs = abstract(examples)
        random.Random(1).shuffle(self._pairs)  # or ties would always go to the writers at the top of the file
        self._known = {item for act, _ in self._pairs for item in act}
        self._neighbours = Neighbours([act for act, _ in self._pairs])

    def text_for(self, act: Act) -> str:
        abstracted = tuple(item if item in self._known else open_item(item.slot) for item in act)
        _, words = self._pairs[self._neighbours.distances(abstracted).argmin()]
        values = defaultdict(list)
        for slot, value in act:
            values[placeholder(slot)].append(value)
        return join_words([values[word].pop(0) if values.get(word) else word for word in words])
