"""Running the reader over texts of any length: their entities, and the claims that it scores between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from fairseq_egd.nn.encoder import Layers
from fairseq_egd.nn.hardware import has_bf16, run_on
from fairseq_egd.nn.reader import Encoded, Label, LabelParts, Reader, TokenSpan
from fairseq_egd.nn.tokenizer import Pieces
from fairseq_egd.text.mentions import Likeness, Span, overlap, with_full_stop
from fairseq_egd.text.words import Words, is_number, name_words

LEAST_MENTION, LEAST_CLAIM = -2.0, -5.0  # log-odds below which nothing is kept
MOST_MENTIONS = 96  # of a window, which is one for every few tokens
CPU_TOKENS, GPU_TOKENS = 1536, 16_384  # in a batch


class Claim(NamedTuple):
    head: int  # an entity of the text
    label: Label
    tail: int  # the head again, if the label holds the value
    odds: float  # log-odds, given the two entities
    head_span: Span  # of the two mentions that state it most clearly
    tail_span: Span


class Entity(NamedTuple):
    spans: list[Span]  # the fullest first
    odds: float  # log-odds that its surest span is a mention


class Reading(NamedTuple):
    entities: list[Entity]
    claims: list[Claim]


class _Window(NamedTuple):
    spans: list[Span]
    odds: list[float]
    scores: list[tuple[int, int, int, float]]  # head, tail, label, log-odds; only the likelier ones


class Engine(NamedTuple):
    exact: bool = False  # fp32, even where the hardware has bf16
    layers: Layers | None = None  # to run in place of the encoder's own
    labels: LabelParts | None = None  # worked out once, for a reader that no longer learns

    @property
    def takes_bf16(self) -> bool:
        """Without its encoder the reader has only small products, for which bf16 does not pay."""
        return not (self.exact or self.layers)


Given = Sequence[Sequence[tuple]] | None  # each text's mentions as (start, end, entity); None to find them


def read(reader: Reader, texts: Sequence[str], engine: Engine, *ways: Given) -> list[list[Reading]]:
    """For each of the `ways` to have the mentions, a reading of each text. The encoder runs only once."""
    windows = [
        (at, window)
        for at, text in enumerate(texts)
        for window in reader.tokenizer.cut(text).windows(reader.settings.window)
    ]
    order = sorted(range(len(windows)), key=lambda at: -len(windows[at][1].tokens))

    @torch.inference_mode()
    def work(batch: list[int]) -> list[tuple[_Window, ...]]:
        owners, pieces = zip(*(windows[at] for at in batch), strict=True)
        some, bf16 = [texts[at] for at in owners], has_bf16(reader.device) and engine.takes_bf16
        with torch.autocast(reader.device.type, torch.bfloat16, bf16):
            encoded = reader.encode(pieces, layers=engine.layers)
            scored = [
                _score_windows(reader, encoded, some, pieces, given and [given[at] for at in owners], engine)
                for given in ways
            ]
        return list(zip(*scored, strict=True))

    on_cpu = reader.device.type == "cpu"
    batches = list(_batches(order, [len(w.tokens) for _, w in windows], CPU_TOKENS if on_cpu else GPU_TOKENS))
    results = run_on(reader.device, work, batches)
    by_text: list[list[tuple[_Window, ...]]] = [[] for _ in texts]
    for at, window in sorted(zip(order, (one for batch in results for one in batch), strict=True)):
        by_text[windows[at][0]].append(window)
    return [
        [
            _joined(text, [one[way] for one in some], reader.settings.labels, given[at] if given else None)
            for at, (text, some) in enumerate(zip(texts, by_text, strict=True))
        ]
        for way, given in enumerate(ways)
    ]


def _batches(order: list[int], lengths: list[int], tokens: int) -> Iterator[list[int]]:
    start = 0
    while start < len(order):
        size = max(1, tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size


def token_span(window: Pieces, span: tuple) -> TokenSpan | None:
    """The tokens of a span of characters, if the window holds all of it."""
    first, last = (
        int(window.ends.searchsorted(span[0], "right")),
        int(window.starts.searchsorted(span[1])) - 1,
    )
    return (
        (first, last)
        if first <= last and window.starts[0] <= span[0] and span[1] <= window.ends[-1]
        else None
    )


def _score_windows(
    reader: Reader,
    encoded: Encoded,
    texts: list[str],
    windows: Sequence[Pieces],
    given: Given,
    engine: Engine,
) -> list[_Window]:
    if given:
        chosen = [
            [(tokens, span[:2], 0.0) for span in spans if (tokens := token_span(window, span))]
            for window, spans in zip(windows, given, strict=True)
        ]
    else:
        chosen = list(map(_likeliest, encoded.spans.cpu().numpy(), windows, texts))
    mentions = [
        [(tokens, text[start:end]) for tokens, (start, end), _ in some]
        for text, some in zip(texts, chosen, strict=True)
    ]
    scores, alike = reader.relate(encoded, mentions, labels=engine.labels)
    results = [_Window([span for _, span, _ in some], [odds for *_, odds in some], []) for some in chosen]
    likely = scores > LEAST_CLAIM
    likely[..., 0] &= alike > Likeness.SAME
    for (at, head, tail, label), odds in zip(likely.nonzero().tolist(), scores[likely].tolist(), strict=True):
        if max(head, tail) < len(chosen[at]):
            results[at].scores.append((head, tail, label, odds))
    return results


def _likeliest(scores: np.ndarray, window: Pieces, text: str) -> list[tuple[TokenSpan, Span, float]]:
    """Spans that do not overlap, in order."""
    kept: list[tuple[TokenSpan, Span, float]] = []
    taken = np.zeros(len(scores), bool)
    likely = scores > LEAST_MENTION
    for odds, (first, more) in sorted(
        zip(scores[likely].tolist(), np.argwhere(likely).tolist(), strict=True)
    )[::-1]:
        if len(kept) < MOST_MENTIONS and not taken[first : first + more + 1].any():
            taken[first : first + more + 1] = True
            span = with_full_stop((int(window.starts[first]), int(window.ends[first + more])), text)
            kept.append(((first, first + more), span, odds))
    return sorted(kept)


def _joined(text: str, windows: list[_Window], labels: list[Label], given: Sequence[tuple] | None) -> Reading:
    """Odds add up over the mentions of a window, as in training. Of several windows, the surest counts."""
    odds = _settled(windows)
    owners = {span[:2]: span[2] for span in given} if given is not None else _owners(text, windows, odds)
    groups: dict[object, list[Span]] = defaultdict(list)
    for span, owner in owners.items():
        groups[owner].append(span)
    numbers = {span: at for at, spans in enumerate(groups.values()) for span in spans}
    claims: dict[tuple[int, int, int], Claim] = {}
    for window in windows:
        found = defaultdict(list)
        for head, tail, label, score in window.scores:
            ends = window.spans[head], window.spans[tail]
            if label and all(end in numbers for end in ends):
                pair = numbers[ends[0]], numbers[ends[1]]
                if (pair[0] == pair[1]) == bool(labels[label][1]):
                    found[*pair, label].append((score, *ends))
        for (head, tail, label), evidence in found.items():
            total = float(np.logaddexp.reduce([score for score, *_ in evidence]))
            if (head, tail, label) not in claims or total > claims[head, tail, label].odds:
                claims[head, tail, label] = Claim(head, labels[label], tail, total, *max(evidence)[1:])
    entities = [
        Entity(sorted(spans, key=lambda span: span[0] - span[1]), max(odds.get(span, 0.0) for span in spans))
        for spans in groups.values()
    ]
    return Reading(entities, list(claims.values()))


def _settled(windows: list[_Window]) -> dict[Span, float]:
    """Each mention's best log-odds, in order. Of windows that disagree, one may have cut a name."""
    odds: dict[Span, float] = {}
    for window in windows:
        for span, score in zip(window.spans, window.odds, strict=True):
            odds[span] = max(score, odds.get(span, score))
    kept: list[Span] = []
    for span in sorted(odds):
        if not kept or not overlap(span, kept[-1]):
            kept.append(span)
        elif odds[span] > odds[kept[-1]]:
            kept[-1] = span
    return {span: odds[span] for span in kept}


