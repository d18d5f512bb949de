import csv
import json
import os
import re
import shlex
from pathlib import Path

import pytest

from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.grow import sightings

BORN, WORKS = "Ines Brandt was born in Marwick.", "Ines Brandt works for Juno Works."
KB = """@prefix e: <https://kb.test/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
e:Q1 rdfs:label "Marwick" . e:Q2 rdfs:label "Ines Brandt" . e:Q3 rdfs:label "Juno Works" .
e:P1 rdfs:label "birth place" . e:P2 rdfs:label "employer" . e:Q2 e:P2 e:Q3 . e:Q4 e:P1 e:Q1 ."""


@pytest.fixture
def grow(egd, sample_model, write, tmp_path):
    write("docs/a.txt", ["The weather turned cold.", "", BORN])
    write("docs/b.html", [f"<nav>Home</nav><p>{BORN} {WORKS}</p>"])
    write("docs/c.md", ["Hugo Lantz was born in Marwick."])

    def run(out, *flags):
        done = egd("grow", sample_model, tmp_path / "docs", "--out", tmp_path / out, *flags)
        if done.status == 0 and out.endswith(".jsonl"):
            done.rows = {
                tuple(row["details"][0]["names"]): row for row in map(json.loads, (tmp_path / out).open())
            }
        return done

    return run


def test_new_facts_with_their_evidence_and_a_count_of_what_was_unreadable(grow, write, sample, tmp_path):
    write("docs/broken.pdf", ["no PDF"])
    write(
        "docs/known.jsonl", [{"text": text} for text in (sample / "texts.txt").read_text().splitlines()[:1]]
    )
    done = grow("new.jsonl")
    assert "broken.pdf" in done.err and "could not be read: 1" in done.err
    assert len(done.rows) == 3
    evidence = done.rows["Ines Brandt", "birth place", "Marwick"]["details"][0]["evidence"]
    assert {Path(one["file"]).name for one in evidence} == {"a.txt", "b.html"}
    assert {(one["text"], *one["head_span"], *one["tail_span"]) for one in evidence} == {
        (BORN, 0, 11, 24, 31)
    }
    assert next(one["line"] for one in evidence if one["file"].endswith("a.txt")) == 3
    assert list(grow("new.jsonl", "--relations", "employer").rows) == [
        ("Ines Brandt", "employer", "Juno Works")
    ]
    assert sorted(os.listdir(tmp_path)) == ["docs", "new.jsonl"]


@pytest.mark.parametrize("ending", ["ttl", "nt"])
def test_rdf_loads_into_a_store_in_a_newer_kbs_own_iris(grow, write, ending, tmp_path):
    oxigraph = pytest.importorskip("pyoxigraph")
    assert grow(f"new.{ending}", "--kb", write("kb.ttl", [KB]), "--base", "https://kb.test/new/").status == 0
    store = oxigraph.Store()
    store.load(path=tmp_path / f"new.{ending}")
    query = """PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX prov: <http://www.w3.org/ns/prov#>
    SELECT ?s ?p ?o ?text { ?s ?p ?o . ?f rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o ;
        prov:wasDerivedFrom [ prov:value ?text ; prov:wasQuotedFrom ?document ] }"""
    found = sorted(
        tuple(term.value.removeprefix("https://kb.test/") for term in row) for row in store.query(query)
    )
    assert found == [("Q2", "P1", "Q1", BORN)] * 2 + [
        ("new/Hugo_Lantz", "P1", "Q1", "Hugo Lantz was born in Marwick.")
    ]
    assert store.query('ASK { <https://kb.test/new/Hugo_Lantz> ?label "Hugo Lantz" }')


def test_a_table_runs_no_formula(grow, write, tmp_path):
    write(
        "docs/c.md", ['=1+1 "Well". Hugo Lantz was born in Marwick.', "", "@ Vera Holm was born in Marwick."]
    )
    assert grow("new.csv").status == 0
    rows = list(csv.DictReader((tmp_path / "new.csv").open(encoding="utf-8-sig", newline="")))
    assert any(row["sentence"].startswith("'@") for row in rows)
    assert not any(cell.startswith(tuple("=+@")) for row in rows for cell in row.values())
    assert all(len(json.loads(row["evidence"])) == int(row["mentions"]) for row in rows)


