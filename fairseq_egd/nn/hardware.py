"""What the machine offers: its device, its fast number format and its cores."""

import ctypes
import functools
import platform
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -2, -3, -4, -8  # from malloc.h


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


@functools.cache
def tune_process() -> None:
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every shape
    # By default glibc hands large blocks back to the kernel, and every step pays to fault them in again.
    _set_malloc(
        {M_TRIM_THRESHOLD: 512 << 20, M_TOP_PAD: 64 << 20, M_MMAP_THRESHOLD: 32 << 20, M_ARENA_MAX: 1}
    )


@functools.cache
def tune_for_training() -> None:
    """Training has the process to itself, so it keeps even blocks of a whole model's size."""
    tune_process()
    _set_malloc({M_MMAP_MAX: 0, M_TRIM_THRESHOLD: 2**31 - 1})


def _set_malloc(settings: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for setting, value in settings.items():
            ctypes.CDLL(None).mallopt(setting, value)


def run_on_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Run jobs side by side, sharing out torch's threads: small products scale badly within one job."""
    threads = torch.get_num_threads()
    workers = min(threads, len(jobs))
    if workers <= 1:
        return [work(job) for job in jobs]
    return list(_pool(workers, threads // workers).map(work, jobs))


@functools.cache
def _pool(workers: int, threads_each: int) -> ThreadPoolExecutor:
    def limit_threads() -> None:
        torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
        torch.set_num_threads(threads_each)

    return ThreadPoolExecutor(workers, initializer=limit_threads)
