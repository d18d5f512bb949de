import zipfile

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.reading import KnowledgeBase, ReadOptions, read_entries, read_kb, read_texts
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry, Triple, readable

TRIPLES = "<modifiedtripleset><mtriple>A_B | city | C</mtriple></modifiedtripleset>"
ABC = (Triple("A_B", "city", "C"),)


def benchmark(*entries, prolog=""):
    body = "\n".join(f'<entry eid="Id{at}">{entry}</entry>' for at, entry in enumerate(entries, 1))
    return f"{prolog}<benchmark><entries>\n{body}\n</entries></benchmark>"


def saying(text):
    return benchmark(f"{TRIPLES}<lex>{text}</lex>")


@pytest.fixture(params=["folder", "zip"])
def archive(request, save, tmp_path):
    """All releases under one top folder; each text says where it is."""
    places = [
        "release_v1/xml/1triples/a",
        "release_v2/xml/train/1triples/a",
        "release_v2/xml/test/1triples/a",
        "release_v2_constrained/xml/train/1triples/a",
        "release_v3.0/en/train/1triples/a",
        "release_v3.0/ru/train/1triples/a",
        "release_v3.0/en/test/rdf-to-text-generation-test-data-with-refs-en",
        "release_v3.0/en/test/rdf-to-text-generation-test-data-without-refs-en",
        "release_v3.0/en/test/semantic-parsing-test-data-with-refs-en",
    ]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as packed:
        for place in places:
            packed.write(save(f"all/top/{place}.xml", saying(place)), f"top/{place}.xml")
        packed.writestr("__MACOSX/top/release_v2/xml/train/._a.xml", b"\0")
    return tmp_path / ("all.zip" if request.param == "zip" else "all")


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ({}, {"train": "release_v2/xml/train", "test": "release_v2/xml/test"}),
        ({"release": "v1"}, {"train": "release_v1"}),
        ({"release": "v2_constrained"}, {"train": "release_v2_constrained"}),
        ({"release": "v3"}, {"train": "release_v3.0/en", "test": "release_v3.0/en/test/rdf-to-text"}),
        ({"release": "v3.0", "language": "ru"}, {"train": "release_v3.0/ru"}),
    ],
)
def test_choosing_a_release(archive, options, starts):
    splits = read_release(archive, ReadOptions(**options))
    assert list(splits) == list(starts)
    for split, (entry,) in splits.items():
        assert entry.texts[0].startswith(starts[split])


def test_corpora_come_from_train_and_inputs_from_test(archive):
    assert read_kb([archive]).lists == [ABC]
    assert ["train" in entry.texts[0] for entry in read_texts([archive])] == [True]
    assert ["test" in entry.texts[0] for entry in read_entries(archive)] == [True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"release": "v9"}, "holds only v1, v2, v2_constrained, v3.0; choose with --release"),
        ({"release": "v3", "language": "de"}, "holds only en, ru; choose with --language"),
        ({"split": "dev"}, "has no dev split, only test, train; choose with --split"),
    ],
)
def test_a_missing_part_lists_those_there_are(archive, options, message):
    with pytest.raises(UserError, match=message):
        list(read_entries(archive, ReadOptions(**options)))


def test_entries(entries_of):
    barred = '<modifiedtripleset><mtriple>AC|DC | motto | "a | b &amp; c"</mtriple></modifiedtripleset>'
    enriched = f"{TRIPLES}<lex><text> Said. </text><template>AGENT-1</template></lex><lex/>"
    assert entries_of("a.xml", benchmark(barred, "", enriched)) == [
        Entry((Triple("AC|DC", "motto", '"a | b & c"'),), (), "Id1"),
        Entry(id="Id2"),
        Entry(ABC, ("Said.",), "Id3"),
    ]


