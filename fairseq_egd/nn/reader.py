"""The reader: a score for every span, and for every ordered pair of mentions under every label."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fairseq_egd.nn.encoder import Encoder, EncoderShape, Layers
from fairseq_egd.nn.hardware import sent
from fairseq_egd.nn.linear import Linear, in_few_shapes
from fairseq_egd.nn.tokenizer import Pieces, Tokenizer
from fairseq_egd.nn.transformer import Transform, unchanged
from fairseq_egd.text.mentions import Likeness, likeness

WIDEST = 32  # tokens of a mention
PAIR, SMALL = 256, 64  # the widths of a pair's state, and of the parts that feed it
FARTHEST, MOST_SENTENCES = 12, 4  # distances are told apart up to this many half-octaves, and sentences
DROPOUT = 0.1
CUE = 3.0  # the log-odds that a label's whole name is worth, for a gate of 1
UNLIKE = 0.35  # the cosine up to which two words' embeddings have nothing to do with each other
RARE = -5.0  # the log-odds at which every label starts
# Stored readers were trained with the next four, so they cannot change.
GOING_ON = 3  # added to the log-odds that a name goes on through a token
STEPS_AN_OCTAVE = 1.5  # of distance
LIKENESS_POWER = 0.7  # lifts near synonyms towards the word itself
SHARING_POWER = -0.3  # a word's weight in a label's name, by the number of labels that have it
# Where learned values start: few spans are mentions, and near words matter more.
FIRST_SPAN, PAIR_DECAY, CUE_PEAK, CUE_DECAY, FIRST_GATE = -3.0, 0.3, 2, 0.6, 0.3

Label = tuple[str, str]  # a relation and "", or a relation and a value that texts only imply
SAME: Label = ("", "")  # two mentions of one entity; always the first label
TokenSpan = tuple[int, int]  # the first token of a window and the last


@dataclass
class Settings:
    """What a reader knows beside its weights."""

    labels: list[Label] = field(default_factory=lambda: [SAME])
    window: int = 128  # tokens
    aliases: dict[str, dict[str, int]] = field(default_factory=dict)  # folded words -> name -> times meant
    inflected: bool = False  # whether the texts' names mostly change their endings
    calibration: list[float] = field(default_factory=lambda: [1.0, 1.0, 0.0])  # see training/estimate.py


class Encoded(NamedTuple):
    tokens: Tensor  # [windows, length]
    states: Tensor  # [windows, length, width], without the markers
    present: Tensor  # [windows, length]
    sentences: Tensor
    spans: Tensor  # [windows, first token, tokens - 1]: log-odds, very low where no mention can be


class LabelParts(NamedTuple):
    """What scoring the labels takes that no text changes."""

    weights: Tensor  # [labels, PAIR]
    centre: Tensor  # what the embeddings of all words share
    words: Tensor  # [label words, width]: their directions from it
    shares: Tensor  # [label words, labels]


IMPOSSIBLE = -1e4


class _Spans(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.ends = Linear(width, 2 * SMALL + 3)
        self.widths = nn.Parameter(torch.full((WIDEST,), FIRST_SPAN))

    def forward(self, x: Tensor, opens: Tensor, closes: Tensor) -> Tensor:
        first, last, opening, closing, going_on = self.ends(x).float().split([SMALL, SMALL, 1, 1, 1], -1)
        unbroken = F.logsigmoid(going_on + GOING_ON).cumsum(1)  # a word that no name has rules a span out
        scores = first @ last.mT / SMALL**0.5 + (opening - unbroken) + (closing + unbroken).mT
        scores = torch.where(opens[:, :, None] & closes[:, None], scores.float(), IMPOSSIBLE)
        places = torch.arange(x.shape[1], device=x.device)[:, None] + torch.arange(WIDEST, device=x.device)
        return (
            F.pad(scores, (0, WIDEST), value=IMPOSSIBLE).gather(2, places.expand(len(x), -1, -1))
            + self.widths
        )


class _Pairs(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mention = Linear(3 * width, 4 * PAIR + 2 * SMALL)
        self.token = Linear(width, PAIR + 3 * SMALL)
        self.layout = nn.Parameter(
            0.1 * torch.randn(2 * (FARTHEST + MOST_SENTENCES + 1) + len(Likeness), PAIR)
        )
        self.nearness = nn.Parameter(
            -PAIR_DECAY * torch.arange(-FARTHEST, FARTHEST + 1).abs()[:, None].repeat(1, 2)
        )
        self.context = Linear(2 * SMALL, PAIR)
        self.norm, self.last_norm = nn.LayerNorm(PAIR), nn.LayerNorm(PAIR)
        self.paths = Linear(PAIR, 3 * SMALL)
        self.reason = Linear(2 * SMALL, PAIR)

    def forward(self, text: Encoded, spans: Tensor, real: Tensor, alike: Tensor, drop: Transform) -> Tensor:
        """`spans` is [windows, mentions, 2]. Gives [windows, heads, tails, PAIR]."""
        x, (first, last) = text.states, spans.unbind(2)
        offsets = torch.arange(x.shape[1], device=x.device)
        before, after = offsets - first[..., None], offsets - last[..., None]  # [windows, mentions, length]
        inside = (before >= 0) & (after <= 0)
        picks = torch.stack([before == 0, after == 0, inside / inside.sum(2, keepdim=True)], 2).to(x.dtype)
        mentions = (picks.flatten(1, 2) @ x).view(*first.shape, -1)
        head, tail, head_factor, tail_factor, queries = self.mention(mentions).split(
            [PAIR] * 4 + [2 * SMALL], -1
        )
        between, keys, values = self.token(x).split([PAIR, SMALL, 2 * SMALL], -1)

        # The mean of the tokens between the two, by differences of running sums.
        gap = first[:, None] - first[:, :, None]
        sums = (before < 0).to(x.dtype) @ between
        sentence = text.sentences.gather(1, first)
        apart = (sentence[:, None] - sentence[:, :, None]).clamp(-MOST_SENTENCES, MOST_SENTENCES)
        kinds = [_octave(gap), 2 * FARTHEST + 1 + MOST_SENTENCES + apart, len(self.layout) - 1 - alike]
        layout = x.new_zeros(*gap.shape, len(self.layout)).scatter_(3, torch.stack(kinds, 3), 1) @ self.layout
        z = torch.addcmul(head[:, :, None] + tail[:, None], head_factor[:, :, None], tail_factor[:, None])
        z = z + layout + (sums[:, None] - sums[:, :, None]) / torch.where(gap == 0, 1, gap)[..., None]

        # The tokens that both mentions attend to.
        nearness = F.embedding(_octave(_distances(spans, x.shape[1])), self.nearness)
        heeded = torch.einsum("bmrd,bld->bmlr", queries.unflatten(2, (2, -1)), keys) / SMALL**0.5 + nearness
        by_head, by_tail = (
            heeded.masked_fill(~text.present[:, None, :, None], IMPOSSIBLE).softmax(2).unbind(3)
        )
        shared = by_head[:, :, None] * by_tail[:, None]
        total = shared.sum(3, keepdim=True) + 1e-9
        z = z + self.context((shared.flatten(1, 2) @ values).view(*gap.shape, -1) / total)

        # A pair also sees its reverse, and the paths of two steps that join it.
        out, back, reverse = self.paths(F.gelu(self.norm(z))).chunk(3, -1)
        paths = torch.einsum("bikd,bkjd->bijd", out * real[:, None, :, None], back)
        z = z + self.reason(torch.cat([F.layer_norm(paths, (SMALL,)), reverse.transpose(1, 2)], -1))
        return drop(F.gelu(self.last_norm(z)))


def _octave(distance: Tensor) -> Tensor:
    return (
        FARTHEST
        + distance.sign() * (STEPS_AN_OCTAVE * (1 + distance.abs()).log2()).clamp(max=FARTHEST).long()
    )


class _Cues(nn.Module):
    """Evidence for a label from the words of its own name standing by a mention, which needs no example."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.queries, self.keys, self.gates = (
            Linear(width, SMALL),
            Linear(width, SMALL),
            Linear(PAIR, 4),
        )
        self.nearness = nn.Parameter(
            CUE_PEAK - CUE_DECAY * torch.arange(-FARTHEST, FARTHEST + 1).abs()[:, None].float()
        )
        nn.init.constant_(self.gates.bias, FIRST_GATE)

    def forward(self, text: Encoded, spans: Tensor, pairs: Tensor, alike: Tensor, shares: Tensor) -> Tensor:
        """`alike` is [windows, length, label words], and `shares` [label words, labels]."""
        x, distance = text.states, _distances(spans, text.states.shape[1])
        queries = self.queries(x.gather(1, spans[..., :1].expand(-1, -1, x.shape[2])))
        heeded = queries @ self.keys(x).mT / SMALL + F.embedding(_octave(distance), self.nearness)[..., 0]
        heeded = heeded.sigmoid() * (text.present[:, None] & (distance != 0))
        covered = (heeded @ alike).clamp(max=1) @ shares  # [windows, mentions, labels]
        covered = CUE * torch.stack([covered, covered**2], 2)  # a whole name says more than its parts
        by_head, by_tail = self.gates(pairs).chunk(2, -1)
        return by_head @ covered + (by_tail.transpose(1, 2) @ covered).transpose(1, 2)


