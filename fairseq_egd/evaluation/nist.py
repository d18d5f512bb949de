"""The NIST score of mteval (v11b and v13a alike), for any number of references a hypothesis."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fairseq_egd.evaluation.tally import Tally, ratio
from fairseq_egd.evaluation.tokens import mteval_tokens

ORDER = 5
BREVITY = math.log(0.5) / math.log(1.5) ** 2  # output two thirds as long as the references scores half

Ngram = tuple[str, ...]


def nist(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Tally:
    """Matched n-grams, each weighted by how surprising its last word is in all the references."""
    corpus: Counter[Ngram] = Counter()
    for wanted in references:
        for reference in wanted:
            corpus.update(_ngrams(mteval_tokens(reference)))
    corpus[()] = sum(count for ngram, count in corpus.items() if len(ngram) == 1)
    # mteval's Perl takes the context "0" for no context; matching its scores means doing the same.
    contexts = {**corpus, ("0",): corpus[()]}

    rows = []
    for hypothesis, wanted in zip(hypotheses, references, strict=True):
        words, reference_words = mteval_tokens(hypothesis), [mteval_tokens(one) for one in wanted]
        said, allowed = Counter(_ngrams(words)), [Counter(_ngrams(one)) for one in reference_words]
        information = [0.0] * ORDER
        for ngram, count in said.items():
            if ngram in corpus:
                matches = min(count, max([one.get(ngram, 0) for one in allowed]))
                information[len(ngram) - 1] += matches * math.log2(contexts[ngram[:-1]] / corpus[ngram])
        totals = [max(0, len(words) - n) for n in range(ORDER)]
        rows.append([*information, *totals, sum(map(len, reference_words)), len(wanted), 1])
    return Tally.of(rows, _formula)


def _ngrams(words: Sequence[str]) -> list[Ngram]:
    shifted = [words[n:] for n in range(ORDER)]
    return [ngram for n in range(1, ORDER + 1) for ngram in zip(*shifted[:n], strict=False)]


def _formula(sums: np.ndarray) -> float:
    information, totals, (reference_words, references, items) = np.split(sums, [ORDER, 2 * ORDER])
    length = ratio(totals[0], reference_words * items / references)
    penalty = math.exp(BREVITY * math.log(min(length, 1)) ** 2) if length else 0.0
    return penalty * (information / np.maximum(totals, 1)).sum()
