"""A Transformer's two jobs in decoding, as functions of tensors alone, so that they can be exported."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from fairseq_egd.nn.attention import attend
from fairseq_egd.nn.transformer import Transformer


class _Unfilled(nn.Linear):
    def reset_parameters(self) -> None:
        """It would draw on the host's random numbers, or on the meta device take a second to import sympy."""


def linear(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    """A layer around these very weights."""
    layer = _Unfilled(1, 1, bias is not None)
    layer.weight = nn.Parameter(weight, requires_grad=False)
    if bias is not None:
        layer.bias = nn.Parameter(bias, requires_grad=False)
    return layer


class Encode(nn.Module):
    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer = transformer

    def extra_repr(self) -> str:
        return repr(self.transformer.shape)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        keys_values, copy_keys = self.transformer.encode(x, mask)
        return copy_keys, *(one.contiguous() for one in keys_values)


class Step(nn.Module):
    """From the last token of each live hypothesis to the chances of its next.

    Products run on the list of live hypotheses. Attention runs on the grid [inputs, beam], in which an
    input's hypotheses share its keys. With a `shortlist`, the chances are for those tokens and then for each
    position of the source.
    """

    def __init__(self, transformer: Transformer, shortlist: Tensor | None) -> None:
        super().__init__()
        self.transformer, self.shortlisted = transformer, shortlist is not None
        rows = transformer.output.weight.detach()
        self.output = linear(rows if shortlist is None else rows[shortlist], None)

    def extra_repr(self) -> str:
        return repr((self.transformer.shape, self.shortlisted))

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        """Takes what `CachedDecoder.chances` gives. Returns the caches, filled further, and the chances."""
        model, count = self.transformer, 2 * self.transformer.shape.layers
        heads, width = model.shape.heads, model.shape.attended
        caches, source = list(tensors[:count]), tensors[count : 2 * count]
        x, live, grid, slots, mask, source_mask, follows, copy_keys, columns, rows, repeated = tensors[
            2 * count :
        ]

        def listed(on_grid: Tensor) -> Tensor:
            return on_grid.flatten(0, 1).index_select(0, live)

        def attend_to(keys_values: Sequence[Tensor], mask: Tensor, queries: Tensor) -> Tensor:
            queries = queries.reshape(-1, heads, width // heads)[grid].transpose(1, 2)
            return (
                attend(queries, keys_values[0], keys_values[1], mask).reshape(-1, width).index_select(0, live)
            )

        def attend_own(at: int, projected: Tensor) -> Tensor:
            queries, *new = projected.split(width, -1)
            for place, one in enumerate(new, at):
                caches[place] = caches[place].index_put_((slots,), one.reshape(-1, width // heads))
            filled = [one.view(mask.shape[0], heads, -1, width // heads) for one in caches[at : at + 2]]
            return attend_to(filled, mask, queries)

        states = model.decode(
            x,
            [partial(attend_own, at) for at in range(0, count, 2)],
            [partial(attend_to, source[at : at + 2], source_mask) for at in range(0, count, 2)],
        )
        logits = self.output(states)
        if self.shortlisted:
            logits = torch.cat([logits, listed(states[grid] @ rows.transpose(1, 2) + repeated)], 1)
        chances = logits.float().softmax(-1)
        if model.shape.copy_head:
            written, copied = model.point(model.copy_query(states)[grid], follows, copy_keys, source_mask)
            chances = (chances * listed(written[..., None])).scatter_add_(1, columns, listed(copied))
        return *caches, chances
