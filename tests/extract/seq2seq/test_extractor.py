"""A model without a reader, whose extractor writes what the test tells it to."""

import pytest

from fairseq_egd.extract.results import MIN_CONFIDENCE
from fairseq_egd.extract.seq2seq.extractor import Seq2SeqExtractor
from fairseq_egd.formats.list_lines import format_list

WORKS, BORN = "Ada Lind | employer | Oslo Mills", "Ada Lind | birth place | Tartu, Estonia"
HEIGHT, DATE = "Ada Lind | height | 170.0 (centimetres)", "Ada Lind | birth date | 1950-03-04"


@pytest.fixture
def facts(knowledge, scripted):
    def run(text, says, least=MIN_CONFIDENCE):
        beam_reader = scripted(says if callable(says) else lambda _: says)
        (found,) = Seq2SeqExtractor(beam_reader, *knowledge, "en", size=2, words=7).extract([text])
        return [fact for fact in found if fact.confidence >= least]

    return run


def typed(facts):
    return format_list(tuple(fact.triple for fact in facts))


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("Ada Lind was born in Port Ellen.", BORN, ""),
        ("Ada Lind works for Oslo Docks.", WORKS, "Ada Lind | employer | Oslo Docks"),
        ("Иван Бунин works for Oslo Mills.", WORKS, ""),
        ("Ada Lind is 1,640 cm tall.", HEIGHT, "Ada Lind | height | 1640.0 (centimetres)"),
        ("Ada Lind is 64.5 inches tall.", HEIGHT, "Ada Lind | height | 64.5 (inches)"),
        ("Ada Lind was born on the 8th of July, 1961.", DATE, "Ada Lind | birth date | 1961-07-08"),
    ],
)
def test_the_text_wins_over_a_recited_fact(facts, text, read, expected):
    assert typed(facts(text, [read])) == expected


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("Ada Lind was born in Tartu.", "Ada Lind | birth place | Tartu", BORN),
        ("Ada Lind works for Oslo Mills.", "Ada Lnd | employer | Oslo Mill", WORKS),
        (
            "Zofia Wrzos works for Oslo Mills.",
            "Zofa Wros | employer | Oslo Mills",
            "Zofia Wrzos | employer | Oslo Mills",
        ),
        (
            "Zofia Wrzos works for Oslo Mills.",
            "Zofia | employer | Oslo Mills",
            "Zofia Wrzos | employer | Oslo Mills",
        ),
    ],
)
def test_near_misses_snap_to_the_kb_or_the_text(facts, text, read, expected):
    assert typed(facts(text, [read])) == expected


@pytest.mark.parametrize(
    ("written", "tail"),
    [
        ("164 centimeters", "164.0 (centimetres)"),
        ("164", "164.0 (centimetres)"),
        ("1.64 metres", "1.64 (metres)"),
        ("1.64 m", "1.64 (m)"),
        ("164 kg", "164.0 (kilograms)"),
        ("164 kilometres", "164.0 (kilometres)"),
        ("164 cm per year", "164.0 (cm per year)"),
        ("1640000", "1640000.0"),
    ],
)
def test_a_number_never_gets_another_unit_than_the_text_means(facts, written, tail):
    assert [fact.triple.tail for fact in facts(f"Ada Lind is as tall as {written}.", [HEIGHT])] == [tail]


def test_a_year_is_no_part_of_a_name_whose_like_have_no_numbers(facts):
    found = facts("In 1998 Zofia Wrzos works for Oslo Mills.", ["Zofia Wrzos | employer | Oslo Mills"])
    assert typed(found) == "Zofia Wrzos | employer | Oslo Mills"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Lind was not born in Tartu.", ""),
        ("Tartu isn't where Ada Lind was born.", ""),
        ("Ada Lind was not born in Tartu but works for Oslo Mills.", WORKS),
        ("Ada Lind was not only born in Tartu.", BORN),
    ],
)
def test_what_a_text_denies_is_not_extracted(facts, text, expected):
    assert typed(facts(text, [f"{BORN} ; {WORKS}"])) == expected


def test_unsupported_triples_and_unknown_relations_are_never_given(facts):
    read = f"{WORKS} ; {DATE} ; Ada Lind | favourite colour | Oslo Mills ; {WORKS}"
    assert typed(facts("Ada Lind works for Oslo Mills.", [read])) == WORKS
    assert facts("the kettle is whistling", [read], least=0) == []


def test_the_kb_supplies_no_fact_that_the_extractor_did_not_write(facts):
    assert typed(facts("Ada Lind works for Oslo Mills and changed trains in Tartu.", [WORKS])) == WORKS


def test_a_slot_value_needs_no_span(facts):
    (fact,) = facts("Bo Rask is not retired.", ["Bo Rask | retired | no"])
    assert (fact.triple.tail, fact.head_span, fact.tail_span) == ("no", (0, 7), None)


def test_the_beam_shares_out_confidence(facts):
    found = facts(
        "Bo Rask was born in Oslo.", ["Bo Rask | birth place | Oslo", "Bo Rask | city | Oslo"], least=0
    )
    confidence = {fact.triple.relation: fact.confidence for fact in found}
    assert 1 > confidence["birth place"] > MIN_CONFIDENCE > confidence["city"] > 0


def test_documents_are_split_with_spans_into_the_original(facts):
    text = "Thanks.\r\n\r\nAda  Lind works\nfor Oslo Mills.  She was born in Tartu. So long. Goodbye."
    says = {
        "Ada Lind works for Oslo Mills.": [WORKS],
        "She was born in Tartu.": ["Bo Rask | birth place | Tartu"],
    }
    found = facts(text, lambda sentence: says.get(sentence, []))
    assert typed(found) == f"{WORKS} ; {BORN}"
    spans = [(text[slice(*fact.head_span)], text[slice(*fact.tail_span)]) for fact in found]
    assert spans == [("Ada  Lind", "Oslo Mills"), ("Ada  Lind", "Tartu")]
