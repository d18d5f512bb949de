"""Capturing work as a CUDA graph, which a GPU repeats without waiting for Python to launch each kernel."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import torch
from torch import Tensor

_thread = threading.local()  # its stream to capture on, and its last graph, whose memory the next one reuses


@contextmanager
def capturing(graph: torch.cuda.CUDAGraph, pool: Any) -> Iterator[None]:
    """Not `torch.cuda.graph`, which collects garbage and empties the allocator's cache every time.

    A stream that was left capturing would refuse all later work, such as fairseq's recovery from OOM.
    """
    with torch.inference_mode(False):  # or the random state that all graphs share would be closed to training
        graph.capture_begin(pool, capture_error_mode="thread_local")
    try:
        yield
    except BaseException:
        with suppress(RuntimeError):  # a spoiled capture ends with an error that would hide the cause
            graph.capture_end()
        with suppress(RuntimeError):
            graph.reset()
        raise
    graph.capture_end()


def captured(step: Callable[[], Sequence[Tensor]], device: torch.device) -> Callable[[], list[Tensor]]:
    """`step` must change its state in place. What is returned serves until this thread captures again."""
    stream, last = vars(_thread).get(str(device)) or (torch.cuda.Stream(device), None)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream), capturing(graph, last and last.pool()):
        results = step()
    vars(_thread)[str(device)] = stream, graph

    def replay() -> list[Tensor]:
        graph.replay()
        return [one.clone() for one in results]

    return replay
