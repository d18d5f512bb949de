"""Whether two folded words are forms of one: inflected, or misspelt."""

from functools import lru_cache
from os.path import commonprefix

from fairseq_egd.text.words import Words, is_number

STEM = 3  # letters that inflection leaves alone, at the least
DROPPED, ADDED = 2, 3  # letters that it takes off a word, and puts on
DERIVED = 4  # letters that another part of speech may add, as `Portugal` does to become `Portuguese`
SHORT = 5  # letters: a word no longer may share only a stem, and one as long may be a letter off
LONG = 7  # letters, from which a slip of the pen may be two off


@lru_cache(maxsize=1 << 16)
def resembles(word: str, other: str) -> bool:
    """The same but for an ending, or for one letter of a long word."""
    if word == other or word[0] != other[0] or is_number(word):
        return word == other
    shorter, longer = sorted((len(word), len(other)))
    start = len(commonprefix((word, other)))
    if start >= max(STEM, shorter - DROPPED, longer - DERIVED) and (start > STEM or shorter <= SHORT):
        return True
    return shorter >= SHORT and _letters_apart(word, other) <= 1


def is_slip(word: str, other: str) -> bool:
    """Whether a rare word may be the other misspelt: a letter off, two in a long word, or two exchanged."""
    shorter, longer = sorted((len(word), len(other)))
    if longer <= STEM or longer - shorter > 1:
        return False
    apart = _letters_apart(word, other)
    return apart <= 1 or apart == 2 and (shorter >= LONG or sorted(word) == sorted(other))


def ending_of(kb_word: str, word: str) -> str | None:
    """`a>e` for `moskva` and `moskve`; None unless the two share a stem."""
    if kb_word[:STEM] != word[:STEM] or is_number(word):
        return None
    stem = len(commonprefix((kb_word, word)))
    if stem < STEM or len(kb_word) - stem > DROPPED or len(word) - stem > ADDED:
        return None
    return f"{kb_word[stem:]}>{word[stem:]}"


def stems(words: Words) -> Words:
    """What a name keeps in any inflection and order."""
    return tuple(sorted(word if is_number(word) else word[:STEM] for word in words))


def inflects(own: Words, words: Words) -> bool:
    """Whether these are a name's words with other endings, in any order: KBs often put a surname first."""
    return all(
        one == other or ending_of(one, other) for one, other in zip(sorted(own), sorted(words), strict=True)
    )


def _letters_apart(word: str, other: str) -> int:
    """Those of the longer word that are in neither their common start nor their common end."""
    start = len(commonprefix((word, other)))
    return max(len(word), len(other)) - start - len(commonprefix((word[start:][::-1], other[start:][::-1])))