def _distances(spans: Tensor, length: int) -> Tensor:
    """[windows, mentions, length]: from each mention to each token, and 0 inside it."""
    offsets = torch.arange(length, device=spans.device)
    return (offsets - spans[..., :1]).clamp(max=0) + (offsets - spans[..., 1:]).clamp(min=0)


class Reader(nn.Module):
    meanings: Tensor

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, settings: Settings) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.settings = encoder, tokenizer, settings
        width, count = encoder.shape.width, len(settings.labels)
        self.norm, self.spans, self.pairs = nn.LayerNorm(width), _Spans(width), _Pairs(width)
        # A label is scored partly by the words of its name, through which a rare one learns from its like.
        self.register_buffer("meanings", torch.zeros(count, width))
        self.cues = _Cues(width)
        self.by_meaning = Linear(width, PAIR, bias=False)
        self.label_weights = nn.Parameter(torch.zeros(count, PAIR))
        self.label_biases = nn.Parameter(torch.tensor([0.0] + [RARE] * (count - 1)))

    @property
    def device(self) -> torch.device:
        return self.label_biases.device

    @cached_property
    def label_numbers(self) -> dict[Label, int]:
        return {label: at for at, label in enumerate(self.settings.labels)}

    @torch.no_grad()
    def with_settings(self, settings: Settings) -> "Reader":
        """A reader for other labels, which keeps all that this one has learned."""
        new = Reader(self.encoder, self.tokenizer, settings).to(self.device)
        by_label = ("meanings", "label_weights", "label_biases")
        new.load_state_dict(self.state_dict() | {name: getattr(new, name) for name in by_label})
        for at, label in enumerate(settings.labels):
            if label in self.label_numbers:
                for name in by_label:
                    getattr(new, name)[at] = getattr(self, name)[self.label_numbers[label]]
            else:
                new.meanings[at] = self.meaning_of(" ".join(label))
        return new

    @torch.no_grad()
    def meaning_of(self, words: str) -> Tensor:
        """The direction of their embeddings' sum; zeros for no words."""
        return F.normalize(self.encoder.words[self.tokenizer.cut(words).tokens].float().sum(0), dim=0)

    def encode(
        self, windows: Sequence[Pieces], drop: Transform = unchanged, layers: Layers | None = None
    ) -> Encoded:
        """`layers` stand in for the encoder's own."""
        length = max(len(window.tokens) for window in windows)
        cells = np.zeros((6, len(windows), length + 2), np.int64)
        for at, window in enumerate(windows):
            end = len(window.tokens) + 1
            cells[:5, at, 1:end] = window.tokens, window.shapes, window.opens, window.closes, window.sentences
            cells[0, at, [0, end]] = self.tokenizer.first, self.tokenizer.last
            cells[5, at, : end + 1] = 1
        tokens, shapes, opens, closes, sentences, present = sent(cells, self.device)
        embedded = self.encoder.embed(tokens, shapes, present > 0)
        x = drop(self.norm((layers(*embedded) if layers else self.encoder(*embedded, drop))[:, 1:-1]))
        spans = self.spans(x, opens[:, 1:-1] > 0, closes[:, 1:-1] > 0)
        return Encoded(tokens[:, 1:-1], x, present[:, 2:] > 0, sentences[:, 1:-1], spans)

    def relate(
        self,
        text: Encoded,
        mentions: Sequence[Sequence[tuple[TokenSpan, str]]],
        drop: Transform = unchanged,
        labels: LabelParts | None = None,
    ) -> tuple[Tensor, Tensor]:
        """From each window's spans with their words, to log-odds [windows, heads, tails, labels].

        An implied value is scored where the head is its own tail. Also gives each pair's Likeness.
        """
        most = max(1, *map(len, mentions))
        spans, alike = (
            np.zeros((len(mentions), most, 3), np.int64),
            np.zeros((len(mentions), most, most), np.int64),
        )
        for at, some in enumerate(mentions):
            if some:
                spans[at, : len(some)] = [(*span, 1) for span, _ in some]
                alike[at, : len(some), : len(some)] = [[likeness(a, b) for _, b in some] for _, a in some]
        placed, likenesses = sent(spans, self.device), sent(alike, self.device)
        states = self.pairs(text, placed[..., :2], placed[..., 2], likenesses, drop)
        weights, centre, words, shares = labels or self.label_parts()
        scores = in_few_shapes(lambda rows: F.linear(rows, weights), states).float() + self.label_biases
        cosines = self._directions(text.tokens, centre) @ words.T
        alike_words = ((cosines - UNLIKE) / (1 - UNLIKE)).clamp(min=0) ** LIKENESS_POWER
        return scores + self.cues(text, placed[..., :2], states, alike_words, shares), likenesses

    def label_parts(self) -> LabelParts:
        table = self.encoder.words.detach()
        centre = table[:: 1 + len(table) // 256].float().mean(0)
        words, shares = (sent(part, self.device) for part in self._label_words)
        weights = self.label_weights + self.by_meaning(self.meanings)
        return LabelParts(weights, centre, self._directions(words, centre), shares)

    @cached_property
    @torch.inference_mode(False)
    def _label_words(self) -> tuple[Tensor, Tensor]:
        """The tokens of the labels' names, and each one's share of each name. Common ones have less."""
        names = [
            set(self.tokenizer.cut(f" {relation}").tokens.tolist()) for relation, _ in self.settings.labels
        ]
        uses = Counter(token for name in names for token in sorted(name - {0}))  # 0 may be the unknown word
        shares = torch.tensor(
            [[(token in name) * count**SHARING_POWER for name in names] for token, count in uses.items()]
        )
        shares = F.normalize(shares.view(len(uses), len(names)), p=1, dim=0)
        return torch.tensor(list(uses), dtype=torch.int64), shares

    def _directions(self, tokens: Tensor, centre: Tensor) -> Tensor:
        return F.normalize(self.encoder.words.detach()[tokens].float() - centre, dim=-1)

    def stored(self) -> dict[str, Any]:
        """All but the weights, in the types that a checkpoint may hold."""
        described = {"shape": asdict(self.encoder.shape), "language": self.tokenizer.language}
        return {
            "egd.reader": json.dumps(described | vars(self.settings)),
            "egd.tokenizer": self.tokenizer.stored,
        }

    @classmethod
    def from_stored(cls, state: Any) -> "Reader":
        described = json.loads(state["egd.reader"])
        encoder = Encoder(EncoderShape(**described.pop("shape")))
        tokenizer = Tokenizer(state["egd.tokenizer"], described.pop("language"))
        labels = [(relation, value) for relation, value in described.pop("labels")]
        return cls(encoder, tokenizer, Settings(labels, **described))
