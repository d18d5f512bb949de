"""Restoring the KB's spelling, and writing it out."""

import io
import json
import random

import pytest
import rdflib

from fairseq_egd.formats.reading import KnowledgeBase
from fairseq_egd.formats.writing import TripleWriter, rdf_terms
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.terms import XSD
from fairseq_egd.kb.triples import Triple, names_of

GRAPH = f"""@prefix : <http://e/> . @prefix rdfs: <{rdflib.RDFS}> . @prefix xsd: <{XSD}> .
:Q1 rdfs:label "Paris" ; :in :France ; :kind :City ; :mayor :Ann ; :size "105"^^xsd:integer .
:Q2 rdfs:label "Paris" ; :in :Texas ; :kind :City ; :nick "France"@en ; :code "105" ;
    :founded "1844-01-01T00:00:00Z"^^xsd:dateTime .
:Q3 rdfs:label "Lyon" .
"""


@pytest.fixture
def names(kb_of):
    return Names.from_json(Names.from_kb(kb_of("a.ttl", GRAPH)).to_json())


def written(to, *lists):
    stream = io.StringIO()
    writer = TripleWriter(stream, to)
    for triples in lists:
        writer.write(triples)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("triple", "expected"),
    [
        (("Paris", "in", "Texas"), ("<http://e/Q2>", "<http://e/in>", "<http://e/Texas>")),
        (("Paris", "in", "France"), ("<http://e/Q1>", "<http://e/in>", "<http://e/France>")),
        (("Paris", "nick", "Lyon"), ("<http://e/Q2>", "<http://e/nick>", '"Lyon"@en')),
        (("Paris", "mayor", "Bo"), ("<http://e/Q1>", "<http://e/mayor>", "Bo")),
        (("Lyon", "in", "France"), ("<http://e/Q3>", "<http://e/in>", "<http://e/France>")),
        (("Nice", "code", "105"), ("Nice", "<http://e/code>", '"105"')),
        (("Nice", "size", "72"), ("Nice", "<http://e/size>", f'"72"^^<{XSD}integer>')),
        (("Nice", "size", "large"), ("Nice", "<http://e/size>", '"large"')),
        (
            ("105", "founded", "1900-02-03"),
            ("105", "<http://e/founded>", f'"1900-02-03T00:00:00Z"^^<{XSD}dateTime>'),
        ),
        (("Nice", "twin", "Ann"), ("Nice", "twin", "<http://e/Ann>")),
    ],
)
def test_restoring(names, triple, expected):
    assert names.restore(Triple(*triple)) == expected


@pytest.mark.parametrize(("place", "subject"), [("France", "<http://e/Q1>"), ("Texas", "<http://e/Q2>")])
def test_the_rest_of_a_list_tells_namesakes_apart(names, place, subject):
    triples = [Triple("Paris", "kind", "City"), Triple("Paris", "in", place), Triple("Paris", "twin", "Rome")]
    assert {triple.head for triple in names.restore_list(triples)} == {subject}


def test_a_model_remembers_labels_and_new_ones_win(names):
    triple = Triple("http://e/Q3", "http://e/in", "http://e/Q1")
    assert names.readable(triple) == ("Lyon", "in", "Paris")
    assert names.readable(triple, {"<http://e/Q3>": "Lyons"}).head == "Lyons"
    assert "Lyon" not in names_of(names.triples) and "Paris" in names_of(names.triples)


def test_every_known_triple_comes_back_as_spelled(awkward_name):
    rng = random.Random(9)
    for _ in range(60):
        pool = [awkward_name(rng) for _ in range(4)] + ["a_b", "a b", '"a b"', "aB"]
        flat = [Triple(*rng.choices(pool, k=3)) for _ in range(20)]
        names = Names.from_json(Names.from_kb(KnowledgeBase([tuple(flat[:5])], flat[5:])).to_json())
        spellings = {}
        for triple in flat:
            spellings.setdefault(names.readable(triple), set()).add(triple)
        assert names.triples == sorted(spellings)
        assert all(names.restore(triple) in spelled for triple, spelled in spellings.items())
        for _ in range(20):
            other = names.readable(Triple(*rng.choices(pool, k=3)))
            assert (other in names.triples) == (other in spellings)
            assert names.readable(names.restore(other)) == other


def test_an_empty_kb_holds_nothing():
    names, triple = Names.from_kb(KnowledgeBase()), Triple("a", "b", "c")
    assert triple not in names.triples and names.restore(triple) == triple


@pytest.mark.parametrize("to", ["nt", "ttl"])
def test_rdf_goes_out_as_it_came_in(kb_of, names, to):
    facts = kb_of("a.ttl", GRAPH).flat
    restored = [
        names.restore_list([names.readable(fact) for fact in part]) for part in (facts[:4], facts[4:])
    ]
    assert kb_of(f"out.{to}", written(to, *restored, [])).flat == facts


@pytest.mark.parametrize(
    ("tail", "term"),
    [
        ("Wheeler, Texas", "<urn:egd:entity:Wheeler,_Texas>"),
        ("Жук/2", "<urn:egd:entity:Жук%2F2>"),
        ('"Aarhus"', '"Aarhus"'),
        ('"8820.0"(minutes)', '"8820.0 (minutes)"'),
        ("1.50", f'"1.50"^^<{XSD}decimal>'),
        ("01234", '"01234"'),
        ("1932-03-15", f'"1932-03-15"^^<{XSD}date>'),
        ("1932-02-31", "<urn:egd:entity:1932-02-31>"),
    ],
)
def test_names_that_are_not_rdf_become_terms(tail, term):
    assert rdf_terms(Triple("A_B", "born in", tail)) == (
        "<urn:egd:entity:A_B>",
        "<urn:egd:relation:born_in>",
        term,
    )


@pytest.mark.parametrize(("to", "syntax"), [("nt", "nt"), ("ttl", "turtle")])
def test_any_names_give_valid_rdf(awkward_name, to, syntax):
    rng = random.Random(10)
    values = [rng.choice(["{}", '"{}"', '"{}"@en', "<x:{}>"]).format(awkward_name(rng)) for _ in range(400)]
    triples = [
        Triple(awkward_name(rng), f"{at}{awkward_name(rng)}", value) for at, value in enumerate(values)
    ]
    assert len(rdflib.Graph().parse(data=written(to, triples), format=syntax)) == 400


@pytest.mark.parametrize("to", ["tsv", "jsonl"])
def test_any_lists_are_read_back_one_for_one(entries_of, awkward_name, to):
    rng = random.Random(11)
    lists = [
        tuple(Triple(*(awkward_name(rng).strip() for _ in range(3))) for _ in range(rng.randint(0, 3)))
        for _ in range(300)
    ]
    assert [entry.triples for entry in entries_of(f"out.{to}", written(to, *lists), "triples")] == lists


def test_a_spreadsheet_would_run_no_cell():
    assert written("tsv", [Triple("=1+1", "@b", "-1.5")]) == "head\trelation\ttail\tid\n'=1+1\t'@b\t-1.5\t1\n"


def test_json_rows_carry_id_and_details():
    stream = io.StringIO()
    TripleWriter(stream, "jsonl").write([Triple("Ж", "b", "c")], id=0, text="x\u2028y")
    (line,) = stream.getvalue().splitlines()
    assert "Ж" in line and json.loads(line) == {"id": 0, "triples": [["Ж", "b", "c"]], "text": "x\u2028y"}
