"""Learning a subword vocabulary of the size that suits the corpora."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import ceil, sqrt

from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.subwords import TAIL, Subwords, train_subwords

FIXED_PIECES = TAIL + 1 + 256 + 1  # markers, bytes and the word boundary
MAX_MERGES = 16_000
SAMPLED = 200_000  # texts, and triples, that the vocabulary is learned from
LINE = 1000  # characters; SentencePiece ignores lines over 4,192 bytes
MERGES_A_ROOT = 1.8  # of the characters; vocabularies grow about so with a corpus
COVERED = 0.9999  # of the characters; more than SentencePiece gives a piece


def learn_subwords(
    texts: Sequence[str], triples: Sequence[Triple], size: int | None, rng: random.Random
) -> Subwords:
    """Learn `size` pieces, or by default the alphabet plus a number that grows with the corpus."""
    merges = min(MAX_MERGES, round(MERGES_A_ROOT * sqrt(sum(map(len, texts)))))
    texts, triples = (
        rng.sample(texts, min(len(texts), SAMPLED)),
        rng.sample(triples, min(len(triples), SAMPLED)),
    )
    # A relation is seen about as often in training as the texts state it, however small the KB is.
    repeats = ceil(len(texts) / len(triples))
    names = [name for head, relation, tail in triples for name in (head, tail, *[relation] * repeats)]
    lines = [text[at : at + LINE] for text in (*texts, *names) for at in range(0, len(text), LINE)]
    smallest = FIXED_PIECES + _alphabet_size(lines)
    if size is not None and size < smallest:
        raise UserError(f"--vocab-size {size} cannot hold this corpus's characters; give at least {smallest}")
    return Subwords(train_subwords(lines, size or smallest + merges))


def _alphabet_size(lines: Sequence[str]) -> int:
    """A bound on the characters that get a piece each; SentencePiece spells the rarest in bytes."""
    counts = sorted(Counter("".join(lines)).values(), reverse=True)
    covered = COVERED * sum(counts)
    return 1 + sum(total < covered for total in accumulate(counts))
