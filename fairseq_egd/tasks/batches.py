"""What the tasks hand fairseq in place of its own data sets."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import torch
from fairseq.data import FairseqDataset
from fairseq.data.iterators import EpochBatchIterator

from fairseq_egd.nn.batching import Tokens, pad


class Slots(FairseqDataset):
    """Numbered places in an epoch, which the task fills when their turn comes.

    A dual batch cannot be built ahead: it is decoded by a model that is still learning.
    """

    def __init__(self, count: int) -> None:
        self.count = count

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> int:
        return index

    def collater(self, samples: list[int]) -> dict[str, int]:
        return {"slot": samples[0]}


class Inputs(FairseqDataset):
    """Sources to decode, without targets: fairseq would score token ids against one reference."""

    def __init__(self, sources: Sequence[Tokens]) -> None:
        self.sources = sources

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: int) -> int:
        return index

    def collater(self, samples: list[int]) -> dict[str, Any]:
        if not samples:
            return {}
        rows = pad([self.sources[index] for index in samples], torch.device("cpu"))
        net_input = {"src_tokens": rows.tokens, "src_lengths": rows.segments.sum(1)}
        return {"id": torch.tensor(samples), "net_input": net_input, "target": None}


def in_order(
    dataset: Slots | Inputs, size: int, epoch: int = 1, shards: int = 1, shard: int = 0
) -> EpochBatchIterator:
    batches = list(map(list, batched(range(len(dataset)), size)))
    return EpochBatchIterator(
        dataset,
        dataset.collater,
        batches,
        num_shards=shards,
        shard_id=shard,
        epoch=epoch,
        disable_shuffling=True,
    )
