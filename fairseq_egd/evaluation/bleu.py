"""BLEU, 0-100, counted by sacrebleu and kept as a tally."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
from sacrebleu.metrics import BLEU

from fairseq_egd.evaluation.tally import Tally
from fairseq_egd.evaluation.tokens import mteval_tokens, tokens

_COUNTER = BLEU(tokenize="none", effective_order=True)  # only its counts are used


def bleu(
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    split: Callable[[str], list[str]] = tokens,
) -> Tally:
    """Corpus BLEU against one or more references a hypothesis. With `mteval_tokens` it is mteval-v13a's."""
    rows = (
        _counts(*(" ".join(split(text)) for text in (said, *wanted)))
        for said, wanted in zip(hypotheses, references, strict=True)
    )
    return Tally.of(rows, _formula)


def bleu_v11b(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Tally:
    """mteval-v11b's BLEU: brevity is judged against the shortest reference, and nothing is smoothed."""
    rows = bleu(hypotheses, references, mteval_tokens).rows
    for row, wanted in zip(rows, references, strict=True):
        row[1] = min(len(mteval_tokens(reference)) for reference in wanted)
    return Tally(rows, partial(_formula, smoothing="none"))


@lru_cache(maxsize=1 << 16)  # systems compared on one set often say the same
def _counts(hypothesis: str, *references: str) -> list[int]:
    found = _COUNTER.sentence_score(hypothesis, references)
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]


def _formula(sums: np.ndarray, smoothing: str = "exp") -> float:
    length, reference_length, *ngrams = sums.astype(int).tolist()
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, reference_length, smoothing).score
