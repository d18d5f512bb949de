"""Making passes in other processes before they are due, so that a GPU does not wait for Python."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

import torch

from fairseq_egd.nn.process import end_with_parent

MOST_WORKERS = 4

_make: Callable[..., Any]  # in a worker


class Ahead:
    """`make` must give the same in any process, and leave the GPU alone. Workers see it as it is now."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self._pool = ProcessPoolExecutor(
            min(MOST_WORKERS, os.cpu_count() or 1), multiprocessing.get_context("fork"), _begin, (make,)
        )
        self._begun: dict[tuple, Future] = {}

    def take(self, now: Sequence[tuple], soon: Sequence[tuple]) -> list[Any]:
        """What `make` gives for each of the arguments wanted `now`."""
        for arguments in (*now, *soon):
            if arguments not in self._begun:
                self._begun[arguments] = self._pool.submit(_work, *arguments)
        return [self._begun.pop(arguments).result() for arguments in now]


def _begin(make: Callable[..., Any]) -> None:
    global _make
    _make = make
    end_with_parent()
    gc.freeze()  # freeing the parent's garbage here would call CUDA, which a fork cannot
    torch.set_num_threads(1)


def _work(*arguments: Any) -> Any:
    return _make(*arguments)
