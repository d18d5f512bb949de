"""SPARQL results, Neo4j's files and edge lists."""

import json

import pytest
import rdflib

GRAPH = """@prefix : <http://ex.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Q1 rdfs:label "Alice \\"Al\\" Lee"@en ; :born :Q2 ; :height 1.625 . :Q2 rdfs:label "Paris"@en ."""
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
WD = "http://www.wikidata.org/entity"
ALICE = ["Alice Al Lee | born | Paris", "Alice Al Lee | height | 1.625"]


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?s ?p ?o { ?s ?p ?o }",
        "SELECT ?x ?y ?z { ?x ?y ?z }",
        "SELECT ?who ?whoLabel ?born ?bornLabel ?height {{ ?who rdfs:label ?whoLabel; :born ?born; "
        ":height ?height . ?born rdfs:label ?bornLabel }}",
        "SELECT ?whoLabel ?bornLabel ?height {{ ?who rdfs:label ?whoLabel; :born/rdfs:label ?bornLabel; "
        ":height ?height }}",
    ],
    ids=range(4),
)
def test_what_a_query_engine_writes(facts_of, caplog, kind, query):
    results = rdflib.Graph().parse(data=GRAPH).query(query).serialize(format=kind)
    assert sorted(facts_of({f"a.{kind}": results})) == ALICE and "stays as written" not in caplog.text


def test_tsv_results_hold_terms(facts_of):
    rows = [
        "?s\t?p\t?o",
        f'<http://ex.org/Q1>\t{LABEL}\t"Alicia"@es',
        f'<http://ex.org/Q1>\t{LABEL}\t"Alice \\"Al\\"\\tLee"@en',
        "<http://ex.org/Q1>\t<http://ex.org/born>\t_:b-1",
        "<http://ex.org/Q1>\t<http://ex.org/height>\t1.625",
        f'_:b-1\t{LABEL}\t"P\\u0061ris"',
    ]
    assert facts_of({"a.tsv": "\n".join(rows)}) == ALICE


def test_label_columns(facts_of):
    content = "item,itemLabel,propLabel,value,valueLabel\n"
    content += f"{WD}/Q42,Douglas Adams,place of birth,{WD}/Q350,Cambridge\n"
    expected = ["Douglas Adams | place of birth | Cambridge"]
    assert facts_of({"a.csv": content}) == expected
    assert facts_of({"a.csv": content.replace("item,itemLabel", "ITEM,Item label")}) == expected
    row = dict(zip(*(line.split(",") for line in content.splitlines()), strict=True))
    assert facts_of({"a.json": json.dumps([row])}) == expected


def test_wikidata_s_dates_claim_no_day_that_they_may_not_mean(facts_of):
    days = ["1952-03-11", "1952-03-01", "1952-01-01", "1952-01-15"]
    wide = "item,itemLabel,dob\n" + "".join(f"{WD}/Q1,A,{day}T00:00:00Z\n" for day in days)
    long = "s,p,o\n" + "".join(
        f"{WD}/Q1,http://www.wikidata.org/prop/direct/P569,{d}T00:00:00Z\n" for d in days
    )
    for content in wide, long:
        found = [fact.split(" | ")[2] for fact in facts_of({"a.csv": content})]
        assert found == ["1952-03-11", "1952-03", "1952", "1952-01-15"]


def test_labels_serve_other_files_and_may_be_abbreviated(facts_of):
    files = {"a.csv": "Q1,born,Q2\nQ1,rdfs:label,Alice\n", "b.csv": "s,p,o\nQ2,skos:prefLabel,Paris\n"}
    assert facts_of(files) == ["Alice | born | Paris"]


def test_a_record_label_is_a_relation(facts_of):
    assert facts_of({"a.csv": "name,recordLabel\nAbba,Polar\n"}) == ["Abba | record label | Polar"]


def test_neo4j_relationships(facts_of):
    assert facts_of({"a.csv": ":START_ID,:END_ID,:TYPE\nKeanu,Matrix,ACTED_IN\n"}) == [
        "Keanu | acted in | Matrix"
    ]


def test_neo4j_nodes_name_the_ids_of_their_own_space(save, facts_of):
    files = {
        "roles.csv": ":START_ID(P),role,:END_ID(M),:TYPE\n1,Neo,1,ACTED_IN\n1,,9,ACTED_IN\n",
        "people.csv": "id:ID(P){label:P},name,height:float,note:IGNORE\n1,Keanu,1.860,x\n",
        "films.csv": ":ID(M),title,genre:string[],:LABEL\n1,Matrix,action;noir,Movie\n",
    }
    assert facts_of(files) == [
        "Keanu | acted in | Matrix",
        "Keanu | height | 1.860",
        "Matrix | type | Movie",
        "Matrix | genre | action",
        "Matrix | genre | noir",
    ]


