import random
from collections import Counter

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.pdg import PseudoData

TRIPLES = (Triple("Ada Varn", "birth place", "Kelby"), Triple("Kelby", "river", "Arl"))
QUEUE = ["Ada", "Varn", "Kelby", "Kelby", "Arl"]


def test_pseudo_text_is_the_entities_in_order_with_a_fifth_noise_by_frequency():
    pdg, rng = PseudoData(["x x", "x y"]), random.Random(0)
    texts = [pdg.text_for(TRIPLES, rng).split() for _ in range(3000)]
    assert all([word for word in text if word not in "xy"] == QUEUE for text in texts)
    assert all(text[-1] == "Arl" for text in texts)
    counts = Counter(word for text in texts for word in text)
    assert (counts["x"] + counts["y"]) / counts.total() == pytest.approx(0.2, abs=0.01)
    assert counts["x"] / counts["y"] == pytest.approx(3, abs=0.4)


def test_pseudo_kb_keeps_a_fifth_of_the_words_in_order_and_is_three_fifths_noise():
    words = PseudoData(["x"]).kb_for(" ".join(map(str, range(20_000))), random.Random(0)).split()
    kept = [int(word) for word in words if word != "x"]
    assert kept == sorted(kept)
    assert len(kept) / 20_000 == pytest.approx(0.2, abs=0.01)
    assert words.count("x") / len(words) == pytest.approx(0.6, abs=0.02)


def test_a_text_without_spaces_is_thinned_by_character():
    pdg = PseudoData(["x"], keep=1, insert=0)
    assert pdg.kb_for("東京はTokyo", random.Random(0)) == "東 京 は Tokyo"


@pytest.mark.parametrize("rates", [{"alpha": 0}, {"insert": 1}, {"keep": 2}])
def test_impossible_rates_are_refused(rates):
    with pytest.raises(UserError, match="PDG rates"):
        PseudoData(["x"], **rates)
