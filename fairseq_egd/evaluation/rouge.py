"""ROUGE_L as the E2E challenge's scorer defines it."""

from collections.abc import Hashable, Sequence

RECALL_WEIGHT = 1.2**2


def common_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """The length of the longest common subsequence, with a row of the usual table held in one integer."""
    places: dict[Hashable, int] = {}
    for at, token in enumerate(first):
        places[token] = places.get(token, 0) | 1 << at
    row = ones = (1 << len(first)) - 1  # a zero bit is a step up in the row
    for token in second:
        matched = row & places.get(token, 0)
        row = ((row + matched) | (row - matched)) & ones
    return len(first) - row.bit_count()


def rouge_l(hypothesis: Sequence[Hashable], *references: Sequence[Hashable]) -> float:
    """The F-measure, 0-1, of the best precision and the best recall over the references."""
    shared = [(length, len(one)) for one in references if (length := common_length(hypothesis, one))]
    if not shared:
        return 0.0
    precision = max(length for length, _ in shared) / len(hypothesis)
    recall = max(length / whole for length, whole in shared)
    return (1 + RECALL_WEIGHT) * precision * recall / (recall + RECALL_WEIGHT * precision)
