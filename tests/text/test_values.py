import datetime
import random
from decimal import Decimal

import pytest

from fairseq_egd.text.dates import (
    date_patterns,
    find_dates,
    puts_month_first,
    read_date,
    reworded_day,
    reworded_month,
    write_date,
)
from fairseq_egd.text.mentions import Likeness, likeness, with_full_stop
from fairseq_egd.text.numbers import find_numbers, plain, plainly
from fairseq_egd.text.units import unit_at
from fairseq_egd.text.values import value_of


@pytest.mark.parametrize(
    ("text", "language", "numbers"),
    [
        ("about 2.5 million, or 12 400", "en", {"2.5 million": "2500000", "12 400": "12400"}),
        (
            "three hundred and twelve pages and Twelve maps",
            "en",
            {"three hundred and twelve": "312", "Twelve": "12"},
        ),
        (
            "from -3.5 to 1,202.50 in 1950-60",
            "en",
            {"-3.5": "-3.5", "1,202.50": "1202.5", "1950": "1950", "60": "60"},
        ),
        ("5 m of A4, version 1.2.3", "en", {"5": "5"}),
        ("около 2,5 млн", "ru", {"2,5 млн": "2500000"}),
        ("人口は12万人", "ja", {"12万": "120000"}),
        ("zwölf oder 3 Millionen", "de", {"zwölf": "12", "3 Millionen": "3000000"}),
        ("12 things", "xx", {"12": "12"}),
    ],
)
def test_numbers_keep_their_sign_and_scale(text, language, numbers):
    assert {text[start:end]: plain(value) for start, end, value in find_numbers(text, language)} == numbers


def test_any_number_is_read_back_however_it_is_grouped():
    rng = random.Random(1)
    for _ in range(300):
        value = Decimal(rng.randrange(-(10**10), 10**10)) / 10 ** rng.choice((0, 1, 2))
        written = f"{value:,f}".replace(",", rng.choice((",", " ", "\u202f", "")))
        assert [number.value for number in find_numbers(f"It is {written}.", "en")] == [value]


@pytest.mark.parametrize(
    ("written", "language", "day"),
    [
        ("the 8th of July, 1961", "en", "1961-07-08"),
        ("03/04/1932", "en", "1932-04-03"),
        ("1932-03-04", "de", "1932-03-04"),
        ("13 января 2016 года", "ru", "2016-01-13"),
        ("1927年7月23日", "ja", "1927-07-23"),
        ("31 February 1950", "en", None),
        ("May 1991", "en", None),
        ("1929 PC 4", "en", None),
    ],
)
def test_dates(written, language, day):
    assert read_date(written, language) == (day and datetime.date.fromisoformat(day))


def test_a_text_shows_the_order_of_its_own_dates():
    assert puts_month_first("from 03/04/1932 to 05/26/2018")
    assert not puts_month_first("on 03/04/1932") and not puts_month_first("26/05/2018, 05/26/2018")


@pytest.mark.parametrize("pattern", ["{y}-{MM}-{dd}", "{MMMM} {d}, {y}", "{d} {MMM} {y}", "{dd}.{MM}.{y}"])
def test_a_date_shows_the_pattern_that_it_was_written_by(pattern):
    rng = random.Random(2)
    for _ in range(50):
        day = datetime.date(1800, 1, 1) + datetime.timedelta(rng.randrange(80_000))
        written = write_date(day, pattern, "en")
        assert read_date(written, "en") == day and pattern in date_patterns(written, "en")


def test_units_are_the_same_in_any_spelling():
    def key(text, language="en"):
        return (unit := unit_at(text, 0, language)) and unit.key

    assert key(" metres") == key("m") == key(" (meters)") == key(" метров", "ru") != key(" mm")
    assert key(" km/s") == key(" kilometres per second") != key(" km")
    assert key(" in the end") is None and key(" mice") is None


def test_short_forms_and_abbreviations():
    assert likeness("Varga", "Jon Varga") == likeness("Jon Varga", "Jon A. Varga") == Likeness.PART
    assert likeness("U.O.", "University of Oslo") == Likeness.ACRONYM
    assert likeness("Faron", "Vera Faro") == likeness("Jon Varga", "Varga") == Likeness.NONE
    assert [
        with_full_stop((0, len(name)), f"{name}.")[1] - len(name)
        for name in ("Tarvo Ltd", "Oslo F.C", "Oslo")
    ] == [1, 1, 0]


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("on March 4th, 1950 and 2001-02-03", ["March 4th, 1950", "2001-02-03"]),
        ("23.07.1927 or 12/25/1990", ["23.07.1927", "12/25/1990"]),
        ("He left on the 8th of July, 1961.", ["8th of July, 1961"]),
        ("31 February 1950", []),
        ("in 1950, 3 of them had 4", []),
    ],
)
def test_dates_are_found_whole(text, dates):
    assert [text[start:end] for start, end in find_dates(text, "en")] == dates


def test_only_a_real_day_or_month_is_reworded():
    assert reworded_day("1983-05-03", "", "en") == "May 3, 1983"
    assert reworded_day("1983-05-03", "{d} {MMMM} {y}", "de") == "3 Mai 1983"
    assert reworded_day("1983-02-30", "", "en") is None
    assert [reworded_month(iso, "en") for iso in ("1983-05", "2004-05", "1983-13")] == [
        "May 1983",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [("12.0", "12", 12), ("1.5e3", "1500", 1500), ("-1,200", "-1,200", -1200), ("1.2.0", "1.2.0", None)],
)
def test_a_stored_number_is_written_plainly_and_has_a_value(name, written, value):
    assert (plainly(name), value_of(name)) == (written, value)
