"""`egd train` from two files to a model: what it learns, and what it survives."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

from fairseq_egd import EGD
from fairseq_egd.nn.checkpoint import Checkpoint

BRIEF = "--width 32 --layers 1 --heads 2 --pass-size 100 --cpu"


def weights(path):
    return {direction: net.state_dict() for direction, net in Checkpoint.load(path).networks.items()}


@pytest.fixture
def command(sample, tmp_path):
    corpora = ["--kb", sample / "kb.jsonl", "--text", sample / "texts.txt", "--max-texts", 200]
    flags = [f"--pretrain-flags={BRIEF}", f"--dual-flags={BRIEF}", "--reader-flags=--pass-size 30 --cpu"]
    return ["train", *corpora, *flags, "--recipe", "quick", "--out", tmp_path / "model.pt"]


def test_both_directions_learn_from_unaligned_data(egd, sample, sample_model):
    scores = json.loads(
        egd("evaluate", sample_model, sample / "held_out.jsonl", "--fast", "--no-java", "--json").out
    )
    assert scores["f1"] > 0.8
    assert scores["bleu"] > 30


def test_the_model_is_one_small_file_that_names_no_folder(sample_model):
    assert os.listdir(sample_model.parent).count(f".{sample_model.name}.work") == 0
    contents = torch.load(sample_model, weights_only=True)
    assert "last_optimizer_state" not in contents
    assert not re.search(
        rf"{sample_model.parent.name}/|kb\.jsonl|texts\.txt".encode(), sample_model.read_bytes()
    )


def test_an_unwritable_model_is_refused_before_any_work(egd, command, tmp_path):
    (tmp_path / "file").touch()
    for out in tmp_path / "file/model.pt", "/proc/model.pt":
        done = egd(*command, "--work", tmp_path / "work", "--out", out)
        assert done.status == 2 and "cannot be written" in done.err
    assert os.listdir(tmp_path) == ["file"]


def test_a_killed_run_keeps_the_old_model_and_resumes_to_the_same_weights(egd, command, tmp_path):
    command, out = [*command, "--from-scratch", "--only", "extract"], tmp_path / "model.pt"
    assert egd(*command).status == 0
    unbroken = out.read_bytes(), weights(out)
    # So few texts leave out most of the KB's relations' facts, and the dual loop takes over.
    rounds = [(row["task"], row["round"]) for row in Checkpoint.load(out).history]
    assert rounds == [("pseudo-pretrain", 1), ("dual-egd", 1), ("dual-egd", 2), ("dual-egd", 3)]

    assert egd(*command, "--max-texts", 150, "--reader-flags=--bf16").status == 2
    assert len(list(tmp_path.glob(".*/data-*"))) == 1
    run = subprocess.Popen([sys.executable, "-m", "fairseq_egd", *map(str, command)])
    while run.poll() is None and not any(tmp_path.glob(".*/reader-*/checkpoint_last.pt")):
        time.sleep(0.05)
    run.kill()
    assert run.wait() == -signal.SIGKILL
    assert out.read_bytes() == unbroken[0]
    assert len(list(tmp_path.glob(".*/data-*"))) == 1  # the other inputs' work was not reused, or kept
    resumed = egd(*command)
    assert "Resuming" in resumed.err and "$ fairseq-train" in resumed.err
    torch.testing.assert_close(weights(out), unbroken[1], rtol=0, atol=0)
    assert os.listdir(tmp_path) == ["model.pt"]


def test_a_full_disk_leaves_the_old_model(sample_model, tmp_path):
    out = tmp_path / "model.pt"
    out.write_bytes(b"old")
    script = (
        "import resource, sys, pathlib; from fairseq_egd.nn.export import export_model;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000));"
        "export_model(*map(pathlib.Path, sys.argv[1:]))"
    )
    done = subprocess.run([sys.executable, "-c", script, sample_model, out], capture_output=True, text=True)
    assert "File too large" in done.stderr.splitlines()[-1]
    assert os.listdir(tmp_path) == ["model.pt"] and out.read_bytes() == b"old"


def test_a_diverging_run_stops_with_advice(egd, command):
    done = egd(*command, "--from-scratch", "--extractor", "seq2seq", f"--pretrain-flags={BRIEF} --lr 1e30")
    assert done.status == 2
    assert "Lower --lr" in done.err.splitlines()[-1]


def test_from_carries_a_model_on_to_a_grown_kb(egd, command, sample_model, tmp_path):
    (tmp_path / "more.jsonl").write_text(
        '{"triples": [["Zed_Quill", "birthPlace", "Marwick"], ["Zed_Quill", "hobby", "chess"]]}\n'
    )
    gentle = [
        f"--{stage}-flags=--pass-size 20 --lr 1e-5 --extractor-lr 1e-5" for stage in ("pretrain", "dual")
    ]
    assert egd(*command, "--kb", tmp_path / "more.jsonl", "--from", sample_model, *gentle).status == 0
    found = EGD.load(tmp_path / "model.pt").extract("Zed Quill was born in Marwick.")
    assert found.triples == [("Zed_Quill", "birthPlace", "Marwick")]


@pytest.mark.parametrize("flags", [[], ["--extractor", "seq2seq"]], ids=["encoder", "t5"])
def test_a_failed_download_points_to_from_scratch(egd, command, monkeypatch, flags):
    def unreachable(*arguments, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    done = egd(*command, *flags)
    assert done.status == 2
    assert re.search("cannot download .*--from-scratch", done.err.splitlines()[-1])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from-scratch", "--encoder", "x"], "--encoder starts a reader"),
        (["--recipe", "paper", "--extractor", "reader"], "paper recipe"),
        (["--only", "extract", "--pretrained", "x"], "--only extract skips"),
        (["--encoder", Path(__file__).parent], "is not an encoder"),
    ],
)
def test_starts_that_do_not_go_together_are_refused(egd, command, flags, cause):
    done = egd(*command, *flags)
    assert done.status == 2 and cause in done.err.splitlines()[-1]


def test_a_small_corpus_starts_from_t5_and_the_model_works_offline(egd, command, downloads, tmp_path):
    done = egd(
        *command, "--pretrain-flags=--pass-size 64 --max-epoch 1 --max-tokens 256 --disable-validation"
    )
    assert done.status == 0 and "Starting from google-t5/t5-small" in done.err
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    line = [sys.executable, "-m", "fairseq_egd", "describe", tmp_path / "model.pt", "--fast"]
    said = subprocess.run(
        line, input="Vera Faro | birthPlace | Marwick", env=offline, capture_output=True, text=True
    )
    assert "Vera Faro" in said.stdout and "Marwick" in said.stdout
    assert "The reader starts from " in done.err
    line[3] = "extract"
    read = subprocess.run(
        line, input="Vera Faro is from Marwick.", env=offline, capture_output=True, text=True
    )
    assert json.loads(read.stdout)["text"] == "Vera Faro is from Marwick."


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("kb.jsonl", "", "no triples"),
        ("kb.xml", "<benchmark><entries>", "kb.xml:1"),
        ("absent.nt", None, "No such file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(egd, sample, name, contents, message, tmp_path):
    if contents is not None:
        (tmp_path / name).write_text(contents)
    done = egd(
        "train", "--kb", tmp_path / name, "--text", sample / "texts.txt", "--out", tmp_path / "model.pt"
    )
    assert (done.status, len(done.err.splitlines())) == (2, 1)
    assert message in done.err
    assert set(os.listdir(tmp_path)) <= {name}


class RunsCode:
    def __reduce__(self):
        return Path.touch, (self.mark,)


def test_files_that_are_not_our_models_get_one_line_and_are_never_run(egd, tmp_path):
    trap = RunsCode()
    trap.mark = tmp_path / "ran"
    for contents, message in [
        ({"model": trap}, "not a fairseq-egd model"),
        ({"model": {"weight": torch.ones(1)}}, "not of a fairseq-egd model"),
        ({"model": {"egd.format": 99}}, "model format 99 is newer"),
    ]:
        torch.save(contents, tmp_path / "other.pt")
        done = egd("describe", tmp_path / "other.pt", stdin="a | b | c")
        assert (done.status, len(done.err.splitlines())) == (2, 1)
        assert message in done.err
    assert not trap.mark.exists()
