"""Muon (Jordan et al., 2024): orthogonalised momentum for hidden matrices, and Adam for the rest."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from fairseq_egd.nn.hardware import has_bf16

MOMENTUM, SQUARES_DECAY = 0.9, 0.98
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # the published coefficients
ADAM_SIZE = 0.2  # the root mean square of Adam's updates


def orthogonalise(matrices: Tensor, steps: int = 4) -> Tensor:
    """Push the singular values of each of [n, rows, columns], rows <= columns, towards 1."""
    x = matrices.bfloat16() if has_bf16(matrices.device) else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(steps):
        gram = x @ x.mT
        a, b, c = NEWTON_SCHULZ
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Each vector says where its hidden matrices lie in `matrices`: shape -> offsets."""

    def __init__(self, vectors: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__(vectors, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for vector in group["params"]:
                if vector.grad is not None:
                    update = self._update(vector)
                    vector.mul_(1 - group["lr"] * group["weight_decay"]).add_(update, alpha=-group["lr"])

    def _update(self, vector: Any) -> Tensor:
        state, gradient = self.state[vector], vector.grad
        if not state:
            state.update(step=0, mean=torch.zeros_like(vector), squares=torch.zeros_like(vector))
        state["step"] += 1
        mean = state["mean"].lerp_(gradient, 1 - MOMENTUM)
        squares = state["squares"].mul_(SQUARES_DECAY).addcmul_(gradient, gradient, value=1 - SQUARES_DECAY)
        correction = (1 - SQUARES_DECAY ** state["step"]) ** 0.5 / (1 - MOMENTUM ** state["step"])
        update = (squares + 1e-16).rsqrt_().mul_(mean).mul_(correction)  # MKL's sqrt is slow on zeros
        for shape, offsets in vector.matrices.items():
            ahead = torch.stack(_views(gradient, shape, offsets))
            torch._foreach_lerp_(ahead.unbind(), _views(mean, shape, offsets), MOMENTUM)
            steps = orthogonalise(ahead.mT).mT if shape[0] > shape[1] else orthogonalise(ahead)
            # Scaled to the size of Adam's updates, so that one learning rate serves both.
            ahead.copy_(steps).mul_(ADAM_SIZE * max(shape) ** 0.5)
            torch._foreach_copy_(_views(update, shape, offsets), ahead.unbind())
        return update


def _views(vector: Tensor, shape: torch.Size, offsets: list[int]) -> list[Tensor]:
    return [vector[at : at + shape.numel()].view(shape) for at in offsets]
