"""The NIST score of mteval (v11b and v13a alike), for any number of references a hypothesis."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from fairseq_egd.evaluation.tally import Tally, ratio
from fairseq_egd.evaluation.tokens import mteval_tokens

ORDER = 5
BREVITY = math.log(0.5) / math.log(1.5) ** 2  # output two thirds as long as the references scores half

Ngram = tuple[str, ...]


def nist(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Tally:
    """Matched n-grams, each weighted by how surprising its last word is in all the references."""
    groups = tuple(map(tuple, references))
    worth, pairs = _information(groups), list(zip(hypotheses, groups, strict=True))
    counts = {pair: _counts(*pair, worth) for pair in set(pairs)}
    return Tally.of((counts[pair] for pair in pairs), _formula)


@lru_cache(maxsize=3)  # systems compared on one set share it
def _information(references: tuple[tuple[str, ...], ...]) -> dict[Ngram, float]:
    counts = Counter(ngram for group in references for one in group for ngram in _ngrams(mteval_tokens(one)))
    words = sum(count for ngram, count in counts.items() if len(ngram) == 1)
    # mteval's Perl takes the context "0" for no context; matching its scores means doing the same.
    contexts = {**counts, (): words, ("0",): words}
    return {ngram: math.log2(contexts[ngram[:-1]] / count) for ngram, count in counts.items()}


def _counts(hypothesis: str, references: Sequence[str], worth: dict[Ngram, float]) -> list[float]:
    said, wanted = mteval_tokens(hypothesis), [mteval_tokens(one) for one in references]
    allowed = reduce(or_, (Counter(_ngrams(words)) for words in wanted))
    information = [0.0] * ORDER
    for ngram, matches in (Counter(_ngrams(said)) & allowed).items():
        information[len(ngram) - 1] += matches * worth[ngram]
    totals = [max(0, len(said) - n) for n in range(ORDER)]
    return [*information, *totals, sum(map(len, wanted)), len(wanted), 1]


def _ngrams(words: Sequence[str]) -> list[Ngram]:
    shifted = [words[n:] for n in range(ORDER)]
    return [ngram for n in range(1, ORDER + 1) for ngram in zip(*shifted[:n], strict=False)]


def _formula(sums: np.ndarray) -> float:
    information, totals, (reference_words, references, items) = np.split(sums, [ORDER, 2 * ORDER])
    length = ratio(totals[0], reference_words * items / references)
    penalty = math.exp(BREVITY * math.log(min(length, 1)) ** 2) if length else 0.0
    return penalty * (information / np.maximum(totals, 1)).sum()
