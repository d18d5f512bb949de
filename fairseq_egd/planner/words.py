"""English text as the planner splits it, with placeholders for values."""

import re
from collections.abc import Sequence

_TOKEN = re.compile(
    r"\w+(?=n't\b)|n't\b|'(?:s|m|re|ve|ll|d)\b|[£$€]?\w+(?:(?:-[£$€]?|(?<=\d)[.,:/](?=\d))\w+)*|\S"
)
_CLINGING = re.compile(r"[.,;:!?)%]|n't|'(?:s|m|re|ve|ll|d)?")
_PLACEHOLDER = re.compile(r"\bX-\w+")


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def join_words(words: Sequence[str]) -> str:
    spaced = (word if _CLINGING.fullmatch(word) else " " + word for word in words)
    return "".join(spaced).replace("( ", "(").strip()


def placeholder(slot: str) -> str:
    return "X-" + re.sub(r"\W+", "_", slot)


def is_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(word))


def bare_placeholders(text: str) -> str:
    """Write every placeholder as X, the form in which BAGEL is scored."""
    return _PLACEHOLDER.sub("X", text)
