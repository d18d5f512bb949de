import pytest

from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.grounding import Lexicon

LEXICON = Lexicon(
    aliases={"United States": ["us"], "World War II": ["world war"]},
    wordings={"birth place": {"born": 3.0, "native": 2.0, "in": 0.5}},
    fillers=dict.fromkeys(["the", "a", "of", "in", "at", "and", "was", "is"], 0.0),
    endings=[">s", "а>е"],
)


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("Abel Hernández", "So ABEL HERNANDEZ plays.", "ABEL HERNANDEZ"),
        ("Tyrol (state)", "He is from Tyrol.", "Tyrol"),
        ("Tyrol (state)", "He is from Tyrol (state).", "Tyrol (state)"),
        ("Albany, Oregon", "Albany is a city.", "Albany"),
        ("Albany, Oregon", "Albany, Linn County, is in Oregon.", "Albany"),
        ("A.F.C. Fylde", "AFC Fylde won.", "AFC Fylde"),
        ("Al Asad Airbase", "at Al Asad air base", "Al Asad air base"),
        ("University of Texas at Austin", "University of Texas in Austin", "University of Texas in Austin"),
        ("The Velvet Underground", "like Velvet Underground", "Velvet Underground"),
        ("Cookie", "two cookies", "cookies"),
        ("Москва", "Он живёт в Москве.", "Москве"),
        ("東京", "私は東京に住む", "東京"),
        ("United States", "in the U.S. today", "U.S"),
        ("World War II", "the World War ended", "World War"),
        ("1927-07-23", "born July 23rd, 1927.", "July 23rd, 1927"),
        ("1927-07-23", "on the 23rd of July 1927", "23rd of July 1927"),
        ("1927-07-23", "am 23.07.1927", "23.07.1927"),
        ("1927-07-23", "1927年7月23日", "1927年7月23"),
        ("8820.0 (minutes)", "for 8,820 min", "8,820"),
        ("1234567", "1 234 567 человек", "1 234 567"),
        ("18.0 g", "18 grams", "18"),
        ("?", "the film ? of 2011", "?"),
    ],
)
def test_finds_a_name_as_texts_write_it(name, text, written):
    mention = LEXICON.find(name, text)
    assert text[mention.start : mention.end] == written
    assert 0 < mention.score <= 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Alan Bean", "Alan Shepard ate a bean."),
        ("Alan Bean", "Alan Beanstalk"),
        ("India", "Indiana"),
        ("Austria", "Australia"),
        ("Apollo 11", "Apollo 12 flew 11 days"),
        ("Serie A", "Serie B"),
        ("Albany, Oregon", "Albany, Georgia"),
        ("rice, eggs", "rice"),
        ("(19255) 1994 VK8", "(19256) 1994 VK8"),
        ("United States", "tell us"),
        ("World War II", "in World War I"),
        ("1927-07-23", "July 24, 1927"),
        ("1927-07-23", "23 June 1927"),
        ("1927-07-23", "July 1927"),
        ("2005-11-03", "2005-03-11"),
        ("3", "3.5 or 13 or 3,000"),
        ("12", "1 2"),
        ("6", "it was -6 outside"),
        ("8820.0 (minutes)", "882 minutes"),
        ("1202", "1.202"),
        ("", "anything"),
        ("Alan Bean", ""),
    ],
)
def test_another_name_or_number_does_not_match(name, text):
    assert LEXICON.find(name, text) is None


def test_the_fullest_mention_is_the_best():
    text = "Albany is small. Albany, Oregon is green."
    assert LEXICON.find_all("Albany, Oregon", text) == [(0, 6, 0.8), (17, 31, 1.0)]
    assert LEXICON.find("Albany, Oregon", text) == (17, 31, 1.0)


def test_a_relation_has_its_learned_words_or_those_of_its_name():
    assert "born" in LEXICON.words_for("birth place") and "died" not in LEXICON.words_for("birth place")
    assert LEXICON.words_for("never seen") == {"never", "seen"}


def test_unexplained_words_are_those_with_content_that_no_triple_states():
    triples = [Triple("Alan Bean", "birth place", "Wheeler, Texas")]
    assert LEXICON.unexplained(triples, "Alan Bean was born in Wheeler. Bean is a native of Texas.") == []
    assert LEXICON.unexplained(triples, "Alan Bean, a Painter, was born in Wheeler in 1932.") == [
        "Painter",
        "1932",
    ]


def test_survives_storage():
    assert Lexicon.from_json(LEXICON.to_json()) == LEXICON


def test_wording_grows_with_the_evidence():
    assert LEXICON.wording("birth place", "He died there.") == 0
    assert LEXICON.wording("birth place", "He was born in Rome.") == pytest.approx(0.583, abs=0.001)
    assert LEXICON.wording("never seen", "It was never seen.") > 0.8
