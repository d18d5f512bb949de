"""Fitting a vocabulary to the corpora, and the corpora to the lengths that training handles."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from math import ceil, sqrt

from fairseq_egd.errors import UserError
from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.nn.subwords import TAIL, Subwords, train_subwords
from fairseq_egd.text.sentences import join_sentences, split_sentences
from fairseq_egd.text.words import words_of

MAX_TOKENS = 256  # a side, with the end marker
PASSAGE_WORDS = 500
FIXED_PIECES = TAIL + 1 + 256 + 1  # markers, bytes and the word boundary
MAX_MERGES = 16_000
SAMPLED = 200_000  # texts, and triples, that the vocabulary is learned from
LINE = 1000  # characters; SentencePiece ignores lines over 4,192 bytes
BATCH = 20_000


def learn_subwords(
    texts: Sequence[str], triples: Sequence[Triple], size: int | None, rng: random.Random
) -> Subwords:
    """Learn `size` pieces, or by default the alphabet plus a number that grows with the corpus."""
    merges = min(MAX_MERGES, round(1.8 * sqrt(sum(map(len, texts)))))
    texts, triples = (
        rng.sample(texts, min(len(texts), SAMPLED)),
        rng.sample(triples, min(len(triples), SAMPLED)),
    )
    # A relation is seen about as often in training as the texts state it, however small the KB is.
    repeats = ceil(len(texts) / len(triples))
    names = [name for head, relation, tail in triples for name in (head, tail, *[relation] * repeats)]
    lines = [text[at : at + LINE] for text in (*texts, *names) for at in range(0, len(text), LINE)]
    smallest = FIXED_PIECES + _alphabet_size(lines)
    if size is not None and size < smallest:
        raise UserError(f"--vocab-size {size} cannot hold this corpus's characters; give at least {smallest}")
    return Subwords(train_subwords(lines, size or smallest + merges))


def _alphabet_size(lines: Sequence[str]) -> int:
    """A bound on the characters that get a piece each; SentencePiece spells the rarest in bytes."""
    counts = sorted(Counter("".join(lines)).values(), reverse=True)
    covered = 0.9999 * sum(counts)
    return 1 + sum(total < covered for total in accumulate(counts))


def texts_fit(texts: Sequence[str], subwords: Subwords) -> Iterator[bool]:
    for at in range(0, len(texts), BATCH):
        yield from (len(tokens) <= MAX_TOKENS for tokens in subwords.encode_texts(texts[at : at + BATCH]))


def lists_fit(lists: Sequence[Triples], subwords: Subwords) -> Iterator[bool]:
    for at in range(0, len(lists), BATCH):
        yield from (len(tokens) <= MAX_TOKENS for tokens in subwords.encode_lists(lists[at : at + BATCH]))


def fit_texts(texts: Sequence[str], subwords: Subwords, language: str, split: Counter[str]) -> list[str]:
    """Replace each text that is too long by its sentences, and count it in `split`."""
    fitted = []
    for text, fits in zip(texts, texts_fit(texts, subwords), strict=True):
        if fits:
            fitted.append(text)
            continue
        split["long texts split into sentences"] += 1
        for start, end in split_sentences(text, language):
            parts = _text_parts(text[start:end].strip(), subwords)
            if len(parts) > 1:
                split["long sentences cut into parts"] += 1
            fitted += parts
    return fitted


def passages(
    texts: Sequence[str], documents: Sequence[Sequence[str]], subwords: Subwords, language: str
) -> list[str]:
    """The texts as the reader gets them: sentences in their documents, and those in runs of a page or so."""
    left, found = Counter(texts), []
    for document in [*documents, *([text] for text in texts)]:
        sentences = []
        for sentence in document:
            sentences += [sentence] * (left[sentence] > 0)
            left[sentence] -= 1
        if len(words_of(whole := join_sentences(sentences)[0])) <= PASSAGE_WORDS:
            found += [whole] * bool(whole)
            continue
        parts = fit_texts(sentences, subwords, language, Counter())
        ends = list(accumulate(len(words_of(part)) for part in parts))
        size = ends[-1] / ceil(ends[-1] / PASSAGE_WORDS)
        for _, run in groupby(zip(parts, ends, strict=True), key=lambda pair: (pair[1] - 0.5) // size):
            found.append(join_sentences([part for part, _ in run])[0])
    return found


def _text_parts(text: str, subwords: Subwords) -> list[str]:
    count = ceil(len(subwords.encode_texts([text])[0]) / MAX_TOKENS)
    if count == 1:
        return [text] if text else []
    step = ceil(len(text) / count)
    # Cut at the last space before each even share, or at the share itself where words have no spaces.
    cuts = [text.rfind(" ", at - step // 2, at) + 1 or at for at in range(step, len(text), step)]
    spans = zip([0, *cuts], [*cuts, len(text)], strict=True)
    return [part for start, end in spans for part in _text_parts(text[start:end].strip(), subwords)]


def fit_lists(
    lists: Sequence[Triples], subwords: Subwords, split: Counter[str], skipped: Counter[str]
) -> list[Triples]:
    """Replace each list that is too long by connected parts, and count it in `split`."""
    fitted = []
    for triples, fits in zip(lists, lists_fit(lists, subwords), strict=True):
        if fits:
            fitted.append(triples)
            continue
        if len(triples) > 1:
            split["long lists split into connected parts"] += 1
        fitted += _list_parts(triples, subwords, skipped)
    return fitted


def _list_parts(triples: Triples, subwords: Subwords, skipped: Counter[str]) -> list[Triples]:
    count = ceil(len(subwords.encode_lists([triples])[0]) / MAX_TOKENS)
    if count == 1:
        return [triples]
    if len(triples) == 1:
        skipped[f"triples of over {MAX_TOKENS} subwords"] += 1
        return []
    groups = connected_groups(triples, ceil(len(triples) / count))
    return [part for group in groups for part in _list_parts(group, subwords, skipped)]
