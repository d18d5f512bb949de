import json

import pytest

PREFIXES = """
@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix ex: <http://example.org/> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix pq: <http://www.wikidata.org/prop/qualifier/> . @prefix wikibase: <http://wikiba.se/ontology#> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
"""
DBPEDIA = """
<http://dbpedia.org/resource/Tide_(2004_film)> a dbo:Work, dbo:Film,
    <http://dbpedia.org/class/yago/Movie1066> ;
    foaf:name "Tide"@en ; dct:subject <http://dbpedia.org/resource/Category:Sea_films> ;
    dbo:imdbId "0393775" ; foaf:homepage <http://example.org/tide> ;
    dbo:director dbr:Bo_Rask ; dbo:runtime "6120.0"^^xsd:double .
dbr:Bo_Rask a dbo:Person ; dbo:birthYear "1964"^^xsd:gYear ; dbo:birthDate "1964-04-20"^^xsd:date ;
    foaf:surname "Rask" ; dbo:spouse dbr:Ada_Lind .
"""
WIKIDATA = """
wd:Q901 a wikibase:Item ; rdfs:label "Ada Lind"@en ; wdt:P69 wd:Q902 ; p:P69 ex:s1, ex:s2 ;
    wdt:P569 "1921-01-01T00:00:00Z"^^xsd:dateTime ; p:P569 ex:s3 ; wdt:P214 "113230702" .
ex:s1 a wikibase:Statement ; ps:P69 wd:Q902 ; pq:P582 "1944-01-01T00:00:00Z"^^xsd:dateTime .
ex:s2 a wikibase:Statement ; ps:P69 wd:Q903 ; wikibase:rank wikibase:DeprecatedRank .
ex:s3 a wikibase:Statement ; ps:P569 "1921-01-01T00:00:00Z"^^xsd:dateTime ; psv:P569 ex:v .
ex:v a wikibase:TimeValue ; wikibase:timePrecision 11 .
"""
LABELS = """
wd:Q902 rdfs:label "Kelby College"@en . wd:Q903 rdfs:label "Marwick School"@en .
wd:P69 rdfs:label "educated at"@en . wd:P582 rdfs:label "end time"@en .
wd:P569 rdfs:label "date of birth"@en .
"""


@pytest.fixture
def describe(egd, phrase_model, tmp_path):
    def run(*graphs, flags=()):
        for at, graph in enumerate(graphs):
            (tmp_path / f"{at}.ttl").write_text(PREFIXES + graph)
        return egd("describe", phrase_model, *(tmp_path / f"{at}.ttl" for at in range(len(graphs))), *flags)

    return run


def test_what_no_reader_wants_is_left_out_and_counted(describe):
    result = describe(DBPEDIA)
    assert result.out.splitlines() == [
        "Tide is a film directed by Bo Rask. Its runtime is 102 minutes.",
        "Bo Rask was born on April 20, 1964. Rask's spouse is Ada Lind.",
    ]
    for count in "3 further types", "1 categories", "1 identifiers", "1 links", "2 names", "1 repeats":
        assert count in result.err


def test_all_facts_keeps_everything(describe):
    rows = list(map(json.loads, describe(DBPEDIA, flags=["--all-facts", "--to", "jsonl"]).out.splitlines()))
    assert [len(row["triples"]) for row in rows] == [9, 5]
    assert all(words in rows[0]["text"] for words in ("0393775", "Sea films", "http://example.org/tide"))


@pytest.mark.parametrize("subject", ["bo rask", "Bo_Rask", "http://dbpedia.org/resource/Bo_Rask"])
def test_a_subject_by_name_or_iri(describe, subject):
    flags = ["--subject", subject, "--relations", "spouse"]
    assert describe(DBPEDIA, flags=flags).out == "The spouse of Bo Rask is Ada Lind.\n"


def test_options_choose_the_facts(describe):
    assert describe(DBPEDIA, flags=["--max-facts", "1", "--subject", "Tide"]).out == "Tide is a film.\n"
    assert describe(DBPEDIA, flags=["--relations", "imdbId"]).out == "The imdb id of Tide is 0393775.\n"
    unknown = describe(DBPEDIA, flags=["--subject", "Bo Rusk"])
    assert unknown.status == 2 and "did you mean 'Bo Rask'" in unknown.err
    assert describe(DBPEDIA, flags=["--max-facts", "0"]).status == 2


