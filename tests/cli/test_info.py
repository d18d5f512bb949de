import json
from collections import Counter
from pathlib import Path

import pytest

from fairseq_egd.formats.reading import read_kb
from fairseq_egd.kb.triples import clean_relation

RELEASED = Path(__file__).parents[1] / "released"


def test_it_counts_the_kb_and_tells_the_training(egd, sample, sample_model):
    info = json.loads(egd("info", sample_model, "--json").out)
    triples = {triple for triples in read_kb([sample / "kb.jsonl"]).lists for triple in triples}
    assert info["relations"] == Counter(clean_relation(triple.relation) for triple in triples)
    assert info["kb"]["triples"] == len(triples)
    assert (info["extractor"]["kind"], info["extractor"]["pretrained"]) == ("reader", False)
    assert list(info["training"]["recipe"]["stages"]) == ["reader", "pretrain"]
    assert f"  birth place: {info['relations']['birth place']}\n" in egd("info", sample_model).out


def test_an_old_model_and_one_of_phrases(egd, write, tmp_path):
    assert json.loads(egd("info", RELEASED / "format-1/model.pt", "--json").out)["format"] == 1
    assert egd("train", "--kb", write("kb.txt", ["a | likes | b"]), "--out", tmp_path / "m.pt").status == 0
    assert "generator: none\nextractor: none\n" in egd("info", tmp_path / "m.pt").out


@pytest.mark.parametrize("command", ["info", "describe", "extract", "check", "phrases", "evaluate"])
def test_a_missing_model_says_how_to_get_one(egd, command, tmp_path):
    done = egd(command, tmp_path / "model.pt")
    assert done.status == 2 and "no such model; make one with `egd train" in done.err


def test_ctrl_c_while_starting_gives_one_line(egd, monkeypatch):
    def interrupted(parser):
        raise KeyboardInterrupt

    monkeypatch.setattr("fairseq_egd.cli.info.add_arguments", interrupted)
    done = egd("info", "model.pt")
    assert (done.status, done.err) == (130, "egd: interrupted\n")
