"""The training step: weighted losses to gradients, on CPU workers or in CUDA graphs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.batching import Batch, Packed, collate
from fairseq_egd.nn.capture import capturing
from fairseq_egd.nn.hardware import has_bf16, run_on_kept_cores
from fairseq_egd.nn.likelihood import token_log_probabilities
from fairseq_egd.nn.reader import DROPOUT, Reader
from fairseq_egd.nn.reader_loss import reader_loss
from fairseq_egd.nn.transformer import Rows, Transform, Transformer, unchanged

BLOCK = 128  # rows
NARROW = 128  # width, up to which a CPU trains a reader faster in fp32
FEWEST_HALVED = 6  # windows; the halves of fewer are too unequal, and one core would wait

Gradient = Sequence[Tensor]  # the parts of a vector, in order


class Learner:
    """A network whose weights are views of one vector.

    Optimizers, clipping and all-reduce then see one tensor instead of a hundred, which on a GPU is most of
    what a step costs outside its graph.
    """

    def __init__(self) -> None:
        self.vector = nn.Parameter(torch.empty(0))

    def adopt(self, network: Transformer | Reader) -> None:
        self.network = network.to(self.vector.device)
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.vector.data = nn.utils.parameters_to_vector(self.weights).detach()
        nn.utils.vector_to_parameters(self.vector.data, self.weights)
        matrices: dict[torch.Size, list[int]] = {}
        for name, weight in network.named_parameters():
            if weight.dim() == 2 and weight.requires_grad:
                for block in _muon_blocks(name, weight, isinstance(network, Reader)):
                    matrices.setdefault(block.shape, []).append(int(block.storage_offset()))
        self.vector.matrices = matrices  # type: ignore[attr-defined]  # for Muon, which sees only the vector
        self._graphs: _Graphs | None = None
        self._gradient: Tensor | None = None

    def add_gradient(self, parts: Gradient, scale: float) -> None:
        """Into the same vector at every step: a new one of this size each time would fragment the heap."""
        if self.vector.grad is None:
            self._gradient = torch.empty_like(self.vector) if self._gradient is None else self._gradient
            self.vector.grad = self._gradient.zero_()
        for place, part in zip(self.vector.grad.split([part.numel() for part in parts]), parts, strict=True):
            place.view_as(part).add_(part, alpha=scale)

    def graphs(self) -> "_Graphs":
        self._graphs = self._graphs or _Graphs(self)
        return self._graphs


def _muon_blocks(name: str, weight: Tensor, of_reader: bool) -> Sequence[Tensor]:
    """Hidden matrices. The reader's heads are cut up, or orthogonalising would cost as much as the step."""
    if name.startswith("encoder.layers." if of_reader else ("encoder.", "decoder.")):
        return [weight]
    in_head = name.startswith(("pairs.", "spans.", "by_meaning.")) and name.endswith(".weight")
    return weight.split(BLOCK) if in_head else []


class Term(NamedTuple):
    """One summand of an update's loss: minus the weighted log-probabilities of its examples' targets."""

    learner: Learner
    examples: Any  # Examples for a Transformer, which on a GPU may come Packed, and Lessons for the reader
    smoothing: float = 0.0
    scale: float = 1.0
    rewarded: bool = False

    @property
    def of_reader(self) -> bool:
        return isinstance(self.learner.network, Reader)


