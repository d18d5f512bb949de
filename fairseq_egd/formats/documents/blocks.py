"""What every format is reduced to: blocks of text that no sentence crosses, and their sentences."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from fairseq_egd.text.english import PREPOSITIONS
from fairseq_egd.text.sentences import split_sentences


class Sentence(NamedTuple):
    text: str  # on one line
    page: int | None  # of a PDF, from 1: where the sentence starts
    line: int | None  # of plain text, Markdown and HTML's source; of DOCX, the paragraph's number


class Piece(NamedTuple):
    """Text from one place, with any spaces that part it from its neighbours."""

    text: str
    page: int | None = None
    line: int | None = None


Block = list[Piece]  # a paragraph, heading, list item or cell
LINE_BREAK = Piece("\n", -1, -1)  # one that the author typed, which may or may not end a sentence

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if not chr(code).isspace()]
_INVISIBLE = map(ord, "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\ufeff")
_HYPHENS = dict.fromkeys(map(ord, "\N{HYPHEN}\N{NON-BREAKING HYPHEN}"), "-")
_PLAIN = _LIGATURES | _HYPHENS | dict.fromkeys((*_CONTROLS, *_INVISIBLE), "")
_SPACES = re.compile(r"\s+")
_NEVER_LAST = PREPOSITIONS | {"a", "an", "the", "and", "or"}


def spelled_out(text: str) -> str:
    """Without ligatures, special hyphens and characters that do not show."""
    return text.translate(_PLAIN)


def runs_on(before: str, after: str) -> bool:
    """Whether the words on either side of a line's end show that it falls inside a sentence."""
    last = "".join(before.rsplit(maxsplit=1)[-1:])
    return after.lstrip()[:1].islower() or last.endswith(",") or last in _NEVER_LAST


def _parted(block: Block) -> Iterator[Block]:
    """A line break ends a sentence unless the words run on; a blank line always does."""
    part: Block = []
    before, breaks = "", 0
    for is_break, some in groupby(block, key=lambda piece: piece is LINE_BREAK):
        pieces = list(some)
        if is_break:
            breaks += len(pieces)
        elif (text := "".join(piece.text for piece in pieces)).strip():
            if breaks > 1 or (breaks and not runs_on(before, text)):
                yield part
                part = []
            part += [Piece(" "), *pieces]
            before, breaks = text, 0
    yield part


def _sentences(block: Block, language: str) -> Iterator[Sentence]:
    texts: list[str] = []
    starts, pieces, size = [], [], 0
    for piece in block:
        text = _SPACES.sub(" ", spelled_out(piece.text))
        if text := text.lstrip() if not texts or texts[-1].endswith(" ") else text:
            texts.append(text)
            starts.append(size)
            pieces.append(piece)
            size += len(text)
    whole = "".join(texts)
    for start, stop in split_sentences(whole, language):
        first = pieces[bisect_right(starts, start) - 1]
        if any(map(str.isalnum, whole[start:stop])):  # not a rule of dashes, or a lone bullet
            yield Sentence(unicodedata.normalize("NFC", whole[start:stop]), first.page, first.line)


def split_blocks(blocks: Iterable[Block], language: str) -> list[Sentence]:
    return [one for block in blocks for part in _parted(block) for one in _sentences(part, language)]
