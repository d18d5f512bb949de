"""Decoding during training, with the work shared between ranks."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any

import torch.distributed as distributed

from fairseq_egd.describe.writer import Writer
from fairseq_egd.extract.as_translator import ReaderAsTranslator
from fairseq_egd.nn.batching import Tokens
from fairseq_egd.nn.engines import NARROWEST
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.transformer import Transformer
from fairseq_egd.nn.translator import Translator

# A young model rambles, and here nobody reads to the end.
GREEDY = Search(length_ratio=2.0, length_extra=24)


def sampled(temperature: float) -> Search:
    """A temperature of 0 is greedy."""
    return replace(GREEDY, sampling=True, temperature=temperature) if temperature else GREEDY


def frozen(transformer: Transformer) -> Translator:
    """A narrow one stays in torch on a CPU, as it would seldom earn back the seconds of tracing."""
    plain = transformer.device.type == "cpu" and transformer.shape.width < NARROWEST
    return Translator(deepcopy(transformer), exact=plain)


class Snapshot:
    """A network as it is now. Every rank must make the same calls, and each gets every result."""

    def __init__(self, network: Transformer | Writer | ReaderAsTranslator) -> None:
        self.translator = frozen(network) if isinstance(network, Transformer) else network

    def decode(self, sources: Sequence[Tokens], how: Search = GREEDY, seed: int = 0) -> list[list[int]]:
        def work(share: slice) -> list[list[int]]:
            return [
                found[0].tokens for found in self.translator.search(sources[share], how, seed + share.start)
            ]

        return across_ranks(work, len(sources))

    def mean_log_probabilities(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[float]:
        def work(share: slice) -> list[float]:
            return [sum(row) / len(row) for row in self.translator.score(sources[share], targets[share])]

        return across_ranks(work, len(sources))


def across_ranks[Result](work: Callable[[slice], list[Result]], count: int) -> list[Result]:
    if not distributed.is_initialized():
        return work(slice(0, count))
    rank, ranks = distributed.get_rank(), distributed.get_world_size()
    shares: list[Any] = [None] * ranks
    distributed.all_gather_object(shares, work(slice(count * rank // ranks, count * (rank + 1) // ranks)))
    return list(chain.from_iterable(shares))
