import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fairseq_egd import EGD

JOB = Path(__file__).parents[2] / "examples/ray/grow.py"


def test_shards_on_a_local_cluster_merge_to_what_one_process_finds(sample, sample_model, write, tmp_path):
    pytest.importorskip("ray.data", reason="needs the ray extra")
    rows = (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()
    for number, row in enumerate(rows[:12] + rows[:3]):
        write(f"docs/{number}.txt", [json.loads(row)["text"]])
    line = [sys.executable, JOB, sample_model, tmp_path / "docs", "--out", tmp_path / "new.jsonl"]
    line += ["--workers", "1"]  # of four shards
    quiet = os.environ | {"RAY_USAGE_STATS_ENABLED": "0"}
    done = subprocess.run(line, env=quiet, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    sharded = {row["id"]: row["details"][0] for row in map(json.loads, (tmp_path / "new.jsonl").open())}
    whole = EGD.load(sample_model).grow(tmp_path / "docs").facts
    assert len(whole) == len(sharded) > 10
    for fact in whole:
        assert {one["file"] for one in sharded[fact.id]["evidence"]} == {one.file for one in fact.evidence}
        assert sharded[fact.id]["confidence"] == pytest.approx(fact.confidence, abs=0.02)
