import random
import re
from datetime import date

import pytest

from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Pair
from fairseq_egd.pairing.name_swapping import NameSwapper

KB = "Aarhus University | city | Aarhus ; Bank of Kelby | owner | Mira Holt ; Москва | река | Ока"


def swaps(triples, text, times=200):
    pair = Pair(parse_list(triples), text, 0.5)
    swapper, rng = NameSwapper(KBIndex(parse_list(KB) + pair.triples)), random.Random(0)
    return [swapper.swap(pair, rng) for _ in range(times)]


@pytest.mark.parametrize(
    ("template", "head", "tail"),
    [
        ("{0} was born in {1}, says {0}'s mother.", "Ada Varn", "Kelby"),
        ("{0} serves {1}.", "Aarhus Airport", "Aarhus"),
        ("{0} стоит на реке {1}.", "Коломна", "Ока"),
        ("{0}は{1}にある。", "東京", "日本"),
        ("{0} में {1} है", "दिल्ली", "यमुना"),
        ("{0} has the number {1} and no {{braces}}.", "C++ (a.k.a. \\1)", "978-0-15-204770-2"),
    ],
)
def test_both_sides_change_alike(template, head, tail):
    pairs = swaps(
        f'{{"triples": [["{head}", "r", "{tail}"]]}}'.replace("\\", "\\\\"), template.format(head, tail)
    )
    for ((new_head, relation, new_tail),), text, weight in pairs:
        assert (text, relation, weight) == (template.format(new_head, new_tail), "r", 0.5)
        assert new_head != new_tail
    assert len({pair.triples[0].head for pair in pairs}) > 80
    assert len({pair.triples[0].tail for pair in pairs}) > 80


@pytest.mark.parametrize(
    ("triples", "text", "kept"),
    [
        ("Alan Bean | job | pilot", "Alan Bean is a pilot. Bean retired.", "Alan Bean"),
        ("Rome | country | Italy", "Rome is in Italy, and Italians love it.", "Italy"),
        ("Ada Varn | home | Arl", "Ada Varn left Arlington.", "Arl"),
        ("Ada Varn | home | Kelby", "Ada Varn left the Bank of Kelby.", "Kelby"),
        ("Abilene, Texas | part of | Texas", "Abilene is in Texas.", "Texas"),
        ("Abilene, Texas | part of | Texas", "Visit Abilene, Texas.", "Abilene, Texas"),
        ("Ada Varn | club | Kelby F.C.", "Ada Varn plays for Kelby F.C.", "Kelby F.C."),
        ("Aromi | family friendly | no", "Aromi has no parking.", "no"),
        ("Kelby | runways | 3", "Kelby has 3 runways and 3 gates.", "3"),
        ("Kelby | rank | 3", "Kelby came 3rd.", "3"),
        ("Kelby | fleet | 320", "Kelby has an A320.", "320"),
        ("Kelby | length | 1533.0 ; Kelby | width | 1533", "Kelby is 1533 m long and wide.", "1533"),
        ("Ada | born | 1932-03-15 ; Ada | year | 1932", "Ada was born on 15 March 1932.", "1932"),
        ("Kelby | length | 1533.0", "Kelby is about 1,500 m long.", "1533.0"),
    ],
)
def test_an_entity_stays_if_changing_it_would_make_the_pair_wrong(triples, text, kept):
    for pair in swaps(triples, text, 30):
        assert any(kept in (head, tail) for head, _, tail in pair.triples)


def test_a_longer_known_name_is_left_whole():
    pairs = swaps("Ada Varn | home | Aarhus", "Ada Varn of Aarhus University lives in Aarhus.")
    assert all(" of Aarhus University lives in " in pair.text for pair in pairs)


def test_function_words_in_a_name_do_not_hold_it_back():
    pairs = swaps("Bank of Arl | city | Dunby", "Bank of Arl is in the city of Dunby.")
    assert sum("Bank of Arl" in pair.text for pair in pairs) < 70


