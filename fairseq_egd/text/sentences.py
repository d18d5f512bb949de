"""Splitting a document into sentences."""

import re

# Blank lines, and Markdown's headings and list marks, end a sentence whatever the punctuation.
_BLOCK_BREAK = re.compile(r"\n[ \t\r]*\n|^[ \t]*[-*•][ \t]+|^#{1,6}[ \t]+([^\n]*)", re.MULTILINE)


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
