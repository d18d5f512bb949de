"""Starting a GPU on the next batch while fairseq is still logging the last, which takes about as long."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor


class HeadStart:
    def __init__(self, vectors: Sequence[Tensor]) -> None:
        self._vectors = vectors
        self._begun: tuple[object, Any, list[Tensor | None]] | None = None

    def begin(self, batch: object, learn: Callable[[], Any]) -> None:
        """`learn` adds to the vectors' gradients, which are kept from fairseq until their turn comes."""
        for vector in self._vectors:
            vector.grad = None
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):  # its own, as fairseq waits for the default one to read a loss
            self._begun = batch, learn(), [vector.grad for vector in self._vectors]

    def take(self, batch: object) -> Any:
        """What `learn` gave, if it was begun for this batch."""
        if not self._begun:
            return None
        (begun, result, gradients), self._begun = self._begun, None
        torch.cuda.current_stream().wait_stream(self._stream)
        if begun != batch:
            return None
        for vector, gradient in zip(self._vectors, gradients, strict=True):
            vector.grad = gradient
        return result

    @cached_property
    def _stream(self) -> torch.cuda.Stream:
        return torch.cuda.Stream()
