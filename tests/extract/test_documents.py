"""The reader through the real commands: documents, hard sentences, other scripts and implied values."""

import json
import random
import re

import pytest

from fairseq_egd import EGD


def rows(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.fixture(scope="module")
def model(sample_model):
    return EGD.load(sample_model)


@pytest.fixture
def train(egd, tmp_path):
    def run(kb, texts, *flags):
        (tmp_path / "kb.tsv").write_text(
            "".join("\t".join(row) + "\n" for row in [("head", "relation", "tail"), *kb])
        )
        (tmp_path / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
        files = [
            "--kb",
            tmp_path / "kb.tsv",
            "--text",
            tmp_path / "texts.txt",
            "--out",
            tmp_path / "model.pt",
        ]
        done = egd(
            "train",
            *files,
            "--from-scratch",
            "--only",
            "extract",
            "--reader-flags=--pass-size 500 --layers 2",
            *flags,
        )
        assert done.status == 0, done.err
        return EGD.load(tmp_path / "model.pt"), done.err

    return run


HARD = [
    ("Hanno Pirk works for Dovre Mills.", ["Hanno Pirk employer Dovre Mills"]),
    ("Hanno Pirk was not born in Ulmstad.", []),
    ("Is Hanno Pirk a sailor?", []),
    ("Suppose that Hanno Pirk comes from Ulmstad.", []),
    ("Hanno Pirk's uncle was born in 1931.", []),
    ("Hanno Pirk visited Ulmstad.", []),
    ("Dovre Mills makes pianos and shoes.", ["Dovre Mills product pianos", "Dovre Mills product shoes"]),
    ("Ulmstad has 2.5 million inhabitants.", ["Ulmstad population 2500000"]),
    (
        "Hanno Pirk is a sailor. Pirk was born in 1931.",
        ["Hanno Pirk occupation sailor", "Hanno Pirk birthYear 1931"],
    ),
]


def test_only_what_the_text_asserts_is_given(model):
    """So small a reader slips on a case or two, and which ones depends on the hardware."""
    wrong = [text for text, facts in HARD if [" ".join(t) for t in model.extract(text).triples] != facts]
    assert len(wrong) <= 2, wrong


@pytest.mark.parametrize("heading", ["Our crew\n\n", "# About us\n", "Ines Brandt\r\n\r\n"])
def test_a_heading_does_not_change_what_is_read_under_it(model, heading):
    text = "Ines Brandt, a sailor, comes from Kelby."
    assert len(found := model.extract(text).triples) == 2
    assert set(model.extract(heading + text).triples) == set(found)


def test_a_folder_gives_a_row_a_sentence_and_points_at_other_rows(egd, sample_model, tmp_path):
    (tmp_path / "a.md").write_text("Hanno Pirk is a\nsailor. He was born in 1931.\n")
    (tmp_path / "b.txt").write_text("He was born in 1950.")
    first, second, other = rows(egd("extract", sample_model, tmp_path))
    assert first["triples"] == [["Hanno Pirk", "occupation", "sailor"]] and other["triples"] == []
    assert (second["id"], second["triples"]) == ("a.md#2", [["Hanno Pirk", "birthYear", "1931"]])
    (details,) = second["details"]
    assert details["head_span"] is None and second["text"][slice(*details["tail_span"])] == "1931"
    assert details["head_elsewhere"] == {"id": "a.md#1", "span": [0, 10]}


def test_several_inputs_and_chosen_relations(egd, sample_model, tmp_path):
    files = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for file in files:
        file.write_text("Hanno Pirk is a sailor and was born in 1931.\n")
    found = rows(egd("extract", sample_model, *files, "--relations", "birthYear"))
    assert [row["id"] for row in found] == [f"{file}#1" for file in files]
    assert all(row["triples"] == [["Hanno Pirk", "birthYear", "1931"]] for row in found)
    wrong = egd("extract", sample_model, *files, "--relations", "birthYeer")
    assert (wrong.status, wrong.out) == (2, "") and "did you mean 'birth year'" in wrong.err


def test_a_text_of_any_length_is_read_to_its_end(model):
    rng = random.Random(1)
    towns = list(dict.fromkeys("".join(rng.choices("klmnaeio", k=7)).title() for _ in range(150)))
    text = " ".join(f"{town} has {1000 + at} inhabitants." for at, town in enumerate(towns))
    found = model.extract(text)
    wanted = {(town, "population", str(1000 + at)) for at, town in enumerate(towns)}
    assert len(wanted ^ set(found.triples)) <= len(towns) // 20
    assert all(text[slice(*fact.head_span)] == fact.triple.head for fact in found.facts)


def test_a_script_without_spaces_or_capitals(train):
    rng = random.Random(1)

    def names(letters, ending, count):
        return list(dict.fromkeys("".join(rng.choices(letters, k=3)) + ending for _ in range(count)))

    people, towns = names("山田川本木村井藤森林", "子", 130), names("北南東西浜島原野崎沢", "市", 40)
    wording = {
        "出身地": "{}は{}で生まれた。",
        "勤務地": "{}は{}で働いている。",
        "生年": "{}は{}年に生まれた。",
    }
    kb = [
        (one, name, str(rng.randint(1900, 1999)) if name == "生年" else rng.choice(towns))
        for one in people
        for name in wording
    ]
    model, log = train(
        kb,
        [wording[relation].format(head, tail) for head, relation, tail in kb],
        "--language",
        "ja",
        "--reader-flags=--pass-size 1000 --layers 2",
    )
    found = model.extract("森森井子は西西沢市で生まれた。林林田子は1887年に生まれた。")
    assert found.triples == [("森森井子", "出身地", "西西沢市"), ("林林田子", "生年", "1887")]
    assert float(re.search(r"hidden from it, the reader gets F1 ([\d.]+\d)", log)[1]) > 0.8


def test_implied_values_come_out_and_rare_relations_are_named(train):
    rng = random.Random(1)
    places = list(dict.fromkeys("".join(rng.choices("bdklmraeiou", k=6)).title() for _ in range(120)))
    friendly = {place: rng.choice(("yes", "no")) for place in places}
    food = {place: rng.choice(("Thai", "Greek", "Polish")) for place in places}
    kb = [row for one in places for row in ((one, "familyFriendly", friendly[one]), (one, "food", food[one]))]
    texts = [
        f"{one} serves {food[one]} food and is {'not ' * (friendly[one] == 'no')}family friendly."
        for one in places
    ]
    texts += [f"{one} serves {food[one]} food." for one in places]
    model, log = train([*kb, (places[0], "owner", "Ada Lind")], texts)
    *_, fact = sorted(
        model.extract("Zumbra serves Thai food and is not family friendly.").facts, reverse=True
    )
    assert (fact.triple, fact.head_span, fact.tail_span) == (("Zumbra", "familyFriendly", "no"), (0, 6), None)
    assert log.rstrip().endswith("hardly learned: owner.")
    assert model.describe([("Zumbra", "food", "Thai")]).statuses == ("fallback",)  # it has no generator


def test_a_kb_that_lacks_most_of_what_the_texts_state_is_noticed_and_allowed_for(train):
    rng = random.Random(1)
    names = list(dict.fromkeys("".join(rng.choices("bdklmraeiou", k=6)).title() for _ in range(800)))
    wording = {"river": "lies on the", "founder": "was founded by", "twin": "is twinned with"}
    facts = {one: [(one, relation, rng.choice(names[:30])) for relation in wording] for one in names[30:]}
    texts = [
        f"{one} {' and '.join(f'{wording[r]} {tail}' for _, r, tail in some)}." for one, some in facts.items()
    ]
    kb = [fact for some in list(facts.values())[20:] for fact in some if rng.random() < 0.4]
    model, log = train(kb, texts[20:])
    assert model.estimate["completeness"] < 0.7 and "Your KB has about" in log
    found = {triple for one in model.extract_all(texts[:20]) for triple in one.triples}
    wanted = {fact for some in list(facts.values())[:20] for fact in some}
    assert len(found ^ wanted) <= len(wanted) // 5
