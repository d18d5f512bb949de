import math
import random

import numpy as np
import pytest
import sacrebleu
from pytest import approx

from fairseq_egd.evaluation.bleu import bleu, bleu_v11b
from fairseq_egd.evaluation.bootstrap import paired_bootstrap
from fairseq_egd.evaluation.breakdown import errors_by_relation, scores_by_size
from fairseq_egd.evaluation.matching import match
from fairseq_egd.evaluation.nist import nist
from fairseq_egd.evaluation.rouge import common_length, rouge_l
from fairseq_egd.evaluation.system import entry_tallies, round_trip_scores, score_answers
from fairseq_egd.evaluation.tally import Tally
from fairseq_egd.evaluation.text import Corpus, chrf
from fairseq_egd.evaluation.tokens import tokens
from fairseq_egd.kb.triples import Triple


def test_tokens_are_lower_cased_words_and_single_marks():
    assert " ".join(tokens("Jean-Luc's  ПУТЬ: 1.5!!")) == "jean - luc ' s путь : 1 . 5 ! !"


def test_common_length_equals_the_plain_table():
    rng = random.Random(0)
    for _ in range(200):
        first, second = (rng.choices("abcd", k=rng.randrange(80)) for _ in range(2))
        row = [0] * (len(second) + 1)
        for token in first:
            above, row = row, [0]
            for at, other in enumerate(second):
                row.append(above[at] + 1 if token == other else max(above[at + 1], row[at]))
        assert common_length(first, second) == row[-1]


def test_rouge_takes_precision_and_recall_each_from_its_best_reference():
    assert rouge_l("abcd", "ac") == approx(2.44 * 0.5 / (1 + 1.44 * 0.5))
    assert rouge_l("abcd", "ac", "abcdefgh") == approx(1)
    assert rouge_l([], ["a"]) == rouge_l(["a"], []) == 0


def test_bleu_and_chrf_equal_sacrebleu_with_uneven_references():
    rng = random.Random(0)

    def text(shortest):
        return " ".join(rng.choices(["an", "owl", "sat", "là", "."], k=rng.randrange(shortest, 14)))

    said = [text(0) for _ in range(60)]
    wanted = [[text(1) for _ in range(rng.randint(1, 3))] for _ in said]
    padded = [[(group + [None] * 2)[at] for group in wanted] for at in range(3)]
    assert "" in said
    assert bleu(said, wanted).score() == approx(sacrebleu.corpus_bleu(said, padded, tokenize="none").score)
    assert chrf(Corpus(said, wanted)) == approx(sacrebleu.corpus_chrf(said, padded, word_order=2).score)


def test_v11b_judges_brevity_by_the_shortest_reference_and_does_not_smooth():
    said, wanted = ["a b c d e"], [["a b c d e f", "a b"]]
    assert bleu(said, wanted).score() == approx(100 * math.exp(1 - 6 / 5))
    assert bleu_v11b(said, wanted).score() == approx(100)
    assert bleu_v11b(["a b c x"], wanted).score() == 0 < bleu(["a b c x"], wanted).score()


@pytest.mark.parametrize(
    ("said", "wanted", "expected"),
    [
        ("a b a c", ["a b a c"], (1 + 2 + 1 + 2) / 4 + (1 + 0 + 1) / 3),
        ("a b", ["a b c"], math.log2(3) / 2),  # two thirds of the length halves the score
        ("a a", ["a b", "A c"], 1 / 2),  # clipped by one reference, not by their sum
        ("", ["a b"], 0),
    ],
)
def test_nist_by_hand(said, wanted, expected):
    assert nist([said], [wanted]).score() == approx(expected)


def test_only_whole_triples_match_and_repeats_count_once():
    stated = Triple("St. Louis", "part of", "Missouri")
    rotated, shifted = Triple(*stated[::-1]), Triple("St. Louis part", "of", "Missouri")
    same = Triple("st . louis", "Part of", "missouri")
    assert match((rotated, shifted), (stated,)) == ((), (rotated, shifted), (stated,))
    assert match((same, same), (stated,)) == ((same,), (), ())


def test_a_system_by_hand(answers):
    scores = score_answers(answers, "people", java=False)
    # In the paper protocol, the first description also faces the text with which it shares only 3 tokens.
    paper = 100 * math.exp(1 - 20 / 19) * (15 / 19 * 10 / 16 * 8 / 13 * 6 / 10) ** 0.25
    expected = {"bleu": 100, "bleu_paper": paper, "precision": 4 / 5, "recall": 4 / 5, "f1": 4 / 5}
    expected |= {"precision_paper": 2.5 / 3, "recall_paper": 2.5 / 3, "f1_paper": (1 + 2 / 3 + 2 / 3) / 3}
    assert scores.pop("signature").startswith("data:people|split:all|refs:")
    expected |= {"entries": 2, "texts": 3, "skipped": 0}
    assert {name: scores[name] for name in expected} == approx(expected)


def test_round_trips(answers):
    both, one = answers[0].extractions
    scores = round_trip_scores([both], [one], ["A b c d e"], ["a b c d"])
    assert scores == approx({"round_trip_f1": 2 / 3, "round_trip_bleu": 100 * math.exp(1 - 5 / 4)})


def test_breakdowns(answers):
    by_size = scores_by_size(answers)
    assert {size: scores["f1"] for size, scores in by_size.items()} == approx({1: 2 / 3, 2: 6 / 7})
    assert errors_by_relation(answers) == {
        "birth place": (2, 0, 0),
        "job": (2, 1, 1),
        "population": (1, 0, 0),
    }


def test_the_texts_of_an_entry_are_resampled_together(answers):
    assert {len(tally.rows) for tally in entry_tallies(answers).values()} == {2}


def test_bootstrap_is_paired_and_agrees_with_the_normal_interval():
    rng = np.random.default_rng(0)
    baseline, gain = rng.normal(0, 50, 400), rng.normal(1, 2, 400)
    found = paired_bootstrap(Tally.mean(baseline + gain), Tally.mean(baseline))
    margin = 1.96 * gain.std() / 20
    assert found == approx((gain.mean(), gain.mean() - margin, gain.mean() + margin), abs=0.03)
