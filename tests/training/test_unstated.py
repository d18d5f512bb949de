"""Examples for relations that only the KB has."""

import random
import re

import pytest

from fairseq_egd.cli.main import main
from fairseq_egd.describe.style import Style
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.unstated import Wordings

FIRMS = [
    f"{first}{last} Mills" for first in ("Tar", "Kel", "Bor", "Van", "Osk") for last in ("vo", "by", "ra")
]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, rows, texts = tmp_path_factory.mktemp("unstated"), [], []
    for firm in FIRMS:
        stem = firm.split()[0]
        rows += [f"{firm}\towner\tAda {stem}sen\n", f"{firm}\tmanager\tBo {stem}berg\n"]
        texts += [
            f"We toured {firm}, whose owner is Ada {stem}sen.\n",
            f"{firm} is still owned by Ada {stem}sen.\n",
        ]
    (folder / "kb.tsv").write_text("".join(rows))
    (folder / "texts.txt").write_text("".join(texts))
    files = ["--kb", str(folder / "kb.tsv"), "--text", str(folder / "texts.txt")]
    assert main(["prepare", *files, "--out", str(folder / "data")]) == 0
    corpus = ReaderCorpus(Prepared(folder / "data"))
    assert list(corpus.unstated) == ["manager"]
    return Wordings(corpus, Style()).examples(300, random.Random(0))


@pytest.mark.parametrize("words", [", whose manager is Bo ", " is still managed by Bo "])
def test_a_real_text_lends_its_pattern_to_another_relation(examples, words):
    alike = [one for one in examples if words in one.text]
    assert alike
    for one in alike:
        firm, manager = one.mentions
        assert one.facts == ((firm.entity, "manager", manager.entity),)
        assert one.written(manager).endswith("berg")


def test_phrases_state_it_and_some_deny_it(examples):
    assert any(one.text.startswith("The manager of ") and one.facts for one in examples)
    assert any(
        re.search("not |never |n't ", one.text) and "manage" in one.text and not one.facts for one in examples
    )
