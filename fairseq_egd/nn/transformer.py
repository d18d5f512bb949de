"""The one Transformer: a pre-norm encoder and decoder with tied embeddings and an optional copy head.

Layers are told how to attend, so training on whole rows and decoding from a cache share this definition.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.attention import attend, attend_within, split_heads
from fairseq_egd.nn.linear import Linear
from fairseq_egd.nn.subwords import BOS

MAX_POSITIONS = 1024
HIDDEN = -1e4  # added to masked attention scores; finite, so that a row of padding gives no NaN
COPY_WIDTH = 64
FOLLOWING = 3  # nats, beside the learned ones, for copying the token after the one just written

Transform = Callable[[Tensor], Tensor]


def unchanged(x: Tensor) -> Tensor:
    return x


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    layers: int
    heads: int
    copy_head: bool
    head_width: int = 0  # 0 is width / heads
    hidden: int = 0  # 0 is 4 * width
    t5: bool = False  # RMS norms, and a fixed attention bias by distance in place of sinusoids
    gated: bool = False  # a gated GELU in place of the ReLU
    tied: bool = True  # the output layer's rows are the embeddings

    @property
    def attended(self) -> int:
        """The width of all heads together."""
        return self.heads * self.head_width or self.width

    @property
    def embedding_scale(self) -> float:
        return 2 * math.sqrt(self.width)

    def norm(self) -> nn.Module:
        return nn.RMSNorm(self.width, eps=1e-6) if self.t5 else nn.LayerNorm(self.width)


class Rows(NamedTuple):
    """Sequences laid in rows, several to a row if they fit. Each field is [rows, length]."""

    tokens: Tensor
    positions: Tensor  # from 0 in each sequence
    segments: Tensor  # which of its row's sequences a token belongs to, from 1; 0 is padding

    def preceding(self, first: int) -> Tensor:
        """The token before each, and `first` where a sequence starts."""
        return self.tokens.roll(1, 1).masked_fill(self.positions == 0, first)


class Memory(NamedTuple):
    """All that the decoder reads of a source."""

    keys_values: list[Tensor]  # each layer's keys and then its values: [rows, heads, source, head width]
    copy_keys: Tensor  # [rows, source, COPY_WIDTH], unused without a copy head


def visibility(queries: Tensor, keys: Tensor, dtype: torch.dtype, causal: bool = False) -> Tensor:
    """An additive mask [rows, 1, queries, keys] that keeps attention within a segment."""
    visible = queries[:, None, :, None] == keys[:, None, None, :]
    return torch.where(visible.tril() if causal else visible, 0.0, HIDDEN).to(dtype)


def _attend_source(projected: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    return attend(split_heads(projected, 1, keys.shape[1])[0], keys, values, mask)


def _gated_gelu(x: Tensor) -> Tensor:
    gate, value = x.chunk(2, -1)
    return F.gelu(gate, approximate="tanh") * value


class Sublayer(nn.Module):
    """Normalise, project, mix (by attention or an activation) and project back."""

    def __init__(self, shape: Shape, mixed: int, parts: int) -> None:
        super().__init__()
        self.norm = shape.norm()
        self.inward = Linear(shape.width, parts * mixed, bias=False)
        self.outward = Linear(mixed, shape.width, bias=False)

    def forward(self, x: Tensor, mix: Transform) -> Tensor:
        return self.outward(mix(self.inward(self.norm(x))))


class Layer(nn.Module):
    def __init__(self, shape: Shape, reads_source: bool) -> None:
        super().__init__()
        attended = shape.attended
        self.own = Sublayer(shape, attended, parts=3)
        if reads_source:
            self.source = Sublayer(shape, attended, parts=1)
            self.source_keys_values = Linear(shape.width, 2 * attended, bias=False)
        self.feed_forward = Sublayer(shape, shape.hidden or 4 * shape.width, parts=2 if shape.gated else 1)
        self.activation: Transform = _gated_gelu if shape.gated else torch.relu_

    def forward(self, x: Tensor, own: Transform, source: Transform | None, drop: Transform) -> Tensor:
        x = x + drop(self.own(x, own))
        if source:
            x = x + drop(self.source(x, source))
        return x + drop(self.feed_forward(x, self.activation))


class Transformer(nn.Module):
    sinusoids: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.encoder = nn.ModuleList(Layer(shape, reads_source=False) for _ in range(shape.layers))
        self.decoder = nn.ModuleList(Layer(shape, reads_source=True) for _ in range(shape.layers))
        self.encoder_norm, self.decoder_norm = shape.norm(), shape.norm()
        self.output = Linear(width, shape.vocabulary, bias=False)
        nn.init.normal_(self.output.weight, std=1 / shape.embedding_scale)
        if not shape.tied:
            self.embedding = nn.Parameter(torch.randn_like(self.output.weight) / shape.embedding_scale)
        if shape.t5:
            for name in ("encoder_bias", "decoder_bias"):
                self.register_buffer(name, torch.zeros(shape.heads, 2 * MAX_POSITIONS))
        if shape.copy_head:
            self.copy_key = Linear(width, COPY_WIDTH, bias=False)
            self.copy_query = Linear(width, COPY_WIDTH + 8)  # 2 of the 8 are used; GPUs like multiples
        angles = torch.arange(MAX_POSITIONS)[:, None] * torch.logspace(0, -4, width // 2)
        self.register_buffer("sinusoids", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.sinusoids.device

    @property
    def dtype(self) -> torch.dtype:
        """The type that products come out in."""
        kind = self.device.type
        return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else self.sinusoids.dtype

    def embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        embedded = F.embedding(tokens, self.output.weight if self.shape.tied else self.embedding)
        if self.shape.t5:
            return embedded * self.shape.embedding_scale
        return torch.add(self.sinusoids[positions], embedded, alpha=self.shape.embedding_scale)

    def by_distance(self, mask: Tensor, stack: str, step: Tensor | None = None) -> Tensor:
        """Add T5's bias to a self-attention mask: a square one, or one for the positions `step` [beam, 1]."""
        if not self.shape.t5:
            return mask
        if step is None:
            places = torch.arange(mask.shape[-1], device=mask.device)
            offsets = (places - places[:, None])[None]
        else:  # a hypothesis sees one slot of each step, in order
            offsets = (mask[:, 0] == 0).cumsum(-1) - 1 - step
        bias = self.get_buffer(f"{stack}_bias")[:, offsets + MAX_POSITIONS]  # [heads, rows, queries, keys]
        return mask + bias.transpose(0, 1).to(mask.dtype)

    @torch.no_grad()
    def trust_vocabulary(self) -> None:
        """Start a new copy head nearly shut, beside layers that can already write."""
        self.copy_query.bias[COPY_WIDTH] = 2

    def encoder_input(self, source: Rows) -> tuple[Tensor, Tensor]:
        """Embedded tokens, and their mask."""
        mask = self.by_distance(visibility(source.segments, source.segments, self.dtype), "encoder")
        return self.embed(source.tokens, source.positions), mask

    def encode(self, x: Tensor, mask: Tensor, drop: Transform = unchanged) -> Memory:
        heads, x = self.shape.heads, drop(x)
        for layer in self.encoder:
            x = layer(x, partial(attend_within, heads=heads, mask=mask), None, drop)
        x = self.encoder_norm(x).to(self.dtype)
        return Memory(
            [part for layer in self.decoder for part in split_heads(layer.source_keys_values(x), 2, heads)],  # type: ignore[operator]
            self.copy_key(x) if self.shape.copy_head else x[..., :1],
        )

    def decode(
        self, x: Tensor, own: Sequence[Transform], source: Sequence[Transform], drop: Transform = unchanged
    ) -> Tensor:
        """Embedded previous tokens to final states, given each layer's two ways to attend."""
        for layer, attend_own, attend_source in zip(self.decoder, own, source, strict=True):
            x = layer(x, attend_own, attend_source, drop)
        return self.decoder_norm(x)

    def point(self, query: Tensor, follows: Tensor, keys: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The chance of not copying [rows, targets], and of copying each position [rows, targets, source].

        A learned bonus goes to the positions where it `follows` the token just written, so copying a whole
        name is something the model can do from its first updates.
        """
        gate, bonus = query[..., COPY_WIDTH : COPY_WIDTH + 2].float().unbind(-1)
        scores = (query[..., :COPY_WIDTH] @ keys.transpose(1, 2)).float()
        scores = torch.add(mask[:, 0], scores, alpha=COPY_WIDTH**-0.5) + follows * (
            bonus[..., None] + FOLLOWING
        )
        return gate.sigmoid(), scores.softmax(-1) * (-gate).sigmoid()[..., None]

    def forward(
        self, source: Rows, target: Rows, drop: Transform = unchanged
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Read whole targets. Returns states [rows, targets, width] and two chances [rows, targets]: of not
        copying, and of copying the right token."""
        (keys_values, copy_keys), previous = (
            self.encode(*self.encoder_input(source), drop),
            target.preceding(BOS),
        )
        own_mask = visibility(target.segments, target.segments, self.dtype, causal=True)
        own_mask = self.by_distance(own_mask, "decoder")
        source_mask = visibility(target.segments, source.segments, self.dtype)
        states = self.decode(
            drop(self.embed(previous, target.positions)),
            [partial(attend_within, heads=self.shape.heads, mask=own_mask)] * self.shape.layers,
            [
                partial(_attend_source, keys=keys, values=values, mask=source_mask)
                for keys, values in zip(keys_values[::2], keys_values[1::2], strict=True)
            ],
            drop,
        )
        if not self.shape.copy_head:
            return states, states.new_ones(previous.shape), states.new_zeros(previous.shape)
        follows = previous[:, :, None] == source.preceding(-1)[:, None]
        written, copied = self.point(self.copy_query(states), follows, copy_keys, source_mask)
        return states, written, (copied * (target.tokens[:, :, None] == source.tokens[:, None, :])).sum(-1)
