"""The sentences of plain text and Markdown."""

import re

from fairseq_egd.formats.documents.blocks import Sentence
from fairseq_egd.formats.documents.limits import MAX_FILE_BYTES, content_of
from fairseq_egd.formats.streams import Source
from fairseq_egd.text.sentences import split_sentences

_LINE_END = re.compile(r"\r\n?")


def plain_sentences(source: Source, language: str) -> list[Sentence]:
    if source.rereadable:
        content_of(source, MAX_FILE_BYTES)  # holds it to the limit
    text = _LINE_END.sub("\n", source.text())
    sentences, line, at = [], 1, 0
    for start, stop in split_sentences(text, language):
        line, at = line + text.count("\n", at, start), start
        sentences.append(Sentence(" ".join(map(str.strip, text[start:stop].splitlines())), None, line))
    return sentences
