"""Splitting a document into sentences."""

import re
from collections.abc import Sequence
from itertools import accumulate

# Blank lines, and Markdown's headings and list marks, end a sentence whatever the punctuation.
_BLOCK_BREAK = re.compile(r"\n[ \t\r]*\n|^[ \t]*[-*•][ \t]+|^#{1,6}[ \t]+([^\n]*)", re.MULTILINE)
_CLOSED = re.compile(r"[.!?。！？]\W*$")
_FULL_WIDTH = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")  # kana and Chinese characters


def split_sentences(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The character spans of the sentences, without the space around them."""
    import sentencex

    blocks, at = [], 0
    for mark in _BLOCK_BREAK.finditer(text):
        blocks += [(at, mark.start()), *([mark.span(1)] if mark[1] else [])]
        at = mark.end()
    spans = []
    for start, stop in [*blocks, (at, len(text))]:
        # A line break inside a paragraph is only wrapping.
        block = text[start:stop].replace("\r", " ").replace("\n", " ")
        for found in sentencex.get_sentence_boundaries(language.lower().partition("-")[0], block):
            sentence = block[found["start_index"] : found["end_index"]]
            if sentence.strip():
                first = start + found["end_index"] - len(sentence.lstrip())
                spans.append((first, first + len(sentence.strip())))
    return spans


def space_after(sentence: str) -> str:
    """A full-width stop is its own space."""
    return "" if sentence.endswith(("。", "！", "？")) else " "


def join_sentences(sentences: Sequence[str]) -> tuple[str, list[int]]:
    """One text, and where each sentence starts in it. A heading keeps the blank line that ends it."""
    parts = [
        sentence + (space_after(sentence) if _CLOSED.search(sentence[-4:]) else "\n\n")
        for sentence in sentences[:-1]
    ]
    return "".join([*parts, *sentences[-1:]]), list(accumulate(map(len, parts), initial=0))


def full_stop_for(text: str) -> str:
    """The one that the text lacks, if it does."""
    if not text.strip() or _CLOSED.search(text[-4:].rstrip(")")) or text[-1] in "।۔։።":
        return ""
    return "。" if _FULL_WIDTH.search(text[-1]) else "."
