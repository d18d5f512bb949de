"""Paths, DataFrames and Graphs in, and models that travel."""

import datetime
import pickle

import pytest
import rdflib

from fairseq_egd import EGD, UserError

pandas = pytest.importorskip("pandas")

FACTS = [("Ines Brandt", "birthPlace", "Marwick"), ("Garwick", "population", 5600)]
TURTLE = """@prefix e: <https://kb.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
e:Q1 rdfs:label "Ines Brandt" ; e:birthPlace e:Marwick . e:Garwick e:population 5600 ."""
TEXT = "Ines Brandt was born in Marwick."


@pytest.fixture(scope="module")
def model(sample_model):
    return EGD.load(sample_model)


@pytest.fixture(params=["triples", "path", "frame", "bare frame", "graph", "dataset"])
def kb(request, write):
    dataset = rdflib.Dataset()
    dataset.graph(rdflib.URIRef("urn:named")).parse(data=TURTLE)
    return {
        "triples": FACTS,
        "path": str(write("kb.ttl", [TURTLE])),
        "frame": pandas.DataFrame(FACTS, columns=["Subject", "Predicate", "Object"]),
        "bare frame": pandas.DataFrame(FACTS),
        "graph": rdflib.Graph().parse(data=TURTLE),
        "dataset": dataset,
    }[request.param]


def test_every_kind_of_kb_is_the_same(model, kb, tmp_path):
    said = model.describe(kb).text
    assert all(name in said.replace(",", "") for name in ("Ines Brandt", "Marwick", "Garwick", "5600"))
    assert "label" not in said and "kb.test" not in said
    assert set(EGD.train(kb, out=tmp_path / "model.pt").phrases) == {"birth place", "population"}
    assert len(model.grow([TEXT]).facts) == 1 and model.grow([TEXT], kb=kb).facts == ()


def test_a_wide_frame_keeps_its_numbers_and_dates_and_says_nothing_of_gaps(model):
    rows = {"population": [5600, None], "opening": [None, datetime.date(1950, 3, 4)]}
    frame = pandas.DataFrame(rows, pandas.Index(["Garwick", "Juno Works"], name="name"))
    assert [one.triples for one in model.describe_all(frame)] == [
        (("Garwick", "population", "5600"),),
        (("Juno Works", "opening", "1950-03-04"),),
    ]


def test_documents_of_every_kind_and_results_as_frames_and_graphs(model, write):
    given = [
        write("docs/a.txt", [TEXT]).parent,
        {"a": TEXT},
        pandas.DataFrame({"Text": [TEXT, None]}),
        iter([TEXT]),
    ]
    for result in (*map(model.grow, given), model.extract(TEXT)):
        assert result.to_frame()[["head", "relation", "tail"]].values.tolist() == [list(FACTS[0])]
        assert (
            tuple(
                rdflib.URIRef(f"urn:egd:{name}")
                for name in ("entity:Ines_Brandt", "relation:birthPlace", "entity:Marwick")
            )
            in result.to_graph()
        )
    with pytest.raises(FileNotFoundError, match="put a single text in a list"):
        model.grow(TEXT)
    with pytest.raises(UserError, match="not a whole Graph"):
        model.check(TEXT, rdflib.Graph())


def test_a_model_pickles_with_its_options_after_use(sample_model):
    model = EGD.load(sample_model, phrases={"hobby": "{head} loves {tail}"})
    triples = [FACTS[0], ("Ines Brandt", "hobby", "chess")]
    before = model.describe(triples), model.extract(TEXT)
    again = pickle.loads(pickle.dumps(model))
    assert (again.describe(triples), again.extract(TEXT)) == before and "loves" in before[0].text


def test_decisions_move_a_reader_both_ways(model, sample, sample_model, write, tmp_path):
    text = "Ines Brandt was born in Marwick. Hugo Lantz toils at Juno Works."
    true, false = ("Hugo Lantz", "employer", "Juno Works"), FACTS[0]
    rows = [
        {
            "triples": [(f"{head}{'a' * n}", relation, tail)],
            "text": text.replace(head, head + "a" * n),
            "decision": decision,
        }
        for (head, relation, tail), decision in ((true, "accepted"), (false, "false"))
        for n in range(8)
    ]
    texts = (sample / "texts.txt").read_text().splitlines()[:40]
    options = {"from_model": sample_model, "only": "extract", "decisions": write("decisions.jsonl", rows)}
    taught = EGD.train(sample / "kb.jsonl", texts, out=tmp_path / "model.pt", **options)
    before, after = (
        {fact.triple.relation: fact.confidence for fact in one.extract(text, min_confidence=0).facts}
        for one in (model, taught)
    )
    assert after.get("birthPlace", 0) < before["birthPlace"] - 0.1 and after["employer"] > 0.5
