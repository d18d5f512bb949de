"""CSV, TSV and slot-value records."""

import csv
import io
import random

import pytest

from fairseq_egd.formats.reading import read_entries
from fairseq_egd.formats.slots import parse_slots
from fairseq_egd.kb.triples import Entry, Triple

FACTS = [Triple("Zoë", "city", "Wheeler, Texas"), Triple("Zoë", "size", "1.5"), Triple("Bo", "city", "Köln")]
COMMAS = 'Zoë,city,"Wheeler, Texas"\nZoë,size,"1,5"\nBo,city,Köln\n'
SEMICOLONS = "Zoë;city;Wheeler, Texas\nZoë;size;1,5\nBo;city;Köln\n"
TABS = SEMICOLONS.replace(";", "\t")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("kb.csv", COMMAS),
        ("kb.csv", SEMICOLONS),
        ("kb.csv", "\ufeffSubject, Predicate ,OBJECT\r\n" + COMMAS.replace("\n", "\r\n\r\n")),
        ("kb.csv", "Facts of 2024;;\n;;\nName:;Ann\nhead;relation;tail\n" + SEMICOLONS + ";;\n"),
        ("kb.csv", "Facts\n" + COMMAS),
        ("kb.csv", "sep=;\n" + SEMICOLONS),
        ("kb.csv", "item,property,value\n" + COMMAS + "item,property,value\n"),
        ("kb.csv", "".join(f",{line},\n" for line in COMMAS.splitlines())),
        (
            "kb.csv",
            "id;object;source;subject;relation\n" + "".join(f"{t};{t};web;{h};{r}\n" for h, r, t in FACTS),
        ),
        ("kb.tsv", "?s\t?p\t?o\n" + TABS),
        ("kb.tsv", TABS.replace("\n", "\r")),
        ("kb.txt", TABS),
    ],
    ids=range(12),
)
def test_tables_as_people_save_them(kb_of, name, content):
    assert kb_of(name, content).flat == FACTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_error_and_then_read(kb_of, refusal, encoding):
    assert "--encoding" in refusal("kb.csv", COMMAS.encode(encoding))
    assert kb_of("kb.csv", COMMAS.encode(encoding), encoding=encoding).flat == FACTS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_any_names_that_a_spreadsheet_quotes_come_back(kb_of, awkward_name, delimiter):
    rng = random.Random(7)
    for _ in range(40):
        facts = [Triple(*(f"{at}{awkward_name(rng)}".strip() for _ in range(3))) for at in range(4)]
        saved = io.StringIO()
        csv.writer(saved, delimiter=delimiter).writerows([Triple._fields, *facts])
        assert kb_of("kb.csv", saved.getvalue()).flat == facts


def test_quotes_in_a_script_s_tsv_are_part_of_names(kb_of):
    facts = [("A", "time", '"8820.0"(minutes)'), ('"Weird Al" Yankovic', "disc", '"12 inch')]
    assert kb_of("kb.tsv", "\n".join(map("\t".join, facts))).flat == facts


def test_what_is_left_out_is_counted(kb_of):
    kb = kb_of("kb.csv", "Title\ns,p,o\na,b,c\na,b,\n")
    assert kb.skipped == {"title rows": 1, "rows with an empty cell": 1}


@pytest.mark.parametrize(
    "header",
    [
        "Ding,Beziehung,Wert",
        "Asia,Suhde,Arvo",
        "x,y,z",
        "name,property,value",
        "id,attribute,value",
        "head_entity,Relation Type,tailEntity",
        "a.name,type(r),b.name",
    ],
)
def test_a_header_in_other_words_is_no_fact(kb_of, header):
    assert kb_of("kb.csv", f"{header}\n{COMMAS}").flat == FACTS


def test_a_header_that_is_inferred_is_pointed_out(kb_of, caplog):
    kb_of("kb.csv", "Asia,Suhde,Arvo\n" + COMMAS)
    assert "kb.csv:1: taking 'Asia | Suhde | Arvo' for the header" in caplog.text


@pytest.mark.parametrize(
    "first", ["Ann Lee,motto,Carpe diem", "Person,city,Rome", "Ann,type,Person", "a,p,b", "ex:Book,ex:ID,7"]
)
def test_a_first_fact_is_no_header(kb_of, first):
    assert kb_of("kb.csv", f"{first}\n{COMMAS}" + "x,y,z\n" * first.islower()).flat[0] == tuple(
        first.split(",")
    )


@pytest.mark.parametrize(
    "content",
    [
        'A\theight\t"tall\nB\tb\tc\nC\tsize\t12"\n',
        's\tp\to\n"A\theight\ttall\nB\tb\tc\nC"\tsize\t12\n',
        'A\theight\t"tall\n\nB\tb\tc"\nC\tsize\t12',
        '"A\theight\ttall"\nB\tb\tc\nC\tsize\t12\n',
        '"A\theight\ttall\nB\tb\tc\nC\tsize\t12\n',
    ],
)
def test_a_stray_quote_in_a_tsv_swallows_no_row(kb_of, content):
    facts = [" ".join(fact).replace('"', "") for fact in kb_of("kb.tsv", content).flat]
    assert facts == ["A height tall", "B b c", "C size 12"]


def test_a_quoted_line_break_is_kept_and_swallowed_rows_are_pointed_out(kb_of, caplog):
    assert kb_of("kb.tsv", 'A\tmotto\t"one\ntwo"\nB\tb\tc\n').flat[0].tail == "one\ntwo"
    kb_of("kb.csv", 'A,height,"tall\nB,b,c\nC,size,12"\n')
    assert "kb.csv:1: a quoted cell takes in lines that look like rows" in caplog.text


