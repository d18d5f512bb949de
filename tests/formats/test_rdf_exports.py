"""What training learns from graphs as people and Wikidata and DBpedia export them."""

import pytest

from fairseq_egd.formats.reading import ReadOptions, read_kb
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.terms import XSD
from fairseq_egd.kb.triples import Triple

PREFIXES = """
@prefix : <http://e/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix s: <http://schema.org/> . @prefix vcard: <http://www.w3.org/2006/vcard/ns#> .
@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix unit: <http://dbpedia.org/datatype/> . @prefix wikibase: <http://wikiba.se/ontology#> .
"""
WIKIBASE = """
@prefix wd: <HOST/entity/> . @prefix wdt: <HOST/prop/direct/> . @prefix wdtn: <HOST/prop/direct-normalized/> .
@prefix p: <HOST/prop/> . @prefix ps: <HOST/prop/statement/> . @prefix psv: <HOST/prop/statement/value/> .
@prefix pq: <HOST/prop/qualifier/> . @prefix pr: <HOST/prop/reference/> . @prefix wdno: <HOST/prop/novalue/> .
wd:Q1 rdfs:label "Ada"@mul . wd:P1 rdfs:label "born"@en .
"""
WIKIDATA = WIKIBASE.replace("HOST", "http://www.wikidata.org")


@pytest.fixture
def learned(kb_of):
    """The readable facts, each of which a stored model knows and spells as the graph did."""

    def read(graph, **options):
        kb = kb_of("a.ttl", PREFIXES + graph, **options)
        read.skipped = kb.skipped
        read.names = names = Names.from_json(Names.from_kb(kb).to_json())
        assert [names.restore(names.readable(fact)) for fact in kb.flat] == kb.flat
        return [" | ".join(names.readable(fact)) for fact in kb.flat]

    return read


@pytest.mark.parametrize(
    ("graph", "name"),
    [
        ('<http://e/a#me> foaf:name "Ada"', "Ada"),
        ('_:a dct:title "Tide"', "Tide"),
        (':a <http://purl.org/dc/elements/1.1/title> "Flut"@de', "Flut"),
        (':a vcard:fn "Ada"', "Ada"),
        (':a foaf:name "Lind, Ada" ; rdfs:label "Ada"@en-GB', "Ada"),
        (':a foaf:name "Ада"@ru, "Ada"@en', "Ada"),
        (':a rdfs:label "GB"@en-GB ; skos:prefLabel "Ada"@en', "Ada"),
        (':a rdfs:label "CA"@en-ca, "Ada"@mul', "Ada"),
        (':a rdfs:label "Any"@mul, "Ada"@EN', "Ada"),
        ('dbr:AC\\/DC foaf:name "AC/DC"@en', "AC/DC"),
        ('dbr:Prince_\\(musician\\) foaf:name "Prince Nelson", "Prince"', "Prince"),
        ('dbr:2009_Swiss_Cup foaf:name "Swiss Cup"', "2009 Swiss Cup"),
        ('dbr:Bo_Rask foaf:name "Rask, Bo", "Sir Bo"', "Bo Rask"),
        ("dbr:Face\\/Off :p :o", "Face/Off"),
        ("<http://e/ada/profile/card#me> :p :o", "ada"),
    ],
)
def test_a_name_is_no_fact(learned, graph, name):
    assert set(learned(f"{graph} ; :p :o .")) == {f"{name} | p | o"}


def test_a_given_name_and_a_surname_make_a_name(learned):
    assert "Ada Lind | p | o" in learned('[] foaf:givenName "Ada" ; foaf:familyName "Lind" ; :p :o .')


@pytest.mark.parametrize(
    ("values", "language", "kept"),
    [
        ('"gb"@en-gb, "en"@en, "ca"@en-ca, "de"@de', "en", ["en"]),
        ('"gb"@en-gb, "mul"@mul', "en", ["mul"]),
        ('"gb"@en-gb, "ca"@en-ca', "en", ["ca"]),
        ('"en"@en, "gb"@en-gb', "en-GB", ["gb"]),
        ('"en"@en, "ca"@en-ca', "en-GB", ["en"]),
        ('"a"@en, "b"@en, "plain"', "en", ["a", "b", "plain"]),
        ('"ja"@ja, "ru"@ru', "en", ["ja", "ru"]),
    ],
)
def test_a_value_comes_in_one_language(learned, values, language, kept):
    assert learned(f":a :p {values} .", language=language) == [f"a | p | {value}" for value in kept]
    assert learned.skipped.total() == values.count(",") + 1 - len(kept)


