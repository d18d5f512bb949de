"""One decoding step at a time, from a preallocated cache that a beam shares."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from fairseq_egd.nn.subwords import EOS
from fairseq_egd.nn.transformer import HIDDEN, Rows, Transformer, visibility

CPU_STRETCH, GPU_STRETCH = 6, 16  # steps that the cache has room for between two compactions

Function = Callable[..., tuple[Tensor, ...]]


class Engine(NamedTuple):
    """A Transformer, and the modules of `steps.py` for it, in torch or on ONNX Runtime."""

    transformer: Transformer
    encode: Function
    step: Function
    shortlist: Tensor | None  # rising from token 0, with all of the special ones


class _Source(NamedTuple):
    """Each field has a row for each input."""

    mask: Tensor  # [inputs, 1, 1, source]
    copy_keys: Tensor
    tokens: Tensor  # [inputs, source]
    preceding: Tensor
    columns: Tensor  # [inputs, source]: where each token's chance stands
    rows: Tensor  # [inputs, source, width]: the output layer's, for a shortlist
    repeated: Tensor  # [inputs, 1, source], additive: hides a position whose token has another column


class CachedDecoder:
    """Decodes `beam` hypotheses for each input.

    An input's hypotheses share one cache, in which every step fills `beam` slots. A mask says which slots
    are a hypothesis's ancestors, so following the search's choices moves a mask and no keys.
    """

    ancestors: Tensor  # [inputs, beam, slots], additive
    everyone: Tensor  # [inputs, beam]: the hypotheses, numbered
    free: Tensor  # [beam]: the slots that the next step fills
    first_slots: Tensor  # [inputs * beam, heads]: the row of a cache where each one's slots start

    def __init__(self, engine: Engine, source: Rows, beam: int) -> None:
        self.engine, self.beam, model = engine, beam, engine.transformer
        self.stretch = GPU_STRETCH if source.tokens.is_cuda else CPU_STRETCH
        copy_keys, *self.keys_values = engine.encode(*model.encoder_input(source))
        mask = visibility(source.segments[:, :1], source.segments, model.dtype)
        self.source = _Source(
            mask, copy_keys, source.tokens, source.preceding(-1), *self._columns(source.tokens)
        )
        inputs, heads, _, width = self.keys_values[0].shape
        # [inputs * heads * slots, head width]. Masked slots are read too, so they must hold numbers.
        self.caches = [one.new_zeros(inputs * heads * self.stretch * beam, width) for one in self.keys_values]
        self.newest = mask.new_full((beam, beam), HIDDEN).fill_diagonal_(0)
        self.positions = source.tokens.new_zeros(beam)  # of the next tokens
        self._begin_stretch(mask.new_empty(inputs, beam, 0))

    def chain(self, position: int) -> None:
        """The next step's tokens follow one another from there on, instead of standing side by side."""
        self.newest = torch.full_like(self.newest, HIDDEN).triu(1)
        self.positions = position + self.everyone[0]

    def chances(self, previous: Tensor, alive: Tensor | None) -> Tensor:
        """The next token's distribution [live hypotheses, columns], after `previous` [inputs, beam].

        `alive` says which of those are worth computing; None means all.
        """
        model, source = self.engine.transformer, self.source
        live, self.grid = self.everyone.flatten(), self.everyone
        if alive is not None:  # a dead hypothesis borrows a live one's place, and nobody reads its results
            live = alive.flatten().nonzero()[:, 0]
            self.grid = (alive.flatten().cumsum(0) - 1).clamp_(min=0).view_as(alive)
        self.owners = live // self.beam
        self.ancestors.index_copy_(2, self.free, self.newest.expand(len(self.ancestors), -1, -1))
        places = live % self.beam
        *_, chances = self.engine.step(
            *self.caches,
            *self.keys_values,
            model.embed(previous.flatten()[live], self.positions[places]),
            live,
            self.grid,
            (self.first_slots[live] + self.free[places, None]).flatten(),
            model.by_distance(self.ancestors[:, None], "decoder", self.positions[:, None]),
            source.mask,
            (previous[:, :, None] == source.preceding[:, None]).to(model.dtype)
            if model.shape.copy_head
            else source.mask,
            source.copy_keys,
            source.columns[self.owners] if model.shape.copy_head else live,
            source.rows,
            source.repeated,
        )
        self.positions += 1  # in place, like all that a step changes, so that a GPU can replay it
        self.free += self.beam
        chances[:, :EOS] = chances[:, EOS + 1] = 0  # start, padding and unknown are never written
        return chances

    def tokens_at(self, columns: Tensor) -> Tensor:
        """For [inputs, n] columns of the chances."""
        return columns if self.vocabulary is None else self.vocabulary.gather(1, columns)

    def follow(self, parents: Tensor) -> None:
        """Each hypothesis [inputs, beam] now continues the one at `parents`."""
        self.ancestors.copy_(self.ancestors.gather(1, parents[:, :, None].expand_as(self.ancestors)))

    def compact(self, alive: Tensor) -> Tensor:
        """Make room for the next stretch, keeping only the ancestors of `alive` [inputs, beam].

        Their paths soon merge, so that is little more than one slot a step. Returns the inputs kept.
        """
        kept, (inputs, _, size) = alive.any(1).nonzero()[:, 0], self.ancestors.shape
        ancestors = self.ancestors.masked_fill(~alive[:, :, None], HIDDEN)[kept]
        needed = ancestors.amax(1) == 0  # [kept, slots]
        slots = needed.byte().argsort(dim=1, descending=True, stable=True)[:, : int(needed.sum(1).max())]
        # The new room starts as copies of slot 0, so that one gather makes the whole cache.
        starts = (
            torch.arange(len(self.caches[0]) // size, device=kept.device).view(inputs, -1, 1)[kept] * size
        )
        rows = (starts + F.pad(slots, (0, self.stretch * self.beam))[:, None]).flatten()
        self.caches = [one.index_select(0, rows) for one in self.caches]
        if len(kept) < inputs:
            self.keys_values = [one.index_select(0, kept) for one in self.keys_values]
            self.source = _Source(*(one.index_select(0, kept) for one in self.source))
        self._begin_stretch(ancestors.gather(2, slots[:, None].expand(-1, self.beam, -1)))
        return kept

    def _begin_stretch(self, ancestors: Tensor) -> None:
        inputs, beam, filled = ancestors.shape
        self.ancestors = F.pad(ancestors, (0, self.stretch * beam), value=HIDDEN)
        self.everyone = torch.arange(inputs * beam, device=ancestors.device).view(inputs, beam)
        starts = torch.arange(0, len(self.caches[0]), self.ancestors.shape[2], device=ancestors.device)
        self.free = filled + self.everyone[0]
        self.first_slots = starts.view(inputs, 1, -1).expand(-1, beam, -1).flatten(0, 1)
        shortlist = self.engine.shortlist
        self.vocabulary = (
            None if shortlist is None else torch.cat([shortlist.expand(inputs, -1), self.source.tokens], 1)
        )

    def _columns(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The last three fields of `_Source`. A token that is not listed has its first position's column."""
        model, shortlist = self.engine.transformer, self.engine.shortlist
        if shortlist is None:
            return tokens, tokens, tokens
        places = len(shortlist) + torch.arange(tokens.shape[1], device=tokens.device)
        firsts = places[(tokens[:, :, None] == tokens[:, None]).byte().argmax(2)]
        listed = torch.searchsorted(shortlist, tokens).clamp_(max=len(shortlist) - 1)
        columns = torch.where(shortlist[listed] == tokens, listed, firsts)
        repeated = torch.where(columns == places, 0.0, HIDDEN).to(model.dtype)
        return columns, F.embedding(tokens, model.output.weight), repeated[:, None]
