"""Merging, with an extractor that finds what the test tells it to."""

import random

import pytest

from fairseq_egd.extract.results import Fact
from fairseq_egd.formats.decisions import Decision
from fairseq_egd.formats.documents import Sentence
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.grow.documents import Document
from fairseq_egd.grow.grower import Grower
from fairseq_egd.grow.sightings import Evidence, Sighting, sightings_in
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.sentences import join_sentences

KB = """Ada_Lind | birthDate | 1950-03-04 ; Bo_Rask | birthDate | 1961 ; Ada_Lind | employer | Oslo_Mills ;
Ada_Lind | employer | Kelby_Docks ; Bo_Rask | employer | Oslo_Mills ; Cy_Holt | employer | Oslo_Mills"""


@pytest.fixture(scope="module")
def grower():
    names = Names.from_kb(KnowledgeBase(flat=list(parse_list(KB.replace("\n", " ")))))
    return Grower(names, names, "en")


def seen(*lines):
    sightings = []
    for at, line in enumerate(lines):
        line, _, text = line.partition(" @ ")
        (triple,) = parse_list(line)
        span = (0, len(triple.head)) if text else None
        sightings.append(Sighting(triple, Evidence(f"{at}.txt", None, 1, text, span, None, 0.9 - at / 100)))
    return sightings


def test_one_fact_has_all_its_evidence_in_any_order(grower):
    sightings = seen(*["Ada Lind | employer | Tarvo"] * 3, "Bo Rask | employer | Tarvo")
    first, second = grower.growth(sightings).facts
    assert (first.triple, first.new_entities) == (("Ada_Lind", "employer", "Tarvo"), ("Tarvo",))
    assert [one.file for one in first.evidence] == ["0.txt", "1.txt", "2.txt"] and len(second.evidence) == 1
    assert grower.growth(sightings[::-1]) == grower.growth(sightings)


@pytest.mark.parametrize(
    ("heads", "names"),
    [
        (["Jon Varga", "JON VARGA", "Dr. Jon Varga", "Jón Varga"], {"Jon Varga"}),
        (["the Tarvo Works", "Tarvo Works Ltd.", "Tarvo Works"], {"Tarvo Works"}),
        (["Jon Varga", "Mia Varga", "Varga", "J. Varga"], None),
        (["Jon Varga", "Varga"], None),
        (["Mr Varga", "Ms Varga"], None),
        (["Jon Varga", "Jon Varga Jr."], None),
        (["C", "C++"], None),
    ],
)
def test_a_new_entity_gets_one_name_and_namesakes_stay_apart(grower, heads, names):
    facts = grower.growth(seen(*(f"{head} | employer | Oslo Mills" for head in heads))).facts
    assert {fact.triple.head for fact in facts} == (names or set(heads))


def test_an_acronym_is_joined_only_to_the_one_name_that_was_given_it(grower):
    given = "Tarvo Clock Works | employer | A @ Tarvo Clock Works (TCW) did"
    rival = "The Corn Wharf | employer | A @ The Corn Wharf (TCW) did"
    assert grower.growth(seen("TCW | employer | B", given)).facts[0].triple.head == "Tarvo Clock Works"
    assert grower.growth(seen("TCW | employer | B", given, rival)).facts[0].triple.head == "TCW"
    assert grower.growth(seen("TCW | employer | B", given.partition(" @")[0])).facts[0].triple.head == "TCW"


@pytest.mark.parametrize(
    ("line", "conflicts"),
    [
        ("Ada Lind | birth date | 1951-03-04", [("1950-03-04",)]),
        ("Ada Lind | birth date | 1950", []),  # the KB knows better
        ("Bo Rask | birth date | 1961-07-08", [()]),  # the text knows better
        ("Cy Holt | birth date | 1970-01-02", [()]),
        ("Bo Rask | employer | Kelby Docks", [()]),
        ("Bo Rask | employer | Oslo Mills", []),
    ],
)
def test_only_a_second_value_of_a_single_valued_relation_conflicts(grower, line, conflicts):
    assert [fact.conflicts for fact in grower.growth(seen(line)).facts] == conflicts


def test_decisions_keep_the_accepted_and_propose_only_the_undecided(grower):
    found = grower.growth(sightings := seen(*(f"Cy Holt | employer | {name}" for name in "ABCDE"))).facts

    def decided(verdict, fact, triple=None):
        return Decision(verdict, triple or fact.triple, fact.triple, fact.id, "", fact.as_row()["details"][0])

    corrected = Triple("Cy Holt", "employer", "Kelby Docks")
    decisions = [
        *map(decided, ("accepted", "false", "unwanted"), found),
        decided("accepted", found[3], corrected),
    ]
    growth = grower.growth(sightings, decisions)
    assert growth.triples == [("Cy_Holt", "employer", "A"), ("Cy_Holt", "employer", "Kelby_Docks")]
    assert (growth.undecided, growth.rejected) == ((found[4],), 2)
    assert [fact.evidence[0].file for fact in grower.growth([], decisions).facts] == ["0.txt", "3.txt"]


def test_spans_point_at_the_same_words_in_the_passage():
    rng = random.Random(0)
    for _ in range(300):
        words = (f"w{number}" for number in range(10**6))
        texts = [
            " ".join(next(words) for _ in range(rng.choice((2, 5, 400)))) + rng.choice(". ").strip()
            for _ in range(4)
        ]
        whole, starts = join_sentences(texts)
        homes, spans = rng.choices(range(4), k=2), []
        for home in homes:
            word = rng.choice(texts[home].rstrip(".").split())
            start = starts[home] + f" {texts[home].rstrip('.')} ".index(f" {word} ")
            spans.append((start, start + len(word)))
        document = Document("a", [Sentence(text, page, None) for page, text in enumerate(texts, 1)])
        fact = Fact(Triple("a", "r", "b"), 0.5, *spans)
        [[(_, evidence)]] = sightings_in([document], lambda _, fact=fact: [[fact]])
        shown = [evidence.text[slice(*span)] for span in (evidence.head_span, evidence.tail_span)]
        assert shown == [whole[slice(*span)] for span in spans] and evidence.page == max(homes) + 1
        assert abs(homes[0] - homes[1]) < 2 or " … " in evidence.text
