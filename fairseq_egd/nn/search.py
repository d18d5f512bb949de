"""The one search: beam, greedy (a beam of one) and sampling, over a batch of inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fairseq_egd.nn.batching import Tokens, pad
from fairseq_egd.nn.cache import STRETCH, CachedDecoder, Engine
from fairseq_egd.nn.drafting import DraftingDecoder
from fairseq_egd.nn.subwords import BOS, EOS
from fairseq_egd.nn.transformer import MAX_POSITIONS

MARGIN = 3.0  # the default for Search.margin where only the best output is wanted
COLUMNS, FEWEST_ROWS, MOST_KEPT = 128, 8, 16  # outside these, plain `topk` is as fast
MAX_BEAM = 100  # a wider one only costs memory


@dataclass(frozen=True)
class Search:
    beam: int = 1  # with sampling, the number of samples
    nbest: int = 1
    length_penalty: float = 1.0
    margin: float = math.inf  # drop a hypothesis this many nats behind the best of its input
    sampling: bool = False
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 0.0
    length_ratio: float = 3.0  # an output has at most ratio * input + extra tokens
    length_extra: int = 48

    def limit(self, source: Tokens) -> int:
        return max(1, min(MAX_POSITIONS, int(self.length_ratio * len(source)) + self.length_extra))


class Hypothesis(NamedTuple):
    tokens: list[int]  # ending in EOS
    score: float  # log-probability over length ** length_penalty
    token_scores: list[float]


@torch.inference_mode()
def search(engine: Engine, sources: Sequence[Tokens], how: Search, seed: int = 0) -> list[list[Hypothesis]]:
    """The best hypotheses for each source, best first. Sampling gives one."""
    device, beam = engine.transformer.device, 1 if how.sampling else how.beam
    on_cpu, random = device.type == "cpu", torch.Generator(device).manual_seed(seed)
    lengths = [how.limit(source) for source in sources]
    rows = pad(sources, device)
    # T5 is the one that spells names out, and whose weights take longest to go through.
    drafting = on_cpu and len(sources) == beam == 1 and engine.transformer.shape.t5
    decoder = DraftingDecoder(engine, rows) if drafting else CachedDecoder(engine, rows, beam)
    limits, inputs = torch.tensor(lengths, device=device), torch.arange(len(sources), device=device)
    tokens = torch.full((len(sources), beam), BOS, device=device)
    scores = torch.full((len(sources), beam), -math.inf, device=device)  # -inf marks a dead hypothesis
    scores[:, 0] = 0
    best_ended, ended_count = torch.full_like(scores[:, :1], -math.inf), torch.zeros_like(inputs)
    trellis, shortest_limit = [], min(lengths)
    for step in range(max(lengths)):
        # A CPU skips dead hypotheses. A GPU has the width to spare, and finding them would make it wait.
        chances = decoder.chances(
            tokens, scores > -math.inf if on_cpu else None
        )  # [live hypotheses, columns]
        if step + 1 >= shortest_limit:
            ending = chances[:, EOS] + 1e-20
            chances.masked_fill_((limits <= step + 1)[decoder.owners, None], 0)[:, EOS] = ending
        top, candidates = _sample(chances, how, random) if how.sampling else _top(chances, beam)
        top, candidates = top[decoder.grid], candidates[decoder.grid]  # [inputs, beam, beam]
        scores, picks = (scores[:, :, None] + top.log()).flatten(1).topk(beam)
        tokens, parents = decoder.tokens_at(candidates.flatten(1).gather(1, picks)), picks // beam
        trellis.append((inputs, tokens, parents, scores))

        ended = (tokens == EOS) & (scores > -math.inf)
        dead = ended
        if beam > 1:
            decoder.follow(parents)
            ended_count = ended_count + ended.sum(1)
            # Enough have ended, unless the leader is still going.
            dead = ended | (
                (ended_count[:, None] >= beam) & (scores[:, :1] <= best_ended).logical_or(ended[:, :1])
            )
            best_ended = torch.maximum(
                best_ended, scores.masked_fill(~ended, -math.inf).amax(1, keepdim=True)
            )
            # An ended leader sets a lower bar, as length normalising will favour those that go on.
            leader = scores.masked_fill(ended, -math.inf).amax(1, keepdim=True)
            dead |= scores < torch.maximum(leader, best_ended - how.margin) - how.margin
        scores = scores.masked_fill(dead, -math.inf)

        full = step % STRETCH == STRETCH - 1
        if (on_cpu or full) and not (alive := scores > -math.inf).any():
            break
        if full:
            kept, state = decoder.compact(alive), (inputs, limits, tokens, scores, best_ended, ended_count)
            inputs, limits, tokens, scores, best_ended, ended_count = (part[kept] for part in state)
    return _read_back(trellis, len(sources), how)


def _top(chances: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk`, by way of column maxima, which a CPU finds many times faster than it ranks a whole row."""
    rows, size = chances.shape
    columns = COLUMNS
    whole = size - size % columns
    if chances.is_cuda or rows < FEWEST_ROWS or whole < 4 * columns or count > MOST_KEPT:
        return chances.topk(count)
    best = chances[:, :whole].unflatten(1, (-1, columns)).amax(1).topk(count).indices  # [rows, count]
    places = (best[:, :, None] + torch.arange(0, whole, columns)).flatten(1)
    places = torch.cat([places, torch.arange(whole, size).expand(rows, -1)], 1)
    top, picks = chances.gather(1, places).topk(count)
    return top, places.gather(1, picks)


