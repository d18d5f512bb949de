import logging
import runpy
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytest.importorskip("matplotlib", reason="needs the report extra")


@pytest.fixture
def tables(tmp_path):
    main = runpy.run_path(str(Path(__file__).parents[2] / "examples/webnlg/tables.py"))["main"]
    return lambda: main([str(tmp_path), "--no-java"])


def test_tables_from_the_systems_that_were_run(tables, save, answers, tmp_path, caplog):
    silent = [
        answer._replace(description="z|b <i>", extractions=((),) * len(answer.extractions))
        for answer in answers
    ]
    for name, said in {"dl": silent, "egd": answers, "egd.seed2": silent, "gold-10": silent}.items():
        save(f"{name}.jsonl.gz", said)
    assert tables() == 0
    page = (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert "| 0.833 (0.704) | 0.833 (0.691) | 0.778 (0.680) |" in page
    assert "| SEG | not run (40.6) |" in page
    assert "| 10% true pairs | 0.0 (23.5) | unavailable (0.439) | 0.0 (33.5) |" in page
    assert "| EGD | 2 | 50.0 ± 70.7 |" in page
    assert "| EGD | 1 | +100.0 [+100.0, +100.0] |" in page and "| +0.800 [+0.667, +0.857] |" in page
    assert r"| DL | z\|b \<i\> | ~~(Ada, birth place, Évora)~~" in page
    assert "birth place" in ElementTree.parse(tmp_path / "by-relation.svg").getroot().itertext()
    assert (tmp_path / "by-size.svg").exists() and (tmp_path / "report.html").exists()

    save("dl.jsonl.gz", answers)
    with caplog.at_level(logging.INFO, "fairseq_egd"):
        caplog.clear()
        assert tables() == 0
    assert [line for line in caplog.messages if line.startswith("scoring")] == [
        f"scoring {tmp_path}/dl.jsonl.gz"
    ]
    assert "| EGD | 1 | +0.0 [+0.0, +0.0] |" in (tmp_path / "tables.md").read_text(encoding="utf-8")


def test_an_empty_folder_says_what_it_should_hold(tables, capsys):
    assert tables() == 2
    assert "holds no NAME.jsonl.gz" in capsys.readouterr().err
