import random

import pytest

from fairseq_egd.kb.triples import Triple, clean_entity, clean_relation, clean_text, readable
from fairseq_egd.nn.subwords import EOS, HEAD, RELATION, TAIL, UNK, Subwords, train_subwords


@pytest.fixture(scope="module")
def subwords():
    return Subwords(train_subwords(["Alan Bean was born in Wheeler, Texas.", "birth place <h> a b"] * 5, 330))


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        (
            ("Abilene,_Texas", "birthPlace", '"8820.0"(minutes)'),
            ("Abilene, Texas", "birth place", "8820.0 (minutes)"),
        ),
        (("Cafe\u0301", "местоРождения", '"Aarhus"@en'), ("Café", "место рождения", "Aarhus")),
        (("_", "ICAO_Location", '"1.5"^^xsd:double'), ("_", "icao location", "1.5")),
        (
            ("<http://e/S%C3%A3o_Paulo>", "<http://e/o#areaKm>", "<http://a.org/>"),
            ("São Paulo", "area km", "http://a.org/"),
        ),
        (("<h>", "site", "http://a.org/b"), ("<h>", "site", "http://a.org/b")),
    ],
)
def test_readable_names(spelled, expected):
    assert readable(Triple(*spelled), {}) == expected


def test_cleaning_twice_changes_nothing_and_never_empties_a_name(awkward_name):
    rng = random.Random(1)
    for _ in range(3000):
        name = awkward_name(rng) + rng.choice(["", "", "aB", "\u0301", '"\u0301'])
        for clean in clean_text, clean_entity, clean_relation:
            assert clean(name) == clean(clean(name)) != "", (clean.__name__, name)


def test_any_readable_list_survives_linearising(subwords, awkward_name):
    rng = random.Random(2)
    for _ in range(500):
        names = [awkward_name(rng) + rng.choice(["", "", "", "▁x"]) for _ in range(3)]
        triples = tuple(readable(Triple(*rng.choices(names, k=3)), {}) for _ in range(rng.randint(0, 4)))
        (tokens,) = subwords.encode_lists([triples])
        assert subwords.decode_list(tokens) == triples
        assert tokens.count(TAIL) == len(triples) and UNK not in tokens


def test_any_clean_text_survives_encoding(subwords, awkward_name):
    rng = random.Random(3)
    texts = [clean_text(awkward_name(rng) + awkward_name(rng)) for _ in range(500)]
    assert [subwords.decode_text(tokens) for tokens in subwords.encode_texts(texts)] == texts


def test_spans_cover_any_token_sequence(subwords):
    rng = random.Random(4)
    word = subwords.encode_texts(["a"])[0][0]
    whole = 0
    for _ in range(2000):
        tokens = [*rng.choices([HEAD, RELATION, TAIL, word, word, word], k=rng.randint(0, 14)), EOS]
        spans = subwords.triple_spans(tokens)
        assert [at for span in spans for at in range(span.start, span.stop)] == list(range(len(tokens)))
        assert all(all(span.triple) for span in spans if span.triple)
        whole += sum(span.triple is not None for span in spans)
    assert whole
