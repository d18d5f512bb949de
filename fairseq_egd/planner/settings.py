"""The planner's settings, and the named systems."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from fairseq_egd.errors import UserError


class Effort(NamedTuple):
    expansions: int  # the search stops after this many
    patience: int  # or after more than this many in a row that lead to nothing better


@dataclass(frozen=True)
class Settings:
    """The defaults are those of the published perceptron, but for the number of passes."""

    # Candidate generator
    parent_lemma: bool = True  # a parent's type is its lemma and formeme; otherwise its formeme alone
    size_limits: bool = True  # no more nodes, in all and at each depth, than seen with some item of the input
    shared_by: Literal["lemma", "node"] = "node"
    shared_items: int | None = (
        None  # of the items always seen with a word, the input needs this many (None: all)
    )
    shared_slots: int | None = None

    # Search
    training: Effort = Effort(200, 3)
    decoding: Effort = Effort(50, 4)
    promise: Literal["none", "shortfall", "surplus"] = "none"
    promise_weight: float = 0.3

    # Scorer
    passes: int = 4
    rate: float = 0.1
    initial_weight: float = 1.0
    standardise: bool = True
    updates: Literal["whole", "subtrees", "stepwise"] = "whole"
    shuffle: bool = False
    seed: int = 1
    average_over: Literal["passes", "examples"] = "passes"
    min_count: int = 1  # features seen in fewer training pairs are left out

    # Beyond the paper
    coverage: bool = False  # learn which nodes say which items, and say each exactly once
    consensus: int = 1  # of this many best trees, take the one whose text is most like the training texts

    def __post_init__(self) -> None:
        if min(self.passes, self.consensus, self.training.expansions, self.decoding.expansions) < 1:
            raise UserError("the numbers of passes, expansions and consensus trees must be at least 1")


_SUBTREES = Settings(updates="subtrees")

SYSTEMS = {
    "perceptron": Settings(),
    "subtrees": _SUBTREES,
    "promise": replace(_SUBTREES, promise="surplus"),
    "default": Settings(
        size_limits=False,
        shared_by="lemma",
        rate=0.3,
        initial_weight=0.0,
        standardise=False,
        updates="stepwise",
        shuffle=True,
        average_over="examples",
        min_count=2,
        coverage=True,
        consensus=30,
    ),
}