@pytest.mark.parametrize("header", ["Person,from,to", "Title,from,to", "Full name,from,to", "name,from,to"])
def test_a_record_s_subject_under_other_words(kb_of, header):
    assert kb_of("a.csv", f"{header}\nAnn,1990,1995\n").lists == [
        (("Ann", "from", "1990"), ("Ann", "to", "1995"))
    ]


def test_what_surrounds_records_is_counted(kb_of):
    kb = kb_of("a.csv", "```csv\n,name,size\n0,Ann,2\n1,Bo,3\n,Total,5\n```\n")
    assert kb.lists == [(("Ann", "size", "2"),), (("Bo", "size", "3"),)]
    assert kb.skipped == {"title rows": 1, "rows of totals": 1, "cells in a column without a heading": 2}
    assert len(kb_of("a.csv", "name,seat\nShell,London\nTotal,Paris\n").lists) == 2


@pytest.mark.parametrize(
    ("content", "expect", "message"),
    [
        ("s,p,o\na,b,c\na,b,Wheeler, Texas\n", "triples", "a.csv:3: 4 cells where 3 are expected"),
        ("a,b,c\na,b\n", "triples", "a.csv:2: 2 cells where 3 are expected"),
        ('a,b,c\na,b,"c\nd,e,f\n', "triples", "a.csv:2: broken quoting"),
        ("a,b,c,d\n", "triples", "a.csv:1: expected 3 columns but found 4"),
        ("Who,Born,Where\nAnn,1990,Oslo\nBo,1991,Rome\n", "triples", "a.csv:1: no column holds a relation"),
        (
            "Who,Town,Land\nAnn Lee,Oslo,no\nBo,Oslo,no\n",
            "triples",
            "a.csv:1: 'Who | Town | Land' looks like",
        ),
        ("flight,from,to,type\nAB1,Oslo,Rome,jet\n", "triples", "a.csv:1: no column holds a relation"),
        ("subject,relation\nAnn,born\n", "triples", "a.csv:1: expected 3 columns but found 2"),
        ("a,b,c\n", "text", 'a.csv:1: no column is headed "text"'),
        ("mr\nfood[Thai]\n", "triples", "a.csv:2: the record has no name"),
        ("mr\nname[A] food\n", "triples", "a.csv:2: expected 'slot[value]"),
    ],
)
def test_a_mistake_names_its_line(refusal, content, expect, message):
    assert refusal("a.csv", content, expect).startswith(message)


def test_a_flat_graph_gives_one_entry_a_subject_however_it_is_spelled(entries_of):
    entries = entries_of("kb.csv", "Le Café,a,1\nBo,a,2\nLe_Cafe\u0301,b,3\n")
    assert [[triple.tail for triple in entry.triples] for entry in entries] == [["1", "3"], ["2"]]


def test_texts_in_a_table(entries_of):
    assert entries_of("a.csv", 'id,Text,date\n7,"One, two.",x\n8,,y\n', "text") == [
        Entry((), ("One, two.",), "7"),
        Entry((), ("",), "8"),
    ]
    assert [entry.texts for entry in entries_of("a.csv", "text\nOne; two; three.\n", "text")] == [
        ("One; two; three.",)
    ]


def test_texts_with_a_class_are_one_a_row(entries_of):
    assert len(entries_of("a.csv", "source,target,text,label\na,b,Hi.,1\na,,Hi.,0\n", "text")) == 2


def test_a_sheet_with_one_row_a_thing(kb_of):
    kb = kb_of("a.csv", "Name,born,city\nAnn,1990,Oslo\nBo,,Rome\n")
    assert kb.lists == [(("Ann", "born", "1990"), ("Ann", "city", "Oslo")), (("Bo", "city", "Rome"),)]
    assert kb_of("b.csv", "Q1,name,Paris\n").flat == [("Q1", "name", "Paris")]


def test_e2e_rows_of_one_record_are_its_references(entries_of):
    first, second = '"name[A], customer rating[5, or so]"', "name[B]"
    assert entries_of("a.csv", f"MR,ref\n{first},x\n{second},y\n{first},z\n") == [
        Entry((Triple("A", "customer rating", "5, or so"),), ("x", "z")),
        Entry((Triple("B", "name", "B"),), ("y",)),
    ]


def test_both_record_notations_give_their_slots():
    rng = random.Random(8)
    for _ in range(300):
        values = ["".join(rng.choices("ab ,=(é£", k=4)).strip() for _ in range(rng.randint(1, 4))]
        slots = tuple((rng.choice(["near", "eatType"]), value) for value in values)
        assert parse_slots(", ".join(f"{slot}[{value}]" for slot, value in slots)) == slots
        assert parse_slots("inform(" + ",".join(f'{slot}="{value}"' for slot, value in slots) + ")") == slots


def test_bagel_sentences_get_their_names(entries_of):
    content = """FULL_DA = inform(name="Ida",near="Mill",near="Oak, Inn",food=Thai)
ABSTRACT_DA = inform(name="X1",near="X2",near="X3",food=Thai)
-> "[name+X]X [near]by [near+X]X []and [near+X]X []is [food+Thai]Thai";
"""
    triples = (
        Triple("Ida", "near", "Mill"),
        Triple("Ida", "near", "Oak, Inn"),
        Triple("Ida", "food", "Thai"),
    )
    assert entries_of("acts.txt", content) == [Entry(triples, ("Ida by Mill and Oak, Inn is Thai",))]


@pytest.mark.parametrize(
    ("name", "counts"),
    [("e2e/testset_w_refs.csv", (630, 4693)), ("bagel/ACL10-inform-training.txt", (381, 404))],
)
def test_public_records(public_data, name, counts):
    entries = list(read_entries(public_data / name))
    assert (len(entries), sum(len(entry.texts) for entry in entries)) == counts
