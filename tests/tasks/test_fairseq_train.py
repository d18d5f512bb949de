"""Both tasks through the real fairseq-train."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import torch

import fairseq_egd
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint

SMALL = "--arch egd_tiny --width 32 --layers 1 --heads 2 --dropout 0.1 --criterion arl --optimizer adam --cpu"
PRETRAIN = f"--task pseudo-pretrain {SMALL} --pass-size 60 --max-epoch 2 --max-tokens 512".split()
# A round is 4 updates of the generator and then 4 of the extractor.
DUAL = (
    f"--task dual-egd {SMALL} --pass-size 32 --batch-size 16 --passes 2 --arl-refresh 3 --max-epoch 2".split()
)


READER = ["--extractor", "reader", "--encoder", "scratch"]


def weights(path, direction=""):
    model = torch.load(path, weights_only=True)["model"]
    return torch.cat(
        [value.flatten() for key, value in model.items() if key.startswith(direction or (KB2TXT, TXT2KB))]
    )


@pytest.fixture(scope="module")
def train(fairseq, toy_data):
    def run(folder, *flags, data=toy_data):
        done = fairseq("train", data, *flags, "--save-dir", folder, "--log-format", "json")
        assert done.returncode == 0, done.stderr
        (folder / "log").write_text(done.stdout)
        return folder / "checkpoint_last.pt"

    return run


@pytest.fixture(scope="module")
def pretrained(train, tmp_path_factory):
    """The checkpoint that these flags give, trained once."""
    return cache(
        lambda *flags: train(tmp_path_factory.mktemp("pre"), *PRETRAIN, *flags, "--save-interval-updates", 2)
    )


@pytest.fixture(
    scope="module",
    params=[("repaired", []), ("plain", []), ("repaired", READER)],
    ids=["repaired", "plain", "reader"],
)
def dual(request, train, pretrained, tmp_path_factory):
    pairs, extractor = request.param
    flags = [*DUAL, *extractor, "--dual-pairs", pairs, "--finetune-from-model", pretrained(*extractor)]
    return flags, train(tmp_path_factory.mktemp("dual"), *flags, "--save-interval-updates", 2)


def resumed_from(checkpoint, folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(checkpoint, folder / "checkpoint_last.pt")
    return folder


@pytest.mark.parametrize("extractor", [[], READER], ids=["seq2seq", "reader"])
def test_pretraining_resumes_exactly(train, pretrained, extractor, tmp_path):
    unbroken = pretrained(*extractor)
    folder = resumed_from(unbroken.with_name("checkpoint_1_2.pt"), tmp_path)
    assert torch.equal(weights(train(folder, *PRETRAIN, *extractor)), weights(unbroken))
    assert bool(Checkpoint.load(unbroken).reader) == bool(extractor)


@pytest.mark.parametrize("more", [["--dual-pairs", "plain", "--reward", "likelihood"], ["--reward", "rouge"]])
def test_a_reader_learns_from_the_other_loops_and_rewards(train, pretrained, more, tmp_path):
    start = pretrained(*READER)
    last = train(tmp_path, *DUAL, *more, "--finetune-from-model", start, "--max-epoch", 1)
    assert weights(last).isfinite().all() and not torch.equal(weights(last, TXT2KB), weights(start, TXT2KB))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_both_tasks_train_a_reader_on_a_gpu(train, tmp_path):
    first, second = ([flag for flag in task if flag != "--cpu"] for task in (PRETRAIN, DUAL))
    start = train(tmp_path / "pre", *first, *READER)
    rows = [
        json.loads(line.split(" | ")[3]) for line in (tmp_path / "pre/log").open() if " | train | " in line
    ]
    assert float(rows[1]["train_extractor_loss"]) < float(rows[0]["train_extractor_loss"])
    last = train(tmp_path / "dual", *second, *READER, "--finetune-from-model", start)
    assert weights(last).isfinite().all() and not torch.equal(weights(last, TXT2KB), weights(start, TXT2KB))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpus_head_start_changes_no_update(train, tmp_path):
    """A resumed run's first batch has none."""
    flags = [flag for flag in PRETRAIN if flag != "--cpu"] + ["--dropout", 0, "--save-interval-updates", 2]
    unbroken = train(tmp_path / "unbroken", *flags)
    start = unbroken.with_name("checkpoint_1_2.pt")
    resumed = train(resumed_from(start, tmp_path / "resumed"), *flags)
    assert (weights(resumed) - weights(unbroken)).norm() < 0.02 * (weights(start) - weights(unbroken)).norm()


