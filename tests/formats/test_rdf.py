import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib

from fairseq_egd.formats.reading import read_kb
from fairseq_egd.kb.terms import XSD
from fairseq_egd.kb.triples import readable

PREFIXES = f"@prefix : <http://e/> . @prefix rdfs: <{rdflib.RDFS}> . @prefix xsd: <{XSD}> .\n"
GRAPH = """
:Q1 rdfs:label "Paris"@en, "Париж"@ru ; :P1 :Q2 ; :areaKm "105.40"^^xsd:decimal .
:Q2 rdfs:label "France"@en-GB, "Франция"@ru .
:Q3 rdfs:label "Paris" ; :P1 :United_States ; :motto "Go \\"on\\"\\n|"@en, "Вперёд"@ru .
:P1 rdfs:label "country"@en .
"""


def named(kb):
    return {tuple(readable(triple, kb.labels)) for triple in kb.flat}


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.nt", "nt"),
        ("a.nt.gz", "nt"),
        ("a.ttl", ""),
        ("a.nq", "nt"),
        ("a.trig", ""),
        ("a.rdf", "xml"),
        ("a.xml", "xml"),
        ("a.jsonld", "json-ld"),
    ],
)
def test_every_syntax_gives_the_same_graph(kb_of, name, syntax):
    content = PREFIXES + GRAPH
    if syntax:
        content = rdflib.Graph().parse(data=content, format="turtle").serialize(format=syntax)
    kb = kb_of(name, gzip.compress(content.encode()) if name.endswith(".gz") else content)
    assert named(kb) == {
        ("Paris", "country", "France"),
        ("Paris", "area km", "105.40"),
        ("Paris", "country", "United States"),
        ("Paris", "motto", "Go on |"),
    }
    assert ("<http://e/Q1>", "<http://e/areaKm>", f'"105.40"^^<{XSD}decimal>') in kb.flat
    assert kb.skipped == {"values in other languages": 1, "further names": 2}


def test_the_language_chooses_labels_and_values(kb_of):
    facts = named(kb_of("a.ttl", PREFIXES + GRAPH, language="ru"))
    assert {("Париж", "p1", "Франция"), ("Paris", "motto", "Вперёд")} <= facts


def test_labels_in_no_chosen_language_are_pointed_out(kb_of, caplog):
    assert named(kb_of("a.ttl", PREFIXES + ':Q1 rdfs:label "Köln"@de ; :p "x" .')) == {("Q1", "p", "x")}
    assert "only in de; choose with --language" in caplog.text


def test_two_iris_with_one_label_are_two_subjects(entries_of):
    entries = entries_of("a.ttl", PREFIXES + GRAPH)
    assert [(entry.id, entry.labels[entry.id], len(entry.triples)) for entry in entries] == [
        ("<http://e/Q1>", "Paris", 2),
        ("<http://e/Q3>", "Paris", 2),
    ]


def test_a_wikibase_dump_with_its_labels_in_another_file(save):
    facts = f'<http://e/entity/Q1> <http://e/prop/direct/P5> "1932-03-15T00:00:00Z"^^<{XSD}dateTime> .'
    names = {"Q1": r"Al \uD83D\uDE00", "P5": "date of birth"}
    labels = "".join(
        f'<http://e/entity/{id}> <{rdflib.RDFS.label}> "{name}"@en .\n' for id, name in names.items()
    )
    kb = read_kb([save("facts.nt", facts), save("labels.nt", labels)])
    assert named(kb) == {("Al 😀", "date of birth", "1932-03-15")}


def test_blank_nodes_need_a_label_and_keep_their_spelling(kb_of):
    content = PREFIXES + ':a :knows [ rdfs:label "Bo" ], [ :age 3 ] ; :note " " .'
    kb = kb_of("a.ttl", content)
    assert named(kb) == {("a", "knows", "Bo")} and kb_of("a.ttl", content) == kb
    assert kb.skipped == {"triples with an unlabelled blank node": 2, "triples with an empty value": 1}


def test_literals_stay_as_written_without_noise(kb_of, caplog):
    values = [f'"007"^^<{XSD}integer>', f'"soon"^^<{XSD}date>', f'"1E3"^^<{XSD}double>']
    kb = kb_of("a.nt", "".join(f"<http://e/a> <http://e/p> {value} .\n" for value in values))
    assert [triple.tail for triple in kb.flat] == values and not caplog.text


def test_turtle_numbers_stay_as_written(kb_of):
    kb = kb_of("a.ttl", PREFIXES + ":a :p 0.00000012,007, # 1\n+5 , -.50, 1.0E6, true.")
    values = ["0.00000012", "007", "+5", "-.50", "1.0E6", "true"]
    datatypes = ["decimal", "integer", "integer", "decimal", "double", "boolean"]
    assert [fact.tail for fact in kb.flat] == [
        f'"{value}"^^<{XSD}{datatype}>' for value, datatype in zip(values, datatypes, strict=True)
    ]


