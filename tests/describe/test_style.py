import random
import re
from types import SimpleNamespace

from fairseq_egd.describe.places import tiers
from fairseq_egd.describe.style import Style
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Pair
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.training.planned_examples import PlannedExamples
from fairseq_egd.training.style import learn_style

LEXICON = Lexicon(wordings={"birth date": {"born": 4.0}, "employer": {"works": 4.0}})
PAIRS = [
    Pair(
        parse_list(
            f"{name} | employer | {firm} ; {name} | birth date | 195{at}-03-1{at} ; "
            f"{name} | nationality | Swedish ; {name} | occupation | Singer"
        ),
        f"{name} was born on 1{at} March 195{at}, to great joy. She works for the {firm} (a rich firm). "
        f"Times were hard. {name} is a Swedish singer.",
    )
    for at, (name, firm) in enumerate(
        [("Ada Lind", "Oslo Company"), ("Eva Rask", "Tarvo Company"), ("Mia Holt", "Kelby Company")]
    )
]
LABELLER = Labeller(KBIndex([triple for pair in PAIRS for triple in pair.triples]), LEXICON, "en")
CORPUS = list(map(LABELLER.label_pair, PAIRS))
STYLE = learn_style(CORPUS, LEXICON, "en")


def test_names_and_dates_are_written_as_the_texts_write_them():
    assert (STYLE.written("2001-11-05"), STYLE.written("Singer")) == ("5 November 2001", "singer")
    assert STYLE.takes_article("Marwick Company") and not STYLE.takes_article("Bo Rask")


def test_phrases_and_habits_come_from_the_texts():
    assert STYLE.phrases == {
        "birth date": ["{head} was born on {tail}"],
        "occupation": ["{head} is a {tail}"],
    }
    assert STYLE.habit("birth date").place < STYLE.habit("employer").place < STYLE.habit("occupation").place
    assert STYLE.habit("employer").personal


def test_a_style_stored_with_fewer_fields_is_still_read():
    style = Style.from_json('{"habits": {"country": [9, 9, 0.7, null, false]}}', "en")
    assert style.habit("country").texts == 9 and not style.habit("country").widest


def test_the_generator_learns_neither_unstated_parts_nor_gender():
    corpus = SimpleNamespace(train=CORPUS, lexicon=LEXICON, kb=LABELLER.kb, labeller=LABELLER)
    examples = PlannedExamples(corpus, STYLE)
    triples, text, weight = examples.with_names(PAIRS[0], random.Random(1))
    assert text == (
        "Ada Lind was born on 10 March 1950. Ada Lind works for the Oslo Company. "
        "Ada Lind is a Swedish singer."
    )
    assert (triples[0].tail, weight) == ("10 March 1950", 1)
    marked = examples.with_slots(PAIRS[0], 0, random.Random(1)).text
    assert re.sub("[\1-\10]", lambda mark: f" {ord(mark[0])}", marked) == (
        " 1 was born on 2. 1 works for the 3. 1 is a 4 5."
    )


def test_the_texts_show_which_of_two_places_is_the_wider():
    pairs = [
        Pair(parse_list(f"{name} | home | Ohio ; {name} | home | {town}"), f"{name} lives in {town}, Ohio.")
        for name, town in [("Ada Lind", "Kelby"), ("Eva Rask", "Tarvo"), ("Mia Holt", "Marwick")]
    ]
    style = learn_style(list(map(LABELLER.label_pair, pairs)), LEXICON, "en")
    assert tiers(parse_list("Bo | home | Ohio ; Bo | home | Dunby"), style) == [["Dunby"], ["Ohio"]]
