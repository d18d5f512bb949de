"""Dates and numbers as databases and spreadsheets write them."""

import argparse
import datetime
import random

import pytest

from fairseq_egd.cli.reading import add_reading_options, reading_options
from fairseq_egd.formats.options import ReadOptions

DAYS = [datetime.date(1924, 2, 10), datetime.date(1988, 11, 23), datetime.date(1900, 5, 5)]
ISO = [day.isoformat() for day in DAYS]


@pytest.fixture(params=["records", "triples"])
def column(request, kb_of):
    """A column's values as they are read, from either kind of table."""

    def read(values, relation="x", **options):
        if request.param == "records":
            rows = [f"name;{relation}", *(f"n{at};{value}" for at, value in enumerate(values))]
        else:
            rows = ["s;p;o", *(f"n{at};{relation};{value}" for at, value in enumerate(values))]
        kb = kb_of("kb.csv", "\n".join(rows), **options)
        return [fact.tail for facts in (*kb.lists, kb.flat) for fact in facts if fact.relation == relation]

    return read


@pytest.mark.parametrize(
    "form",
    [
        *("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d. %m. %Y", "%m-%d-%Y", "%Y/%m/%d", "%Y.%m.%d"),
        *("%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y:00:00:00", "%Y-%b-%d"),
        *("%F 00:00:00", "%FT00:00:00Z", "%F 00:00:00.000", "%F 00:00:00+01", "%F 00:00:00 UTC"),
        *("%m/%d/%Y 0:00", "%m/%d/%Y 12:00:00 AM", "%d-%b-%Y 12.00.00.000000 AM", "%b %d %Y 12:00AM"),
    ],
)
def test_dates_become_iso(column, caplog, form):
    assert column([day.strftime(form) for day in DAYS]) == ISO and not caplog.text


def test_no_order_is_ever_guessed_wrongly(column):
    rng = random.Random(9)
    for _ in range(60):
        days = [DAYS[0] + datetime.timedelta(rng.randrange(30_000)) for _ in range(rng.randint(1, 3))]
        form = rng.choice(["%m/%d/%Y", "%d/%m/%Y", "%d/%m/%y", "%y/%m/%d", "%m/%d/%y"])
        written = [day.strftime(form) for day in days]
        for day, before, after in zip(days, written, column(written, years_from=1920), strict=True):
            assert after in (before, day.isoformat())


def test_each_column_has_its_own_order(facts_of):
    facts = facts_of({"a.csv": "name,us,uk\nA,03/04/1990,03/04/1990\nB,12/25/1990,25/12/1990\n"})
    assert facts[:2] == ["A | us | 1990-03-04", "A | uk | 1990-04-03"]


@pytest.mark.parametrize(
    ("values", "flag", "options", "plain"),
    [
        (["03/04/1990"], "--date-order", {"date_order": "mdy"}, ["1990-03-04"]),
        (["10-Feb-24", "08-OCT-45"], "--years-from", {"years_from": 1930}, ["2024-02-10", "1945-10-08"]),
        (["11/23/88"], "--years-from", {"years_from": 1900}, ["1988-11-23"]),
        (["01/02/03"], "--date-order", {"years_from": 2000, "date_order": "ymd"}, ["2001-02-03"]),
        (["2024-02-10 14:35:00"], "--drop-times", {"drop_times": True}, ["2024-02-10"]),
        (["52.000", "7.500"], "--decimal-mark", {"decimal_mark": ","}, ["52000", "7500"]),
        (["52,000", "7"], "--decimal-mark", {"decimal_mark": "."}, ["52000", "7"]),
        (["52,125", "850"], "--decimal-mark", {"decimal_mark": ","}, ["52.125", "850"]),
    ],
)
def test_a_doubt_names_its_line_and_the_option_that_settles_it(column, caplog, values, flag, options, plain):
    assert column(values) == values
    assert f"kb.csv:2: x {values[0]!r} stays as written" in caplog.text and flag in caplog.text
    caplog.clear()
    assert column(values, **options) == plain and not caplog.text


