import pytest

from fairseq_egd.cli.main import main
from fairseq_egd.describe.style import Habit, Style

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


@pytest.fixture
def places():
    """The style of texts about places."""
    return Style(
        habits={
            "type": Habit(50, 50, 0.1, personal=False),
            "county": Habit(50, 50, 0.5),
            "country": Habit(50, 50, 0.7, widest=True),
            "map": Habit(20, 20, 0.8),
            "population": Habit(50, 50, 0.9, personal=False),
        },
        phrases={"type": ["{head} is a {tail}"]},
        leads={"type": {"^a": 0.9, "^is": 0.1}, "population": {"^was": 0.5, "^is": 0.5, "population": 1.0}}
        | dict.fromkeys(("county", "country", "map"), {"^in": 0.5, "^,": 0.5}),
    )