@pytest.mark.parametrize(
    ("relation", "tail", "value"),
    [
        ("foaf:homepage", "<https://www.acdc.com/my_home>", "https://www.acdc.com/my_home"),
        ("foaf:mbox", "<mailto:a@e.org>", "mailto:a@e.org"),
        ("owl:sameAs", "dbr:Paris", "http://dbpedia.org/resource/Paris"),
        (":officialWebsite", "<http://e/Home>", "http://e/Home"),
        (":p", "<http://a.org/>", "http://a.org/"),
        (":p", "<http://a.org/x/Photo_1.JPG>", "http://a.org/x/Photo_1.JPG"),
        (":p", "<https://social.example/acdc>", "https://social.example/acdc"),
        (":p", '"https://a.org/b_c"^^xsd:anyURI', "https://a.org/b_c"),
        (":p", "<http://dbpedia.org/resource/Who_Are_You?>", "Who Are You?"),
        (":p", "<https://a.org/city/Paris>", "Paris"),
        (":home", ":kelby", "kelby"),
    ],
)
def test_an_address_stays_whole(learned, relation, tail, value):
    assert learned(f":a {relation} {tail} .")[0].endswith(f" | {value}")


def test_an_address_or_a_thing_has_one_name_throughout(learned):
    graph = ":a owl:sameAs :Bo ; :knows :Bo ; foaf:homepage :home ; rdfs:seeAlso :Cy . :home :topic :a ."
    assert learned(graph) == [
        "a | same as | Bo",
        "a | knows | Bo",
        "a | homepage | http://e/home",
        "a | see also | http://e/Cy",
        "http://e/home | topic | a",
    ]
    assert learned.names.readable(Triple("<http://e/Cy>", "p", "o")).head == "Cy"


@pytest.mark.parametrize(
    ("tail", "value"),
    [
        ('"2.1E6"^^unit:usDollar', "2.1E6 (US dollars)"),
        ('"12"^^unit:foot', "12 (feet)"),
        ('"3.5"^^unit:kilometrePerSecond', "3.5 (kilometres per second)"),
        ('"90"^^unit:inhabitantsPerSquareKilometre', "90 (inhabitants per square kilometre)"),
        ('"V8"^^unit:engineConfiguration', "V8"),
        ('"1952-01-01T00:00:00+02:00"^^xsd:gYear', "1952"),
        ('"0800"^^xsd:gYear', "800"),
        ('"1952-03-04+02:00"^^xsd:date', "1952-03-04"),
        ('"1952-01-01T00:00:00"^^xsd:dateTime', "1952-01-01"),
    ],
)
def test_a_datatype_says_what_a_value_means(learned, tail, value):
    assert learned(f":a :p {tail} .") == [f"a | p | {value}"]


def test_a_new_amount_keeps_its_own_unit(learned):
    learned(':a :length "1"^^unit:metre, "2"^^unit:metre ; :range "3"^^unit:kilometre .')
    values = "7 (metres)", "7 (kilometres)", "7 (miles)", "7"
    assert [learned.names.restore(Triple("a", "length", value)).tail for value in values] == [
        '"7"^^<http://dbpedia.org/datatype/metre>',
        '"7"^^<http://dbpedia.org/datatype/kilometre>',
        '"7 (miles)"',
        '"7"',
    ]