def test_a_stopped_run_keeps_the_old_output_and_goes_on(grow, write, monkeypatch, tmp_path):
    whole = grow("new.jsonl").rows
    before, real, read = (tmp_path / "new.jsonl").read_bytes(), sightings.sightings_in, []

    def stopping(documents, extract):
        read.extend(Path(document.file).name for document in documents)
        if read == ["a.txt", "b.html", "c.md"]:
            raise KeyboardInterrupt
        return real(documents, extract)

    monkeypatch.setattr(sightings, "FIRST_BATCH", 1)
    monkeypatch.setattr("fairseq_egd.grow.journal.sightings_in", stopping)
    assert grow("new.jsonl").status == 130 and (tmp_path / "new.jsonl").read_bytes() == before
    write("docs/a.txt", [BORN])
    resumed = grow("new.jsonl")
    assert read[3:] == ["a.txt", "c.md"] and "Resumed: 1" in resumed.err  # a changed file is read again
    assert resumed.rows.keys() == whole.keys()


def test_decisions_filter_the_output_and_become_examples(grow, egd, write, sample, tmp_path):
    rows = grow("new.jsonl").rows
    born, works = rows["Ines Brandt", "birth place", "Marwick"], rows["Ines Brandt", "employer", "Juno Works"]
    decisions = write("decisions.jsonl", [born | {"decision": "accepted"}, works | {"decision": "false"}])
    done = grow("kept.jsonl", "--decisions", decisions, "--review", tmp_path / "page.html")
    assert list(done.rows.values()) == [born | {"decision": "accepted"}]
    page = (tmp_path / "page.html").read_text()
    assert "Hugo Lantz" in page and works["id"] not in page and born["id"] not in page

    later = write("later.jsonl", [works | {"decision": "Accepted"}])
    assert len(grow("kept.jsonl", "--decisions", decisions, "--decisions", later).rows) == 2

    corpora = ["--kb", sample / "kb.jsonl", "--text", sample / "texts.txt", "--max-texts", 100]
    assert egd("prepare", *corpora, "--decisions", decisions, "--out", tmp_path / "data").status == 0
    examples = {one.judged[0].relation: one.facts for one in Prepared(tmp_path / "data").decided()}
    assert examples == {"birth place": (("Ines Brandt", "birth place", "Marwick"),), "employer": ()}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["new.xlsx"], "must end in"),
        (["docs/new.jsonl"], "among the inputs"),
        (["new.ttl", "--base", "no iri"], "--base takes"),
        (["new.ttl", "--relations", "birthplce"], "did you mean"),
        (["new.ttl", "--decisions", __file__], "broken JSON"),
    ],
)
def test_mistakes_get_one_line_and_leave_nothing(grow, flags, cause, tmp_path):
    done = grow(*flags)
    assert (done.status, len(done.err.splitlines())) == (2, 1) and cause in done.err
    assert os.listdir(tmp_path) == ["docs"]


def test_the_walk_through_ends_in_reviewed_turtle(egd, sample, sample_model, monkeypatch, tmp_path):
    """Its commands as the page has them. The model is the one that its `egd train` line makes."""
    root = Path(__file__).parents[2]
    blocks = re.findall(r"```sh\n(.*?)```", (root / "docs/start.md").read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fairseq_egd").symlink_to(sample.parent)
    for line in (line for block in blocks[1:] for line in block.splitlines()):
        before, bar, after = line.partition(" | egd ")
        words = shlex.split(f"egd {after}" if bar else line.removesuffix(" | head -3"))
        if words[0] != "egd":
            assert os.system(line) == 0
        elif words[1] == "train" and "--from" not in words:
            assert words[2:] == "--kb kb.jsonl --text texts.txt --out model.pt --from-scratch".split()  # noqa: SIM905
            (tmp_path / "model.pt").symlink_to(sample_model)
        else:
            brief = ["--only", "extract", "--max-texts", 100, "--reader-flags=--pass-size 20"] * (
                words[1] == "train"
            )
            done = egd(*words[1:], *brief, stdin=shlex.split(before)[1] if bar else "")
            assert done.status == 0, done.err
        if "--review" in words:  # in place of the reviewer
            first, second, *_ = map(json.loads, Path("new.jsonl").open())  # noqa: SIM115
            decided = [first | {"decision": "accepted"}, second | {"decision": "false"}]
            Path("decisions.jsonl").write_text("".join(json.dumps(row) + "\n" for row in decided))
    assert Path("reviewed.ttl").read_text().count("#Statement>") == 1
