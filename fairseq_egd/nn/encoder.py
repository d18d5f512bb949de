"""The reader's encoder: a Transformer of BERT's kind, which RoBERTa, XLM-R, DistilBERT and MiniLM share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.pieces import SHAPES
from fairseq_egd.nn.transformer import Transform, unchanged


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
    frozen: int = 0  # the lowest layers, which do not learn and so cost a third as much


class _Layer(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.heads
        self.attend, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, shape.hidden), nn.Linear(shape.hidden, width)
        self.first_norm, self.second_norm = (nn.LayerNorm(width, shape.epsilon) for _ in range(2))

    def forward(self, x: Tensor, bias: Tensor, drop: Transform) -> Tensor:
        queries, keys, values = self.attend(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if x.is_cuda or queries.dtype == torch.float32:
            attended = F.scaled_dot_product_attention(queries, keys, values, bias.to(queries.dtype))
        else:  # a CPU's fused kernel is several times slower in bf16
            scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
            attended = scores.add_(bias.to(scores.dtype)).softmax(-1) @ values
        x = self.first_norm(x + drop(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.second_norm(x + drop(self.narrow(F.gelu(self.widen(x)))))


class Encoder(nn.Module):
    words: Tensor

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        if shape.pretrained:
            # Frozen, or the few words of a corpus would drift away from the many that it lacks.
            self.register_buffer("words", torch.empty(shape.vocabulary, shape.width, dtype=torch.float16))
            self.places = nn.Parameter(torch.zeros(shape.positions, shape.width))
        else:
            self.words = nn.Parameter(0.1 * torch.randn(shape.vocabulary, shape.width))
            # A small corpus cannot teach a vector for each position, so neighbours are mixed in directly.
            self.neighbours = nn.Linear(3 * shape.width, shape.width)
        self.shapes = nn.Parameter(torch.zeros(SHAPES, shape.width))  # an uncased vocabulary hides capitals
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(_Layer(shape) for _ in range(shape.layers))
        if shape.frozen:
            for weight in (self.places, *self.norm.parameters(), *self.layers[: shape.frozen].parameters()):
                weight.requires_grad_(False)

    def forward(self, tokens: Tensor, shapes: Tensor, present: Tensor, drop: Transform) -> Tensor:
        """[texts, length] three times, to [texts, length, width]."""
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
        x = self.norm(x)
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
        return torch.where(ahead < 0, -1e4, -ahead * 0.5 * 0.2 ** (heads // 2)[:, None, None])
