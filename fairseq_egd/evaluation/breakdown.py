"""Where a system does well or badly: by the length of the list, and by relation."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fairseq_egd.evaluation.matching import match
from fairseq_egd.evaluation.system import Answer, entry_tallies
from fairseq_egd.evaluation.tokens import spaced

RELATIONS_SHOWN = 20


class RelationErrors(NamedTuple):
    stated: int  # how often the references have it, counting each text
    false_positives: int
    false_negatives: int


def scores_by_size(paired: Sequence[Answer]) -> dict[int, dict[str, float]]:
    """For each number of triples, the cheap scores and the count of `entries`."""
    tallies = entry_tallies(paired)
    sizes = np.array([len(answer.entry.triples) for answer in paired])
    return {
        size: {"entries": count} | {name: tally.score(sizes == size) for name, tally in tallies.items()}
        for size, count in sorted(Counter(sizes.tolist()).items())
    }


def errors_by_relation(paired: Sequence[Answer]) -> dict[str, RelationErrors]:
    """The extractor's errors for the commonest relations of the references, commonest first."""
    matches = [match(triples, answer.entry.triples) for answer in paired for triples in answer.extractions]
    right, invented, missing = (
        Counter(spaced(triple.relation) for triples in kind for triple in triples)
        for kind in zip(*matches, strict=True)
    )
    names = {spaced(one.relation): one.relation for answer in paired for one in answer.entry.triples}
    stated = right + missing
    commonest = sorted(stated, key=lambda key: (-stated[key], key))[:RELATIONS_SHOWN]
    return {names[key]: RelationErrors(stated[key], invented[key], missing[key]) for key in commonest}
