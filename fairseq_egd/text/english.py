"""English word forms, for building a sentence from a relation's name."""

import re
from functools import cache

# They hold a sentence together and claim nothing themselves.
FUNCTION_WORDS = frozenset(
    """a an the this that these those it its they their them there which who whom whose where when what while
    and also both as well too is are was were be been being has have had having s of in on at to by for from
    with within into one another other such including located situated can he she his her him""".split()  # noqa: SIM905
)
# Where spelling and sound part: `an hour`, `a university`, `an MBA`, `an 18th`.
_AN = re.compile(r"[FHLMNRSX](?:[A-Z]{0,2}\b|\.)|(?i:hour|heir|hono|honest|8|1[18](?:\d\d)?(?!\d))")
_A = re.compile(r"U(?:[A-Z]{0,3}\b|\.)|(?i:eu|ewe|onc?e\b|uk|uni(?![nmd])|u[bcfglrstv][aeiou])")


def article_for(words: str) -> str:
    vowel = re.match("[aeiouà-æè-ïò-öø-ü]", words, re.I) and not _A.match(words)
    return "an" if vowel or _AN.match(words) else "a"


@cache
def lemmas(word: str) -> dict[str, str]:
    """The dictionary form of a word as each part of speech that it can be, such as NOUN, VERB or ADJ."""
    from lemminflect import getAllLemmas  # slow to load

    return {part: forms[0] for part, forms in getAllLemmas(word).items()}


@cache
def inflected(lemma: str, tag: str) -> str:
    """By a tag of the Penn Treebank: NNS is a plural, VBN a participle, VBZ the verb after `it`."""
    from lemminflect import getInflection

    return next(iter(getInflection(lemma, tag)), lemma)
