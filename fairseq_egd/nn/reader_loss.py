"""What the reader is taught about one window, and its loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from fairseq_egd.nn.hardware import sent
from fairseq_egd.nn.reader import IMPOSSIBLE, WIDEST, Encoded, Reader, TokenSpan
from fairseq_egd.nn.tokenizer import Pieces
from fairseq_egd.nn.transformer import Transform
from fairseq_egd.text.mentions import Likeness

GUESSES, GUESSED = 6, -1.5  # how many unlabelled spans join the mentions, and from what log-odds
SHORT_FORM = 2.0  # the weight of telling whose a short form is, as there are few
SPAN_POWER = 6  # of the trust, for an unmarked span: a sparse KB lacks most names

Cell = tuple[int, int, int]  # head entity, tail entity, label


class Lesson(NamedTuple):
    text: str
    window: Pieces
    mentions: Sequence[tuple[int, int, int]]  # first token, last token, entity
    stated: dict[Cell, float]  # each with its weight
    vouched: Sequence[Sequence[int]] = ()  # for each entity, the labels for which the KB lists its tails
    doubt: float = 1.0  # the weight of every other negative
    judged: Sequence[Cell] | None = None  # if given, no other fact counts for or against
    trust: float = 1.0  # scales every negative, as in a sparse KB, and twice those with a name that it lacks
    lacking: float = 0.0  # how many of its negatives are expected to be facts that the KB lacks

    @property
    def source(self) -> np.ndarray:
        return self.window.tokens

    @property
    def target(self) -> np.ndarray:
        """The loss is a mean over the window's tokens."""
        return self.window.tokens

    def less(self, baseline: float) -> "Lesson":
        return self._replace(stated={cell: weight - baseline for cell, weight in self.stated.items()})


def reader_loss(reader: Reader, lessons: Sequence[Lesson], drop: Transform, rewarded: bool = False) -> Tensor:
    """Of spans, facts and short forms. If `rewarded`, only minus the facts' weighted log-probabilities."""
    text = reader.encode([lesson.window for lesson in lessons], drop)
    span_loss, guesses = (0.0, [[] for _ in lessons]) if rewarded else _span_loss(text, lessons)
    mentions = []
    for lesson, more in zip(lessons, guesses, strict=True):
        known = max((entity + 1 for *_, entity in lesson.mentions), default=0)
        mentions.append([*lesson.mentions, *((*span, known + at) for at, span in enumerate(more))])
    written = [
        [
            ((first, last), one.text[one.window.starts[first] : one.window.ends[last]])
            for first, last, _ in some
        ]
        for one, some in zip(lessons, mentions, strict=True)
    ]
    scores, alike = reader.relate(text, written, drop)
    owners = np.full(scores.shape[:2], -1)
    for at, some in enumerate(mentions):
        owners[at, : len(some)] = [entity for *_, entity in some]
    owner = sent(owners, scores.device)
    pooled = pool(scores, owner, max(1, owners.max() + 1))
    wanted, weights = sent(_targets(reader, lessons, owners, rewarded), scores.device)
    loss = (weights * wanted * F.softplus(-pooled)).sum()
    if rewarded:
        return loss
    weights = _sparing(weights, pooled.detach().masked_fill(wanted > 0, IMPOSSIBLE), lessons)
    # A pair's other labels vie together against its threshold, so that a KB of many relations drowns no fact.
    loss = loss + (weights * (1 - wanted) * pooled.exp()).sum(-1).log1p().sum()
    return loss + span_loss + _coreference_loss(scores[..., 0], alike, owner, lessons)


def pool(scores: Tensor, owner: Tensor, entities: int) -> Tensor:
    """From pairs of mentions to pairs of entities by adding the odds: any one pair may state a fact."""
    members = (owner[:, None] == torch.arange(entities, device=owner.device)[:, None]).float()
    with torch.autocast(scores.device.type, enabled=False):
        odds = (members @ scores.clamp(max=30).exp().flatten(2)).unflatten(2, scores.shape[2:])
        return (members[:, None] @ odds + 1e-20).log()


