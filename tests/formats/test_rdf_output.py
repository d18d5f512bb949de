"""Whatever is written as RDF parses, and each literal is valid for its datatype."""

import io
import random

import pytest
import rdflib

from fairseq_egd.formats.writing import TripleWriter, rdf_terms
from fairseq_egd.kb.datatypes import XSD, is_valid
from fairseq_egd.kb.terms import literal, typed_like
from fairseq_egd.kb.triples import Triple

# For each datatype, values that XML Schema allows and values that it does not.
EXAMPLES = {
    "decimal": (["1.50", "+.5", "5."], ["1.2E-7", "1,5", "NaN", "٣"]),
    "double": (["1e3", "-INF", "NaN"], ["inf", "1e", "1 000"]),
    "integer": (["007", "-0"], ["1.0", "1_0", "1\n"]),
    "byte": (["-128", "127"], ["128"]),
    "int": (["2147483647"], ["2147483648"]),
    "unsignedShort": (["65535"], ["-1", "65536"]),
    "positiveInteger": (["+1"], ["0"]),
    "negativeInteger": (["-1"], ["0", "3"]),
    "boolean": (["true", "0"], ["True", "yes"]),
    "date": (["2000-02-29", "1950-03-04+14:00"], ["1900-02-29", "1950-00-00", "01950-01-02", "1950-3-4"]),
    "dateTime": (["1950-03-04T05:06:07.5Z"], ["1950-03-04", "1950-03-04T05:06:07+15:00"]),
    "dateTimeStamp": (["1950-03-04T05:06:07Z"], ["1950-03-04T05:06:07"]),
    "time": (["23:59:59"], ["5:06", "24:00:01"]),
    "gYear": (["0800", "1952Z"], ["800", "1952-01-01"]),
    "gYearMonth": (["1952-03"], ["1952-13"]),
    "gMonthDay": (["--02-29"], ["--02-30", "02-03"]),
    "duration": (["P1Y2M3DT4H5M6.7S", "-PT1M"], ["P", "P1DT", "2 hours"]),
    "dayTimeDuration": (["P1D"], ["P1Y"]),
    "hexBinary": (["0aFF"], ["abc", "xy"]),
    "base64Binary": (["YQ==", "YWJj"], ["YQ", "YR=="]),
    "language": (["en-GB"], ["en GB"]),
    "token": (["a b"], [" a", "a  b"]),
    "anyURI": (["http://e/a"], ["a b"]),
    "datetime": ([], ["1950-03-04T05:06:07"]),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_what_each_datatype_allows(name):
    valid, invalid = EXAMPLES[name]
    assert [value for value in valid + invalid if is_valid(value, XSD + name)] == valid


@pytest.mark.parametrize(
    ("tail", "term"),
    [
        (f'"1.2E-7"^^<{XSD}decimal>', f'"0.00000012"^^<{XSD}decimal>'),
        (f'"1952-01-01T00:00:00+02:00"^^<{XSD}gYear>', f'"1952"^^<{XSD}gYear>'),
        (f'"1952"^^<{XSD}date>', f'"1952"^^<{XSD}gYear>'),
        ('"soon"^^xsd:date', '"soon"'),
        ('"1.5"^^xsd:double', f'"1.5"^^<{XSD}double>'),
        (f'"a"^^<{rdflib.RDF}langString>', '"a"'),
        (f'"a<b"^^<{rdflib.RDF}XMLLiteral>', '"a<b"'),
        (r'"\u4e2d\'"@zh', '"中\'"@zh'),
        ("1.2E-7", f'"1.2E-7"^^<{XSD}double>'),
        ("https://a.org/b_c", "<https://a.org/b_c>"),
    ],
)
def test_a_literal_is_mended_or_made_plain(tail, term):
    assert rdf_terms(Triple("a", "b", tail)).tail == term


@pytest.mark.parametrize(("to", "syntax"), [("nt", "nt"), ("ttl", "turtle")])
def test_any_value_of_any_datatype_is_written_validly(kb_of, awkward_name, to, syntax):
    rng = random.Random(12)
    values = [value for pair in EXAMPLES.values() for some in pair for value in some]
    datatypes = [XSD + name for name in EXAMPLES] + [f"{rdflib.RDF}XMLLiteral", "http://e/own"]

    def tail():
        value = rng.choice(values) if rng.random() < 0.8 else awkward_name(rng) + rng.choice(["", "\ud83d"])
        suffix = f"^^<{rng.choice(datatypes)}>"
        return rng.choice([value, literal(value, suffix), typed_like(value, suffix), f"http://e/{value}"])

    triples = [Triple(awkward_name(rng), f"p{at}", tail()) for at in range(3000)]
    stream = io.StringIO()
    TripleWriter(stream, to).write(triples, id="a\n\ud83d")
    graph = rdflib.Graph().parse(data=stream.getvalue().encode(), format=syntax)
    assert len(graph) == len(triples)
    literals = [value for value in graph.objects() if isinstance(value, rdflib.Literal)]
    assert not [value for value in literals if value.ill_typed]
    assert len({value.datatype for value in literals}) > len(EXAMPLES) - 3
    kb = kb_of(f"out.{to}", stream.getvalue())
    assert len(kb.flat) + kb.skipped.total() == len(triples) and set(kb.flat) <= set(map(rdf_terms, triples))
