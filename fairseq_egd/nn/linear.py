"""Linear layers that meet few distinct shapes in bf16 on a CPU, where each new one compiles a kernel."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

SMALLEST_STEP, STEPS_AN_OCTAVE = 32, 8  # rows are padded to a multiple of the first, or by under an eighth


def in_few_shapes(product: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """`product` takes [rows, width]."""
    if not (x.is_cpu and torch.is_autocast_enabled("cpu")):
        return product(x.flatten(0, -2)).unflatten(0, x.shape[:-1])
    rows = x.flatten(0, -2).bfloat16()
    step = max(SMALLEST_STEP, (1 << len(rows).bit_length() - 1) // STEPS_AN_OCTAVE)
    return product(F.pad(rows, (0, 0, 0, -len(rows) % step)))[: len(rows)].unflatten(0, x.shape[:-1])


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return in_few_shapes(super().forward, x) if torch.is_autocast_enabled("cpu") else super().forward(x)