def _sample(chances: Tensor, how: Search, random: torch.Generator) -> tuple[Tensor, Tensor]:
    weights, tokens = chances, None
    if how.top_k > 0 or how.top_p > 0:
        weights, tokens = _top(
            chances, min(how.top_k, chances.shape[1]) if how.top_k > 0 else chances.shape[1]
        )
    if how.temperature != 1:
        weights = (weights / weights.amax(1, keepdim=True)).clamp_(min=1e-12).log_().div_(how.temperature)
        weights = weights.clamp_(min=-60).exp_()  # denormal numbers would crawl
    if how.top_p > 0:
        weights = weights * (weights.cumsum(1) - weights < how.top_p * weights.sum(1, keepdim=True))
    totals = weights.cumsum(1)
    draws = (1 - torch.rand(len(totals), 1, generator=random, device=totals.device)) * totals[:, -1:]
    picks = torch.searchsorted(totals, draws).clamp_(max=totals.shape[1] - 1)
    picks = picks if tokens is None else tokens.gather(1, picks)
    return chances.gather(1, picks).clamp_(min=1e-20), picks


def _read_back(trellis: list, count: int, how: Search) -> list[list[Hypothesis]]:
    """Rank the ended hypotheses and follow their parents back to the start."""
    inputs, *columns = (torch.cat(parts).cpu().numpy() for parts in zip(*trellis, strict=True))
    steps, beam = len(trellis), columns[0].shape[1]
    at = np.repeat(np.arange(steps), [len(row[0]) for row in trellis])
    tokens, parents, scores = (np.zeros((count, steps, beam), column.dtype) for column in columns)
    tokens[inputs, at], parents[inputs, at], scores[inputs, at] = columns
    ranks = np.where(tokens == EOS, scores / np.arange(1, steps + 1)[:, None] ** how.length_penalty, -np.inf)
    ranks = ranks.reshape(count, -1)
    owners, ends = np.nonzero(ranks > -np.inf)
    order = np.lexsort((-ranks[owners, ends], owners))
    order = order[np.arange(len(order)) - np.searchsorted(owners, owners) < how.nbest]
    owners, ends = owners[order], ends[order]

    lasts, slots = np.divmod(ends, beam)
    paths, totals = np.zeros((len(owners), steps), int), np.zeros((len(owners), steps))
    for step in reversed(range(steps)):
        begun = step <= lasts
        paths[:, step], totals[:, step] = (
            tokens[owners, step, slots],
            np.where(begun, scores[owners, step, slots], 0),
        )
        slots = np.where(begun, parents[owners, step, slots], slots)
    gains = np.diff(totals, prepend=0)
    found: list[list[Hypothesis]] = [[] for _ in range(count)]
    for owner, last, rank, path, gain in zip(
        owners, lasts, ranks[owners, ends].tolist(), paths, gains, strict=True
    ):
        found[owner].append(Hypothesis(path[: last + 1].tolist(), rank, gain[: last + 1].tolist()))
    return found