APOC_CSV = """"_id","_labels","born","name","title","_start","_end","_type","roles"
"0",":Person","1964","Keanu","",,,,
"1",":Movie","","","Matrix",,,,
,,,,,"0","1","ACTED_IN","[""Neo""]"
"""
NODES = [
    {"type": "node", "id": "0", "labels": ["Person"], "properties": {"name": "Keanu", "born": 1964}},
    {"type": "node", "id": "1", "labels": ["Movie"], "properties": {"title": "Matrix"}},
]
EDGE = {"type": "relationship", "id": "0", "label": "ACTED_IN", "properties": {"roles": ["Neo"]}}
EDGES = [EDGE | {"start": {"id": "0"}, "end": {"id": "1"}}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", APOC_CSV),
        ("a.json", "\n".join(map(json.dumps, NODES + EDGES))),
        ("a.jsonl", "\n".join(map(json.dumps, EDGES + NODES))),
        ("a.json", json.dumps(NODES + EDGES)),
        ("a.json", json.dumps({"nodes": NODES, "rels": EDGES})),
        ("a.json", json.dumps({"nodes": dict(enumerate(NODES)), "rels": dict(enumerate(EDGES))})),
        ("a.json", json.dumps(EDGE | {"start": NODES[0], "end": NODES[1]})),
    ],
    ids=range(7),
)
def test_apoc_exports(kb_of, name, content):
    kb = kb_of(name, content)
    facts = ["Keanu ACTED_IN Matrix", "Keanu type Person", "Keanu born 1964", "Matrix type Movie"]
    assert list(map(" ".join, kb.flat)) == facts and kb.skipped == {"properties of relationships": 1}


def test_two_nodes_of_one_name_are_two_subjects(entries_of):
    entries = entries_of("a.csv", ":ID,name,land\n1,Paris,France\n2,Paris,Texas\n")
    assert [list(entry.labels.values()) for entry in entries] == [["Paris"], ["Paris"]]


@pytest.mark.parametrize(
    "content",
    [
        "source,target,type\nKeanu,Matrix,acted in\n",
        "Source,Target,Type,Id,Label,Weight\nKeanu,Matrix,Directed,0,acted in,1\n",
        "src,dst,edge_type,weight\nKeanu,Matrix,acted in,1\n",
        "from,to,role\nKeanu,Matrix,acted in\n",
        "subject_id,subject_label,predicate,object_id,object_label\n1,Keanu,acted in,2,Matrix\n",
    ],
)
def test_edge_lists(facts_of, content):
    assert facts_of({"a.csv": content}) == ["Keanu | acted in | Matrix"]


def test_a_node_list_names_an_edge_list_s_ids(facts_of):
    files = {"edges.csv": "Source,Target,Label\n0,1,acted in\n", "nodes.csv": "Id,Label\n0,Keanu\n1,Matrix\n"}
    assert facts_of(files) == ["Keanu | acted in | Matrix"]


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\nKeanu,Matrix,1\n",
        "source,target\nKeanu,Matrix\n",
        "id,from,to\ne1,Keanu,Matrix\n",
        "from,to,since\nKeanu,Matrix,1999-03-31\n",
        "Source,Target,Type,Weight\nKeanu,Matrix,Directed,1\n",
        "Source,Target,Type,Label\nKeanu,Matrix,Directed,\n",
        ":START_ID,:END_ID,role\nKeanu,Matrix,Neo\n",
        "Ann,Bo,1\nBo,Cy,0.5\nCy,Ann,2\n",
    ],
)
def test_an_edge_list_without_relations_is_refused(refusal, content):
    assert refusal("a.csv", content).startswith("a.csv:1: no column holds a relation")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id:ID,name\n", "a.csv:1: a Neo4j header without rows"),
        ("a.json", '{"head": {}, "results": {}}', "a.json: expected SPARQL results"),
        (
            "a.jsonl",
            json.dumps(EDGE | {"start": 1, "end": 2}),
            "a.jsonl:1: expected a node or a relationship",
        ),
    ],
)
def test_a_mistake_is_named(refusal, name, content, message):
    assert refusal(name, content).startswith(message)


def test_named_graphs(facts_of):
    a, b, c = (f"<http://ex.org/{name}>" for name in "abc")
    assert facts_of({"a.nq": f"{a} {b} {c} {a} .\n", "b.trig": f"{a} {{ {c} {b} {a} }}"}) == [
        "a | b | c",
        "c | b | a",
    ]
