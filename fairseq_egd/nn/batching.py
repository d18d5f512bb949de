"""Cutting examples into batches, and laying a batch out in rows with little padding."""

import math
import random
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fairseq_egd.nn.subwords import PAD
from fairseq_egd.nn.transformer import Rows

Tokens = Sequence[int]
PACKED_LENGTH = 128


class Example(NamedTuple):
    source: Tokens
    target: Tokens
    weight: float | Sequence[float] | np.ndarray = 1.0  # for the whole target, or for each of its tokens

    def less(self, baseline: float) -> "Example":
        return self._replace(weight=np.subtract(self.weight, baseline))


class Batch(NamedTuple):
    source: Tensor  # [3, rows, length], the fields of Rows
    target: Tensor
    weights: Tensor  # [rows, target length]; 0 on padding


class Packed:
    """Examples that are laid out for a GPU already, in arrays that pass quickly between processes."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._count, self.tokens = len(examples), target_tokens(examples)
        source, target, weights = collate(examples, packed=True)
        self._arrays = source.numpy().astype(np.int32), target.numpy().astype(np.int32), weights.numpy()

    def __len__(self) -> int:
        return self._count

    def batch(self) -> Batch:
        source, target, weights = self._arrays
        return Batch(*map(torch.from_numpy, (source.astype(np.int64), target.astype(np.int64), weights)))


def target_tokens(examples: Sequence[Any] | Packed) -> int:
    return examples.tokens if isinstance(examples, Packed) else sum(len(one.target) for one in examples)


def split_evenly(examples: Sequence[Any], count: int, alike: bool, rng: random.Random) -> list[list[Any]]:
    """Exactly `count` batches of about equal work, in random order; with `alike`, of like lengths."""
    order = np.random.default_rng(rng.getrandbits(64)).permutation(len(examples))
    sources = np.array([len(example.source) for example in examples], int)
    targets = np.array([len(example.target) for example in examples], int)
    if alike and examples:
        # Strips of like target length, walked back and forth by source length, keep both sides tight.
        order = order[np.argsort(targets[order], kind="stable")]
        work = np.cumsum((sources + targets)[order])
        strips = (work - 1) * math.isqrt(count) // work[-1]
        order = order[np.lexsort((np.where(strips % 2, -1, 1) * sources[order], strips))]
    work = np.cumsum((sources + targets)[order])
    cuts = np.searchsorted(work, np.arange(1, count) * work[-1:].sum() / count, side="right")
    batches = [[examples[index] for index in part.tolist()] for part in np.split(order, cuts)]
    rng.shuffle(batches)
    return batches


def pad(sequences: Sequence[Tokens], device: torch.device) -> Rows:
    """One sequence a row."""
    rows = [[index] for index in range(len(sequences))]
    return Rows(*_lay_out(sequences, rows, max(map(len, sequences)))[0].to(device))


def collate(examples: Sequence[Example], packed: bool) -> Batch:
    """One example a row or, if `packed`, several, in one of the few shapes that CUDA graphs are kept for."""
    sources, targets = [example.source for example in examples], [example.target for example in examples]
    source_length, target_length = max(map(len, sources)), max(map(len, targets))
    rows = [[index] for index in range(len(examples))]
    if packed:
        source_length = target_length = max(PACKED_LENGTH, -(-max(source_length, target_length) // 64) * 64)
        rows = _pack(sources, targets, source_length)
        step = max(4, 1 << max(0, len(rows).bit_length() - 4))
        rows += [[]] * (-len(rows) % step)
    target, filled = _lay_out(targets, rows, target_length)
    ordered = [examples[index] for row in rows for index in row]
    weights = np.zeros(filled.shape, np.float32)
    if all(isinstance(example.weight, float) for example in ordered):
        weights[filled] = np.repeat([e.weight for e in ordered], [len(e.target) for e in ordered])
    else:
        weights[filled] = np.concatenate([np.broadcast_to(e.weight, len(e.target)) for e in ordered])
    return Batch(_lay_out(sources, rows, source_length)[0], target, torch.from_numpy(weights))


def _pack(sources: Sequence[Tokens], targets: Sequence[Tokens], length: int) -> list[list[int]]:
    """Fill each row with the longest examples left, then top it up with the shortest."""
    left = sorted(
        (max(len(s), len(t)), len(s), len(t), i)
        for i, (s, t) in enumerate(zip(sources, targets, strict=True))
    )
    rows, low, high = [], 0, len(left) - 1
    while low <= high:
        row, source_room, target_room = [], length, length
        while low <= high:
            if left[high][1] <= source_room and left[high][2] <= target_room:
                taken, high = left[high], high - 1
            elif left[low][1] <= source_room and left[low][2] <= target_room:
                taken, low = left[low], low + 1
            else:
                break
            row.append(taken[3])
            source_room, target_room = source_room - taken[1], target_room - taken[2]
        rows.append(row)
    return rows


def _lay_out(sequences: Sequence[Tokens], rows: list[list[int]], length: int) -> tuple[Tensor, np.ndarray]:
    """The fields of Rows as [3, rows, length], and which cells hold a token."""
    ordered = [sequences[index] for row in rows for index in row]
    lengths = np.array([len(sequence) for sequence in ordered])
    counts = np.array([len(row) for row in rows])
    used = np.bincount(np.repeat(np.arange(len(rows)), counts), lengths, len(rows))
    filled = np.arange(length) < used[:, None]
    cells = np.zeros((3, len(rows), length), np.int64)
    cells[0] = PAD
    cells[0][filled] = np.fromiter(chain.from_iterable(ordered), np.int64, lengths.sum())
    cells[1][filled] = _count_up(lengths)
    cells[2][filled] = np.repeat(_count_up(counts) + 1, lengths)
    return torch.from_numpy(cells), filled


def _count_up(lengths: np.ndarray) -> np.ndarray:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
