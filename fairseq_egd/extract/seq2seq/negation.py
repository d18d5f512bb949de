"""Which parts of an English text deny what they say. A seq2seq extractor never learns that."""

import re
from collections.abc import Sequence

from fairseq_egd.text.mentions import Span, overlap

# From a negation to the end of its clause.
_DENIAL = re.compile(
    r"(?P<word>\bnot(?! (?:only|just|until|far)\b)|\bnever|\bcannot|\bneither|\bnor|\bno longer|n['’]t)\b"
    r"(?:(?![,;:!?]|\.\s|\b(?:and|but|because|although|while|when|until|which|who)\b).)*",
    re.DOTALL,
)


def is_denied(ends: Sequence[Span], text: str) -> bool:
    """Whether the later of a fact's names stands in a negated clause."""
    return any(
        denial.end("word") <= max(ends)[0] < denial.end()
        and not any(overlap(denial.span("word"), end) for end in ends)
        for denial in _DENIAL.finditer(text)
    )