def test_a_column_outranks_the_options(column):
    assert column(["03/04/1990", "25/12/1990"], date_order="mdy") == ["1990-04-03", "1990-12-25"]
    assert column(["1,250", "2,5"], decimal_mark=".") == ["1.250", "2.5"]


def test_mixed_orders_and_impossible_days_are_pointed_out(column, caplog):
    values = ["25/12/1990", "12/25/1990", "03/04/1990", "31/02/1990", "unknown"]
    assert column(values) == ["1990-12-25", "1990-12-25", *values[2:]]
    assert "ambiguous order" in caplog.text and "no real day" in caplog.text


def test_digits_are_days_only_under_such_a_heading(column, caplog):
    assert column(["19240210"], "birthDate") == ["1924-02-10"] and column(["19240210"]) == ["19240210"]
    assert column(["8807", "32470"], "birthDate") == ["8807", "32470"] and "serial number" in caplog.text


def test_months_in_the_chosen_language(column):
    assert column(["10. März 1924", "08-Okt-1945"], language="de") == ["1924-03-10", "1945-10-08"]


@pytest.mark.parametrize(
    ("values", "plain"),
    [
        (["52.000", "1.250.000"], ["52000", "1250000"]),
        (["52.000", "850"], ["52000", "850"]),
        (["52.000", "12,5"], ["52000", "12.5"]),
        (["52,000", "1,234.50"], ["52000", "1234.50"]),
        (["52,000", "0,125"], ["52.000", "0.125"]),
        (["52.000", "1.5"], ["52.000", "1.5"]),
        (["-1\u00a0234,5 km", "€3,20", "7,5%"], ["-1234.5 km", "€3.20", "7.5%"]),
        (["12,34,567", "1'200"], ["1234567", "1200"]),
        (["2.5E+00", "1.234E+03", "6.02e+23"], ["2.5", "1234", "6.02e+23"]),
    ],
)
def test_numbers_get_a_point_and_no_groups(column, caplog, values, plain):
    assert column(values) == plain and not caplog.text


@pytest.mark.parametrize(
    ("relation", "values"),
    [
        ("x", ["1.2.10", "2.0.1", "1.10", "1.100"]),
        ("x", ["00501", "01234", "90210-1234"]),
        ("x", ["110 001", "400 050"]),
        ("x", ["192.168.100.200"]),
        ("x", ["20-45-77", "40-47-84", "10-11-12"]),
        ("x", ["12-05-7731", "11-03-9954"]),
        ("x", ["1,2", "3,4,5"]),
        ("x", ["12E3", "1E5"]),
        ("x", ["11/22/1963", "It", "Carrie"]),
        ("version", ["10.11.12", "1.100.200"]),
        ("partNumber", ["12.345.678"]),
        ("order_id", ["12-25-2019"]),
    ],
)
def test_codes_stay_as_written(column, caplog, relation, values):
    assert column(values, relation, years_from=1900, date_order="dmy") == values and not caplog.text


def test_what_stands_for_no_value_is_counted(column, kb_of):
    assert column(["1", "NULL", "#DIV/0!", "n/a", "NaN"]) == ["1"]
    assert column(["NA", "None", "DE"]) == ["NA", "None", "DE"]
    assert sum(kb_of("a.csv", "s,p,o\na,b,c\na,b,\\N\n").skipped.values()) == 1


def test_values_can_be_kept_and_our_own_output_always_is(column, entries_of):
    assert column(["12/25/1990", "NULL"], as_written=True) == ["12/25/1990", "NULL"]
    (entry,) = entries_of("a.tsv", "head\trelation\ttail\tid\na\tb\t1,234,567\t1\na\tc\tMay 3, 1990\t1\n")
    assert [fact.tail for fact in entry.triples] == ["1,234,567", "May 3, 1990"]


def test_the_flags():
    add_reading_options(parser := argparse.ArgumentParser())
    assert reading_options(parser.parse_args([])) == ReadOptions()
    args = parser.parse_args(
        ["--date-order", "mdy", "--years-from", "1900", "--decimal-mark", "comma", "--drop-times"]
    )
    expected = ReadOptions(date_order="mdy", years_from=1900, decimal_mark=",", drop_times=True)
    assert reading_options(args) == expected
