import random

import pytest

from fairseq_egd.pairing.grounding.masks import PER_NAT, PLACE, pack, packable, positions, weaken, window
from fairseq_egd.text.words import spans_of, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ícolo e BENGO", "icolo e bengo"),
        ("the U.S.A. and T. S. Eliot", "the usa and ts eliot"),
        ("1,202.50 or 1.202,5 or 1.2025e3", "1202.5 or 1202.5 or 1202.5"),
        ("3,5 kg, 007, .25, 34.0, 9.8kg", "3.5 kg 7 0.25 34 9.8 kg"),
        ("505, 575", "505 575"),
        ("-6 in 1927-07-23", "-6 in 1927 7 23"),
        ("23.07.1927 or 1927.07.23, the 23rd", "23 7 1927 or 1927 7 23 the 23"),
        ("version 1.2.3", "version 1.2.3"),
        ("٢٠٢٠ １２", "2020 12"),
        ("Ёлка в Москве", "елка в москве"),
        ("東京タワーは333m", "東 京 タ ワ ー は 333 m"),
        ("भारत की", "भारत की"),
    ],
)
def test_words_are_folded(text, words):
    assert words_of(text) == tuple(words.split())


def test_any_text_has_one_span_for_each_word():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices("aAeEßİ019٢.,-− (東กั\u0301ﷺ²ͺ", k=rng.randint(0, 12)))
        words, spans = words_of(text), spans_of(text)
        assert len(words) == len(spans) and all(words)
        assert all(end <= start for (_, end), (start, _) in zip(spans, spans[1:], strict=False))


def test_masks_agree_with_plain_arithmetic():
    rng = random.Random(0)
    for _ in range(100):
        one, other = ([rng.randint(0, 8) for _ in range(20)] for _ in range(2))
        first, second = pack(map(packable, one)), pack(map(packable, other))
        assert (first | second).bit_count() == PER_NAT * sum(map(max, one, other))
        assert weaken(first, 2 * PER_NAT).bit_count() == PER_NAT * sum(max(0, nats - 2) for nats in one)
        at = rng.randrange(20)
        assert list(positions(PLACE[at] | PLACE[25])) == [at, 25]
        assert (first & window(PLACE[at], 3, 1)).bit_count() == PER_NAT * sum(one[max(0, at - 3) : at + 2])
