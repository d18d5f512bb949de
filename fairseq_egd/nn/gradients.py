"""The training step: weighted losses to gradients, on CPU workers or in CUDA graphs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.batching import Batch, Example, collate
from fairseq_egd.nn.hardware import has_bf16, run_on_cores, tune_for_training
from fairseq_egd.nn.likelihood import token_log_probabilities
from fairseq_egd.nn.transformer import Rows, Transform, Transformer, unchanged


class Learner:
    """A Transformer whose weights are views of one vector.

    Optimizers, clipping and all-reduce then see one tensor instead of a hundred, which on a GPU is most of
    what a step costs outside its graph.
    """

    def __init__(self) -> None:
        self.vector = nn.Parameter(torch.empty(0))

    def adopt(self, transformer: Transformer) -> None:
        self.transformer = transformer.to(self.vector.device)
        self.weights = list(transformer.parameters())
        self.vector.data = nn.utils.parameters_to_vector(self.weights).detach()
        nn.utils.vector_to_parameters(self.vector.data, self.weights)
        matrices: dict[torch.Size, list[int]] = {}
        for name, weight in transformer.named_parameters():
            if weight.dim() == 2 and name.startswith(("encoder.", "decoder.")):
                matrices.setdefault(weight.shape, []).append(int(weight.storage_offset()))
        self.vector.matrices = matrices  # type: ignore[attr-defined]  # for Muon, which sees only the vector
        self._graphs: _Graphs | None = None

    def graphs(self) -> "_Graphs":
        self._graphs = self._graphs or _Graphs(self)
        return self._graphs


class Term(NamedTuple):
    """One summand of an update's loss: minus the weighted log-probabilities of its examples' targets."""

    learner: Learner
    examples: Sequence[Example]
    smoothing: float = 0.0
    scale: float = 1.0


def accumulate_gradients(terms: Sequence[Term], dropout: float, seed: int) -> list[Tensor]:
    """Add the gradient of each scaled term to its learner's vector. Returns each term's unscaled loss."""
    tune_for_training()
    if any(term.learner.vector.is_cuda for term in terms):
        losses = [term.learner.graphs().run(term, dropout) for term in terms]
        for term in terms:
            torch.cuda.current_stream().wait_stream(term.learner.graphs().stream)
        return losses

    # Two learners keep two workers busy as they are; the terms of a single one are halved.
    pieces = 2 if torch.get_num_threads() > 1 and len({term.learner for term in terms}) == 1 else 1
    jobs = [(at, piece) for at, term in enumerate(terms) for piece in range(min(pieces, len(term.examples)))]

    def work(job: tuple[int, int]) -> tuple[Tensor, Tensor]:
        term = terms[job[0]]
        batch = collate(term.examples[job[1] :: pieces], packed=False)
        random = torch.Generator().manual_seed(hash((seed, *job)))  # threads must not share one
        drop = partial(_drop_by_bytes, rate=dropout, random=random) if dropout else unchanged
        return loss_and_gradient(term.learner, batch, term.smoothing, drop)

    losses = [torch.zeros(()) for _ in terms]
    for (at, _), (loss, gradient) in zip(jobs, run_on_cores(work, jobs), strict=True):
        losses[at] += loss
        _add_gradient(terms[at], gradient)
    return losses


def loss_and_gradient(
    learner: Learner, batch: Batch, smoothing: float, drop: Transform
) -> tuple[Tensor, Tensor]:
    device = batch.weights.device
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device), cache_enabled=False):
        chosen, mean = token_log_probabilities(
            learner.transformer, Rows(*batch.source), Rows(*batch.target), drop
        )
    loss = -(batch.weights * torch.lerp(chosen, mean, smoothing)).sum()
    return loss.detach(), torch.cat([part.flatten() for part in torch.autograd.grad(loss, learner.weights)])


def _add_gradient(term: Term, gradient: Tensor) -> None:
    vector = term.learner.vector
    if vector.grad is not None:
        vector.grad.add_(gradient, alpha=term.scale)
    else:  # a graph's buffer will be written again, so it cannot be handed over
        vector.grad = gradient if term.scale == 1 and not gradient.is_cuda else gradient * term.scale


def _drop_by_bytes(x: Tensor, rate: float, random: torch.Generator) -> Tensor:
    """Dropout to the nearest 256th, from one random number for eight elements where torch draws eight."""
    bits = torch.empty(x.numel() // 8, dtype=torch.int64).random_(-(2**63), None, generator=random)
    dropped = round(rate * 256)
    return x * bits.view(torch.uint8).view(x.shape).to(x.dtype).ge_(dropped).mul_(256 / (256 - dropped))


class _Graphs:
    """One learner's step as a CUDA graph for each batch shape, on a stream of its own."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self.gradient = torch.empty_like(learner.vector)
        self.captured: dict[tuple, tuple[Batch, Callable[[], None], Tensor]] = {}

    def run(self, term: Term, dropout: float) -> Tensor:
        batch = collate(term.examples, packed=True)
        key = (batch.weights.shape, term.smoothing, dropout)
        self.stream.wait_stream(torch.cuda.default_stream())
        with torch.cuda.stream(self.stream):
            if key not in self.captured:
                self.captured[key] = self._capture(batch, term.smoothing, partial(F.dropout, p=dropout))
            inputs, replay, loss = self.captured[key]
            for buffer, values in zip(inputs, batch, strict=True):
                buffer.copy_(values, non_blocking=True)
            replay()
            _add_gradient(term, self.gradient)
            return loss.clone()

    def _capture(
        self, batch: Batch, smoothing: float, drop: Transform
    ) -> tuple[Batch, Callable[[], None], Tensor]:
        inputs = Batch(*(part.to(self.gradient.device) for part in batch))
        if not self.captured:
            loss_and_gradient(self.learner, inputs, smoothing, drop)  # libraries must start up uncaptured
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        # Not `torch.cuda.graph`, which collects garbage and empties the allocator's cache for every shape.
        graph.capture_begin(self.pool, capture_error_mode="thread_local")
        loss, gradient = loss_and_gradient(self.learner, inputs, smoothing, drop)
        self.gradient.copy_(gradient)
        graph.capture_end()
        return inputs, graph.replay, loss
