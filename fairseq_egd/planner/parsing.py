"""Dependency parses from spaCy. Only training needs them."""

import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.planner.extra import require
from fairseq_egd.planner.words import is_placeholder

SPACY_MODEL = "en_core_web_sm"
ANY_NAME = "Arlington"  # shown to the parser for a placeholder, which it would not take for a name


class Word(NamedTuple):
    text: str
    lemma: str
    tag: str  # Penn Treebank
    relation: str
    head: int  # -1 for the head of a sentence


@cache
def _pipeline() -> Any:
    spacy = require("spacy")
    try:
        return spacy.load(SPACY_MODEL, exclude=["ner"])
    except OSError:
        command = f"{sys.executable} -m spacy download {SPACY_MODEL}"
        raise UserError(f"spaCy's English model is missing; install it with: {command}") from None


@lru_cache(maxsize=1 << 14)  # cross-validation meets each text nine times
def parse(words: tuple[str, ...]) -> Sequence[Word]:
    pipeline = _pipeline()
    shown = [ANY_NAME if is_placeholder(word) else word for word in words]
    starts = [index == 0 or words[index - 1] in ".!?" for index in range(len(words))]
    tokens = pipeline(require("spacy").tokens.Doc(pipeline.vocab, shown, sent_starts=starts))
    return [
        Word(word, token.lemma_.lower(), token.tag_, token.dep_, -1 if token.head == token else token.head.i)
        for word, token in zip(words, tokens, strict=True)
    ]
