"""Attention, for the Transformer and the reader's encoder alike."""

import torch
from torch import Tensor
from torch.nn import functional as F

SHORT = 128  # keys; for so few, fp32 costs a CPU less than compiling bf16 kernels for one more shape


def split_heads(x: Tensor, parts: int, heads: int) -> list[Tensor]:
    """[rows, length, parts * width] to each part as [rows, heads, length, head width]."""
    # Split as laid out in memory, so that the backward pass is one stack and no copy.
    return [part.transpose(1, 2) for part in x.view(*x.shape[:2], parts * heads, -1).split(heads, 2)]


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """From [rows, heads, length, head width] to [rows, queries, width]. The mask is added to the scores."""
    slow = queries.dtype == torch.bfloat16 and queries.is_cpu  # the fused kernel, by several times
    if slow and keys.shape[2] <= SHORT:
        with torch.autocast("cpu", enabled=False):
            return attend(queries.float(), keys.float(), values.float(), mask)
    if slow or torch.jit.is_tracing():  # its export would copy all keys to scale them
        scores = (queries * int(queries.shape[-1]) ** -0.5) @ keys.transpose(2, 3)
        attended = scores.add_(mask.to(scores.dtype)).softmax(-1) @ values
    else:
        attended = F.scaled_dot_product_attention(queries, keys, values, mask.to(queries.dtype))
    return attended.transpose(1, 2).flatten(2)


def attend_within(projected: Tensor, heads: int, mask: Tensor) -> Tensor:
    queries, keys, values = split_heads(projected, 3, heads)
    return attend(queries, keys, values, mask)