def test_russian_texts_and_names(entries_of):
    links = '<links><link direction="en2ru">A_B | sameAs | Аб</link></links>'
    content = benchmark(f'{TRIPLES}<lex lang="en">Hi.</lex><lex lang="ru">Привет.</lex>{links}')
    (russian,), (english,) = entries_of("a.xml", content, language="ru"), entries_of("a.xml", content)
    assert (russian.texts, readable(ABC[0], russian.labels).head) == (("Привет.",), "Аб")
    assert (english.texts, english.labels) == (("Hi.",), {})


def test_original_triples_stand_in_for_missing_modified_ones(entries_of, caplog):
    (entry,) = entries_of("a.xml", benchmark(TRIPLES.replace("modified", "original").replace("mtr", "otr")))
    assert entry.triples == ABC and "original triples" in caplog.text


@pytest.mark.parametrize(
    "entry",
    [
        "<modifiedtripleset><otriple>{}</otriple></modifiedtripleset>",
        "<originaltripleset><otriple>x | y | z</otriple></originaltripleset>"
        "<modifiedtripleset><otriple>{}</otriple></modifiedtripleset>",
        "<originaltripleset><mtriple>x | y | z</mtriple></originaltripleset>"
        "<modifiedtripleset><triple>{}</triple></modifiedtripleset>",
        "<originaltripleset/><originaltripleset><otriple>{}</otriple></originaltripleset><modifiedtripleset/>",
        "<otriple>{}</otriple>",
    ],
    ids=range(5),
)
def test_a_triple_is_read_whatever_its_tag(entries_of, entry):
    entries = entries_of("a.xml", benchmark(entry.format("A_B | city | C"), TRIPLES))
    assert [entry.triples for entry in entries] == [ABC, ABC]


def test_entries_without_triples_are_pointed_out(entries_of, caplog):
    entries_of("a.xml", benchmark(TRIPLES, "<lex>Hi.</lex>"), "triples")
    assert "1 entries have no triples" in caplog.text


def test_the_file_or_the_user_names_the_encoding(entries_of):
    declared = '<?xml version="1.0" encoding="windows-1251"?>' + saying("Жук")
    assert entries_of("a.xml", declared.encode("cp1251"))[0].texts == ("Жук",)
    assert entries_of("a.xml", saying("Жук").encode("cp1251"), encoding="cp1251")[0].texts == ("Жук",)


GROWING = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (benchmark("<lex>x</lex>"), "a.xml: no triples"),
        (benchmark(), "a.xml: no triples"),
        (benchmark(TRIPLES, "<lex>"), "a.xml:3: broken XML: mismatched tag"),
        (benchmark("<mtriple>a | b</mtriple>"), "a.xml:2: expected 'head | relation | tail'"),
        ("", "a.xml:1: broken XML"),
        ("<html/>", "a.xml: expected WebNLG's <benchmark> or <rdf:RDF>, not <html>"),
        (benchmark("<a>" * 200), "a.xml:2: XML nested deeper than the limit of 100"),
        (
            benchmark(prolog=f'<!DOCTYPE b [<!ENTITY e0 "ha">{GROWING}]>'),
            "a.xml:1: the XML entity 'e3' expands",
        ),
        (
            benchmark(prolog='<!DOCTYPE b [<!ENTITY e SYSTEM "b.txt">]>'),
            "a.xml:1: the XML entity 'e' points out",
        ),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused(refusal, content, message):
    assert refusal("a.xml", content).startswith(message)


def test_the_public_release_and_its_names(public_data):
    splits = read_release(public_data / "webnlg/release_v2.zip")
    counts = {split: (len(rows), sum(len(row.texts) for row in rows)) for split, rows in splits.items()}
    assert counts == {"train": (12876, 34352), "dev": (1619, 4316), "test": (1600, 4224)}
    assert len({entry.id for entry in splits["test"]}) == 1600
    lists = [entry.triples for entry in splits["train"]]
    names = Names.from_kb(KnowledgeBase(lists))
    assert all(names.restore(names.readable(triple)) == triple for triple in {t for ts in lists for t in ts})
