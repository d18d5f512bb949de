"""The describer, with a generator and an extractor that say what they are told to."""

import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.corrections import with_plain_aliases
from fairseq_egd.describe.describer import Describer, Request
from fairseq_egd.describe.flaws import flaw_of
from fairseq_egd.describe.ordering import learn_order, likely_orders
from fairseq_egd.describe.person_names import PersonNames
from fairseq_egd.describe.phrasebook import Phrasebook
from fairseq_egd.describe.slots import filled, marked_text, marks_for
from fairseq_egd.describe.style import Habit, Style
from fairseq_egd.describe.tense import in_tense
from fairseq_egd.describe.writer import Draft
from fairseq_egd.formats.list_lines import format_list, parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, Mention, Named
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
PLACES = Style(
    habits={
        "type": Habit(50, 50, 0.1, personal=False),
        "county": Habit(50, 50, 0.5),
        "country": Habit(50, 50, 0.7, widest=True),
        "map": Habit(20, 20, 0.8),
        "population": Habit(50, 50, 0.9, personal=False),
    },
    phrases={"type": ["{head} is a {tail}"]},
    leads={"type": {"^a": 0.9, "^is": 0.1}, "population": {"^was": 0.5, "^is": 0.5, "population": 1.0}}
    | dict.fromkeys(("county", "country", "map"), {"^in": 0.5, "^,": 0.5}),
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
def test_a_draft_is_mended_where_that_needs_no_new_claim(facts, draft, text):
    line = " ; ".join(f"X | {fact}" for fact in facts.split(", "))
    said, statuses = describe(line, lambda _: [draft], style=PLACES)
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
def test_phrases_say_where_a_thing_is_as_the_texts_do(facts, text):
    assert describe(" ; ".join(f"X | {fact}" for fact in facts.split(", ")), {}, style=PLACES)[0] == text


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


def test_slots_give_back_any_text_and_names():
    rng = random.Random(1)
    for _ in range(200):
        names = rng.sample(["Ada", "東京", "{tail}", "A. B.", "x\x01y", "R2", "(a)"], 3)
        triples = (Triple(names[0], "r", names[1]), Triple(names[1], "r", names[2]))
        gaps = rng.choices([" ", " (", ", and ", "は", "-"], k=3)
        parts = [p for name, gap in zip(names, gaps, strict=True) for p in (Named(name, name), gap)][:-1]
        wanted = Labelled("", (), triples).reworded([rng.choice(["", "The "]), *parts, "."])
        (tokens,) = SUBWORDS.encode_texts([marked_text(wanted.parts(), marks_for(triples))])
        assert filled(SUBWORDS.decode_text(tokens), triples, Style()) == wanted


def test_the_order_is_that_of_the_texts():
    told = parse_list("A | born | B ; B | capital | C ; A | died | D")
    asked = parse_list("X | died | W ; Y | capital | Z ; X | born | Y")
    first = likely_orders(asked, learn_order([told] * 10))[0]
    assert [triple.relation for triple in first] == ["born", "capital", "died"]


@pytest.mark.parametrize(
    ("line", "draft", "flaw"),
    [
        (
            f"{BORN} ; Bo Rask | child | Ada Lind",
            "Ada Lind was born in Bergen and Bo Rask.",
            "no triple joins",
        ),
        (f"{BORN} ; Bo Rask | child | Ada Lind", "Ada Lind was born in Bergen, Bo Rask.", "no triple joins"),
        (
            f"{BORN} ; Ada Lind | birth place | Kelby",
            "Ada Lind was born in Kelby of Bergen.",
            "no triple joins",
        ),
        (f"{BORN} ; Ada Lind | birth place | Kelby", "Ada Lind was born in Kelby, Bergen.", "has no end"),
        (WORKS, "Ada Lind is an employer, Oslo Mills.", "reversed"),
    ],
)
def test_names_that_a_draft_joins_wrongly_are_a_flaw(line, draft, flaw):
    checker = Checker(Labeller(KB, LEXICON, "en"), lambda texts: list(map(believes, texts)), STYLE)
    assert flaw in flaw_of(checker.locate(Labelled(draft, (), parse_list(line))), LEXICON, STYLE)


WORDED = Style(
    habits=PLACES.habits | {"birth place": Habit(50, 50, nested=True)},
    leads=PLACES.leads | {"origin": {"^in": 0.2, "^a+": 0.2}, "alias": {"^a": 0.05, "^as": 0.9}},
)
SILENT = Checker(Labeller(KB, Lexicon(), "en"), lambda texts: list(map(believes, texts)), WORDED)


def draft_of(facts, text):
    return Labelled(text, (), parse_list(" ; ".join(f"X | {fact}" for fact in facts.split(", "))))


@pytest.mark.parametrize(
    ("facts", "draft", "flaw"),
    [
        ("order in office | 13th", "X served as 13th.", "ordinal"),
        ("county | Fylke, spouse | Bo", "X is located in Fylke and married Bo.", "another kind"),
        ("active start | 1990, spouse | Bo", "X was formed in 1990 and married Bo.", "another kind"),
        ("birth place | Kelby, work | Tarvo", "X was born in Kelby and Tarvo.", "two relations"),
        ("birth place | Norway, work | Tarvo", "X was born in Tarvo, Norway.", "two relations"),
        ("birth name | Bo", "X (born as Bo).", "not whole"),
        ("birth year | 1884, death year | 1969", "X (1884 – 1969) was born and died.", "not whole"),
        ("genre | Jazz", "X is in Jazz.", "another kind"),
        ("relief map | Fylke", "X is a map of Fylke.", "reversed"),
        ("city | Kelby", "X is a city in Kelby.", "reversed"),
    ],
)
def test_words_that_do_not_suit_the_facts_are_a_flaw(facts, draft, flaw):
    assert flaw in flaw_of(SILENT.locate(draft_of(facts, draft)), Lexicon(), WORDED)


@pytest.mark.parametrize(
    ("facts", "draft", "passes"),
    [
        ("origin | German", "X is in German.", False),
        ("origin | Bonn", "X is in Bonn.", True),
        ("alias | Bo", "X is a Bo.", False),
        ("active years start | 1990", "X was active in 1990.", False),
        ("active years start | 1990", "X was active from 1990.", True),
    ],
)
def test_a_value_needs_the_words_that_give_its_role(facts, draft, passes):
    assert (not SILENT.misstated(SILENT.locate(draft_of(facts, draft)))) == passes


@pytest.mark.parametrize(
    ("line", "draft", "text"),
    [
        (
            "Kelby | alias | Old Mill",
            "Kelby (Romanized as Old Mill) is.",
            "Kelby (also known as Old Mill) is.",
        ),
        ("Kelby Bala | alias | Kelbī Bālā", "Kelby Bala (Romanized as Kelbī Bālā) is.", None),
    ],
)
def test_only_another_spelling_is_called_one(line, draft, text):
    one = SILENT.locate(Labelled(draft, (), parse_list(line)))
    assert with_plain_aliases(one, WORDED).text == (text or draft)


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
def test_a_passing_draft_gets_its_articles_its_tense_and_one_subject(line, draft, text):
    leads = PLACES.leads | {"population": {"^of": 1.0, "population": 1.0}}
    said, statuses = describe(line, lambda _: [draft], style=replace(PLACES, leads=leads))
    assert (said, set(statuses)) == (text, {"verified"})


def test_a_place_in_its_country_is_no_further_fact():
    def reads(one):
        return believes(one) | {Triple("Kelby", "country", "Norway"): 0.9}

    style = replace(PLACES, habits={"map": Habit(20, 20, nested=True)})
    said = describe(
        "X | map | Kelby ; X | map | Norway", lambda _: ["X is in Kelby, Norway."], reads, style=style
    )
    assert said[1] == ["verified", "verified"]


def test_halves_keep_the_values_of_a_relation_together():
    asked = []
    describe(
        "X | type | mill ; X | map | Kelby ; X | map | Tarvo ; X | population | 9",
        lambda t: asked.append(t) or [],
        style=PLACES,
        size=4,
    )
    assert all([fact.relation for fact in triples].count("map") != 1 for triples in asked)


def test_a_value_that_the_reader_misses_takes_its_like_along():
    def reads(one):
        return {fact: 0.9 for fact in one.facts if fact.tail != "Tarvo"}

    line = "X | type | mill ; X | county | Fylke ; X | map | Kelby ; X | map | Tarvo"
    says = {
        line: ["X is a mill in Kelby and Tarvo, Fylke."],
        line.partition(" ; X | map")[0]: ["X is a mill in Fylke."],
    }
    assert describe(line, says, reads, style=PLACES, size=4)[1] == ["verified"] * 2 + ["fallback"] * 2


def test_a_given_phrase_keeps_its_tense():
    line = "Ada | death year | 1990 ; Ada | employer | Oslo Mills"
    assert "is on the staff" in describe(line, {}, given={"employer": "{head} is on the staff of {tail}"})[0]


def test_a_span_that_has_an_end_is_over():
    one = draft_of("active start | 1995, active end | 2004", "X is active from 1995 to 2004.")
    assert in_tense(one, {"X": False}).text == "X was active from 1995 to 2004."


def test_a_slot_that_runs_into_a_letter_is_a_flaw():
    facts, mentions = parse_list(WORKS), (Mention(0, 8, "Ada Lind"), Mention(19, 29, "Oslo Mills"))
    good, glued = (Labelled(f"Ada Lind works for Oslo Mills{end}.", mentions, facts) for end in ("", "m"))
    flaws = [flaw_of(one, LEXICON, Style()) for one in (good, glued)]
    assert flaws == [None, "a name runs into a word"]


def test_a_person_is_not_said_to_be_in_a_place():
    def says(triples):
        return [f"{triples[0].head} is in Norway."] * (len(triples) == 1 and triples[0].tail == "Norway")

    def told(line):
        return describe(line, says, style=PLACES, is_person=lambda name: name == "Ada Lind")[0]

    assert told("Kelby | country | Norway") == "Kelby is in Norway."
    assert told("Ada Lind | country | Norway") == "The country of Ada Lind is Norway."
    # The generator is given only the country, but the rest of the list shows what Bo is.
    assert "in Norway" not in told("Bo | country | Norway ; Bo | birth year | 1921")


def test_persons_names_are_learned_from_the_kb():
    def embed(names):
        return np.array([[name.endswith("son"), name.endswith("by")] for name in names], float)

    people = [Triple(f"{at}son", "birth place", "Kelby") for at in range(30)]
    towns = [Triple(f"{at}by", "population", "5") for at in range(30)]
    is_person = PersonNames(KBIndex(people + towns), PLACES, embed)
    assert [is_person(name) for name in ("Olson", "Tarby", "Other", "1by")] == [True, False, True, False]
    assert not PersonNames(KBIndex(people + towns[:5]), PLACES, embed)("Olson")  # too few to tell


def test_an_english_sentence_that_ends_in_a_chinese_name_gets_an_english_stop():
    assert describe("Kelby | alias | 東京", {})[0] == "Kelby is also known as 東京."
