"""Every form of the N-Triples and N-Quads grammars (RDF 1.1), and the same graph in TriG."""

import pytest

from fairseq_egd.kb.terms import XSD, literal_parts

S, P, O = "<http://e/s>", "<http://e/p>", "<http://e/o>"  # noqa: E741
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
ENDINGS = pytest.mark.parametrize("name", ["a.nt", "a.nq"])


@ENDINGS
@pytest.mark.parametrize(
    "content",
    [
        f"{S}{P}{O}.",
        f"\t {S}\t{P} \t{O}\t. \t",
        f'{S} {P} {O} .# a comment with <a> and "b',
        f"# one\n\n  # two\r\n{S} {P} {O} .\r\r\n#",
        f"\ufeff{S} {P} {O} .\r",
        rf"<http\u003A//e/\u0073> {P} <http://e/\U0000006F> .",
    ],
)
def test_white_space_comments_and_escaped_iris(kb_of, name, content):
    assert kb_of(name, content).flat == [(S, P, O)]


@ENDINGS
@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("<scheme:!$%25&'()*+,-./09:/@AZ_az~?#>", None),
        ("<urn:isbn:1>", None),
        ("<http://e/Жук😀#a>", None),
        ("<http://e/a\u00a0b>", "<http://e/a%C2%A0b>"),
        ("<http://e/a`{b}>", "<http://e/a%60%7Bb%7D>"),
        ('"x"@en', None),
        ('"x"@en-GB-oxendict-1901', None),
        ('"x" @EN', '"x"@EN'),
        (f'"1"^^<{XSD}byte>', None),
        (f'"1" ^^\t<{XSD}byte>', f'"1"^^<{XSD}byte>'),
        (r'"1"^^<http://e/\u0074>', '"1"^^<http://e/t>'),
    ],
)
def test_every_kind_of_value(kb_of, name, written, spelled):
    assert kb_of(name, f"{S} {P} {written}.").flat == [(S, P, spelled or written)]


@ENDINGS
@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r"a\t\b\n\r\f\"\'\\", "a\t\b\n\r\f\"'\\"),
        (r"\u00e9\u00C9\U0001F600\u0000", "éÉ😀\0"),
        (r"\uD83D\uDE00 \uD83D", "😀 \ufffd"),
        (r"\\u0041\\", "\\u0041\\"),
        ("a\t\x01\x0b\x0c\x1c\x7f\x85\u2028\U0010fffd", None),
        ("' # . <a> _:b ^^ @en", None),
    ],
)
def test_every_character_of_a_string(kb_of, name, written, value):
    (fact,) = kb_of(name, f'{S} {P} "{written}" .').flat
    assert literal_parts(fact.tail) == (value or written, "")


@ENDINGS
@pytest.mark.parametrize(
    "label", ["a", "1", "_", "a:b", "a.b..c", "a-", "é", "名", "a·\u0301‿", "\U00010000"]
)
def test_every_blank_node_label(kb_of, name, label):
    kb = kb_of(name, f'_:{label}{LABEL}"Bo".\n{S}{P}_:{label}.\n')
    assert [kb.labels[fact.tail] for fact in kb.flat] == ["Bo"]


@pytest.mark.parametrize(
    "line",
    [
        f"{S} {P} {O}",
        f"{S} {P} {O} . {S} {P} {O} .",
        f"{S} {P} {O}, {O} .",
        f"{S} {P} {O} {O} .",
        f"<s> {P} {O} .",
        f"<http://e/a b> {P} {O} .",
        f'"s" {P} {O} .',
        f"{S} _:p {O} .",
        f"{S} {P} 1 .",
        f"{S} {P} 'a' .",
        f'{S} {P} "a .',
        f'{S} {P} "a"@1 .',
        f'{S} {P} "a"^^xsd:int .',
        f'{S} {P} "a"@en^^{O} .',
        f"_:-a {P} {O} .",
    ],
)
def test_what_the_grammar_lacks_is_refused(refusal, line):
    assert refusal("a.nt", f"\n{line}\n").startswith("a.nt:2: expected N-Triples")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.nq", f'{S} {P} _:x <http://e/g> .\n_:x {LABEL} "Bo"@en _:g.\n{S} {P} "1"^^<{XSD}integer>.\n'),
        (
            "a.trig",
            f'PREFIX : <http://e/> :g {{ :s :p _:x }} GRAPH [] {{ _:x {LABEL} "Bo" . }} {{ :s :p 1 }}',
        ),
        ("a.trig", f'@prefix : <http://e/> . :s :p _:x . _:g {{ _:x {LABEL} "Bo" }} :s :p 1 .'),
    ],
)
def test_named_graphs_are_read_as_one(kb_of, name, content):
    kb = kb_of(name, content)
    assert kb.flat == [(S, P, "_:b0"), (S, P, f'"1"^^<{XSD}integer>')] and kb.labels == {"_:b0": "Bo"}


def test_broken_quads_give_their_line(refusal):
    assert refusal("a.nq", f'{S} {P} {O} "g" .').startswith("a.nq:1: expected N-Quads")
    assert refusal("a.trig", f"{S}\n{P} {O} .\n{O} {{\n{S} x:p 1 }}").startswith("a.trig:4: broken TriG")
