"""Describing and checking with the demo's model."""

import json
import re

import pytest

from fairseq_egd import EGD

FACTS = [["Jon Varga", "birthPlace", "Kelby"], ["Jon Varga", "employer", "Tarvo Mills"]]


@pytest.fixture(scope="module")
def model(sample_model):
    return EGD.load(sample_model)


@pytest.mark.parametrize(
    ("triple", "pattern"),
    [
        (["Hugo Lantz", "occupation", "engineer"], r"(?!.* a engineer).*Hugo Lantz.* engineer.*\."),
        (["Miles Davis", "genre", "jazz"], r"(?!.*novel).*jazz.*\."),
        (["Tarvo Mills", "dissolutionYear", "1975"], r"The dissolution year of Tarvo Mills is 1975\."),
        (["Hugo Lantz", "restingPlace", "Kelby"], r"The resting place of Hugo Lantz is Kelby\."),
        (["Martín Erdős", "birthPlace", "Tromsø"], r"(?=.*Martín Erdős)(?=.*Tromsø).*\."),
    ],
)
def test_new_names_and_relations_get_true_sentences(model, triple, pattern):
    assert re.fullmatch(pattern, model.describe([triple]).text)


def test_most_drafts_pass_and_none_guesses_a_gender(model, sample):
    lines = (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()
    said = list(model.describe_all(json.loads(line)["triples"] for line in lines))
    statuses = [status for one in said for status in one.statuses]
    assert set(statuses) <= {"verified", "fallback"} and statuses.count("verified") > 0.7 * len(statuses)
    assert not any(re.search(r"\b(he|she|his|her)\b", one.text, re.I) for one in said)


def test_phrases_are_learned_from_the_texts(model):
    assert "employer" not in model.phrases["employer"]


@pytest.mark.parametrize(
    ("text", "statuses", "unsupported"),
    [
        ("Jon Varga was born in Kelby and works for Tarvo Mills.", "verified verified", []),
        ("Jon Varga was born in Kelby.", "verified missing", []),
        ("Jon Varga was born near Kelby and works for Tarvo Mills's rival.", "missing missing", []),
        ("Jon Varga was born in Oslo. Tom Fox was born in Kelby.", "missing missing", None),
        ("Jon Varga was born in Kelby United. Jon Varga works for Tarvo Mills.", "missing verified", None),
        ("Jon Varga was born in Kelby. Jon Varga has met Tarvo Mills.", "verified missing", []),
        (
            "Jon Varga was born in Kelby in 1921. Jon Varga works for Tarvo Mills.",
            "verified verified",
            ["1921"],
        ),
        (
            "Jon Varga was born in Kelby. Jon Varga works for Tarvo Mills. What a notorious crook.",
            "verified verified",
            ["notorious crook"],
        ),
    ],
)
def test_each_triple_is_checked_by_itself_and_claims_apart(model, text, statuses, unsupported):
    check = model.check(text, FACTS)
    assert list(check.statuses) == statuses.split()
    assert all(text[slice(*claim.span)] == claim.text for claim in check.unsupported)
    assert (
        [claim.text for claim in check.unsupported] == unsupported
        if unsupported is not None
        else check.unsupported
    )


def test_a_relation_never_learned_is_verified_only_by_its_very_phrase(model):
    triples = [("Jon Varga", "restingPlace", "Kelby")]
    assert model.check("The resting place of Jon Varga is Kelby.", triples).statuses == ("verified",)
    assert model.check("Nobody says that the resting place of Jon Varga is Kelby.", triples).statuses == (
        "missing",
    )


def test_the_check_command(egd, sample_model):
    text = "Jon Varga was born in Kelby. Mira Holt works for Oslo Mills."
    line = json.dumps({"id": 3, "text": text, "triples": FACTS})
    row = json.loads(egd("check", sample_model, stdin=line).out)
    assert (row["id"], row["text"], row["statuses"]) == (3, text, ["verified", "missing"])
    assert ["Mira Holt", "employer"] in [(claim["triple"] or [])[:2] for claim in row["unsupported"]]
    words = egd("check", sample_model, "--to", "text", stdin=line).out
    assert words.startswith("missing: Jon Varga | employer | Tarvo Mills\tunsupported: ")
    lacking = egd("check", sample_model, stdin=json.dumps({"triples": FACTS}))
    assert lacking.status == 2 and 'no "text"' in lacking.err
    assert 'no "triples"' in egd("check", sample_model, stdin=json.dumps({"text": text, "facts": FACTS})).err
