"""The one search: beam, greedy (a beam of one) and sampling, over a batch of inputs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fairseq_egd.nn.batching import Tokens, pad
from fairseq_egd.nn.cache import CachedDecoder, Engine
from fairseq_egd.nn.capture import captured
from fairseq_egd.nn.drafting import DraftingDecoder
from fairseq_egd.nn.subwords import BOS, EOS
from fairseq_egd.nn.transformer import MAX_POSITIONS

MARGIN = 3.0  # the default for Search.margin where only the best output is wanted
COLUMNS, FEWEST_ROWS, MOST_KEPT = 128, 8, 16  # outside these, plain `topk` is as fast
CAPTURED = 4096  # hypotheses; more keep a GPU busy while Python launches the next kernel
MAX_BEAM = 100  # a wider one only costs memory
MAX_LENGTH_PENALTY = 10  # the longest output wins long before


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
    beams, trellis = _Beams(engine, sources, how), []
    device, stretch, lengths = beams.scores.device, beams.decoder.stretch, list(map(how.limit, sources))
    on_cpu, random, shortest = device.type == "cpu", torch.Generator(device).manual_seed(seed), min(lengths)
    for step in range(max(lengths)):
        if step % stretch == 0:
            advance: Callable[[], Sequence[Tensor]] = partial(beams.advance, step + stretch >= shortest)
        # Shapes hold for a stretch. The very first step runs as it is, as libraries must start up uncaptured.
        if not on_cpu and (step == 1 or step and step % stretch == 0) and beams.scores.numel() <= CAPTURED:
            advance = captured(advance, device)
        if how.sampling:
            beams.draws.uniform_(generator=random)
        trellis.append((beams.inputs, *advance()))
        full = step % stretch == stretch - 1
        if (on_cpu or full) and not (alive := beams.scores > -math.inf).any():
            break
        if full:
            beams.compact(alive)
    return _read_back(trellis, len(sources), how)


class _Beams:
    """The hypotheses of the inputs that are not finished. A step changes every tensor in place."""

    def __init__(self, engine: Engine, sources: Sequence[Tokens], how: Search) -> None:
        device, beam = engine.transformer.device, 1 if how.sampling else how.beam
        self.how, rows = how, pad(sources, device)
        # T5 is the one that spells names out, and whose weights take longest to go through.
        drafting = device.type == "cpu" and len(sources) == beam == 1 and engine.transformer.shape.t5
        self.decoder = DraftingDecoder(engine, rows) if drafting else CachedDecoder(engine, rows, beam)
        self.inputs = torch.arange(len(sources), device=device)
        self.room = torch.tensor(list(map(how.limit, sources)), device=device)  # tokens
        self.tokens = torch.full((len(sources), beam), BOS, device=device)
        self.scores = torch.full((len(sources), beam), -math.inf, device=device)  # -inf marks a dead one
        self.scores[:, 0] = 0
        self.best_ended, self.draws = (torch.full_like(self.scores[:, :1], -math.inf) for _ in range(2))
        self.ended_count = torch.zeros_like(self.inputs)

    def advance(self, near_limit: bool) -> tuple[Tensor, Tensor, Tensor]:
        """The new tokens, the hypotheses that they continue, and their scores; each [inputs, beam]."""
        decoder, how, beam = self.decoder, self.how, self.scores.shape[1]
        # A CPU skips dead hypotheses. A GPU has the width to spare, and finding them would make it wait.
        alive = self.scores > -math.inf if self.scores.is_cpu else None
        chances = decoder.chances(self.tokens, alive)  # [live hypotheses, columns]
        self.room -= 1
        if near_limit:
            ending = chances[:, EOS] + 1e-20
            chances.masked_fill_((self.room <= 0)[decoder.owners, None], 0)[:, EOS] = ending
        if how.sampling:
            top, candidates = _sample(chances, how, self.draws[decoder.owners])
        else:
            top, candidates = _top(chances, beam)
        top, candidates = top[decoder.grid], candidates[decoder.grid]  # [inputs, beam, beam]
        scores, picks = (self.scores[:, :, None] + top.log()).flatten(1).topk(beam)
        tokens, parents = decoder.tokens_at(candidates.flatten(1).gather(1, picks)), picks // beam
        dead = (tokens == EOS) & (scores > -math.inf)
        if beam > 1:
            decoder.follow(parents)
            dead = dead | self._hopeless(scores, dead)
        self.tokens.copy_(tokens)
        self.scores.copy_(scores).masked_fill_(dead, -math.inf)
        return tokens, parents, scores

    def compact(self, alive: Tensor) -> None:
        kept = self.decoder.compact(alive)
        vars(self).update({name: one[kept] for name, one in vars(self).items() if isinstance(one, Tensor)})

    def _hopeless(self, scores: Tensor, ended: Tensor) -> Tensor:
        best, margin = self.best_ended, self.how.margin
        self.ended_count += ended.sum(1)
        # Enough have ended, unless the leader is still going.
        done = (self.ended_count[:, None] >= scores.shape[1]) & ((scores[:, :1] <= best) | ended[:, :1])
        best.clamp_(min=scores.masked_fill(~ended, -math.inf).amax(1, keepdim=True))
        # An ended leader sets a lower bar, as length normalising will favour those that go on.
        leader = scores.masked_fill(ended, -math.inf).amax(1, keepdim=True)
        return done | (scores < torch.maximum(leader, best - margin) - margin)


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


def _sample(chances: Tensor, how: Search, draws: Tensor) -> tuple[Tensor, Tensor]:
    """`draws` has a number in 0-1 for each row."""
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
    picks = torch.searchsorted(totals, (1 - draws) * totals[:, -1:]).clamp_(max=totals.shape[1] - 1)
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
