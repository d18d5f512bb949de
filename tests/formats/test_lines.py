"""Typed lists, JSON rows, plain text, documents and standard input."""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats import streams
from fairseq_egd.formats.list_lines import format_list, parse_list
from fairseq_egd.formats.options import MAX_LINE_CHARACTERS, MAX_LIST_TRIPLES
from fairseq_egd.formats.reading import ReadOptions, read_entries, read_kb, read_texts
from fairseq_egd.kb.triples import Entry, Triple
from fairseq_egd.text.sentences import split_sentences

ABC, DEF = Triple("a", "b", "c"), Triple("d", "e", "f")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a | b | c ; d | e | f\n", (ABC, DEF)),
        ("a|b|c;d|e|f;", (ABC, DEF)),
        ("a|b|c ; d | e | f", (ABC, DEF)),
        ("AC|DC | genre | rock; pop", (("AC|DC", "genre", "rock; pop"),)),
        ('{"triples": [["a", "b", "c"]]}', (ABC,)),
        ('[["a", "size", 1.50], ["a", "open", true]]', (("a", "size", "1.50"), ("a", "open", "true"))),
        ("[Untitled] | b | c", (("[Untitled]", "b", "c"),)),
        ("  ", ()),
    ],
)
def test_typed_lists(line, expected):
    assert parse_list(line) == expected


@pytest.mark.parametrize("line", ["a | b", "a | b | c | d", "a |  | c", "a | b | c ; d", "a | b | c | d | e"])
def test_a_malformed_list_is_refused(line):
    with pytest.raises(UserError, match="head . relation . tail"):
        parse_list(line)


def test_formatting_and_parsing_are_inverses(awkward_name):
    assert format_list((ABC, DEF)) == "a | b | c ; d | e | f"
    rng = random.Random(5)
    for _ in range(3000):
        triples = tuple(Triple(*(awkward_name(rng) for _ in range(3))) for _ in range(rng.randint(0, 2)))
        line = format_list(triples)
        assert parse_list(line) == triples and len(line.splitlines()) <= 1


def test_rows_keep_ids_references_and_empty_inputs(entries_of):
    rows = [
        {"id": 1.5, "triples": [ABC], "texts": ["x", "y"]},
        {"Triples": []},
        {"triples": [DEF], "text": "z"},
    ]
    content = "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows))
    expected = [Entry((ABC,), ("x", "y"), 1.5), Entry(), Entry((DEF,), ("z",))]
    assert entries_of("rows.jsonl", content, "triples") == expected
    assert entries_of("lines.json", content, "triples") == expected
    assert entries_of("array.json", json.dumps(rows, indent=1), "triples") == expected
    assert entries_of("ROWS.JSONL.GZ", gzip.compress(content.encode()), "triples") == expected


def test_lone_triples_make_a_flat_graph(kb_of):
    kb = kb_of("kb.jsonl", '["a","b","c"]\n{"subject":"d","predicate":"e","object":"f"}\n["a","b","c"]\n')
    assert (kb.lists, kb.flat, kb.skipped) == ([], [ABC, DEF], {"repeated triples": 1})


def test_the_corpora_never_carry_each_other(save):
    path = save("pairs.jsonl", json.dumps({"triples": [ABC], "texts": ["x", "y"]}))
    assert list(read_texts([path])) == [Entry(texts=("x",)), Entry(texts=("y",))]
    assert read_kb([path]).lists == [(ABC,)]


def test_every_line_is_one_text_unchanged(entries_of):
    entries = entries_of("texts.txt", ' Жук | a | b \r\n\n{odd}\u2028one\n{"text": "row"}', "text")
    assert [entry.texts for entry in entries] == [(" Жук | a | b ",), ("",), ("{odd}\u2028one",), ("row",)]