@pytest.mark.parametrize("updates", [2, 6], ids=["txt2txt", "kb2kb"])
def test_the_dual_loop_resumes_exactly_in_either_phase(train, dual, updates, tmp_path):
    flags, unbroken = dual
    folder = resumed_from(unbroken.with_name(f"checkpoint_1_{updates}.pt"), tmp_path)
    assert torch.equal(weights(train(folder, *flags)), weights(unbroken))


def test_a_reader_alone_resumes_exactly_and_leaves_the_generator(train, pretrained, tmp_path):
    start = pretrained(*READER)
    flags = [*DUAL, "--only", "extract", "--arle-weight", 0, "--finetune-from-model", start]
    unbroken = train(tmp_path / "a", *flags, "--save-interval-updates", 2)
    resumed = train(resumed_from(unbroken.with_name("checkpoint_1_2.pt"), tmp_path / "b"), *flags)
    assert torch.equal(weights(resumed), weights(unbroken))
    moved = [not torch.equal(weights(start, one), weights(unbroken, one)) for one in (KB2TXT, TXT2KB)]
    assert moved == [False, True]


def test_only_one_model_moves_in_a_phase(dual):
    names = ["checkpoint_1_4.pt", "checkpoint1.pt", "checkpoint_2_12.pt", "checkpoint2.pt"]
    ends = [dual[0][-1], *map(dual[1].with_name, names)]
    for before, after, learning in zip(ends, ends[1:], [KB2TXT, TXT2KB] * 2, strict=False):
        for direction in (KB2TXT, TXT2KB):
            assert torch.equal(weights(before, direction), weights(after, direction)) == (
                direction != learning
            )


def test_each_loss_and_reward_is_logged_and_the_best_round_is_kept(dual):
    folder = dual[1].parent
    log = (folder / "log").read_text()
    for name in ("txt2txt_loss", "kb2kb_loss", "arle_loss", "arlg_loss", "arle_reward", "arlg_reward"):
        assert f'"train_{name}"' in log
    assert log.count("<->") == 12
    rounds = map(json.loads, (folder / "rounds.jsonl").read_text().splitlines())
    assert [row["round"] for row in rounds if row["task"] == "dual-egd"] == [1, 2]
    assert (folder / "checkpoint_best.pt").exists()


def test_true_pairs_and_test_data_are_never_read(train, toy_data, dual, tmp_path):
    blind = shutil.copytree(
        toy_data, tmp_path / "data", ignore=shutil.ignore_patterns("*gold*", "dev.*", "test.*")
    )
    start = train(
        tmp_path / "pre", *PRETRAIN, *READER * ("reader" in dual[0]), "--save-interval-updates", 2, data=blind
    )
    assert torch.equal(weights(start), weights(dual[0][-1]))
    assert torch.equal(
        weights(train(tmp_path / "dual", *dual[0][:-1], start, "--save-interval-updates", 2, data=blind)),
        weights(dual[1]),
    )


@pytest.mark.parametrize("pairing", [["pdg"], ["gold", "--gold-ratio", 0.5], ["pdg", *READER]])
def test_other_pairings_lower_the_loss(train, pairing, tmp_path):
    train(tmp_path, *PRETRAIN, "--pairing", *pairing, "--optimizer", "muon", "--lr", 0.01, "--no-copy-head")
    rows = [json.loads(line.split(" | ")[3]) for line in (tmp_path / "log").open() if " | train | " in line]
    assert float(rows[1]["train_loss"]) < float(rows[0]["train_loss"]) - 0.1


@pytest.mark.parametrize("extractor", [[], READER], ids=["seq2seq", "reader"])
@pytest.mark.parametrize("task", [PRETRAIN, DUAL], ids=["pseudo-pretrain", "dual-egd"])
def test_two_ranks_stay_equal_and_resume(fairseq, toy_data, pretrained, task, extractor, tmp_path):
    """fairseq itself stops if the ranks' gradient norms differ, as they would if the replicas did."""
    start = pretrained(*extractor)

    def on_two_ranks(folder):
        flags = [
            *task,
            "--finetune-from-model",
            start,
            "--save-dir",
            folder,
            "--save-interval-updates",
            2,
        ]
        flags += ["--distributed-world-size", 2, "--distributed-no-spawn", "--distributed-backend", "gloo"]
        flags += ["--distributed-init-method", f"file://{folder}.meeting", "--batch-size", 8]
        ranks = [
            fairseq("train", toy_data, *flags, "--distributed-rank", rank, wait=False) for rank in (0, 1)
        ]
        assert [finished().returncode for finished in ranks] == [0, 0]
        return weights(folder / "checkpoint_last.pt")

    unbroken = on_two_ranks(tmp_path / "a")
    assert torch.equal(on_two_ranks(resumed_from(tmp_path / "a/checkpoint_1_2.pt", tmp_path / "b")), unbroken)
    if task is DUAL:  # all-reduce must not wake the frozen extractor
        assert torch.equal(weights(tmp_path / "a/checkpoint_1_4.pt", TXT2KB), weights(start, TXT2KB))


