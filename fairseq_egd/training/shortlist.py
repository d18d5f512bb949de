"""The tokens that a generator needs beside those of its input, so that decoding can skip the rest."""

from collections import Counter
from collections.abc import Iterable

from fairseq_egd.nn.batching import Example

MISSED = 0.002  # of the tokens that the texts do not take from their triples; the rarest go


def shortlist_for(examples: Iterable[Example]) -> list[int]:
    uses = Counter(token for source, target, _ in examples for token in set(target).difference(source))
    spare = MISSED * uses.total()
    # Tokens of one frequency stay or go together, so a small corpus keeps all of its own.
    for count, tokens in sorted(Counter(uses.values()).items()):
        if (spare := spare - count * tokens) < 0:
            return sorted(token for token, own in uses.items() if own >= count)
    return []
