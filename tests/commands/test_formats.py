"""Files written by each released format version still open whole."""

import json
from pathlib import Path

import pytest

from fairseq_egd import EGD
from fairseq_egd.nn.checkpoint import export_model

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