def test_update_freq_and_tensorboard(train, pretrained, tmp_path):
    pytest.importorskip("tensorboardX")
    flags = [
        *DUAL,
        "--finetune-from-model",
        pretrained(),
        "--update-freq",
        2,
        "--tensorboard-logdir",
        tmp_path / "tb",
    ]
    last = torch.load(train(tmp_path, *flags), weights_only=True)
    assert last["optimizer_history"][-1]["num_updates"] == 8
    assert b"arle_reward" in next((tmp_path / "tb/train").iterdir()).read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lr", 1e30], "no longer finite"),
        (["--finetune-from-model", __file__], "not a fairseq-egd model"),
        (["--bf16"], "leave out"),
        (["--best-checkpoint-metric", "held_out_f1"], "gives no held_out_f1"),
    ],
)
def test_failures_end_in_one_line_of_advice(fairseq, toy_data, flags, message, tmp_path):
    done = fairseq("train", toy_data, *PRETRAIN, *flags, "--save-dir", tmp_path)
    assert done.returncode == 2
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_an_older_optimizer_and_scheduler_resume_and_the_lowest_loss_is_best(train, tmp_path):
    flags = [
        *PRETRAIN,
        "--optimizer",
        "adafactor",
        "--lr-scheduler",
        "manual",
        "--best-checkpoint-metric",
        "loss",
    ]
    train(tmp_path, *flags, "--max-epoch", 1)
    assert len(Checkpoint.load(train(tmp_path, *flags)).history) == 2
    losses = [torch.load(tmp_path / f"checkpoint{n}.pt")["extra_state"]["val_loss"] for n in (1, 2)]
    assert torch.load(tmp_path / "checkpoint_best.pt")["extra_state"]["val_loss"] == min(losses) < max(losses)


def test_checkpoints_average_entry_by_entry(pretrained, tmp_path):
    """As fairseq's script has it: all under `model` is averaged, and the rest is the first file's."""
    paths = [pretrained(*READER).with_name(f"checkpoint{epoch}.pt") for epoch in (1, 2)]
    first, second = map(torch.load, paths)
    for name, total in first["model"].items():
        total = total.clone() + second["model"][name]
        first["model"][name] = total / 2 if total.is_floating_point() else total // 2
    torch.save(first, tmp_path / "mean.pt")
    assert Checkpoint.load(tmp_path / "mean.pt").reader
    torch.testing.assert_close(weights(tmp_path / "mean.pt"), sum(map(weights, paths)) / 2)


def test_hydra_gets_our_defaults_where_the_user_sets_none(toy_data, tmp_path):
    config = {
        "common": {"user_dir": str(Path(fairseq_egd.__file__).parent), "cpu": True},
        "task": {"_name": "pseudo-pretrain", "data": str(toy_data), "pass_size": 20},
        "model": {"_name": "egd", "width": 32, "layers": 1, "heads": 2},
        "criterion": {"_name": "arl"},
        "optimizer": {"_name": "adam"},
        "lr_scheduler": {"_name": "fixed"},
        "dataset": {"max_tokens": 512},
        "checkpoint": {"save_dir": str(tmp_path)},
    }
    (tmp_path / "mine.yaml").write_text(json.dumps(config))
    line = [
        sys.executable,
        "-m",
        "fairseq_cli.hydra_train",
        "--config-dir",
        tmp_path,
        "--config-name",
        "mine",
    ]
    done = subprocess.run([*line, "optimization.max_epoch=1"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    used = torch.load(tmp_path / "checkpoint_best.pt")["cfg"]
    assert [used["optimization"][name] for name in ("max_epoch", "lr", "clip_norm")] == [1, [2e-3], 1.0]
    assert (used["dataset"]["max_tokens"], used["optimizer"]["adam_betas"]) == (512, "(0.9, 0.98)")
    assert used["checkpoint"]["maximize_best_checkpoint_metric"]
