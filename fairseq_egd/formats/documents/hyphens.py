"""Joining wrapped lines, where a hyphen at the end may belong to the word or only to the line."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from fairseq_egd.formats.documents.blocks import spelled_out
from fairseq_egd.text.dictionary import lemmas
from fairseq_egd.text.english import FUNCTION_WORDS
from fairseq_egd.text.languages import primary

BROKEN_WORD = re.compile(r"(?<=\w)[-\N{HYPHEN}\N{SOFT HYPHEN}]$")
UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Thai, Japanese, Chinese

_SIGNS = ("\N{HYPHEN}", "\N{SOFT HYPHEN}")
_WORD = re.compile(r"\w+(?:-\w+)*")
_CLINGING = re.compile(r"\S[–—/]$")  # a line may break after these without a space
_SUSPENDED = {"and", "or", "und", "oder", "och", "og"}  # pre- and post-war
_FEWEST_LETTERS = 2  # no typesetter leaves fewer on either line
_SHORTEST_WORD = 3  # most syllables of two letters are in a dictionary too
_NUMBERS = re.compile(
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_AFTER_NAME = re.compile(r".*(?:ed|ing)|born|built|made|held|run|class|era|language|style|like|wide|only")
_PREFIXES = {"anti", "co", "ex", "mid", "multi", "neo", "non", "post", "pro", "self", "semi"}


class Unwrapper:
    """Decides by how the document spells the word elsewhere, then by the word's shape and a dictionary."""

    def __init__(self, paragraphs: Sequence[Sequence[str]], language: str) -> None:
        self._english = primary(language) == "en"
        self._seen: Counter[str] = Counter()
        self._breaks = []
        for lines in paragraphs:
            cut = [False, *(bool(BROKEN_WORD.search(line)) for line in lines)]
            for line, starts_cut, ends_cut in zip(lines, cut, cut[1:], strict=False):
                words = _WORD.findall(spelled_out(line).lower())
                for word in words[starts_cut : len(words) - ends_cut]:
                    parts = word.split("-")
                    self._seen.update([*parts, *map("-".join, pairwise(parts))])
            self._breaks += [halves for line, after in pairwise(lines) if (halves := _halves(line, after))]
        # Browsers hyphenate with a sign of their own, which settles it.
        every = [line for lines in paragraphs for line in lines]
        self._own_sign = (
            any(line.endswith(_SIGNS) for line in every)
            and any("-" in line for line in every)
            and not any("\N{HYPHEN}" in line[:-1] for line in every)
        )

    @cached_property
    def _hyphenates(self) -> bool:
        """Many programs break lines only at true hyphens."""
        return any(self._is_whole(*halves) or self._is_cut(*halves) for halves in self._breaks)

    def ended(self, line: str, following: str) -> str:
        """The line as it stands before the next one: with a space, without one, or without its hyphen."""
        if halves := _halves(line, following):
            if line[-1] == "\N{SOFT HYPHEN}" or (self._own_sign and line.endswith(_SIGNS)):
                return line[:-1]
            if halves[1] in _SUSPENDED and not self._is_whole(*halves) and halves[0].isalpha():
                return line if f"{halves[0]}-{halves[1]}".lower() in self._seen else line + " "
            return line[:-1] if not self._own_sign and self._joins(*halves) else line
        tight = _CLINGING.search(line) or (UNSPACED.match(line[-1]) and UNSPACED.match(following))
        return line if tight else line + " "

    def _is_word(self, word: str) -> bool:
        word = word.lower()
        if word in self._seen or not self._english:
            return word in self._seen
        return bool(word in FUNCTION_WORDS or _NUMBERS.fullmatch(word) or lemmas(word))

    def _is_whole(self, head: str, tail: str) -> bool | None:
        """None if nothing tells."""
        head, inner = head.rpartition("-")[2], "-" in head
        tail = tail.partition("-")[0]
        whole, hyphenated = self._seen[(head + tail).lower()], self._seen[f"{head}-{tail}".lower()]
        if whole != hyphenated:
            return whole > hyphenated
        if not (head + tail).isalpha() or min(len(head), len(tail)) < _FEWEST_LETTERS:
            return False
        if head.isupper() != tail.isupper() or (tail[0].isupper() and not tail.isupper()):
            return False
        return True if not inner and self._is_word(head + tail) else None

    def _is_cut(self, head: str, tail: str) -> bool:
        """Whether its second half is no word, which only hyphenating leaves."""
        tail = tail.partition("-")[0]
        return self._is_whole(head, tail) is None and tail not in _SUSPENDED and not self._is_word(tail)

    def _joins(self, head: str, tail: str) -> bool:
        if (whole := self._is_whole(head, tail)) is not None:
            return whole
        head, tail = head.rpartition("-")[2], tail.partition("-")[0]
        first = head.lower() in _PREFIXES or (len(head) >= _SHORTEST_WORD and self._is_word(head))
        second = len(tail) >= _SHORTEST_WORD and self._is_word(tail)
        if self._english and head.istitle() and head.lower() not in _PREFIXES:
            second = second and bool(_AFTER_NAME.fullmatch(tail))  # London-based, but Woodbridge
        return self._hyphenates and not (first and second)


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if not BROKEN_WORD.search(line) or not (tail := _WORD.match(spelled_out(following))):
        return None
    head = _WORD.match(spelled_out(line[:-1])[::-1])  # backwards, which takes linear time
    return (head[0][::-1], tail[0]) if head else None
