import os
import random
import subprocess
import sys

import pytest

from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import Pair, Triple, clean_text, readable
from fairseq_egd.pairing.grounding import Evidence, Lexicon, ground

MONTHS = "января февраля марта апреля мая июня июля августа сентября октября ноября декабря"


def invented(rng, count, consonants="bdfgklmnprstvz", vowels="aeiou"):
    words = ("".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(4)) for _ in range(count))
    return [word.title() for word in words]


def f1(pairs, lists=(), flat=(), evidence=None):
    found = ground([pair.text for pair in pairs], lists, flat, evidence).alignments
    right = sum(len(set(one.triples) & set(pair.triples)) for one, pair in zip(found, pairs, strict=True))
    return 2 * right / sum(len(one.triples) for one in [*found, *pairs])


def triples_of(pairs):
    return [triple for pair in pairs for triple in pair.triples]


@pytest.fixture(scope="module")
def people():
    """200 texts. No relation is worded by its own name, and every fourth person died in their home town."""
    rng = random.Random(0)
    towns, pairs = invented(rng, 30), []
    for number, (first, last) in enumerate(zip(invented(rng, 50), invented(rng, 50), strict=True)):
        name, town = f"{first} {last}", rng.choice(towns)
        country = ["Netherlands", "Peru", "Kenya"][number % 3]
        clauses = {
            Triple(name, "origin", town): f"was born in {town}",
            Triple(name, "end", (end := town if number % 4 == 0 else rng.choice(towns))): f"died in {end}",
            Triple(name, "fortune", f"{(coins := rng.randint(1000, 99999))}.0"): f"left {coins:,} coins",
            Triple(name, "nation", country): f"is a citizen of {country}",
        }
        for stated in ([0], [1, 2], [3, 0], [2, 3, 1]):
            triples = tuple(list(clauses)[index] for index in stated)
            text = f"{name} " + ". She ".join(clauses[triple] for triple in triples) + "."
            if stated == [3, 0]:
                text = text.replace("a citizen of Netherlands", "Dutch")
            pairs.append(Pair(triples, text))
    return pairs


def ground_beside(people, *texts):
    return ground([*texts, *(pair.text for pair in people)], [pair.triples for pair in people]).alignments


def test_recovers_the_pairs_in_the_order_of_each_text(people):
    found = ground_beside(people)
    assert [one.triples for one in found] == [pair.triples for pair in people]
    assert all(len(one.confidences) == len(one.triples) and one.explained > 0.8 for one in found)


def test_learned_wording_tells_relations_with_the_same_ends_apart(people):
    flat = triples_of(people)
    assert f1(people, flat=flat) > 0.97 > f1(people, flat=flat, evidence=Evidence(wording=False))


@pytest.mark.parametrize("as_lists", [True, False])
def test_learns_a_demonym(people, as_lists):
    kb = ([pair.triples for pair in people], []) if as_lists else ([], triples_of(people))
    lexicon = Lexicon.from_json(ground([pair.text for pair in people], *kb).lexicon.to_json())
    assert lexicon.find("Netherlands", "A Dutch painter.")[:2] == (2, 7)
    assert lexicon.find("Peru", "A Dutch painter.") is None
    assert "died" in lexicon.words_for("end") - lexicon.words_for("origin")


def test_texts_that_state_no_fact_get_no_triples(people):
    name, _, town = people[0].triples[0]
    texts = [
        "",
        "Stir the soup until it thickens.",
        f"{name} collected butterflies.",
        f"{name} was born in Atlantis.",
        f"{name} left 12 coins.",
        f"{name.split()[0]} Whitworth was born in {town}.",
        f"{name} mocked {town} relentlessly.",
    ]
    assert ground_beside(people, *texts)[: len(texts)] == [((), (), 0.0)] * len(texts)


def test_a_list_does_not_bring_a_number_that_the_text_changes(people):
    pair = people[1]
    changed = pair.text[: pair.text.index("left")] + "left 12 coins."
    assert ground_beside(people, changed)[0].triples == pair.triples[:1]


def test_other_content_lowers_explained(people):
    text = people[0].text + " Storms wrecked eleven trawlers, ruining harbour merchants throughout winter."
    found = ground_beside(people, text)[0]
    assert found.triples == people[0].triples and found.explained < 0.4


def test_a_pronoun_stands_for_the_only_subject_that_fits(people):
    pair = people[1]
    found = ground_beside(people, pair.text.replace(pair.triples[0].head, "She"), "She is a citizen of Peru.")
    assert found[0].triples == pair.triples and found[0].explained <= 0.5
    assert found[1].triples == ()


def test_a_long_document_is_grounded_throughout(people):
    pairs = people[::4] * 2
    found = ground_beside(people, " ".join(pair.text for pair in pairs))[0]
    assert len(set(found.triples) & set(triples_of(pairs))) >= 45


@pytest.mark.parametrize(
    ("tail", "written"), [("63800.0 (millimetres)", "63.8 metres"), ("419113394.55 (km)", "419.1 million km")]
)
def test_an_amount_may_be_rounded_or_in_another_unit(tail, written):
    fact = Triple("Aurora Borealis", "length", tail)
    filler = [f"Line {word} says nothing." for word in invented(random.Random(0), 50)]
    found = ground([f"Aurora Borealis has a length of {written}.", *filler], [], [fact])
    assert found.alignments[0].triples == (fact,)
    assert found.lexicon.find(tail, written) is None


