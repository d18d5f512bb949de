"""Cutting texts and lists down to the lengths that the networks handle."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, compress, groupby
from math import ceil

from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.triples import Triples
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.text.sentences import join_sentences, split_sentences
from fairseq_egd.text.words import words_of

MAX_TOKENS = 256  # a side, with the end marker
PASSAGE_WORDS = 500  # about a page, which grounding reads in a few pieces
BATCH = 20_000  # encoded at a time, to bound memory


def texts_fit(texts: Sequence[str], subwords: Subwords) -> Iterator[bool]:
    for some in batched(texts, BATCH):
        yield from (len(tokens) <= MAX_TOKENS for tokens in subwords.encode_texts(some))


def lists_fit(lists: Sequence[Triples], subwords: Subwords) -> Iterator[bool]:
    for some in batched(lists, BATCH):
        yield from (len(tokens) <= MAX_TOKENS for tokens in subwords.encode_lists(some))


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
        parts = list_parts(triples, len(triples), subwords)
        kept = list(compress(parts, lists_fit(parts, subwords)))
        skipped += Counter({f"triples of over {MAX_TOKENS} subwords": len(parts) - len(kept)})
        fitted += kept
    return fitted


def halves(triples: Triples) -> list[Triples]:
    return connected_groups(triples, (len(triples) + 1) // 2)


def list_parts(triples: Triples, size: int, subwords: Subwords) -> list[Triples]:
    """Connected groups of at most `size` triples. Only a single triple may still be too long to read."""
    groups = connected_groups(triples, size) if len(triples) > size else [triples] * bool(triples)
    parts = []
    for group in groups:
        if len(group) == 1 or all(lists_fit([group], subwords)):
            parts.append(group)
        else:
            parts += list_parts(group, (len(group) + 1) // 2, subwords)
    return parts
