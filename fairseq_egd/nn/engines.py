"""Setting networks up for inference: in torch, or on ONNX Runtime with eight-bit products."""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from fairseq_egd.nn.batching import pad
from fairseq_egd.nn.cache import CachedDecoder, Engine, Function
from fairseq_egd.nn.encoder import Adapted, Encoder, Layers
from fairseq_egd.nn.graphs import Graphs
from fairseq_egd.nn.hardware import run_apart
from fairseq_egd.nn.int8 import Int8Linear
from fairseq_egd.nn.runtime import Runtime, with_layers
from fairseq_egd.nn.steps import Encode, Step, linear
from fairseq_egd.nn.subwords import EOS, TAIL, UNK
from fairseq_egd.nn.transformer import Shape, Transformer

NARROWEST = 256  # width; in a narrower model, quantising the inputs costs what the products save
CHUNK = 384  # tokens that are encoded at a time, so that their states stay in the core's own cache


def in_torch(transformer: Transformer, shortlist: Sequence[int] = ()) -> Engine:
    listed = sorted({*range(TAIL + 1), *shortlist})
    tokens = torch.tensor(listed, device=transformer.device) if shortlist else None
    return Engine(transformer, Encode(transformer), Step(transformer, tokens), tokens)


def on_runtime(transformer: Transformer, shortlist: Sequence[int], graphs: Graphs) -> Engine:
    @torch.no_grad()
    def build() -> Engine:
        shape, plain = transformer.shape, in_torch(transformer, shortlist)
        examples = functools.cache(lambda: _examples(plain))
        encode, step = (
            with_layers(module, functools.partial(_exportable, shape, module is plain.encode))  # type: ignore[arg-type]
            for module in (plain.encode, plain.step)
        )
        return plain._replace(
            encode=functools.partial(_in_chunks, Runtime(encode, lambda: examples()[0], graphs)),
            step=Runtime(step, lambda: examples()[1], graphs, updated=2 * shape.layers),
        )

    return run_apart(build)


def encoder_on_runtime(encoder: Encoder, graphs: Graphs) -> Layers | None:
    """The layers of a reader's encoder, if it is on a CPU."""

    def merged(name: str, layer: nn.Module) -> nn.Module | None:
        if not isinstance(layer, nn.Linear) or name.endswith((".up", ".down")):
            return None
        weight = layer.merged() if isinstance(layer, Adapted) else layer.weight
        return (Int8Linear if encoder.shape.width >= NARROWEST else linear)(weight, layer.bias)

    def example() -> Sequence[Tensor]:
        tokens = torch.zeros(2, 3, dtype=torch.int64)
        return encoder.embed(tokens, tokens, tokens == 0)

    if encoder.shapes.is_cuda:
        return None
    runtime = run_apart(torch.no_grad()(lambda: Runtime(with_layers(encoder, merged), example, graphs)))
    return lambda *tensors: _in_chunks(runtime, *tensors)[0]


def _in_chunks(function: Function, *tensors: Tensor) -> tuple[Tensor, ...]:
    """A few of the rows [rows, length, ...] at a time."""
    size = max(1, CHUNK // tensors[0].shape[1])
    if len(tensors[0]) <= size:
        return function(*tensors)
    results = map(function, *(one.split(size) for one in tensors))
    return tuple(map(torch.cat, zip(*results, strict=True)))


def _examples(engine: Engine) -> list[Sequence[Tensor]]:
    """What its two modules get in a first step. No size is 1, which a trace could take for a constant."""
    examples: list[Sequence[Tensor]] = []

    def record(function: Function, *tensors: Tensor) -> tuple[Tensor, ...]:
        examples.append(tensors)
        return function(*tensors)

    encode, step = (functools.partial(record, function) for function in (engine.encode, engine.step))
    source = pad([[UNK, UNK, EOS]] * 2, engine.transformer.device)
    CachedDecoder(engine._replace(encode=encode, step=step), source, 2).chances(torch.full((2, 2), UNK), None)
    return examples


def _exportable(shape: Shape, encoding: bool, name: str, layer: nn.Module) -> nn.Module | None:
    if isinstance(layer, nn.RMSNorm):
        return _RMSNorm(layer)
    if not isinstance(layer, nn.Linear) or shape.width < NARROWEST or ".copy" in name:
        return None
    if name == "output":  # T5's alone would make fifteen times the error of all its other layers
        return None if shape.t5 else Int8Linear(layer.weight, None)
    # Both modules hold the whole Transformer, and each uses its part.
    used = encoding == (".encoder." in name or name.endswith("keys_values")) and name != "transformer.output"
    return Int8Linear(layer.weight, None) if used else None


class _RMSNorm(nn.Module):
    """Spelled out, as the tracing exporter lacks torch's own."""

    def __init__(self, norm: nn.RMSNorm) -> None:
        super().__init__()
        self.weight, self.eps = nn.Parameter(norm.weight, requires_grad=False), norm.eps or 0.0

    def forward(self, x: Tensor) -> Tensor:
        return self.weight * (x / (x.pow(2).mean(-1, keepdim=True) + self.eps).sqrt())
