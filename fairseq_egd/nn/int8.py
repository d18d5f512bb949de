"""Eight-bit products for decoding on x86 CPUs."""

import platform

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.transformer import Shape

ROW_STEP = 8  # oneDNN builds a kernel for each row count it meets
NARROWEST = 256  # width
LARGEST_WEIGHT, LARGEST_INPUT, ZERO = 63, 127, 128


def int8_pays(shape: Shape) -> bool:
    """In narrower models, quantising the inputs costs what the products save. T5 would lose BLEU by it."""
    supported = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    return supported and shape.width >= NARROWEST and not shape.t5


class Int8Linear(nn.Module):
    """A bias-free linear layer, scaled by row on both sides, so that no result depends on its batch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = weight = linear.weight.detach()  # the output layer's is the embedding table too
        # Seven-bit weights: without VNNI, pairs of products are summed in 16 bits and must not overflow.
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        self.middle = torch.full_like(weight[0], ZERO + 0.5)  # the half makes truncation round
        self.packed = torch.ops.onednn.qlinear_prepack(
            (weight / self.scales[:, None]).round().to(torch.int8), None
        )

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2)
        steps = rows.abs().amax(1, keepdim=True).div_(LARGEST_INPUT).clamp_(min=1e-12)
        quantised = torch.addcmul(self.middle, rows, steps.reciprocal()).to(torch.int32).to(torch.uint8)
        if len(rows) > ROW_STEP and len(rows) % ROW_STEP:
            quantised = F.pad(quantised, (0, 0, 0, -len(rows) % ROW_STEP))
        product = torch.ops.onednn.qlinear_pointwise(
            quantised,
            1.0,
            ZERO,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return product[: len(rows)].mul_(steps).unflatten(0, x.shape[:-1])


def quantise(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and child.bias is None:
            setattr(module, name, Int8Linear(child))
        else:
            quantise(child)
