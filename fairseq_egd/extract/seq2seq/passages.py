"""Cutting inputs down to what the Transformers were trained on."""

from collections import Counter

from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.triples import Triples
from fairseq_egd.nn.splitting import MAX_TOKENS, fit_texts
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.sentences import split_sentences


def list_fits(triples: Triples, subwords: Subwords) -> bool:
    return len(subwords.encode_lists([triples])[0]) <= MAX_TOKENS


def halves(triples: Triples) -> list[Triples]:
    return connected_groups(triples, (len(triples) + 1) // 2)


def list_parts(triples: Triples, size: int, subwords: Subwords) -> list[Triples]:
    """Connected groups of at most `size` triples. Only a single triple may still be too long to read."""
    groups = connected_groups(triples, size) if len(triples) > size else [triples] * bool(triples)
    parts = []
    for group in groups:
        if len(group) == 1 or list_fits(group, subwords):
            parts.append(group)
        else:
            parts += list_parts(group, (len(group) + 1) // 2, subwords)
    return parts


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
    if len(sentences) <= size + 1 and len(text.split()) <= 4 * words:
        runs = [(sentences[0][0], sentences[-1][1])] if sentences else []
    else:
        held = 0
        for start, end in sentences:
            first = runs[-1][0] if runs else 0
            if 0 < held < (size + 1) // 2 and len(text[first:end].split()) <= 1.5 * words:
                runs[-1], held = (first, end), held + 1
            else:
                runs.append((start, end))
                held = 1
    return [
        (start + a, start + b)
        for start, end in runs
        for a, b in text_parts(text[start:end], subwords, language)
    ]
