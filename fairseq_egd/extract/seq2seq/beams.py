"""A seq2seq extractor at the level of texts and readable triples."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.transformer import MAX_POSITIONS
from fairseq_egd.nn.translator import Translator


class Reading(NamedTuple):
    chances: dict[Triple, float]  # for each well-formed triple, the probability of its least likely token
    score: float  # log-probability a token
    length: int


class BeamReader:
    def __init__(self, extractor: Translator, subwords: Subwords, search: Search) -> None:
        self._extractor, self.subwords, self._search = extractor, subwords, search

    def read(self, texts: Sequence[str], all_of_them: bool = False) -> list[list[Reading]]:
        """The best list for each text, or the whole beam, best first."""
        found = (
            self._extractor.search(_capped(self.subwords.encode_texts(texts)), self._how(all_of_them))
            if texts
            else []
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
