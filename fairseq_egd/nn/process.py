"""Settings for a process that is ours alone: a command's, or fairseq's. The library never applies them."""

import ctypes
import functools
import platform
import signal
import sys

import torch

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -2, -3, -4, -8  # from malloc.h
SET_PARENT_DEATH_SIGNAL = 1  # Linux's PR_SET_PDEATHSIG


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


def release_holes() -> None:
    """Give back the pages of freed blocks. Shapes vary, so the heap fills with holes that nothing fits."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def end_with_parent() -> None:
    """Or a killed run would leave processes behind that hold its GPU, or write where the next one resumes."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _set_malloc(settings: dict[int, int]) -> None:
    if glibc := _glibc():
        for setting, value in settings.items():
            glibc.mallopt(setting, value)


@functools.cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
