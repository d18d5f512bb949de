import importlib.util
import shutil

import pytest

from fairseq_egd.evaluation.outputs import Outputs, save_outputs
from fairseq_egd.evaluation.system import Answer
from fairseq_egd.kb.triples import Entry, Triple


@pytest.fixture
def java():
    if not (shutil.which("java") and importlib.util.find_spec("pycocoevalcap")):
        pytest.skip("needs Java and the metrics extra")


@pytest.fixture
def answers():
    """Three texts. The first extraction is right, the second misses a triple, the third invents one."""
    born, job = Triple("Ada", "birth place", "Évora"), Triple("Ada", "job", "pilot")
    size, wrong = Triple("Oslo", "population", "700"), Triple("Oslo", "job", "pilot")
    texts = ("Ada is a pilot from Évora.", "Born in Évora, Ada flies planes.")
    return [
        Answer(Entry((born, job), texts, "ada"), texts[0], ((born, job), (born,))),
        Answer(Entry((size,), ("Oslo has 700 people.",), "oslo"), "Oslo has 700 people.", ((size, wrong),)),
    ]


@pytest.fixture
def save(tmp_path):
    def write(name, answers, history=()):
        save_outputs(Outputs("people.jsonl", "test", history, answers), tmp_path / name)
        return tmp_path / name

    return write
