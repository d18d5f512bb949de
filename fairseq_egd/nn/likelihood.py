"""Log-probabilities of target tokens, without ever holding all logits."""

from typing import Any

import torch
from torch import Tensor

from fairseq_egd.nn.transformer import Rows, Transform, Transformer, unchanged

CPU_CHUNK = 1 << 20  # logits at a time, few enough to stay in cache between the product and the softmax


def token_log_probabilities(
    transformer: Transformer, source: Rows, target: Rows, drop: Transform = unchanged
) -> tuple[Tensor, Tensor]:
    """Each target token's log-probability, and the vocabulary's mean one (for label smoothing).

    Both are [rows, targets].
    """
    states, written, copied = transformer(source, target, drop)
    states, output = states.flatten(0, 1), transformer.output.weight
    chosen, normaliser = _ChunkedSoftmax.apply(
        states.to(transformer.dtype), output.to(transformer.dtype), target.tokens.reshape(-1, 1)
    )
    chosen = chosen.view_as(written)
    if transformer.shape.copy_head:
        chosen = torch.logaddexp(chosen + (written + 1e-12).log(), (copied + 1e-12).log())
    mean = (states.float() * output.float().mean(0)).sum(-1) - normaliser
    return chosen, mean.view_as(written)


class _ChunkedSoftmax(torch.autograd.Function):
    """States [n, width], output [vocabulary, width], tokens [n, 1] to log-chances and log-sums [n]."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, output: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        ctx.step = len(states) if states.is_cuda else max(64, CPU_CHUNK // len(output))
        ctx.save_for_backward(states, output, tokens)
        ctx.chances, chosen, normalisers = [], [], []
        with torch.autocast(states.device.type, enabled=False):
            for part, wanted in zip(states.split(ctx.step), tokens.split(ctx.step), strict=True):
                logits = part @ output.T
                top, picked = logits.amax(-1).float(), logits.gather(1, wanted)[:, 0].float()
                chances = torch.softmax(logits, -1, out=logits)
                normalisers.append(top - chances.amax(-1).float().log())
                chosen.append(picked - normalisers[-1])
                if any(ctx.needs_input_grad):
                    ctx.chances.append(chances)
        return torch.cat(chosen), torch.cat(normalisers)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        states, output, tokens = ctx.saved_tensors
        by_chosen, by_normaliser = (gradient[:, None] for gradient in gradients)
        spread, peak = (by_normaliser - by_chosen).to(states.dtype), by_chosen.to(states.dtype)
        by_states, by_output = torch.empty_like(states), torch.zeros_like(output)
        for start in range(0, len(states), ctx.step):
            rows = slice(start, start + ctx.step)
            by_logits = ctx.chances.pop(0).mul_(spread[rows]).scatter_add_(1, tokens[rows], peak[rows])
            torch.mm(by_logits, output, out=by_states[rows])
            by_output.addmm_(by_logits.T, states[rows])
        return by_states, by_output, None
