"""Both networks at the level of texts and readable triples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import torch

from fairseq_egd.data.sizing import MAX_TOKENS
from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.extract.as_translator import ReaderAsTranslator
from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.search import MARGIN, Search
from fairseq_egd.nn.transformer import MAX_POSITIONS
from fairseq_egd.nn.translator import Translator


class Draft(NamedTuple):
    text: str
    score: float  # log-probability a token


class Reading(NamedTuple):
    chances: dict[Triple, float]  # for each well-formed triple, the probability of its least likely token
    score: float  # log-probability a token
    length: int


class Translators:
    """Each direction is readied on first use, so that a command pays only for what it runs."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        beam: int,
        exact: bool,
        reader: Callable[[], ReaderExtractor] | None = None,
    ) -> None:
        """`reader` gives what reads back, for a model that has one."""
        self._reader = reader
        self.subwords = checkpoint.subwords
        self._transformers, self._device, self._exact = checkpoint.transformers, device, exact
        self._search = Search(beam) if exact else Search(beam, margin=MARGIN)

    @cached_property
    def _generator(self) -> Translator:
        return Translator(self._transformers[KB2TXT].to(self._device), self._exact)

    @cached_property
    def _extractor(self) -> Translator | ReaderAsTranslator:
        if self._reader:
            return ReaderAsTranslator(self._reader(), self.subwords)
        return Translator(self._transformers[TXT2KB].to(self._device), self._exact)

    def write(self, lists: Sequence[Triples], all_of_them: bool = False) -> list[list[Draft]]:
        """The best text for each list, or the whole beam, best first; none without a generator.

        A list that is too long gets none either.
        """
        sources = dict(enumerate(self.subwords.encode_lists(lists)))
        sources = {at: source for at, source in sources.items() if len(source) <= MAX_TOKENS}
        sources = sources if KB2TXT in self._transformers else {}
        found = self._generator.search(list(sources.values()), self._how(all_of_them)) if sources else []
        beams = dict(zip(sources, found, strict=True))
        return [
            [Draft(self.subwords.decode_text(one.tokens), one.score) for one in beams.get(at, ())]
            for at in range(len(lists))
        ]

    def read(self, texts: Sequence[str], all_of_them: bool = False) -> list[list[Reading]]:
        """The best list for each text, or the whole beam, best first."""
        found = (
            self._extractor.search(self.subwords.encode_texts(texts), self._how(all_of_them)) if texts else []
        )
        return [[self._reading(one.tokens, one.token_scores) for one in some] for some in found]

    def read_back(self, texts: Sequence[str], lists: Sequence[Triples]) -> list[Reading]:
        """How likely the extractor is to find exactly each list in its text."""
        targets = self.subwords.encode_lists(lists)
        scores = self._extractor.score(_capped(self.subwords.encode_texts(texts)), targets) if texts else []
        return list(map(self._reading, targets, scores))

    def _how(self, all_of_them: bool) -> Search:
        return replace(self._search, nbest=2 * self._search.beam) if all_of_them else self._search

    def _reading(self, tokens: Sequence[int], scores: Sequence[float]) -> Reading:
        chances: dict[Triple, float] = {}
        for triple, start, stop in self.subwords.triple_spans(tokens):
            if triple:
                chances.setdefault(triple, math.exp(min(scores[start:stop])))
        return Reading(chances, sum(scores) / len(scores), len(scores))


def _capped(sources: list[list[int]]) -> list[list[int]]:
    """For checking only: a runaway output is judged by its beginning."""
    return [source[:MAX_POSITIONS] for source in sources]
