"""One decoding step at a time, from a preallocated cache that a beam shares."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from fairseq_egd.nn.subwords import EOS
from fairseq_egd.nn.transformer import HIDDEN, Memory, Rows, Transformer, attend, split_heads, visibility

STRETCH = 6  # steps that the cache has room for between two compactions


class CachedDecoder:
    """Decodes `beam` hypotheses for each input.

    An input's hypotheses share one cache, in which every step fills `beam` slots. A mask says which slots
    are a hypothesis's ancestors, so following the search's choices moves a mask and no keys.
    """

    def __init__(self, transformer: Transformer, source: Rows, beam: int) -> None:
        self.transformer, self.beam, self.step = transformer, beam, 0
        memory = transformer.encode(source)
        self.memory = memory._replace(keys_values=[pair.contiguous() for pair in memory.keys_values])
        self.source_mask = visibility(source.segments[:, :1], source.segments, transformer.dtype)
        inputs, _, heads, _, width = memory.keys_values[0].shape
        self.caches = [pair.new_empty(inputs, 2, heads, STRETCH * beam, width) for pair in memory.keys_values]
        self.newest = self.source_mask.new_full((beam, beam), HIDDEN).fill_diagonal_(0)
        self.ancestors = self.newest.new_empty(inputs, beam, 0)  # [inputs, beam, filled slots], additive
        self.live: Tensor | None = None

    def chances(self, previous: Tensor, live: Tensor | None) -> Tensor:
        """The next token's distribution [hypotheses, vocabulary], after `previous` [inputs, beam].

        `live` indexes the flattened hypotheses worth computing; None means all.
        """
        model, self.live = self.transformer, live
        self.ancestors = torch.cat([self.ancestors, self.newest.expand(len(previous), -1, -1)], -1)
        mask = model.by_distance(self.ancestors[:, None], "decoder", self.step)
        states = model.decode(
            model.embed(self._to_list(previous), self.step),
            [partial(self._attend_own, cache, mask) for cache in self.caches],
            [partial(self._attend_source, pair) for pair in self.memory.keys_values],
        )
        self.step += 1
        logits = model.output(states).float()
        chances = torch.softmax(logits, -1, out=logits)
        if model.shape.copy_head:
            query = self.to_grid(model.copy_query(states))
            written, copied = map(self._to_list, model.point(query, previous, self.memory, self.source_mask))
            tokens = self._to_list(self.memory.tokens[:, None].expand(-1, self.beam, -1))
            chances.mul_(written[:, None]).scatter_add_(1, tokens, copied)
        chances[:, :EOS] = chances[:, EOS + 1] = 0  # start, padding and unknown are never written
        return chances

    def follow(self, parents: Tensor) -> None:
        """Each hypothesis [inputs, beam] now continues the one at `parents`."""
        self.ancestors = self.ancestors.gather(1, parents[:, :, None].expand_as(self.ancestors))

    def compact(self, alive: Tensor) -> Tensor:
        """Make room for the next stretch, keeping only the ancestors of `alive` [inputs, beam].

        Their paths soon merge, so that is little more than one slot a step. Returns the inputs kept.
        """
        kept = alive.any(1).nonzero()[:, 0]
        ancestors = self.ancestors.masked_fill(~alive[:, :, None], HIDDEN)[kept]
        needed = ancestors.amax(1) == 0  # [kept, slots]
        slots = needed.byte().argsort(dim=1, descending=True, stable=True)[:, : int(needed.sum(1).max())]
        self.ancestors = ancestors.gather(2, slots[:, None].expand(-1, self.beam, -1))
        # The new room starts as copies of slot 0, so that one gather makes the whole cache.
        inputs, _, heads, size, width = self.caches[0].shape
        starts = torch.arange(inputs * 2 * heads, device=kept.device).view(inputs, -1, 1)[kept] * size
        rows = (starts + F.pad(slots, (0, STRETCH * self.beam))[:, None]).flatten()
        self.caches = [
            one.view(-1, width).index_select(0, rows).view(len(kept), 2, heads, -1, width)
            for one in self.caches
        ]
        if len(kept) < inputs:
            pairs, *rest = self.memory
            self.memory = Memory(
                [pair.index_select(0, kept) for pair in pairs], *(part[kept] for part in rest)
            )  # type: ignore[call-overload]
            self.source_mask = self.source_mask[kept]
        return kept

    def _attend_own(self, cache: Tensor, mask: Tensor, projected: Tensor) -> Tensor:
        grid, width, end = self.to_grid(projected), projected.shape[-1] // 3, mask.shape[-1]
        cache[:, :, :, end - self.beam : end] = split_heads(grid[..., width:], 2, cache.shape[2])
        return self._to_list(attend(grid[..., :width], cache[:, :, :, :end], mask))

    def _attend_source(self, keys_values: Tensor, queries: Tensor) -> Tensor:
        return self._to_list(attend(self.to_grid(queries), keys_values, self.source_mask))

    def to_grid(self, x: Tensor) -> Tensor:
        """[live hypotheses, n] to [inputs, beam, n]."""
        if self.live is not None:
            x = x.new_zeros(len(self.ancestors) * self.beam, x.shape[1]).index_copy_(0, self.live, x)
        return x.view(-1, self.beam, x.shape[1])

    def _to_list(self, grid: Tensor) -> Tensor:
        x = grid.flatten(0, 1)
        return x if self.live is None else x.index_select(0, self.live)
