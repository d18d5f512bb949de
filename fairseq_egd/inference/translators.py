"""Both Transformers at the level of texts and readable triples."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch

from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.search import Hypothesis, Search
from fairseq_egd.nn.translator import Translator


class Draft(NamedTuple):
    text: str
    score: float  # log-probability a token


class Reading(NamedTuple):
    chances: dict[Triple, float]  # each well-formed triple's probability, given those before it
    total: float  # log-probability of the whole list


class Translators:
    """Each direction is readied on first use, so that a command pays only for what it runs."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device, exact: bool) -> None:
        self._transformers, self._device, self._exact = checkpoint.transformers, device, exact
        self._subwords = checkpoint.subwords

    @cached_property
    def _generator(self) -> Translator:
        return Translator(self._transformers[KB2TXT].to(self._device), self._exact)

    @cached_property
    def _extractor(self) -> Translator:
        return Translator(self._transformers[TXT2KB].to(self._device), self._exact)

    def write(self, lists: Sequence[Triples], how: Search) -> list[list[Draft]]:
        """Texts for each list, best first."""
        found = self._generator.search(self._subwords.encode_lists(lists), how) if lists else []
        return [[Draft(self._subwords.decode_text(one.tokens), one.score) for one in some] for some in found]

    def read(self, texts: Sequence[str], how: Search) -> list[list[Reading]]:
        """Lists for each text, best first."""
        found = self._extractor.search(self._subwords.encode_texts(texts), how) if texts else []
        return [[self._reading(one) for one in some] for some in found]

    def _reading(self, found: Hypothesis) -> Reading:
        chances: dict[Triple, float] = {}
        for triple, start, stop in self._subwords.triple_spans(found.tokens):
            if triple:
                chances.setdefault(triple, math.exp(sum(found.token_scores[start:stop])))
        return Reading(chances, sum(found.token_scores))
