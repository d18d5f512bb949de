"""The reader's encoder: a Transformer of BERT's kind, which RoBERTa, XLM-R, DistilBERT and MiniLM share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.attention import attend_within
from fairseq_egd.nn.linear import Linear, in_few_shapes
from fairseq_egd.nn.tokenizer import SHAPES
from fairseq_egd.nn.transformer import Transform, unchanged

GAIN = 32  # LoRA's alpha
STEEPEST, FLATTER = 0.5, 0.2  # what a token of distance costs the first two heads, and each next two of that

Layers = Callable[[Tensor, Tensor, Tensor], Tensor]  # as `Encoder.forward`


@dataclass(frozen=True)
class EncoderShape:
    vocabulary: int
    width: int
    layers: int
    heads: int
    hidden: int
    positions: int = 512
    epsilon: float = 1e-12
    pretrained: bool = True
    frozen: int = 0  # the lowest layers, which do not learn and so cost half as much
    rank: int = 0  # if set, the other layers' matrices stay too, and each learns a term of this rank


class Adapted(nn.Linear):
    """LoRA. Its matrix needs no gradient, which saves a third of a step."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__(inputs, outputs)
        self.weight.requires_grad_(False)
        self.down, self.up = nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, bias=False)
        nn.init.zeros_(self.up.weight)
        self.gain = GAIN / rank

    def merged(self) -> Tensor:
        return torch.addmm(self.weight, self.up.weight, self.down.weight, alpha=self.gain)

    def forward(self, x: Tensor) -> Tensor:
        return in_few_shapes(self._product, x)

    def _product(self, rows: Tensor) -> Tensor:
        change = self.down(rows) * self.gain
        return super().forward(rows).addmm_(change, self.up.weight.T.to(change.dtype))


class _Layer(nn.Module):
    def __init__(self, shape: EncoderShape, rank: int) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.heads
        linear = partial(Adapted, rank=rank) if rank else Linear
        self.attend, self.mix = linear(width, 3 * width), linear(width, width)
        self.widen, self.narrow = linear(width, shape.hidden), linear(shape.hidden, width)
        self.first_norm, self.second_norm = (nn.LayerNorm(width, shape.epsilon) for _ in range(2))

    def forward(self, x: Tensor, bias: Tensor, drop: Transform) -> Tensor:
        x = self.first_norm(x + drop(self.mix(attend_within(self.attend(x), self.heads, bias))))
        return self.second_norm(x + drop(self.narrow(F.gelu(self.widen(x)))))


class Encoder(nn.Module):
    words: Tensor
    places: Tensor

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        if shape.pretrained:
            # Frozen, or the few words of a corpus would drift away from the many that it lacks.
            self.register_buffer("words", torch.empty(shape.vocabulary, shape.width, dtype=torch.float16))
            self.register_buffer("places", torch.empty(shape.positions, shape.width))
        else:
            self.words = nn.Parameter(0.1 * torch.randn(shape.vocabulary, shape.width))
            # A small corpus cannot teach a vector for each position, so neighbours are mixed in directly.
            self.neighbours = Linear(3 * shape.width, shape.width)
        self.shapes = nn.Parameter(torch.zeros(SHAPES, shape.width))  # an uncased vocabulary hides capitals
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(
            _Layer(shape, shape.rank * (at >= shape.frozen)) for at in range(shape.layers)
        )
        if shape.frozen:
            for weight in (*self.norm.parameters(), *self.layers[: shape.frozen].parameters()):
                weight.requires_grad_(False)

    def extra_repr(self) -> str:
        return repr(self.shape)

    def embed(self, tokens: Tensor, shapes: Tensor, present: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From [texts, length] three times, to what `forward` takes."""
        x, frozen = F.embedding(tokens, self.words).float(), self.shape.frozen
        shaped = F.embedding(shapes, self.shapes)
        x = x if frozen else x + shaped
        bias = torch.where(present, 0.0, -1e4)[:, None, None]
        if self.shape.pretrained:
            x = x + self.places[: tokens.shape[1]]
        else:
            x = x * present[..., None]
            x = x + self.neighbours(F.pad(x, (0, 0, 1, 1)).unfold(1, 3, 1).flatten(2))
            bias = bias + self._by_distance(tokens.shape[1], tokens.device)
        return self.norm(x), shaped, bias

    def forward(self, x: Tensor, shaped: Tensor, bias: Tensor, drop: Transform | None = None) -> Tensor:
        """Gives [texts, length, width]."""
        frozen, drop = self.shape.frozen, drop or unchanged  # the exporter would trace a default function
        for layer in self.layers[:frozen]:
            x = layer(x, bias, unchanged)
        x = drop(x + shaped if frozen else x)
        for layer in self.layers[frozen:]:
            x = layer(x, bias, drop)
        return x

    def _by_distance(self, length: int, device: torch.device) -> Tensor:
        """[heads, length, length]: half of the heads look back and half ahead, each pair less far."""
        places, heads = torch.arange(length, device=device), torch.arange(self.shape.heads, device=device)
        ahead = (places - places[:, None]) * (1 - 2 * (heads % 2))[:, None, None]
        return torch.where(ahead < 0, -1e4, -ahead * STEEPEST * FLATTER ** (heads // 2)[:, None, None])
