"""Cutting a text into the encoder's tokens, each with its place, and a long text into windows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
import tokenizers
from tokenizers import models, normalizers, pre_tokenizers, processors

from fairseq_egd.text.languages import primary
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.sentences import full_stop_for, split_sentences
from fairseq_egd.text.variants import ADDED
from fairseq_egd.text.words import splits_word

SHAPES = 11  # the two markers; and five kinds of token, each after a space or not
LEAST_USES, MOST_WORDS = 3, 30_000  # of a vocabulary that is learned from the corpus
STEM = 4  # letters
_SPACE = regex.compile(r"[\s\x00-\x1f]")
_JOINTS = r"\p{Hiragana}+|\p{P}"  # where a name may end within what a vocabulary has as one token


class Pieces(NamedTuple):
    """Arrays with an element for each token."""

    tokens: np.ndarray
    shapes: np.ndarray
    starts: np.ndarray  # characters
    ends: np.ndarray
    opens: np.ndarray  # whether a mention may begin with it
    closes: np.ndarray
    sentences: np.ndarray

    def windows(self, size: int) -> Iterator["Pieces"]:
        """Runs of at most `size` tokens that overlap by about half, cut between sentences where possible."""
        count, start = len(self.tokens), 0
        breaks = np.flatnonzero(np.diff(self.sentences)) + 1
        while start < count:
            stop = count if count - start <= size else _last(breaks, start + size // 2, start + size)
            yield Pieces(*(column[start:stop] for column in self))
            start = count if stop == count else _last(breaks, start + size // 8, (start + stop + 1) // 2)


def _last(breaks: np.ndarray, low: int, high: int) -> int:
    at = np.searchsorted(breaks, high, "right")
    return int(breaks[at - 1]) if at and breaks[at - 1] > low else high


class Tokenizer:
    def __init__(self, stored: str, language: str) -> None:
        self.stored, self.language = stored, language
        self._inner = tokenizers.Tokenizer.from_str(stored)
        self._inner.encode_special_tokens = True  # a text's own `[SEP]` is only text
        self.first, self.last = self._inner.encode("").ids

    @classmethod
    def pretrained(cls, stored: str, language: str) -> "Tokenizer":
        inner = tokenizers.Tokenizer.from_str(stored)
        inner.no_truncation()
        inner.no_padding()
        joints = _JOINTS + r"|\p{Han}" * (primary(language) == "zh")
        steps = [inner.pre_tokenizer, pre_tokenizers.Split(tokenizers.Regex(joints), "isolated")]
        by_bytes = isinstance(
            inner.pre_tokenizer, pre_tokenizers.ByteLevel
        )  # which leaves no letter to match
        inner.pre_tokenizer = pre_tokenizers.Sequence(steps[::-1] if by_bytes else steps)
        return cls(inner.to_str(), language)

    @classmethod
    def learned(cls, texts: Iterable[str], language: str) -> "Tokenizer":
        """The corpus's frequent words, stems and endings. Any other word is one unknown token."""
        normalizer = normalizers.BertNormalizer()
        splitter = pre_tokenizers.Sequence(
            [
                pre_tokenizers.BertPreTokenizer(),
                pre_tokenizers.Digits(),
                pre_tokenizers.Split(tokenizers.Regex(r"[\p{Hiragana}\p{Katakana}\p{Thai}]"), "isolated"),
            ]
        )
        uses = Counter(
            word for text in texts for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text))
        )
        for word in [word for word, count in uses.items() if count < LEAST_USES and word.isalpha()]:
            for cut in range(max(STEM, len(word) - ADDED), len(word)):
                uses.update((word[:cut], f"##{word[cut:]}"))
        common = sorted(
            (word for word, count in uses.items() if count >= LEAST_USES), key=lambda w: (-uses[w], w)
        )
        vocabulary = {word: at for at, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *common[:MOST_WORDS]])}
        inner = tokenizers.Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        inner.normalizer, inner.pre_tokenizer = normalizer, splitter
        inner.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
        return cls(inner.to_str(), language)

    def __len__(self) -> int:
        return self._inner.get_vocab_size()

    def cut(self, text: str) -> Pieces:
        sentences = split_sentences(text, self.language)
        spaced = _with_headings_closed(text, sentences)
        encoded, rows = self._inner.encode(spaced, add_special_tokens=False), []
        for token, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
            if written := spaced[start:end].lstrip():
                start = end - len(written)
                shape = (
                    1
                    + 2 * _kind(written, text[start + 1 : start + 2])
                    + (not spaced[start - 1 : start].strip())
                )
                edges = (not (text[start] in "\r\n" or splits_word(text, at)) for at in (start, end))
                rows.append((token, shape, start, end, *edges))
        tokens, shapes, starts, ends, opens, closes = np.array(rows, np.int64).reshape(-1, 6).T
        # Several tokens may spell one character.
        opens[1:] &= starts[1:] != starts[:-1]
        closes[:-1] &= ends[1:] != ends[:-1]
        openings = [start for start, _ in sentences]
        return Pieces(tokens, shapes, starts, ends, opens, closes, np.searchsorted(openings, starts, "right"))


def _with_headings_closed(text: str, sentences: Sequence[Span]) -> str:
    """All space is alike to an encoder, so a full stop takes the place of the line break after a heading."""
    letters = list(_SPACE.sub(" ", text))
    for start, end in sentences[:-1]:
        if text[end] in "\r\n":
            letters[end] = full_stop_for(text[start:end]) or " "
    return "".join(letters)


def _kind(written: str, second: str) -> int:
    """Lower case or no case, capitalised, in capitals, a number, or a sign."""
    if written[0].isupper():
        return 2 if second.isupper() else 1
    return 0 if written[0].isalpha() else 3 if written[0].isdecimal() else 4
