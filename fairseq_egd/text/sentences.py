"""Splitting a document into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fairseq_egd.text.languages import primary

# Blank lines, and Markdown's headings and list marks, end a sentence whatever the punctuation.
_BLOCK_BREAK = re.compile(r"\n[ \t\r]*\n|^[ \t]*[-*•][ \t]+|^#{1,6}[ \t]+([^\n]*)", re.MULTILINE)
_CLOSED = re.compile(r"[.!?。！？]\W*$")
_FULL_WIDTH = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")  # kana and Chinese characters
_WINDOW = 50_000  # characters; the splitter takes quadratic time in a paragraph's quotations
_OVERLAP = 5_000  # split again with the next window, as a sentence or a quotation may go on there


def split_sentences(text: str, language: str = "en") -> list[tuple[int, int]]:
    """The character spans of the sentences, without the space around them."""
    blocks, at = [], 0
    for mark in _BLOCK_BREAK.finditer(text):
        blocks += [(at, mark.start()), *([mark.span(1)] if mark[1] else [])]
        at = mark.end()
    spans = []
    for start, stop in [*blocks, (at, len(text))]:
        # A line break inside a paragraph is only wrapping.
        block = text[start:stop].replace("\r", " ").replace("\n", " ")
        spans += [(start + first, start + last) for first, last in _in_windows(block, primary(language))]
    return spans


def _in_windows(block: str, language: str) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(block):
        stop = at + _WINDOW
        if stop < len(block):
            stop = block.rfind(" ", at + _WINDOW // 2, stop) + 1 or stop
        spans = [(at + first, at + last) for first, last in _spans(block[at:stop], language)]
        if stop < len(block) and (settled := [span for span in spans if span[1] < stop - _OVERLAP]):
            spans, stop = settled, settled[-1][1]
        yield from spans
        at = stop


def _spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    import sentencex

    for found in sentencex.get_sentence_boundaries(language, text):
        sentence = text[found["start_index"] : found["end_index"]]
        if sentence.strip():
            first = found["end_index"] - len(sentence.lstrip())
            yield first, first + len(sentence.strip())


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
    # Among spaced words it is only a foreign name: `X is also known as 東京`.
    return "。" if _FULL_WIDTH.search(text[-1]) and not re.search(" [a-z]+ ", text) else "."
