"""Whether a name is one of the KB's persons or like theirs, for a subject whose triples do not tell."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.index import KBIndex

FEWEST, MOST = 20, 400  # names of each kind to learn from
# Both were chosen on GenWiki's dev subjects.
RIDGE = 1.5
DOUBTFUL = 0.43  # from 0, a thing, to 1; low, as a thing taken for a person is only worded stiffly

Embed = Callable[[Sequence[str]], np.ndarray]  # to unit vectors


class PersonNames:
    """A ridge regression on the reader's word embeddings. It is fitted on first use, in milliseconds."""

    def __init__(self, kb: KBIndex, style: Style, embed: Embed) -> None:
        self._kb, self._style, self._embed = kb, style, embed

    def __call__(self, name: str) -> bool:
        if known := {self._style.is_personal(r) for r in self._kb.entities.get(name, ())} - {None}:
            return True in known
        if self._fitted is None:
            return False
        centre, weights = self._fitted
        return bool((self._embed([name])[0] - centre) @ weights + 0.5 > DOUBTFUL)

    @cached_property
    def _fitted(self) -> tuple[np.ndarray, np.ndarray] | None:
        people, others = set[str](), set[str]()
        for relation, usage in self._kb.usages.items():
            if personal := self._style.is_personal(relation):
                people.update(usage.heads)
            elif personal is False or self._style.is_placing(relation):  # short texts have few pronouns
                others.update(usage.heads)
        kinds = sorted(people), sorted(others - people)
        if min(map(len, kinds)) < FEWEST:
            return None
        persons, things = (self._embed(random.Random(0).sample(k, min(len(k), MOST))) for k in kinds)
        centre = (persons.mean(0) + things.mean(0)) / 2
        rows, wanted = np.vstack([persons, things]) - centre, [0.5] * len(persons) + [-0.5] * len(things)
        return centre, rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), wanted)
