"""The WebNLG scripts, on a made-up release that a local server hands out."""

import functools
import http.server
import json
import os
import subprocess
import sys
import threading
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

SCRIPTS = Path(__file__).parents[2] / "examples/webnlg"
BRIEF = "--width 32 --layers 1 --heads 2 --pass-size 40 --max-epoch 1"


@pytest.fixture
def environment(sample, tmp_path):
    rows = [json.loads(line) for line in (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()]
    entries = "".join(
        f'<entry eid="Id{at}"><modifiedtripleset>'
        + "".join(f"<mtriple>{escape(' | '.join(triple))}</mtriple>" for triple in row["triples"])
        + f"</modifiedtripleset><lex>{escape(row['text'])}</lex></entry>"
        for at, row in enumerate(rows[:20])
    )
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for split in ("train", "dev", "test"):
            name = f"webnlg-dataset/release_v2/xml/{split}/1triples/Sample.xml"
            archive.writestr(name, f"<benchmark><entries>{entries}</entries></benchmark>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield os.environ | {
            "WEBNLG_URL": f"http://127.0.0.1:{server.server_port}/all.zip",
            "no_proxy": "127.0.0.1",
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        server.shutdown()


def test_run_downloads_trains_and_scores(environment, tmp_path):
    flags = ["--from-scratch", f"--pretrain-flags={BRIEF}", f"--reader-flags={BRIEF}"]
    subprocess.run([SCRIPTS / "run.sh", "quick", tmp_path / "out", "", *flags], env=environment, check=True)
    assert (tmp_path / "out/model.pt").exists()
    assert {"bleu", "bleu_paper", "f1", "f1_paper", "signature"} <= set(
        json.loads((tmp_path / "out/scores.json").read_text())
    )


def test_a_failed_download_leaves_no_archive(environment, tmp_path):
    environment["WEBNLG_URL"] += ".absent"
    assert subprocess.run([SCRIPTS / "run.sh", "quick", tmp_path / "out"], env=environment).returncode == 2
    assert not (tmp_path / "out/webnlg.zip").exists()


def test_reproduce_shares_the_first_stage_and_skips_what_is_finished(environment, tmp_path):
    def reproduce(rows):
        line = [SCRIPTS / "reproduce.sh", "smoke", tmp_path / "out"]
        settings = {"ROWS": rows, "JOBS": "2", "TABLES": "no", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(line, env=environment | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr.count("$ fairseq-train")

    assert reproduce("dl-rl1 dl-rl2") == 3
    assert reproduce("dl-rl1 dl-rl2") == 0
    assert sorted(os.listdir(tmp_path / "out/smoke/test")) == ["dl-rl1.jsonl.gz", "dl-rl2.jsonl.gz"]
