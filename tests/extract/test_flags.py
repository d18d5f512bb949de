import math

import pytest

from fairseq_egd.extract.flags import with_one_value
from fairseq_egd.extract.reading import Claim, Reading
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.grounding.lexicon import flag_topic

LEXICON = Lexicon(
    wordings={
        flag_topic("dog friendly", "yes"): {"friendly": 3.0},
        flag_topic("dog friendly", "no"): {"friendly": 3.0, "not": 3.0},
    },
    flags={"dog friendly": {"yes": 1.0, "no": 2.0}},
)


def test_each_subject_gets_the_value_that_its_own_words_give_with_the_odds_of_both():
    text = "Mill is not dog friendly. Oak is dog friendly."
    claims = [
        Claim(head, ("dog friendly", value), head, odds, span, span)
        for head, span in enumerate([(0, 4), (26, 29)])
        for value, odds in [("yes", -0.1), ("no", -0.5)]
    ]
    first, second = with_one_value(Reading([], claims), text, LEXICON, "en").claims
    assert (first.label[1], second.label[1]) == ("no", "yes")
    assert first.odds == pytest.approx(math.log(math.exp(-0.1) + math.exp(-0.5)))
