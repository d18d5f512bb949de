"""Choosing between a flag's values, such as `family friendly` and `not family friendly`."""

from collections import defaultdict

import numpy as np

from fairseq_egd.extract.reading import Claim, Reading
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.sentences import split_sentences

REACH = 400  # characters around a subject that may word its flag


def with_one_value(reading: Reading, text: str, lexicon: Lexicon, language: str) -> Reading:
    """The reader soon learns whose flag a text gives, but needs many passes to learn which value.

    So the odds of all the values go to the one that grounding, its teacher, reads in the subject's passage.
    """
    rivals: dict[tuple[int, str], list[Claim]] = defaultdict(list)
    claims: list[Claim] = []
    for claim in reading.claims:
        flagged = claim.label[1] and claim.label[0] in lexicon.flags
        (rivals[claim.head, claim.label[0]] if flagged else claims).append(claim)
    openings = {start for start, _ in split_sentences(text, language)} if rivals else set()
    subjects = [claim for claim in reading.claims if claim.odds > 0 or claim.head_span[0] in openings]
    for (head, relation), some in rivals.items():
        best = max(some, key=lambda claim: claim.odds)
        start, others = best.head_span[0], {claim.head_span[0] for claim in subjects if claim.head != head}
        end = min([start + REACH, *(at for at in others if at > start)])
        # The words before a later subject are the earlier one's.
        opening = start if any(start - REACH < at < start for at in others) else max(0, start - REACH)
        if value := lexicon.flag_value(relation, text[opening:end]):
            odds = float(np.logaddexp.reduce([claim.odds for claim in some]))
            best = best._replace(label=(relation, value), odds=odds)
        claims.append(best)
    return reading._replace(claims=claims)
