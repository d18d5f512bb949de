import json
import random
import subprocess
import sys
import unicodedata

import pytest
import rdflib

from fairseq_egd import EGD, UserError
from fairseq_egd.evaluation.matching import triple_tallies
from fairseq_egd.kb.triples import Triple, names_of


@pytest.fixture(scope="module")
def model(sample_model):
    return EGD.load(sample_model)


@pytest.fixture(scope="module")
def held_out(sample):
    return [json.loads(line) for line in (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()]


def rows(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize("flags", [[], ["--fast"], ["--exact", "--beam", "2"]])
def test_describe_gives_one_row_an_input(egd, sample_model, flags):
    lines = '{"id": 7, "triples": [["Jonas_Lind", "employer", "Évora_Mills"]]}\n\nAda | birthPlace | Tartu\n'
    first, empty, last = rows(egd("describe", sample_model, "--to", "jsonl", *flags, stdin=lines))
    assert (first["id"], first["triples"]) == (7, [["Jonas_Lind", "employer", "Évora_Mills"]])
    assert "Jonas Lind" in first["text"] and "Évora Mills" in first["text"]
    assert first["statuses"] == ["unchecked" if "--fast" in flags else "verified"]
    assert empty == {"triples": [], "text": "", "statuses": []}
    assert last["text"] and "id" not in last


def test_extract_gives_kb_spellings_with_details(egd, sample_model, model):
    head, relation, tail = next(triple for triple in model.names.triples if triple.relation == "employer")
    text = f"{head} works for {tail}."
    first, empty = rows(egd("extract", sample_model, stdin=json.dumps({"id": "a", "text": text}) + "\n\n"))
    assert first["id"] == "a" and first["triples"] == [
        list(model.names.restore(Triple(head, relation, tail)))
    ]
    (details,) = first["details"]
    assert (text[slice(*details["head_span"])], text[slice(*details["tail_span"])]) == (head, tail)
    assert details["known"] and 0.5 <= details["confidence"] <= 1
    assert empty == {"triples": [], "text": "", "details": []}
    turtle = egd("extract", sample_model, "--to", "ttl", stdin=text).out
    assert len(rdflib.Graph().parse(data=turtle, format="turtle")) == 1


def test_inputs_before_a_bad_line_are_answered(egd, sample_model):
    result = egd("describe", sample_model, "--fast", stdin="Ada | employer | Oslo Mills\nAda | employer\n")
    assert (result.status, len(result.out.splitlines())) == (2, 1)
    assert result.err.startswith("egd: standard input:2: expected")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--beam", "0"], "beam"),
        (["--device", "tpu"], "no device"),
        (["--min-confidence", "50"], "from 0 to 1"),
        (["absent.txt"], "absent.txt"),
    ],
)
def test_bad_options_get_one_line(egd, sample_model, flags, cause):
    result = egd("extract", sample_model, *flags, stdin="Hello.\n")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1) and cause in result.err


def test_a_waiting_pipe_is_answered_at_once_and_no_slow_library_is_imported(sample_model):
    script = """
import sys
from fairseq_egd.cli.main import main
sys.exit(main() or any(name in sys.modules for name in ("fairseq", "spacy", "sympy")))
"""
    command = [sys.executable, "-c", script, "describe", sample_model]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        for name in ("Ada Lind", "Bo Rask"):
            print(f"{name} | employer | Oslo Mills", file=process.stdin, flush=True)
            assert name in process.stdout.readline()
    assert process.returncode == 0


def test_inputs_are_taken_a_batch_at_a_time(model, monkeypatch):
    monkeypatch.setattr(model, "batch_size", 3)
    lists = iter([[("Ada", "employer", "Oslo Mills")]] * 10)
    next(model.describe_all(lists))
    assert len(list(lists)) == 7


def test_any_spelling_and_shape_of_a_triple_is_the_same(model):
    plain = model.describe([("Jonas Lind", "birth place", "Tartu")])
    said = model.describe(
        [["Jonas_Lind", "birthPlace", '"Tartu"'], Triple("Jonas Lind", "birthPlace", "Tartu")]
    )
    assert (said.text, said.statuses) == (plain.text, plain.statuses * 2)
    assert "1.5" in model.describe([("Jonas Lind", "height", 1.5)]).text


@pytest.mark.parametrize(
    "bad",
    [
        "a | b | c",
        ("a", "b", "c"),
        [("a", "b")],
        [("a", "b", " ")],
        [("a", "b", None)],
        None,
        [("a", "b", "\ud800")],
    ],
)
def test_bad_lists_are_refused(model, bad):
    with pytest.raises(UserError, match="expected|surrogate"):
        model.describe(bad)


def test_bad_texts_are_refused(model):
    with pytest.raises(UserError, match="expected a text"):
        model.extract(["Hello."])
    with pytest.raises(UserError, match="call extract"):
        next(model.extract_all("Hello."))


def test_checking_extracts_at_least_as_well_as_plain_search(model, held_out):
    gold = [tuple(map(model.names.readable, row["triples"])) for row in held_out]

    def f1(fast):
        found = model.extract_all([row["text"] for row in held_out], fast=fast)
        return triple_tallies([tuple(map(model.names.readable, one.triples)) for one in found], gold)[
            "f1"
        ].score()

    assert f1(fast=False) >= max(0.7, f1(fast=True))


@pytest.mark.parametrize("fast", [False, True])
def test_overlong_inputs_lose_nothing(model, fast):
    essay = " ".join(f"word{number}" for number in range(600))
    said = model.describe([("Ada", "abstract", essay), ("Ada", "employer", "Oslo Mills")], fast=fast)
    assert essay in said.text and said.statuses[0] == "fallback"
    assert model.extract("x" * 300 + " é" * 500, fast=fast, min_confidence=1).triples == []


def test_odd_names_and_texts_keep_the_promises(model):
    rng = random.Random(1)
    parts = [
        "Ada",
        "Oslo Mills",
        "東京",
        "Тверь",
        "e\u0301",
        "1,5",
        "-0",
        "1950-03-04",
        "(",
        "|",
        "<h>",
        ".",
        "🙂",
        "works for",
    ]
    names = [" ".join(rng.choices(parts, k=rng.randint(1, 3))) for _ in range(40)]
    lists = [[(rng.choice(names), "employer", rng.choice(names))] for _ in range(15)]
    for said in model.describe_all(lists):
        assert said.text and "\n" not in said.text and len(said.statuses) == 1
    texts = [f"{rng.choice(names)} works for {rng.choice(names)}" for _ in range(20)]
    for found in model.extract_all(texts, min_confidence=0):
        assert len(set(found.triples)) == len(found.triples)
        for fact in found.facts:
            head, relation, _ = model.names.readable(fact.triple)
            assert relation in model.names.relations
            if head not in names_of(model.names.triples) and fact.head_span:
                stated = unicodedata.normalize("NFC", found.text[slice(*fact.head_span)])
                assert head == stated or head[-1].isdigit()
