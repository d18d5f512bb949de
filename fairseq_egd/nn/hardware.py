"""What the machine offers: its device, its fast number format and its cores."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from threadpoolctl import ThreadpoolController
from torch.nn.attention import SDPBackend, sdpa_kernel

from fairseq_egd.errors import UserError

# All but cuDNN's, which plans anew for every shape.
ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_named(name: str | None) -> torch.device:
    if name is None:
        return best_device()
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    usable += ["cuda"] * (len(usable) > 1)
    if str(name) not in usable:
        raise UserError(f"no device {name!r} here; choose from {', '.join(usable)}")
    return torch.device(name)


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def sent(array: Any, device: torch.device) -> torch.Tensor:
    """Without waiting for a GPU to finish what it is doing."""
    return torch.as_tensor(array).to(device, non_blocking=True)


def run_on[Job, Result](
    device: torch.device, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> list[Result]:
    if device.type == "cpu":
        return run_on_cores(work, jobs)
    with sdpa_kernel(ATTENTION):
        return list(map(work, jobs))


def run_on_cores[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Run jobs side by side, sharing out torch's threads: small products scale badly within one job.

    Even one job gets a thread that ends with it. OpenMP keeps a team for each thread that used it, and a
    forked child would wait for that team for ever.
    """
    threads = torch.get_num_threads()
    if threads == 1 or not jobs:
        return list(map(work, jobs))
    pool = _pool(min(threads, len(jobs)), threads)
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def run_on_kept_cores[Job, Result](work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """For training, which has its process to itself. A new thread for each step would start cold."""
    threads = torch.get_num_threads()
    if (workers := min(threads, len(jobs))) <= 1:
        return list(map(work, jobs))
    return list(_kept_pool(workers, threads).map(work, jobs))


def run_apart[Result](work: Callable[[], Result]) -> Result:
    return run_on_cores(lambda _: work(), [None])[0]


def _pool(workers: int, threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, initializer=_limit, initargs=(_openmp(), threads // workers))


_kept_pool = functools.cache(_pool)


@functools.cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _limit(openmp: ThreadpoolController, threads: int) -> None:
    """For this thread only, where `torch.set_num_threads` would reach the host's new threads too."""
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
    openmp.limit(limits=threads)
    if torch.backends.mkl.is_available():  # torch's own MKL keeps a count apart, once a host has set one
        ctypes.CDLL(torch._C.__file__).MKL_Set_Num_Threads_Local(threads)
