"""Cutting a text down to what a seq2seq extractor was trained on."""

from collections import Counter

from fairseq_egd.nn.splitting import fit_texts
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.sentences import split_sentences

LONGEST_WHOLE, LONGEST_RUN = 4, 1.5  # times the average text


def text_parts(text: str, subwords: Subwords, language: str) -> list[Span]:
    """The whole text if the extractor can read it, or else its sentences."""
    spans, end = [], 0
    for part in fit_texts([text], subwords, language, Counter()) if text.strip() else ():
        start = text.index(part, end)
        end = start + len(part)
        spans.append((start, end))
    return spans


def passages(text: str, subwords: Subwords, language: str, size: int, words: float) -> list[Span]:
    """The whole text if training saw its like, or else runs of sentences as long as a usual text.

    `size` is the length of the longer lists in training, and `words` that of the average text.
    """
    sentences = split_sentences(text, language)
    runs: list[Span] = []
    if len(sentences) <= size + 1 and len(text.split()) <= LONGEST_WHOLE * words:
        runs = [(sentences[0][0], sentences[-1][1])] if sentences else []
    else:
        held = 0
        for start, end in sentences:
            first = runs[-1][0] if runs else 0
            if 0 < held < (size + 1) // 2 and len(text[first:end].split()) <= LONGEST_RUN * words:
                runs[-1], held = (first, end), held + 1
            else:
                runs.append((start, end))
                held = 1
    return [
        (start + a, start + b)
        for start, end in runs
        for a, b in text_parts(text[start:end], subwords, language)
    ]