@pytest.mark.parametrize(
    ("name", "content", "expect", "message"),
    [
        ("a.jsonl", '{"triples": []}\n{"triples": [', "triples", "a.jsonl:2: broken JSON"),
        ("a.jsonl", '{"text": "x"}', "triples", 'a.jsonl:1: the row has no "triples" key (it has: text)'),
        ("a.jsonl", '{"triples": [["a", "b"]]}', "any", 'a.jsonl:1: "triples" must be a list of [head'),
        ("a.jsonl", '{"text": 3}', "text", 'a.jsonl:1: "text" must be a string'),
        ("a.jsonl", r'{"text": "\ud800"}', "text", "a.jsonl:1: a JSON string holds half"),
        ("a.jsonl", "[" * 100_000, "text", "a.jsonl:1: JSON nested too deeply"),
        ("a.txt", "A sentence.", "triples", "a.txt:1: expected 'head | relation | tail"),
        (
            "a.txt",
            "ok\nCafé".encode("cp1252"),
            "text",
            "a.txt:2: not utf-8 text; name its encoding with --enc",
        ),
        ("a.txt", "ok".encode("utf-16-le"), "text", "a.txt:1: holds a NUL character; if it is UTF-16"),
        (
            "a.txt",
            "x" * (MAX_LINE_CHARACTERS + 1),
            "text",
            "a.txt:1: line longer than the limit of 1,000,000",
        ),
        (
            "a.txt",
            "a|b|c;" * (MAX_LIST_TRIPLES + 1),
            "triples",
            "a.txt:1: the list about a is over the limit",
        ),
        ("a.txt.gz", "plain text", "text", "a.txt.gz: damaged archive"),
        ("a.txt.gz", gzip.compress(b"some text" * 99)[:-9], "text", "a.txt.gz: damaged archive"),
        ("a.zip", "text", "text", "a.zip: not a zip archive"),
        ("a.xlsx", "PK", "triples", "a.xlsx: not a workbook, or a damaged one"),
        ("a.nt", "", "text", "a.nt: expected texts, but this is an RDF graph"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_mistake_names_file_line_and_cause(refusal, name, content, expect, message):
    assert refusal(name, content, expect).startswith(message)


def test_a_line_at_the_limit_is_read(entries_of):
    assert len(entries_of("a.txt", "x" * MAX_LINE_CHARACTERS + "\r\ny", "text")) == 2


def test_an_empty_kb_is_refused(kb_of):
    with pytest.raises(UserError, match="kb.jsonl: no triples; skipped empty lists: 1"):
        kb_of("kb.jsonl", '{"triples": []}')


def test_archives_are_held_to_the_unpacked_limit(refusal, monkeypatch):
    monkeypatch.setattr(streams, "MAX_UNPACKED_BYTES", 20_000)
    large, packed = b"a line\n" * 10_000, io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", large)
    small_trailer = gzip.compress(large) + gzip.compress(b"x")
    for name, content in (
        ("a.zip", packed.getvalue()),
        ("a.gz", gzip.compress(large)),
        ("b.gz", small_trailer),
    ):
        assert "unpacks to over the limit" in refusal(name, content, "text")


def test_standard_input_gives_each_entry_before_the_next_line_arrives(monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # so that reading ahead fails rather than hangs
    with open(reading) as stdin, open(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        entries = read_entries(None, ReadOptions(), "triples")
        for line, triples in (b"a | b | c\n", (ABC,)), (b"\n", ()), (b'[["d","e","f"]]\r\n', (DEF,)):
            pipe.write(line)
            assert next(entries).triples == triples
        entries.close()
        assert not stdin.closed


def test_standard_input_is_read_in_constant_memory(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((b"word " * 200 + b"\n") * 3000)))
    tracemalloc.start()
    count = sum(1 for _ in read_entries(None, ReadOptions(), "text"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 3000 and peak < 300_000


def test_standard_input_in_a_named_format(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a,b,c\nd,e,f\n")))
    assert [entry.triples for entry in read_entries(None, ReadOptions(format="csv"))] == [(ABC,), (DEF,)]


def test_importing_the_readers_loads_no_heavy_library():
    code = "import sys, fairseq_egd.formats.reading, fairseq_egd.kb.names; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"rdflib", "torch", "sentencex", "python_calamine", "dateparser"} & set(loaded.split())


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. Ann Lee 😀 paid 3.5 euros.", "She left!"]),
        ("ru", ["Он родился в г. Москва.", "Потом уехал."]),
        ("zh-Hans", ["他出生在北京。", "她住在上海。"]),
    ],
)
def test_sentences(language, sentences):
    text = " " + "  ".join(sentences) + "\n"
    assert [text[start:stop] for start, stop in split_sentences(text, language)] == sentences


def test_splitting_loses_no_word():
    rng = random.Random(6)
    pieces = [
        "Ann",
        "Dr.",
        "ran.",
        "Жук!",
        "中。",
        "😀",
        '"So."',
        "(a.)",
        " ",
        " ",
        "\n",
        "\r\n\r\n",
        "3.5",
        "…",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 20)))
        kept = "".join(text[start:stop] for start, stop in split_sentences(text))
        assert "".join(kept.split()) == "".join(text.split())


def test_a_folder_of_documents(save, caplog):
    save("docs/a.md", "# Mills\r\nThe mill is\r\nold. It grinds.\r\n\r\n- one wheel\r\n- two stones\r\n")
    save("docs/more/b.jsonl", '{"text": "Kept. Whole."}')
    save("docs/.hidden/c.txt", "Unseen.")
    entries = list(read_texts([save("docs/scan.pdf", "%PDF").parent]))
    texts = ["Mills", "The mill is old.", "It grinds.", "one wheel", "two stones", "Kept. Whole."]
    assert [entry.texts[0] for entry in entries] == texts and entries[1].id == "a.md#2"
    assert "skipped unreadable documents: 1" in caplog.text