def accumulate_gradients(terms: Sequence[Term], dropout: float, seed: int) -> list[Tensor]:
    """Add the gradient of each scaled term to its learner's vector. Returns each term's unscaled loss."""
    if any(term.learner.vector.is_cuda for term in terms):
        torch.cuda.manual_seed(seed % 2**63)
        return _on_gpu(terms, dropout)

    # Two Transformers keep two workers busy as they are. Any other terms are halved.
    uneven = len({term.learner for term in terms}) == 1 or any(term.of_reader for term in terms)
    large = all(len(term.examples) >= FEWEST_HALVED for term in terms if term.of_reader)
    pieces = 2 if torch.get_num_threads() > 1 and uneven and large else 1
    jobs = [(at, piece) for at, term in enumerate(terms) for piece in range(min(pieces, len(term.examples)))]

    def work(job: tuple[int, int]) -> tuple[Tensor, Gradient]:
        term = terms[job[0]]
        examples, rate = term.examples[job[1] :: pieces], DROPOUT if term.of_reader else dropout
        random = torch.Generator().manual_seed(hash((seed, *job)))  # threads must not share one
        drop = partial(_drop_by_bytes, rate=rate, random=random) if rate else unchanged
        if term.of_reader:
            return _reader_loss_and_gradient(term._replace(examples=examples), drop)
        return loss_and_gradient(term.learner, collate(examples, packed=False), term.smoothing, drop)

    losses = [torch.zeros(()) for _ in terms]
    for (at, _), (loss, gradient) in zip(jobs, run_on_kept_cores(work, jobs), strict=True):
        losses[at] += loss
        terms[at].learner.add_gradient(gradient, terms[at].scale)
    return losses


def _on_gpu(terms: Sequence[Term], dropout: float) -> list[Tensor]:
    """The reader's shapes depend on what it finds, so it runs without a graph."""
    losses = []
    for term in terms:
        if term.of_reader:
            loss, gradient = _reader_loss_and_gradient(term, partial(F.dropout, p=DROPOUT))
            term.learner.add_gradient(gradient, term.scale)
        else:
            loss = term.learner.graphs().run(term, dropout)
        losses.append(loss)
    for term in terms:
        if not term.of_reader:
            torch.cuda.current_stream().wait_stream(term.learner.graphs().stream)
    return losses


def _reader_loss_and_gradient(term: Term, drop: Transform) -> tuple[Tensor, Gradient]:
    assert isinstance(reader := term.learner.network, Reader)
    with _mixed_precision(reader.device, reader.device.type != "cpu" or reader.encoder.shape.width > NARROW):
        loss = reader_loss(reader, term.examples, drop, term.rewarded)
    return _with_gradient(loss, term.learner)


def loss_and_gradient(
    learner: Learner, batch: Batch, smoothing: float, drop: Transform
) -> tuple[Tensor, Gradient]:
    assert isinstance(transformer := learner.network, Transformer)
    with _mixed_precision(batch.weights.device):
        chosen, mean = token_log_probabilities(transformer, Rows(*batch.source), Rows(*batch.target), drop)
    return _with_gradient(-(batch.weights * torch.lerp(chosen, mean, smoothing)).sum(), learner)


def _mixed_precision(device: torch.device, pays: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=pays and has_bf16(device), cache_enabled=False)


def _with_gradient(loss: Tensor, learner: Learner) -> tuple[Tensor, Gradient]:
    return loss.detach(), torch.autograd.grad(loss, learner.weights, materialize_grads=True)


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
        batch = term.examples.batch() if isinstance(term.examples, Packed) else collate(term.examples, True)
        key = (batch.weights.shape, term.smoothing, dropout)
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            if key not in self.captured:
                self.captured[key] = self._capture(batch, term.smoothing, partial(F.dropout, p=dropout))
            inputs, replay, loss = self.captured[key]
            for buffer, values in zip(inputs, batch, strict=True):
                buffer.copy_(values, non_blocking=True)
            replay()
            self.learner.add_gradient([self.gradient], term.scale)
            return loss.clone()

    def _capture(
        self, batch: Batch, smoothing: float, drop: Transform
    ) -> tuple[Batch, Callable[[], None], Tensor]:
        inputs = Batch(*(part.to(self.gradient.device) for part in batch))
        if not self.captured:
            loss_and_gradient(self.learner, inputs, smoothing, drop)  # libraries must start up uncaptured
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with capturing(graph, self.pool):
            loss, gradient = loss_and_gradient(self.learner, inputs, smoothing, drop)
            self.gradient.copy_(torch.cat([part.flatten() for part in gradient]))
        return inputs, graph.replay, loss