JSON_LD = '{"@context": {"@vocab": "http://schema.org/"}, "@id": "ID", "name": "WHO", "p": "WHERE"}'
PEOPLE = {
    "blank.jsonld": JSON_LD.replace("ID", "_:b0"),
    "relative.jsonld": JSON_LD.replace("ID", "me"),
    "blank.nt": '_:b0 <http://schema.org/name> "WHO" .\n_:b0 <http://e/p> "WHERE" .',
    **{
        f"{at}.ttl": f'{subject} <http://schema.org/name> "WHO" ; <p> "WHERE" .'
        for at, subject in enumerate(
            ["_:b0", "<#me>", "<>", "</me>", "<../me>", "<#a:b>", "@prefix : <#> . :i"]
        )
    },
    **{
        f"{at}.rdf": f'<r:RDF xmlns:r="{rdflib.RDF}" xmlns="http://schema.org/"><r:Description r:{subject}>'
        "<name>WHO</name><p>WHERE</p></r:Description></r:RDF>"
        for at, subject in enumerate(['nodeID="b0"', 'ID="me"', 'about=""'])
    },
}


@pytest.mark.parametrize("name", PEOPLE)
def test_blank_nodes_and_relative_iris_belong_to_their_file(save, name):
    people = {("Alice", "p", "Paris"), ("Bob", "p", "Rome")}
    files = [
        save(f"{who}/{name}", PEOPLE[name].replace("WHO", who).replace("WHERE", where))
        for who, _, where in people
    ]
    assert named(read_kb(files)) == people


def test_a_relative_iri_does_not_depend_on_how_its_file_is_saved(kb_of):
    content = "<a> <p> <b> .\n<b> <p> <c> .\n"
    assert kb_of("a.ttl", content) == kb_of("other/b.ttl", "\ufeff" + content.replace("\n", "\r\n"))
    assert kb_of("a.ttl", "@base <http://e/> ." + content).flat[0].head == "<http://e/a>"


def test_json_ld_keys_without_a_meaning_are_counted(kb_of):
    document = {"@context": {"p": "http://e/p", "x": None}, "@id": "http://e/a", "p": 1, "q": 2, "x": 3}
    assert kb_of("a.jsonld", json.dumps(document)).skipped == {"JSON-LD keys that no context defines": 1}


def test_bare_iris_in_a_table_are_terms(kb_of):
    kb = kb_of("a.csv", "http://e/Al_Bo,http://e/livesIn,http://e/Oslo\nAl,site,http://e/Al\n")
    assert named(kb) == {("Al Bo", "lives in", "Oslo"), ("Al", "site", "http://e/Al")}


def rdf_xml(doctype, value):
    return f"""<?xml version="1.0" encoding="ISO-8859-1"?>{doctype}
    <rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:e="http://e/">
    <rdf:Description rdf:about="http://e/a"><e:p>{value}</e:p></rdf:Description></rdf:RDF>""".encode(
        "latin-1"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_rdf_xml_with_small_entities_and_its_own_encoding(kb_of, encoding):
    content = rdf_xml('<!DOCTYPE r [<!ENTITY a "Café"><!ENTITY b "&a;s">]>', "&b;")
    assert named(kb_of("a.owl", content, encoding=encoding)) == {("a", "p", "Cafés")}


def test_nothing_is_fetched(refusal, kb_of):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/context"
        try:
            for context in url, [{}, url], {"@import": url}, {"p": {"@id": "http://e/p", "@context": url}}:
                document = {"@graph": [{"@context": context, "@id": "http://e/a", "p": {"q": 1}}]}
                assert "is never fetched" in refusal("a.jsonld", json.dumps(document))
            entity = rdf_xml(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]>', "&e;")
            assert "points outside the file" in refusal("a.rdf", entity)
            assert named(kb_of("a.rdf", rdf_xml(f'<!DOCTYPE r SYSTEM "{url}">', "x"))) == {("a", "p", "x")}
        finally:
            server.shutdown()
    assert not asked


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.nt", "# note\n<http://e/a> <http://e/p> .", "a.nt:2: expected N-Triples"),
        ("a.ttl", PREFIXES + "\n:a x:p 1 .", 'a.ttl:3: broken Turtle: Prefix "x:" not bound'),
        ("a.ttl", PREFIXES + ':a :p "open', "a.ttl"),
        ("a.jsonld", '{\n"@id": ', "a.jsonld: broken JSON: Expecting value at line 2"),
        ("a.rdf", rdf_xml("", "<e:q>" * 200), "a.rdf:3: XML nested deeper"),
    ],
    ids=range(5),
)
def test_a_broken_graph_gives_one_line(refusal, name, content, message):
    assert refusal(name, content).startswith(message)
