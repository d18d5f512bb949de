import gzip
import json
from types import SimpleNamespace

from pytest import approx

from fairseq_egd.evaluation.outputs import load_outputs
from fairseq_egd.evaluation.predictions import answer_all
from fairseq_egd.evaluation.system import score_answers
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry, Triple


class Parrot:
    """A model that says `head, relation, tail`, reads only that back, and spells it as a KB would."""

    names = Names.from_kb(KnowledgeBase())

    def describe_all(self, lists, fast):
        return (SimpleNamespace(text=", ".join(triples[0])) for triples in lists)

    def extract_all(self, texts, fast):
        for parts in (text.replace(", ", "|").replace(" ", "_").split("|") for text in texts):
            yield SimpleNamespace(triples=(Triple(*parts),) if len(parts) == 3 else ())


def test_entries_without_references_make_round_trips(save):
    born, job = Triple("Q1", "birthPlace", "New_York"), Triple("Bo", "job", "pilot")
    entries = [
        Entry(texts=("Bo, job, pilot", " ", "No facts")),
        Entry((born,), ("Ada, birth place, New York",), labels={"Q1": "Ada"}),
        Entry(),
        Entry((job, born)),
    ]
    answers = answer_all(Parrot(), entries)
    assert answers[0].retold == ("Bo, job, pilot", "")
    assert answers[3].extractions == ((job,),)
    assert load_outputs(save("parrot.jsonl", answers)).answers == answers
    scores = score_answers(answers, "people", full=False)
    expected = {"bleu": 100, "f1": 1, "round_trip_f1": 2 / 3, "round_trip_bleu": 67.03, "skipped": 3}
    assert {key: scores[key] for key in expected} == approx(expected, abs=0.01)


def test_saved_outputs_stand_in_for_a_model(egd, save, answers, java):
    path = save("mine.jsonl.gz", answers)
    assert gzip.decompress(path.read_bytes()).count(b"\n") == 3
    scores = json.loads(egd("evaluate", path, "--json").out)
    assert (scores["bleu"], scores["f1"], scores["e2e"]["ROUGE_L"]) == approx((100, 0.8, 1))
    for key in ("e2e_paper", "e2e_extractor"):
        assert list(scores[key]) == ["BLEU", "NIST", "METEOR", "ROUGE_L", "CIDEr"]
        assert 0 < scores[key]["METEOR"] < 1
    assert "data:people.jsonl|split:test|" in scores["signature"]


def test_systems_side_by_side(egd, save, answers):
    mute = [answer._replace(description="") for answer in answers]
    command = "evaluate", save("good.jsonl", answers), save("mute.jsonl.gz", mute), "--no-java"
    scores = json.loads(egd(*command, "--json").out)
    assert {name: found["bleu"] for name, found in scores.items()} == approx({"good": 100, "mute": 0})
    out = egd(*command).out
    assert out.splitlines()[3].split() == ["mute", "0.0", "0.0", "0.000", "0.00", *["unavailable"] * 3]
    assert out.count("Signature: ") == out.count("leave out --no-java") == 1


def test_mistakes_get_one_line(egd, save, answers, tmp_path):
    good, packed = save("good.jsonl", answers), save("cut.jsonl.gz", answers)
    packed.write_bytes(packed.read_bytes()[:-20])
    lines = good.read_text(encoding="utf-8").splitlines(keepends=True)
    files = {
        "short.jsonl": "".join(lines[:2]),
        "newer.jsonl": lines[0].replace(": 1,", ": 2,"),
        "edited.jsonl": "".join(lines).replace('"description"', '"said"'),
        "model.pt": "",
        "empty.txt": "\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    short, newer, edited, model, empty = (tmp_path / name for name in files)
    for arguments, message in [
        ([short], "1 of 2 entries"),
        ([newer], "format 2"),
        ([edited], "edited.jsonl:2: "),
        ([packed], "cut.jsonl.gz"),
        ([good, save("other.jsonl", answers[:1])], "different data"),
        ([good, empty], "hold their own references"),
        ([model], "followed by files"),
        ([model, empty], "holds no triples and no texts"),
        ([model, tmp_path / "absent.xml"], "No such file"),
        ([model, empty, "--outputs", model], "name a new file"),
        ([good, "--report", tmp_path], "name a new file"),
        ([good, good, "--outputs", tmp_path / "new.jsonl"], "one system"),
    ]:
        result = egd("evaluate", *arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), message
        assert message in result.err


def test_a_model_scores_as_its_saved_outputs_and_its_commands_do(egd, sample, sample_model, tmp_path):
    held_out, saved, options = sample / "held_out.jsonl", tmp_path / "said.jsonl.gz", ["--json", "--no-java"]
    scores = json.loads(egd("evaluate", sample_model, held_out, "--fast", "--outputs", saved, *options).out)
    assert scores == json.loads(egd("evaluate", saved, *options).out)
    assert {"task", "round", "round_trip_f1"} <= load_outputs(saved).history[-1].keys()
    for command, key, expected in [
        ("extract", "f1", scores["f1"]),
        ("describe", "BLEU", scores["e2e"]["BLEU"]),
    ]:
        hypotheses = tmp_path / f"{command}.jsonl"
        hypotheses.write_bytes(egd(command, sample_model, held_out, "--fast", "--to", "jsonl").out.encode())
        found = json.loads(egd("score", "--hyp", hypotheses, "--refs", held_out, *options).out)
        assert found[key] == approx(expected) and expected > 0


def test_a_length_penalty_lengthens_descriptions_in_both_commands(egd, sample, sample_model, tmp_path):
    inputs, saved = (sample_model, sample / "held_out.jsonl", "--fast"), tmp_path / "saved.jsonl"
    short, long = (egd("describe", *inputs, "--length-penalty", power).out for power in (0, 10))
    assert len(short) < len(long)
    egd("evaluate", *inputs, "--length-penalty", 10, "--outputs", saved, "--no-java")
    assert [answer.description for answer in load_outputs(saved).answers] == long.splitlines()
    refused = egd("describe", *inputs, "--length-penalty", "nan")
    assert refused.status == 2 and "from 0 to 10" in refused.err


def test_a_model_without_references_gets_round_trip_scores(egd, sample_model, tmp_path):
    (tmp_path / "texts.txt").write_text(
        "Jonas Lind works as a lawyer.\n\nGarstad has a population of 3300.\n"
    )
    scores = json.loads(egd("evaluate", sample_model, tmp_path / "texts.txt", "--json").out)
    assert scores["round_trip_bleu"] > 0 and "bleu" not in scores and scores["skipped"] == 3
