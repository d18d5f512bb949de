"""From spans to the KB's names and value forms."""

import pytest

from fairseq_egd.extract.linking import Linker
from fairseq_egd.extract.reading import Claim, Entity, Reading
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.nn.reader import Settings
from fairseq_egd.pairing.grounding import Lexicon

KB = """
Vera Faro | birth place | Tartu, Estonia ; Castle (novel) | author | Vera Faro
Vera Faro | nationality | Norway ; Alba, Oregon | country | Utopia ; Alba, Georgia | country | Utopia
Alba, Georgia | part of | Georgia ; Alba, Oregon | twin | Oslo ; Oslo | area | 5.0 (square kilometres)
Scones | region | Paris, New York or Hong Kong ; Vera Faro | height | 170.0 (centimetres)
Vera Faro | born | 1950-03-04 ; Vera Faro | married | July 15, 1975 ; Bo | married | May 2, 1980
Vera Faro | founded | 1971 ; Oslo | population | 1,200,000 ; Oslo | floors | 4 ; Oslo | mass | 5.0 (kilograms)
Oslo | elevation (in metres) | 23.0 ; Bergen | elevation (in feet) | 50 ; Бунин, Иван | city | Москва
Bo | employer | Tarvo Clock Works ; Tea | region | Hong Kong or Macau
"""
INDEX = KBIndex([triple for line in KB.strip().splitlines() for triple in parse_list(line)])


def link(text, relation, **settings):
    """The text has its head and its tail in brackets."""
    before, head, middle, tail, _ = parts = text.replace("]", "[").split("[")
    spans = [
        (len(before), len(before + head)),
        (len(before + head + middle), len(before + head + middle + tail)),
    ]
    linker = Linker(INDEX, Lexicon(), Settings(aliases={"norwegian": {"Norway": 3}}, **settings), "en")
    claim = Claim(0, (relation, ""), 1, 0.0, *spans)
    (linked,) = linker.link(Reading([Entity([span], 0.0) for span in spans], [claim]), "".join(parts))
    return " | ".join(linked.triple)


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("[VERA FARO] was born in [Tartu].", "Vera Faro | birth place | Tartu, Estonia"),
        ("[Vera Faron] was born in [Tartu].", "Vera Faron | birth place | Tartu"),
        ("[Scones] come from [Paris].", "Scones | region | Paris"),
        ("[Bo] joined [Tarvo Works].", "Bo | employer | Tarvo Clock Works"),
        ("[Ada] joined [Tarvo Works].", "Ada | employer | Tarvo Works"),
        ("[Bo] joined [Clock Works].", "Bo | employer | Clock Works"),
        ("[Tea] comes from [Hong Kong].", "Tea | region | Hong Kong"),
        ("[Castle] is by [Bo Lind].", "Castle (novel) | author | Bo Lind"),
        ("[Bo] was born in [Castle].", "Bo | birth place | Castle"),
        ("[Bo] is [Norwegian].", "Bo | nationality | Norway"),
        ("[Bo] speaks [Norwegian].", "Bo | language | Norwegian"),
    ],
)
def test_a_mention_becomes_a_kb_name_only_if_it_is_that_entity(text, triple):
    assert link(text, triple.split(" | ")[1]) == triple


def test_names_inflect_only_where_the_texts_showed_that_they_do():
    text = "[Ивана Бунина] видели в [Москве]."
    assert link(text, "city", inflected=True) == "Бунин, Иван | city | Москва"
    assert link(text, "city") == "Ивана Бунина | city | Москве"


@pytest.mark.parametrize(
    ("written", "relation", "value"),
    [
        ("[8th of July, 1961]", "born", "1961-07-08"),
        ("[1961]-07-08", "born", "1961-07-08"),
        ("[03/04/1932], not 05/26/2018", "born", "1932-03-04"),
        ("[1961-07-08]", "married", "July 8, 1961"),
        ("[8 July 1961]", "founded", "1961"),
        ("[2.5] million", "population", "2,500,000"),
        ("[12] 400", "population", "12,400"),
        ("[twelve] floors", "floors", "12"),
        ("[164] cm", "height", "164.0 (centimetres)"),
        ("[164]", "height", "164.0 (centimetres)"),
        ("[1.64] m", "height", "1.64 (m)"),
        ("[64] kg", "height", "64.0 (kilograms)"),
        ("[-4] metres", "elevation (in metres)", "-4.0"),
        ("[4] metres below sea level", "elevation (in metres)", "-4.0"),
        ("[7] km2", "area", "7.0 (square kilometres)"),
        ("[4] miles", "elevation (in metres)", "4.0 (miles)"),
    ],
)
def test_a_value_takes_the_relations_form_and_keeps_its_meaning(written, relation, value):
    assert link(f"[Ada] has {written}.", relation) == f"Ada | {relation} | {value}"


def test_the_texts_unit_chooses_between_relations_that_name_one():
    assert link("[Ada] is [600] feet up.", "elevation (in metres)") == "Ada | elevation (in feet) | 600"


def test_of_two_namesakes_the_one_that_fits_the_text_serves_all_of_its_facts():
    text, spans = (
        "Alba, a town of Georgia in Utopia, is twinned with Bergen.",
        [(0, 4), (16, 23), (27, 33), (51, 57)],
    )
    claims = [
        Claim(0, (relation, ""), tail, 2.0, spans[0], spans[tail])
        for tail, relation in enumerate(["part of", "country", "twin"], 1)
    ]
    reading = Reading([Entity([span], 0.0) for span in spans], claims)
    linked = Linker(INDEX, Lexicon(), Settings(), "en").link(reading, text)
    assert [one.triple.head for one in linked] == ["Alba, Georgia"] * 3