@pytest.mark.parametrize(
    ("value", "written", "value_form", "written_form"),
    [
        ("1533.0", "1,533", r"\d+\.0", r"\d{1,3}(,\d{3})?"),
        ("1533.0", "1533", r"\d+\.0", r"\d+"),
        ("8820.0 (minutes)", "8820.0", r"\d+\.0 \(minutes\)", r"\d+\.0"),
        ("0.05", "0.050", r"\d+\.\d[1-9]", r"\d+\.\d\d0"),
        ("-3.25", "-3.25", r"-\d+\.\d\d", r"-\d+\.\d\d"),
        ("2400000", "2,400,000", r"\d+", r"\d{1,3}(,\d{3})+"),
    ],
)
def test_numbers_keep_their_form_on_each_side(value, written, value_form, written_form):
    pairs = swaps(f"X | size | {value}", f"It is {written} long.")
    for pair in pairs:
        tail, said = pair.triples[0].tail, pair.text.split()[2]
        assert re.fullmatch(value_form, tail) and re.fullmatch(written_form, said)
        assert float(tail.split()[0]) == float(said.replace(",", ""))
    assert len({pair.text for pair in pairs}) > 100


def test_a_decimal_comma_is_kept():
    pairs = swaps("X | Länge | 1533.5", "Es ist 1.533,5 m lang.")
    for pair in pairs:
        assert pair.text.split()[2].replace(".", "").replace(",", ".") == pair.triples[0].tail
    assert len({pair.text for pair in pairs}) > 100


@pytest.mark.parametrize(
    "form", ["{d.day} March {d.year}", "March {d.day}th, {d.year}", "{d}", "{d.day} марта {d.year} года"]
)
def test_dates_change_on_both_sides(form):
    pairs = swaps("X | born | 1932-03-15", form.format(d=date(1932, 3, 15)))
    dates = [date.fromisoformat(pair.triples[0].tail) for pair in pairs]
    assert [pair.text for pair in pairs] == [form.format(d=d) for d in dates]
    assert len({d.year for d in dates}) > 50 and len({d.day for d in dates}) > 15
    assert form == "{d}" or {d.month for d in dates} == {3}
    assert "th" not in form or not {d.day for d in dates} & {1, 2, 3, 21, 22, 23}


def test_new_names_vary_in_length_and_script_and_follow_the_old_one():
    latin = [pair.triples[0].head for pair in swaps("Ada Varn | r | X", "Ada Varn sings.", 1000)]
    assert {len(name.split()) for name in latin} >= {1, 2, 3, 4}
    assert 20 < sum(not name.isascii() for name in latin) < 200
    cyrillic = [pair.triples[0].head for pair in swaps("Коломна | r | X", "Коломна растёт.")]
    assert sum(bool(re.search("[а-я]", name)) for name in cyrillic) > 160


def test_a_cached_plan_gives_what_a_fresh_one_does_in_any_triple_order():
    triples = parse_list("Ada Varn | home | Dunby ; Dunby | population | 4100")
    pair = Pair(triples, "Ada Varn lives in Dunby, a town of 4,100.")
    used = NameSwapper(KBIndex(triples))
    used.swap(pair._replace(triples=triples[::-1]), random.Random(9))
    assert (
        used.swap(pair, random.Random(1))
        == NameSwapper(KBIndex(triples)).swap(pair, random.Random(1))
        != pair
    )


def test_any_pair_is_accepted():
    rng = random.Random(0)
    parts = [
        "Ada",
        "ada",
        "1",
        "05",
        "1,533",
        "1.533",
        "1932-03-15",
        "1932",
        "15",
        "東",
        "é",
        "-",
        ".",
        "(m)",
        "²",
    ]

    def some(most):
        return rng.choice(("", " ", " ")).join(rng.choices(parts, k=rng.randint(1, most)))

    swapper = NameSwapper(KBIndex(parse_list(KB)))
    for _ in range(1500):
        triples = parse_list(" ; ".join(f"{some(2)} | r | {some(2)}" for _ in range(2)))
        new = swapper.swap(Pair(triples, some(8)), rng).triples
        before, after = ([end for h, _, t in side for end in (h, t)] for side in (triples, new))
        assert len(set(before)) == len(set(after)) == len(set(zip(before, after, strict=True)))
