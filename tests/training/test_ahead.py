import os

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.training.ahead import Ahead


def test_each_pass_is_made_once_and_in_another_process(tmp_path):
    def make(epoch, direction):
        (tmp_path / f"{epoch}{direction}").touch(exist_ok=False)
        return epoch, direction, os.getpid()

    ahead = Ahead(make)
    made = ahead.take([(1, "a"), (1, "b")], [(2, "a")]) + ahead.take([(2, "a")], [])
    assert [one[:2] for one in made] == [(1, "a"), (1, "b"), (2, "a")]
    assert os.getpid() not in [one[2] for one in made]


def test_a_workers_error_reaches_the_trainer():
    def make():
        raise UserError("no text")

    with pytest.raises(UserError, match="no text"):
        Ahead(make).take([()], [])
