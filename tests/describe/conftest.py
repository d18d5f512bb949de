import pytest

from fairseq_egd.cli.main import main

KB = """Ada Lind\tbirthPlace\tBergen
Ada Lind\temployer\tOslo Mills
Ada Lind\tretired\tno
Bo Rask\tretired\tyes
"""


@pytest.fixture(scope="package")
def phrase_model(tmp_path_factory):
    """A model of a KB alone."""
    folder = tmp_path_factory.mktemp("phrases")
    (folder / "kb.tsv").write_text(KB)
    assert main(["train", "--kb", str(folder / "kb.tsv"), "--out", str(folder / "model.pt")]) == 0
    return folder / "model.pt"