def _owners(text: str, windows: list[_Window], spans: dict[Span, float]) -> dict[Span, object]:
    """Equal words are one entity, and a short form is that of a full name if the reader takes it to be."""
    written = {span: text[span[0] : span[1]] for span in spans}
    keys = {span: name_words(words) or (words,) for span, words in written.items()}
    fuller: dict[Span, tuple[float, Span]] = {}
    seen_with: dict[Span, set[Words]] = defaultdict(set)
    for window in windows:
        present = [span for span in window.spans if span in spans]
        for span in present:
            seen_with[span].update(keys[other] for other in present)
        for head, tail, label, score in window.scores:
            short, full = window.spans[head], window.spans[tail]
            if not label and short in spans and full in spans and score > fuller.get(short, (0.0,))[0]:
                fuller[short] = score, full
    owners: dict[Span, object] = {}
    latest: dict[Words, Words] = {}  # by a short form: the full name that it last stood for
    for span, key in keys.items():
        full = span
        while full in fuller and len(written[fuller[full][1]]) > len(written[full]):
            full = fuller[full][1]
        if full != span:
            latest[key] = keys[full]
        # A surname carries on beyond the reader's window.
        unjudged = key in latest and (latest[key] not in seen_with[span] or full != span)
        owners[span] = latest[key] if unjudged else key
        if len(key) > 1 and written[span].istitle() and not any(map(is_number, key)):
            latest[key[-1:]] = key
    return owners
