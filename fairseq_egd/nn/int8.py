"""Linear layers with eight-bit products, in the form that ONNX Runtime runs fastest."""

from typing import Any

import torch
from torch import Tensor, nn

# Seven-bit weights: without VNNI, pairs of products are summed in 16 bits and must not overflow.
LARGEST_WEIGHT, LARGEST_INPUT, ZERO = 63, 127, 128
TINY = 1e-12


class Int8Linear(nn.Module):
    """Scaled by row on both sides, so that no result depends on its batch."""

    weight: Tensor
    scales: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        scales = weight.abs().amax(1).clamp(min=TINY) / LARGEST_WEIGHT
        self.register_buffer("weight", (weight / scales[:, None]).round_().to(torch.int8).T.contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("bias", None if bias is None else bias.detach())

    def forward(self, x: Tensor) -> Tensor:
        largest = x.abs().amax(-1, keepdim=True) + TINY
        product = _Product.apply(x / largest, self.weight, self.scales) * largest
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    """Of inputs from -1 to 1. Torch runs it only to be traced, and in tests."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        return (x * LARGEST_INPUT).round() @ weight.float() * scales / LARGEST_INPUT

    @staticmethod
    def symbolic(graph: Any, x: Any, weight: Any, scales: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / LARGEST_INPUT))
        zero = graph.op("Constant", value_t=torch.tensor(ZERO, dtype=torch.uint8))
        whole = graph.op("QuantizeLinear", x, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", whole, weight, step, scales, zero)
        return product.setType(x.type().with_sizes([None] * x.type().dim()))