def test_ids_are_never_prose_and_labels_may_come_from_another_file(describe):
    bare = describe(WIKIDATA)
    assert (bare.status, bare.out) == (0, "") and "3 ids lack labels" in bare.err and "rdfs:label" in bare.err
    assert describe(WIKIDATA, LABELS).out == (
        "Ada Lind was born on January 1, 1921 and was educated at Kelby College [end time: 1944].\n"
    )


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        ('ex:Ada ex:birth [ ex:place ex:Kelby ; ex:year "1921" ] .', "Ada was born in 1921 in Kelby."),
        (
            'ex:Ada ex:job [ ex:employer ex:Acme ; ex:since "1950" ],'
            ' [ ex:employer ex:Tarvo ; ex:since "1960" ] .',
            "The job employers of Ada are Acme [since: 1950] and Tarvo [since: 1960].",
        ),
        (
            "@prefix s: <https://schema.org/> . "
            'ex:Box s:weight [ s:value 20 ; s:unitText "kg" ] ; s:address [ s:addressCountry "GB" ] .',
            "The weight of Box is 20 kg, and the address country is GB.",
        ),
        (
            'dbr:Siege_of_Kelby a dbo:Event ; dbo:place dbr:Kelby ; dbo:date "1830-05-01"^^xsd:date .',
            "The Siege of Kelby was an event that took place on May 1, 1830 in Kelby.",
        ),
        ("ex:Book ex:author ( ex:Ada ex:Bo ) .", "Book was written by Ada and Bo."),
        ('_:a foaf:name "Carol" ; foaf:knows [ foaf:name "Dan" ] .', "Carol knows Dan."),
    ],
)
def test_nodes_fold_into_their_subject(describe, graph, text):
    assert describe(graph).out == text + "\n"


@pytest.mark.parametrize(
    ("graph", "text"),
    [
        (
            'dbr:AC\\/DC dbo:genre dbr:Hard_rock ; foaf:name "AC/DC" ; foaf:homepage <http://e/home> .',
            "The genre of AC/DC is hard rock.",
        ),
        (
            '<a#me> foaf:name "Alice" ; foaf:knows <b#me> . <b#me> foaf:name "Bob" .',
            "Alice knows Bob.",
        ),
        (
            'dbr:Tide dbo:budget "250000.0"^^<http://dbpedia.org/datatype/usDollar> .',
            "The budget of Tide is 250,000 US dollars.",
        ),
        ('dbr:Tide dbo:height "1.9558"^^xsd:double .', "The height of Tide is about 1.96 metres."),
        ("dbr:Grey_heron a dbo:Species, dbo:Bird .", "The grey heron is a bird."),
    ],
)
def test_names_addresses_and_units(describe, graph, text):
    assert describe(graph).out == text + "\n"


def test_a_truthy_dump_is_about_its_items(describe):
    graph = """@prefix s: <http://schema.org/> .
    <https://www.wikidata.org/wiki/Special:EntityData/Q901> s:about wd:Q901 ; s:version 1 .
    <https://en.wikipedia.org/wiki/Ada_Lind> s:about wd:Q901 ; s:inLanguage "en" .
    wd:Q901 rdfs:label "Ada GB"@en-gb, "Ada Lind"@mul ; s:description "writer"@en-gb, "English writer"@en ;
        s:version 2 ; wdt:P569 "1952-01-01T00:00:00Z"^^xsd:dateTime ;
        wdt:P22 <http://www.wikidata.org/.well-known/genid/a8a4f1c3> .
    wd:P22 rdfs:label "father"@en ; s:description "male parent"@en ; wikibase:directClaim wdt:P22 ."""
    result = describe(graph, LABELS)
    assert result.out == "Ada Lind is an English writer, born in 1952.\n"
    assert "7 bookkeeping, 1 unknown values" in result.err and "lack labels" not in result.err
    assert describe(graph, flags=["--relations", "father"]).out == ""
    rows = map(json.loads, describe(graph, flags=["--all-facts", "--to", "jsonl"]).out.splitlines())
    assert sum(len(row["triples"]) for row in rows) == 10


def test_a_model_does_not_name_another_files_nodes(egd, tmp_path):
    (tmp_path / "kb.ttl").write_text(
        PREFIXES + '_:a foaf:name "Carol" ; foaf:knows <#me> . <#me> foaf:name "Dan" .'
    )
    (tmp_path / "new.ttl").write_text(PREFIXES + "_:a foaf:knows ex:Bo . <#me> foaf:knows ex:Bo .")
    assert egd("train", "--kb", tmp_path / "kb.ttl", "--out", tmp_path / "model.pt").status == 0
    result = egd("describe", tmp_path / "model.pt", tmp_path / "new.ttl")
    assert result.out == "" and "2 facts with an unlabelled id" in result.err


def test_a_list_loses_no_triple(egd, phrase_model):
    line = "Ada | birthYear | 1921 ; Ada | birthDate | 1921-05-06 ; Ada | imdbId | 77 ; Ada | spouse | Q902"
    result = egd("describe", phrase_model, "--to", "jsonl", stdin=line)
    row = json.loads(result.out)
    assert len(row["statuses"]) == 4 and "77" in row["text"] and "Ada, spouse: Q902." in row["text"]
    assert "Q902" in result.err


@pytest.mark.parametrize("name", ["Q42.ttl", "Q24628793.ttl", "esbm_dbpedia.nt"])
def test_real_exports_give_prose_without_ids(egd, phrase_model, public_data, name):
    result = egd("describe", phrase_model, public_data / "rdf" / name)
    assert result.status == 0 and result.out and "left out" in result.err
    assert not any(junk in result.out for junk in ("http", "Category", "Q2", "Q4", "yago"))