def test_slot_values_with_a_flag_and_contradictions():
    rng = random.Random(0)
    names, pairs = invented(rng, 6), []
    for _ in range(400):
        name = rng.choice(names)
        food, area = rng.choice(["Thai", "Greek", "Cuban"]), rng.choice(["riverside", "old town"])
        dogs = rng.choice(["yes", "no"])
        clauses = {
            Triple(name, "food", food): f"serves {food} dishes",
            Triple(name, "area", area): f"lies in the {area}",
            Triple(name, "dog friendly", dogs): "is dog friendly" if dogs == "yes" else "is not dog friendly",
        }
        triples = tuple(rng.sample(list(clauses), rng.randint(2, 3)))
        pairs.append(Pair(triples, f"{name} {' and '.join(map(clauses.get, triples))}."))
    assert f1(pairs, flat=triples_of(pairs)) > 0.98
    lexicon = ground([pair.text for pair in pairs], [pair.triples for pair in pairs]).lexicon
    texts = ["It is dog friendly.", "It is not dog friendly.", "It is not cheap."]
    assert [lexicon.flag_value("dog friendly", text) for text in texts] == ["yes", "no", None]


def test_cyrillic_with_inflection_and_its_own_months():
    rng = random.Random(0)
    towns = [stem[:-1] + "а" for stem in invented(rng, 20, "бвгдклмнпрст", "аоуи")]
    pairs = []
    for name in invented(rng, 100, "бвгдклмнпрст", "аоуи"):
        town, year, month, day = (
            rng.choice(towns),
            rng.randint(1900, 1999),
            rng.randint(1, 12),
            rng.randint(1, 28),
        )
        date = f"{day} {MONTHS.split()[month - 1]} {year} года"
        pairs.append(Pair((Triple(name, "city", town),), f"{name} живёт в {town[:-1]}е."))
        pairs.append(Pair((Triple(name, "born", f"{year}-{month:02}-{day:02}"),), f"{name} родился {date}."))
    assert f1(pairs, flat=triples_of(pairs)) > 0.98
    lexicon = ground([pair.text for pair in pairs], [], triples_of(pairs)).lexicon
    assert lexicon.find("Москва", "в Москве") and lexicon.find("2020-03-08", "8 марта 2020 года")
    assert lexicon.find("2020-04-08", "8 марта 2020 года") is None


def test_a_script_without_spaces():
    rng = random.Random(0)
    letters = [chr(code) for code in range(0x6000, 0x6100)]
    towns, pairs = ["".join(rng.sample(letters, 2)) for _ in range(20)], []
    for _ in range(70):
        name, home, work = "".join(rng.sample(letters, 3)), rng.choice(towns), rng.choice(towns)
        born, works = Triple(name, "origin", home), Triple(name, "workplace", work)
        pairs += [Pair((born,), f"{name}出生于{home}。"), Pair((works,), f"{name}在{work}工作。")]
        pairs.append(Pair((born, works), f"{name}出生于{home}，在{work}工作。"))
    assert f1(pairs, flat=triples_of(pairs)) > 0.98


def test_empty_corpora_and_odd_names():
    assert ground([], []).alignments == []
    assert ground(["Some text."], [()]).alignments == [((), (), 0.0)]
    odd = [
        Triple("?", "-", "!"),
        Triple("A", "a", "A"),
        Triple("9" * 5000, "is", "1e99"),
        Triple("x " * 300, "r", "x"),
    ]
    assert len(ground(["? - !", "A a A", "9" * 5000, "x " * 600], [tuple(odd)]).alignments) == 4


def test_the_order_of_the_corpora_plays_no_part(people):
    texts, lists = [pair.text for pair in people], [pair.triples for pair in people]
    forwards, backwards = (
        ground(texts, lists),
        ground(texts[::-1], [triples[::-1] for triples in lists[::-1]]),
    )
    assert forwards.alignments == backwards.alignments[::-1]
    assert forwards.lexicon.to_json() == backwards.lexicon.to_json()


def test_the_hash_seed_plays_no_part():
    script = """
from importlib.resources import files
from fairseq_egd.formats.reading import read_kb
from fairseq_egd.kb.triples import readable
from fairseq_egd.pairing.grounding import ground
sample = files("fairseq_egd") / "sample"
kb = read_kb([sample / "kb.jsonl"])
lists = [tuple(readable(triple, {}) for triple in triples) for triples in kb.lists]
found = ground((sample / "texts.txt").read_text(encoding="utf-8").splitlines()[:600], lists)
print(ascii((found.alignments, found.lexicon.to_json())))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"Triple" in first and first == second


def test_webnlg_development_pairs(public_data):
    pairs = [
        Pair(tuple(readable(triple, {}) for triple in entry.triples), clean_text(entry.texts[0]))
        for entry in read_release(public_data / "webnlg/release_v2.zip")["dev"]
    ]
    assert f1(pairs, [pair.triples for pair in pairs]) > 0.96
    assert f1(pairs, flat=triples_of(pairs)) > 0.92
