"""Decoding one input greedily, with the rest of a name drafted from the source and confirmed in one step."""

from itertools import takewhile

import torch
from torch import Tensor

from fairseq_egd.nn.cache import CachedDecoder, Engine
from fairseq_egd.nn.subwords import TAIL
from fairseq_egd.nn.transformer import MAX_POSITIONS, Rows

CHAIN = 6  # tokens of a step: the last one written, and its draft


class DraftingDecoder:
    """Gives the chances that a `CachedDecoder` with a beam of one would.

    A step of one input mostly waits for the weights, so further tokens are nearly free. They take the places
    of a beam, each with those before it as its ancestors.
    """

    def __init__(self, engine: Engine, source: Rows) -> None:
        self._decoder, self._source = CachedDecoder(engine, source, CHAIN), source.tokens[0].tolist()
        self.tokens_at, self.stretch = self._decoder.tokens_at, self._decoder.stretch
        self.owners, self.grid = torch.zeros(1, dtype=torch.int64), torch.zeros(1, 1, dtype=torch.int64)
        self._written: list[int] = []
        self._chain: list[int] = []
        self._reached = 0  # the place in the chain of the last token written

    def chances(self, previous: Tensor, alive: Tensor | None) -> Tensor:
        self._written.append(int(previous))
        if self._chain[self._reached + 1 : self._reached + 2] == self._written[-1:]:
            self._reached += 1
        else:
            if self._chain:
                self._decoder.follow(torch.full((1, CHAIN), self._reached))
            self._decoder.chain(position := len(self._written) - 1)
            self._chain = [self._written[-1], *self._draft()][: min(CHAIN, MAX_POSITIONS - position)]
            tokens = torch.tensor([self._chain + [0] * (CHAIN - len(self._chain))])
            used = torch.arange(CHAIN)[None] < len(self._chain)
            self._chances, self._reached = self._decoder.chances(tokens, used), 0
        return self._chances[self._reached, None]

    def follow(self, parents: Tensor) -> None:
        """There is only one hypothesis to follow."""

    def compact(self, alive: Tensor) -> Tensor:
        return self._decoder.compact(torch.arange(CHAIN)[None] < len(self._chain))

    def _draft(self) -> list[int]:
        """What follows in the source, up to a marker, where it has the last two tokens or else the last."""
        for length in (2, 1):
            for end in range(length, len(self._source)):
                if self._source[end - length : end] == self._written[-length:]:
                    return list(takewhile(lambda token: token > TAIL, self._source[end:]))
        return []