@pytest.mark.parametrize("host", ["http://www.wikidata.org", "https://wiki.example"])
def test_a_wikibase_dump_gives_its_items_facts_alone(learned, host):
    graph = f"""
    <{host}/wiki/Special:EntityData/Q1> s:about wd:Q1 ; s:version 1 .
    <https://en.wikipedia.org/wiki/Ada> s:about wd:Q1 ; s:name "Ada"@en ; s:inLanguage "en" .
    <https://en.wikipedia.org/> wikibase:wikiGroup "wikipedia" .
    wd:Q1 a wikibase:Item, wdno:P4 ; s:version 2 ; s:description "writer"@en ; wdt:P1 wd:Q2 ; p:P1 :s1, :s2 ;
        wdtn:P2 <http://viaf.org/viaf/1> ; wdt:P3 [], <{host}/.well-known/genid/a8a4> .
    :s1 a wikibase:Statement ; ps:P1 wd:Q2 ; pq:P5 "x" ; <http://www.w3.org/ns/prov#wasDerivedFrom> :r .
    :s2 ps:P1 wd:Q3 ; wikibase:rank wikibase:DeprecatedRank . :r pr:P6 "y" .
    wd:P1 s:description "place of birth"@en ; wikibase:directClaim wdt:P1 . wdt:P1 a owl:ObjectProperty .
    wd:Q2 rdfs:label "Kelby"@en . wd:Q9 owl:sameAs wd:Q1 . wd:Q7 s:description "deutsch"@de .
    """
    facts = learned(WIKIBASE.replace("HOST", host) + graph)
    assert facts == ["Ada | description | writer", "Ada | born | Kelby"]
    assert learned.skipped == {
        "bookkeeping": 19,
        "qualifiers": 1,
        "unknown values": 2,
        "values in other languages": 1,
    }
    assert not any("wikipedia" in term for term in learned.names.labels)


def test_a_predicate_may_have_a_label_of_its_own(learned):
    assert learned(WIKIDATA + 'wd:Q1 wdt:P2 :Kelby . wdt:P2 rdfs:label "died" .') == ["Ada | died | Kelby"]


def test_a_graph_that_only_looks_like_one_loses_nothing(learned):
    graph = """<http://e/entity/P1> <http://e/prop/P2> <http://e/entity/Q3> ; s:version 2 .
    :essay a s:Article ; s:about <http://www.wikidata.org/entity/Q42> .
    :Dog a owl:Class ; rdfs:subClassOf :Pet ."""
    assert len(learned(graph)) == 6 and not learned.skipped


def test_without_direct_triples_the_best_statements_hold(learned):
    graph = (
        "wd:Q1 p:P1 :s1, :s2 . :s1 ps:P1 :Kelby . :s2 ps:P1 :Tarvo ; wikibase:rank wikibase:PreferredRank ."
    )
    assert learned(WIKIDATA + graph) == ["Ada | born | Tarvo"]


@pytest.mark.parametrize(
    ("day", "precision", "value"),
    [
        ("1952-01-01", None, "1952"),
        ("1952-00-00", None, "1952"),
        ("1952-03-01", None, "1952-03"),
        ("1952-03-11", None, "1952-03-11"),
        ("1952-01-01", 11, "1952-01-01"),
        ("1952-01-01", 10, "1952-01"),
        ("1952-03-11", 9, "1952"),
        ("1952-01-01", 8, "1950–1959"),
        ("2000-01-01", 7, "1901–2000"),
    ],
)
def test_a_wikibase_date_says_no_more_than_it_means(learned, day, precision, value):
    time = f'"{day}T00:00:00Z"^^xsd:dateTime'
    statement = f"wd:Q1 p:P1 :s . :s ps:P1 {time} ; psv:P1 [ wikibase:timePrecision {precision} ] ."
    graph = f"{WIKIDATA} wd:Q1 wdt:P1 {time} . {statement * bool(precision)}"
    assert learned(graph) == [f"Ada | born | {value}"]


def test_a_new_date_takes_the_datatype_of_its_precision(learned):
    learned(WIKIDATA + 'wd:Q1 wdt:P1 "1952-01-01T00:00:00Z"^^xsd:dateTime .')
    tails = [learned.names.restore(Triple("Bo", "born", value)).tail for value in ("1960", "1960-02-03")]
    assert tails == [f'"1960"^^<{XSD}gYear>', f'"1960-02-03"^^<{XSD}date>']


def test_a_real_export(public_data):
    kb = read_kb([public_data / "rdf/Q42.ttl"], ReadOptions())
    facts = Names.from_kb(kb).triples
    assert {fact.head for fact in kb.flat} == {"<http://www.wikidata.org/entity/Q42>"}
    assert ("Douglas Adams", "p569", "1952-03-11") in facts
    assert [fact.relation for fact in facts].count("description") == 1
