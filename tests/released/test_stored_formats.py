"""Files written by each released format version still open whole."""

import json
from pathlib import Path

import pytest

from fairseq_egd import EGD
from fairseq_egd.nn.checkpoint import Checkpoint
from fairseq_egd.nn.export import export_model

RELEASED = sorted(Path(__file__).parent.glob("format-*"))


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_an_old_model_still_decodes_the_same(folder):
    model = EGD.load(folder / "model.pt", exact=True, device="cpu")
    for row in map(json.loads, (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()):
        assert model.describe(row["triples"], fast=True).text == row["text"]
        assert list(map(list, model.extract(row["text"], fast=True).triples)) == row["read_back"]
        assert row["triples"][0][2] in model.describe(row["triples"]).text.replace(" ", "_")


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_an_old_model_trains_on_from_old_data(folder, fairseq, tmp_path):
    flags = ["--task", "dual-egd", "--arch", "egd_tiny", "--max-epoch", "1", "--pass-size", "16"]
    done = fairseq(
        "train", folder / "data", *flags, "--finetune-from-model", folder / "model.pt", "--save-dir", tmp_path
    )
    assert done.returncode == 0, done.stderr
    export_model(tmp_path / "checkpoint_last.pt", tmp_path / "model.pt")
    assert len(EGD.load(tmp_path / "model.pt").history) == len(EGD.load(folder / "model.pt").history) + 1


def test_an_old_reader_from_a_pretrained_encoder_still_reads_the_same():
    model = EGD.load(Path(__file__).with_name("format-2") / "from-an-encoder.pt", exact=True, device="cpu")
    (fact,) = model.extract("Garwick has 5600 inhabitants.").facts
    assert fact.triple == ("Garwick", "population", "5600")
    assert fact.confidence == pytest.approx(0.961, abs=0.002)


def test_a_model_without_a_reader_ties_its_names_to_the_text_and_can_be_given_one(egd, sample, tmp_path):
    old, text = RELEASED[0] / "model.pt", "Garwick has 5600 inhabitants."
    (fact,) = EGD.load(old).extract(text).facts
    assert (fact.triple, fact.head_span, fact.tail_span) == (
        ("Garwick", "population", "5600"),
        (0, 7),
        (12, 16),
    )
    corpora = ["--kb", sample / "kb.jsonl", "--text", sample / "texts.txt", "--max-texts", 100]
    flags = ["--from", old, "--from-scratch", "--only", "extract", "--reader-flags=--pass-size 20"]
    assert egd("train", *corpora, *flags, "--out", tmp_path / "model.pt").status == 0
    new = Checkpoint.load(tmp_path / "model.pt")
    assert new.reader and list(new.transformers) == ["kb2txt"]


def test_a_reader_learns_from_data_that_was_prepared_without_labels(fairseq, tmp_path):
    flags = "--task pseudo-pretrain --arch egd_tiny --extractor reader --encoder scratch --only extract"
    done = fairseq(
        "train",
        RELEASED[0] / "data",
        *flags.split(),
        "--pass-size",
        400,
        "--max-tokens",
        256,
        "--save-dir",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    found = EGD.load(tmp_path / "checkpoint_last.pt").extract("Garwick has 5600 inhabitants.")
    assert found.triples == [("Garwick", "population", "5600")]
