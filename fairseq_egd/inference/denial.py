"""Which parts of an English text deny what they say. Training texts hardly ever do, so no model learns it."""

import re

from fairseq_egd.inference.claims import Claim
from fairseq_egd.inference.passage import Passage, overlap

# From a negation to the end of its clause.
_DENIAL = re.compile(
    r"(?P<word>\bnot(?! (?:only|just|until|far)\b)|\bnever|\bcannot|\bneither|\bnor|\bno longer|n['’]t)\b"
    r"(?:(?![,;:!?]|\.\s|\b(?:and|but|because|although|while|when|until|which|who)\b).)*",
    re.DOTALL,
)


def is_denied(claim: Claim, passage: Passage) -> bool:
    """Whether the later of the claim's two names stands in a negated clause."""
    ends = [mention for mention in (claim.head, claim.tail) if mention]
    # An unnamed value, such as `no`, is one that a negation states.
    return bool(claim.tail) and any(
        denial.end("word") <= max(ends).start < denial.end()
        and not any(overlap(denial.span("word"), end) for end in ends)
        for denial in _DENIAL.finditer(passage.text)
    )
