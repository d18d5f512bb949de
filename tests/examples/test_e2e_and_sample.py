import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from fairseq_egd.formats.reading import read_entries, read_kb
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import clean_text, names_of, readable

EXAMPLES = Path(__file__).parents[2] / "examples"
RECORD = {
    "name": "The Mill",
    "eatType": "pub",
    "priceRange": "high",
    "customer rating": "low",
    "familyFriendly": "no",
    "near": "Café Rouge",
}


def script(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_bundled_sample_is_what_its_generator_writes(sample, tmp_path):
    script("sample/make_sample.py", tmp_path)
    for name in "kb.jsonl", "texts.txt", "held_out.jsonl":
        assert (tmp_path / name).read_bytes() == (sample / name).read_bytes()


def test_held_out_facts_are_new_and_some_are_about_new_entities(sample):
    names = Names.from_kb(read_kb([sample / "kb.jsonl"]))
    texts = (sample / "texts.txt").read_text(encoding="utf-8")
    held = [names.readable(t) for entry in read_entries(sample / "held_out.jsonl") for t in entry.triples]
    assert set(held).isdisjoint(names.triples)
    assert not any(line.startswith(h) and t in line for h, _, t in held for line in texts.splitlines())
    assert {triple.relation for triple in held} <= set(names.relations)
    assert (
        len({head for head, _, _ in held if head not in names_of(names.triples) and head not in texts}) >= 10
    )


def test_flattened_webnlg_holds_the_same_facts_and_texts(public_data, tmp_path):
    release = public_data / "webnlg/release_v2.zip"
    script("webnlg/flatten.py", release, tmp_path)
    entries, kb = read_release(release)["train"], read_kb([tmp_path / "kb.nt"])
    assert not kb.lists and not any("Airport" in triple.head for triple in kb.flat)
    facts = {readable(triple, {}) for triple in {triple for entry in entries for triple in entry.triples}}
    flattened = set(Names.from_kb(kb).triples)
    # A tail that WebNLG writes as an IRI keeps its whole address as its label.
    assert len(flattened) == len(facts) and all("http://" in tail for _, _, tail in flattened - facts)
    texts = (tmp_path / "texts.txt").read_text(encoding="utf-8").splitlines()
    original = [clean_text(text) for entry in entries for text in entry.texts]
    assert texts != original and sorted(texts) == sorted(original)


@pytest.mark.parametrize(
    ("text", "missing", "invented"),
    [
        ("The Mill, a pub near Cafe Rouge, has high prices and a low rating. It isn't kid-friendly.", [], []),
        ("Near Café Rouge is the Mill, an expensive 1 star pub restaurant, not for families.", [], []),
        (
            "The Mill is a family friendly pub with low prices and a high customer rating near Café Rouge.",
            ["customer rating", "familyFriendly", "priceRange"],
            ["customer rating", "familyFriendly", "priceRange"],
        ),
        (
            "Aromi is a pricey, poorly rated Italian pub by the river for adults.",
            ["name", "near"],
            ["area", "food", "name or near"],
        ),
    ],
)
def test_slot_errors(text, missing, invented):
    slot_errors = runpy.run_path(str(EXAMPLES / "e2e/count_slots.py"))["slot_errors"]
    assert slot_errors(RECORD, text, {"The Mill", "Café Rouge", "Aromi"}) == (missing, invented)


def test_e2e_is_unpaired_and_its_descriptions_are_counted(write, tmp_path):
    mill, aromi = '"name[The Mill], eatType[pub]"', '"name[Aromi], food[Indian], area[riverside]"'
    rows = ["mr,ref", f"{mill},A pub: The Mill.", f"{aromi},Indian Aromi.", f"{mill},The Mill is a pub."]
    write("trainset.csv", rows)
    write("testset_w_refs.csv", [rows[0], rows[1], rows[3], rows[2]])
    out = tmp_path / "out"
    script("e2e/unpair.py", tmp_path, out)
    assert [entry.triples[0].head for entry in read_entries(out / "kb.jsonl")] == ["Aromi", "The Mill"]
    assert (out / "texts.txt").read_text() == "A pub: The Mill.\nIndian Aromi.\nThe Mill is a pub.\n"
    assert (out / "refs.txt").read_text() == "A pub: The Mill.\nThe Mill is a pub.\n\nIndian Aromi.\n"
    descriptions = write("descriptions.txt", ["The Mill is a cheap pub.", "Aromi is by the river."])
    counts = json.loads(script("e2e/count_slots.py", out, descriptions))
    assert counts["by_slot"] == {"missing": {"food": 1}, "invented": {"priceRange": 1}}
    assert (counts["slot_values"], counts["slot_error_rate"], counts["faultless"]) == (5, 0.4, 0)
    assert json.loads(script("e2e/count_slots.py", out))["by_slot"]["missing"] == {"area": 1}