def _sparing(weights: Tensor, scores: Tensor, lessons: Sequence[Lesson]) -> Tensor:
    """The weights, less those of the likeliest negatives: as many as the batch should have true ones.

    The reader would otherwise learn by heart that the very facts which the KB lacks are not there.
    """
    if not (count := round(sum(lesson.lacking for lesson in lessons))):
        return weights
    sure = sent(np.array([not lesson.lacking for lesson in lessons]), weights.device)[:, None, None, None]
    ranked = scores.masked_fill((weights == 0) | sure, IMPOSSIBLE).flatten()
    top, places = ranked.topk(min(count, len(ranked)))
    spared = torch.zeros_like(ranked, dtype=torch.bool).scatter_(0, places, top > IMPOSSIBLE)
    return weights.masked_fill(spared.view_as(weights), 0)


def _span_loss(text: Encoded, lessons: Sequence[Lesson]) -> tuple[Tensor, list[list[TokenSpan]]]:
    """Also gives the reader's own guesses at names that the labels lack."""
    wanted, touching = np.zeros((2, *text.spans.shape), np.float32)
    firsts = np.arange(wanted.shape[1])[:, None]
    for at, lesson in enumerate(lessons):
        for first, last, _ in lesson.mentions:
            wanted[at, first, last - first] = 1
            touching[at, max(0, first - WIDEST) : last + 1] += (firsts + np.arange(WIDEST) >= first)[
                max(0, first - WIDEST) : last + 1
            ]
    # A span that cuts a known mention is surely none. Any other may be a name that the KB lacks.
    doubts = np.array([lesson.doubt * lesson.trust**SPAN_POWER for lesson in lessons], np.float32)
    weights = np.where(touching > 0, 1 + wanted, doubts[:, None, None])
    scores = text.spans.detach().cpu().numpy()
    weights[scores < IMPOSSIBLE / 2] = 0
    # A verdict on a fact says nothing of names, and known ones alone would teach that every span is one.
    weights[[lesson.judged is not None for lesson in lessons]] = 0
    guesses = []
    for row in np.where(touching > 0, IMPOSSIBLE, scores):
        likely = sorted(np.argwhere(row > GUESSED).tolist(), key=lambda span: -row[tuple(span)])
        guesses.append([(first, first + more) for first, more in likely[:GUESSES]])
    target, weight = sent(wanted, text.spans.device), sent(weights, text.spans.device)
    return F.binary_cross_entropy_with_logits(text.spans, target, weight, reduction="sum"), guesses


def _targets(reader: Reader, lessons: Sequence[Lesson], owners: np.ndarray, rewarded: bool) -> np.ndarray:
    """Whether each fact is stated and how much that counts, as [2, windows, heads, tails, labels]."""
    labels, entities = reader.settings.labels, max(1, owners.max() + 1)
    implied = np.array([bool(value) for _, value in labels])
    targets = np.zeros((2, len(lessons), entities, entities, len(labels)), np.float32)
    for lesson, wanted, weights, count in zip(lessons, *targets, owners.max(1) + 1, strict=True):
        for cell in lesson.judged or ():
            weights[cell] = 1
        if not rewarded and lesson.judged is None:
            known = len(lesson.vouched)
            weights[:count, :count] = lesson.doubt * lesson.trust**2
            weights[:known, :known] = lesson.doubt * lesson.trust
            for head, vouched in enumerate(lesson.vouched):
                weights[head, :known, vouched] = lesson.trust
            for head, tail, _ in lesson.stated:
                weights[head, tail] = weights[tail, head] = lesson.trust
            weights *= np.eye(entities, dtype=bool)[..., None] == implied
            weights[..., 0] = 0
        for cell, weight in lesson.stated.items():
            wanted[cell], weights[cell] = 1, weight
    return targets


def _coreference_loss(scores: Tensor, alike: Tensor, owner: Tensor, lessons: Sequence[Lesson]) -> Tensor:
    """Only a short form is ever joined to a name, so only those are asked about."""
    labelled = sent([len(one.mentions) * (one.judged is None) for one in lessons], owner.device)
    known = torch.arange(owner.shape[1], device=owner.device) < labelled[:, None]
    counted = known[:, None] & known[:, :, None] & (alike > Likeness.SAME)
    same = (owner[:, None] == owner[:, :, None]).float()
    return F.binary_cross_entropy_with_logits(scores, same, counted * SHORT_FORM, reduction="sum")
