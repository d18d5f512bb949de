import datetime
from decimal import Decimal

import numpy as np
import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.python_objects import given_entry


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (np.int64(12), "12"),
        (np.float32(1.7), "1.7"),
        (np.float64(2.5), "2.5"),
        (np.str_("Oslo"), "Oslo"),
        (np.True_, "true"),
        (Decimal("1.50"), "1.50"),
        (datetime.date(1950, 3, 4), "1950-03-04"),
        (datetime.datetime(1950, 3, 4), "1950-03-04"),
        (datetime.datetime(1950, 3, 4, 9, 30), "1950-03-04T09:30:00"),
        (np.datetime64("1950-03-04", "ns"), "1950-03-04"),
    ],
)
def test_numbers_and_dates_are_names(value, name):
    for triple in ("a", "r", value), {"head": "a", "relation": "r", "tail": value}:
        assert given_entry([triple]).triples == (("a", "r", name),)


@pytest.mark.parametrize(
    "missing", [float("nan"), np.float32("nan"), -np.inf, Decimal("NaN"), np.datetime64("NaT", "D")]
)
def test_a_missing_value_is_refused(missing):
    with pytest.raises(UserError, match="NaN"):
        given_entry([("a", "r", missing)])


def test_an_array_is_a_list():
    assert given_entry(np.array([["a", "r", "b"]])).triples == (("a", "r", "b"),)
