"""The describer, with a generator and an extractor that say what they are told to."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.describer import Describer, Request
from fairseq_egd.describe.phrasebook import Phrasebook
from fairseq_egd.describe.style import Habit, Style
from fairseq_egd.describe.writer import Draft
from fairseq_egd.formats.list_lines import format_list, parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.subwords import Subwords, train_subwords
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller

WORKS, BORN = "Ada Lind | employer | Oslo Mills", "Ada Lind | birth place | Bergen"
BOTH, GOOD = f"{WORKS} ; {BORN}", "Ada Lind was born in Bergen and works for Oslo Mills."
KB = KBIndex(parse_list(f"{BOTH} ; Bo Rask | height | 182.5 (centimetres) ; Bo Rask | occupation | actor"))
WORDS = {"birth place": "born", "employer": "works", "height": "tall", "occupation": "profession"}
LEXICON = Lexicon(wordings={relation: {word: 4.0} for relation, word in WORDS.items()})
STYLE = Style(
    habits=dict.fromkeys(WORDS, Habit(texts=50)),
    phrases={"employer": ["{head} knows {tail}", "{head} works for {tail}"]},
    leads={
        "birth place": {"^in": 1.0, "born": 1.0},
        "employer": {"^for": 0.8, "^in": 0.2, "works": 1.0},
    },
)
SUBWORDS = Subwords(train_subwords([GOOD] * 20, 400))


def believes(one):
    return dict.fromkeys(one.facts, 0.9 * ("knows" not in one.text))


def describe(line, says, reads=believes, given=None, fast=False, style=STYLE, size=3, is_person=None):
    def write(lists, how, retries=()):
        beams = (says(t) if callable(says) else says.get(format_list(t), []) for t in lists)
        return [
            [Draft(Labelled(text, (), t), 0) for text in beam] for t, beam in zip(lists, beams, strict=True)
        ]

    checker = Checker(Labeller(KB, LEXICON, "en"), lambda texts: list(map(reads, texts)), style)
    writer = SimpleNamespace(write=write, subwords=SUBWORDS, planned=False)
    describer = Describer(
        writer,
        checker,
        Phrasebook(style, KB, checker, given or {}),
        style,
        Search(5),
        size,
        is_person=is_person,
    )
    ((text, statuses),) = describer.describe([Request(parse_list(line))], fast)
    return text, list(statuses.values())


@pytest.mark.parametrize(
    "faulty",
    [
        "Ada Lind works for Oslo Mills.",
        "Ada Lind was born in Bergen in 1987 and works for Oslo Mills.",
        "Ada Lind was born in Bergen, Norway and works for Oslo Mills.",
        "Ada Lind was born in Bergen and reluctantly works for Oslo Mills.",
        "Ada Lind was born in Bergen and works for works for Oslo Mills.",
        "Ada Lind was born in Bergen in Ada Lind and Ada Lind works for Oslo Mills.",
        "Ada Lind was born in Oslo Mills and works in Bergen.",
        "Ada Lind was born in Bergen. She works for Oslo Mills.",
        "Ada Lind was born in Bergen and works for Oslo Mills and.",
        "Ada Lind works for Oslo Mills which was born in Bergen.",
        "Ada Lind was born in Bergan and works for Oslo Mills.",
        "Ada Lind was born in Bergen Heights and works for Oslo Mills.",
        "Ada Lind was born in Bergen and never works for Oslo Mills.",
        "Ada Lind was born in Bergen\ufffd and works for Oslo Mills.",
        "Ada Lind was born in Bergen 建 and works for Oslo Mills.",
        "",
    ],
)
def test_a_faulty_draft_is_passed_over_even_if_the_extractor_believes_it(faulty):
    assert describe(BOTH, {BOTH: [faulty, GOOD]}) == (GOOD, ["verified", "verified"])


@pytest.mark.parametrize(
    "misread",
    [
        {},
        {("Ada Lind", "employer", "Oslo Mills"): 0.3, ("Oslo Mills", "employer", "Ada Lind"): 0.4},
        {("Ada Lind", "employer", "Oslo Mills"): 0.3, ("Ada Lind", "birth place", "Oslo Mills"): 0.9},
        {("Ada Lind", "employer", "Oslo Mills"): 0.9, ("Oslo Mills", "birth place", "Ada Lind"): 0.9},
    ],
    ids=["unread", "reversed", "another relation", "a further fact"],
)
def test_a_draft_that_the_extractor_reads_otherwise_is_never_printed(misread):
    def reads(one):
        return {Triple(*t): p for t, p in misread.items()} if "works in" in one.text else believes(one)

    said = describe(WORKS, {WORKS: ["Ada Lind works in Oslo Mills."]}, reads)
    assert said == ("Ada Lind works for Oslo Mills.", ["fallback"])


def test_a_learned_phrase_that_the_extractor_does_not_confirm_gives_way_to_the_name():
    assert describe(WORKS, {}, lambda one: {})[0] == "The employer of Ada Lind is Oslo Mills."


@pytest.mark.parametrize(
    ("tail", "written", "passes"),
    [
        ("1.64 (metres)", "1.64 m", True),
        ("1.64 (metres)", "1.64 centimetres", False),
        ("1.64", "1.64 centimetres", False),
        ("1.64 (metres)", "-1.64 metres", False),
    ],
)
def test_a_number_keeps_its_unit_and_sign(tail, written, passes):
    line = f"Bo Rask | height | {tail}"
    said = describe(line, {line: [f"Bo Rask is {written} tall."]})
    assert said[1] == ["verified" if passes else "fallback"]


def test_articles_and_full_stops_follow_the_names():
    line = "Jon Varga | occupation | engineer"
    assert describe(line, {line: ["Jon Varga is a engineer"]}) == ("Jon Varga is an engineer.", ["verified"])


def test_what_the_best_draft_does_not_state_is_said_apart():
    def reads(one):
        return {fact: 0.9 for fact in one.facts if fact.relation == "employer"}

    said = describe(BOTH, {BOTH: [GOOD], WORKS: ["Ada Lind works for Oslo Mills."]}, reads)
    assert said == ("Ada Lind works for Oslo Mills and was born in Bergen.", ["verified", "fallback"])


@pytest.mark.parametrize(
    ("facts", "draft", "text"),
    [
        ("county | Fylke, country | Norway", "X is in Norway, Fylke.", "X is in Fylke, Norway."),
        (
            "map | Tarvo Province, map | Kelby",
            "X is in Tarvo Province, in Kelby.",
            "X is in Kelby, Tarvo Province.",
        ),
        ("map | Tarvo, map | Kelby", "X is in Tarvo, in Kelby.", "X is in Tarvo and Kelby."),
        ("map | Wales, map | Kelby", "X is in Wales, Kelby.", "X is in Kelby, Wales."),
        ("country | Norway, map | Norway", "X is in Norway.", "X is in Norway."),
        ("country | United States", "X is in United States.", "X is in the United States."),
        ("type | avenue", "X is avenue.", "X is an avenue."),
        ("type | flowering plants", "X is a flowering plants.", "X is a flowering plant."),
        (
            "type | town, population | 180",
            "X is a town. At the recent census, its population was 180.",
            "X is a town. Its population is 180.",
        ),
    ],
)
def test_a_draft_is_mended_where_that_needs_no_new_claim(facts, draft, text, places):
    line = " ; ".join(f"X | {fact}" for fact in facts.split(", "))
    said, statuses = describe(line, lambda _: [draft], style=places)
    assert (said, set(statuses)) == (text, {"verified"})


@pytest.mark.parametrize(
    ("facts", "text"),
    [
        ("country | Norway, county | Fylke, type | town", "X is a town in Fylke, Norway."),
        ("country | Italian, type | label", "X is an Italian label."),
        ("type | town, mayor | Bo", "X is a town. Its mayor is Bo."),
        ("county | Fylke, spouse | Bo", "X is from Fylke. The spouse of X is Bo."),
        ("county | Fylke, mayor | Bo", "X is in Fylke. The mayor of X is Bo."),
    ],
)
def test_phrases_say_where_a_thing_is_as_the_texts_do(facts, text, places):
    assert describe(" ; ".join(f"X | {fact}" for fact in facts.split(", ")), {}, style=places)[0] == text


def test_a_triple_that_every_draft_garbles_is_said_apart():
    says = {BOTH: [GOOD.replace("Bergen", "Bergan")], WORKS: ["Ada Lind works for Oslo Mills."]}
    assert describe(BOTH, says)[1] == ["verified", "fallback"]


@pytest.mark.parametrize("fast", [False, True])
def test_a_given_phrase_wins_over_a_good_draft(fast):
    says = {BOTH: [GOOD], BORN: ["Ada Lind was born in Bergen."]}
    text, _ = describe(BOTH, says, given={"employer": "{tail} employs {head}"}, fast=fast)
    assert text == "Ada Lind was born in Bergen. Oslo Mills employs Ada Lind."


def test_fifty_triples_are_each_stated_once():
    def says(triples):
        assert len(triples) <= 3
        return [f"Bo Rask works for {' and '.join(tail for *_, tail in triples)}."]

    text, statuses = describe(" ; ".join(f"Bo Rask | employer | Mill {n}" for n in range(100, 150)), says)
    assert [text.count(f"Mill {n}") for n in range(100, 150)] == [1] * 50 and statuses == ["verified"] * 50


@pytest.mark.parametrize(
    ("line", "draft", "text"),
    [
        ("Mount Tarvo | county | Fylke", "The Mount Tarvo is in Fylke.", "Mount Tarvo is in Fylke."),
        ("X | county | Fylke", "X was located in Fylke.", "X is located in Fylke."),
        ("X | county | Canton of Uri", "X is in Canton of Uri.", "X is in the Canton of Uri."),
        (
            "X | county | Fylke ; X | population | 180",
            "X is in Fylke. X has a population of 180.",
            "X is in Fylke and has a population of 180.",
        ),
    ],
)
def test_a_passing_draft_gets_its_articles_its_tense_and_one_subject(line, draft, text, places):
    leads = places.leads | {"population": {"^of": 1.0, "population": 1.0}}
    said, statuses = describe(line, lambda _: [draft], style=replace(places, leads=leads))
    assert (said, set(statuses)) == (text, {"verified"})


def test_a_place_in_its_country_is_no_further_fact(places):
    def reads(one):
        return believes(one) | {Triple("Kelby", "country", "Norway"): 0.9}

    style = replace(places, habits={"map": Habit(20, 20, nested=True)})
    said = describe(
        "X | map | Kelby ; X | map | Norway", lambda _: ["X is in Kelby, Norway."], reads, style=style
    )
    assert said[1] == ["verified", "verified"]


def test_halves_keep_the_values_of_a_relation_together(places):
    asked = []
    describe(
        "X | type | mill ; X | map | Kelby ; X | map | Tarvo ; X | population | 9",
        lambda t: asked.append(t) or [],
        style=places,
        size=4,
    )
    assert all([fact.relation for fact in triples].count("map") != 1 for triples in asked)


def test_a_value_that_the_reader_misses_takes_its_like_along(places):
    def reads(one):
        return {fact: 0.9 for fact in one.facts if fact.tail != "Tarvo"}

    line = "X | type | mill ; X | county | Fylke ; X | map | Kelby ; X | map | Tarvo"
    says = {
        line: ["X is a mill in Kelby and Tarvo, Fylke."],
        line.partition(" ; X | map")[0]: ["X is a mill in Fylke."],
    }
    assert describe(line, says, reads, style=places, size=4)[1] == ["verified"] * 2 + ["fallback"] * 2


def test_a_given_phrase_keeps_its_tense():
    line = "Ada | death year | 1990 ; Ada | employer | Oslo Mills"
    assert "is on the staff" in describe(line, {}, given={"employer": "{head} is on the staff of {tail}"})[0]


def test_a_person_is_not_said_to_be_in_a_place(places):
    def says(triples):
        return [f"{triples[0].head} is in Norway."] * (len(triples) == 1 and triples[0].tail == "Norway")

    def told(line):
        return describe(line, says, style=places, is_person=lambda name: name == "Ada Lind")[0]

    assert told("Kelby | country | Norway") == "Kelby is in Norway."
    assert told("Ada Lind | country | Norway") == "The country of Ada Lind is Norway."
    # The generator is given only the country, but the rest of the list shows what Bo is.
    assert "in Norway" not in told("Bo | country | Norway ; Bo | birth year | 1921")


def test_an_english_sentence_that_ends_in_a_chinese_name_gets_an_english_stop():
    assert describe("Kelby | alias | 東京", {})[0] == "Kelby is also known as 東京."
