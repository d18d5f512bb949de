import json
import subprocess
import sys

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.planner import Planner
from fairseq_egd.planner.acts import as_act
from fairseq_egd.planner.trees import Item

ACT = 'inform(name="Château d\'Œx",kind=hotel,town="St. Moritz",petsAllowed=yes)'
TEXT = "Château d'Œx is a hotel in St. Moritz. It welcomes dogs."


@pytest.mark.parametrize(
    "given",
    [
        'inform(name="Zed",homeTown=Oslo)',
        "name[Zed], homeTown[Oslo]",
        "Zed | homeTown | Oslo",
        {"name": "Zed", "home_town": "Oslo"},
        [("Zed", "homeTown", "Oslo")],
    ],
)
def test_every_spelling_gives_the_same_act(given):
    assert as_act(given) == (Item("name", "Zed"), Item("home town", "Oslo"))


def test_a_fact_about_a_value_is_named_by_its_path():
    act = as_act("Oslo | country | Norway ; Zed | town | Oslo")
    assert act == (Item("name", "Zed"), Item("town country", "Norway"), Item("town", "Oslo"))


def test_too_long_an_act_is_refused():
    with pytest.raises(UserError, match="51 items is over the planner's limit of 50"):
        as_act([("near", str(number)) for number in range(51)])


def test_train_then_generate_with_real_names(egd, english, hotels_file, tmp_path):
    assert egd("planner", "train", hotels_file, "--out", tmp_path / "model").status == 0
    result = egd("planner", "generate", tmp_path / "model", stdin=f"{ACT}\n\nname[Zed], kind[hostel]\n")
    assert (result.out, result.err) == (f"{TEXT}\n\nZed is a hostel.\n", "")


def test_a_value_never_seen_borrows_the_place_of_a_known_one(hotels):
    assert hotels.generate({"name": "Zed", "kind": "inn"}).text == "Zed is an inn."


def test_nothing_is_made_up_about_a_name_alone(hotels):
    plan = hotels.generate({"name": "Zed", "stars": "4"})
    assert (plan.text, plan.unsaid) == ("", (Item("name", "Zed"), Item("stars", "4")))


def test_a_published_system_takes_real_names_too(egd, english, hotels_file, tmp_path):
    egd("planner", "train", hotels_file, "--out", tmp_path / "model", "--system", "subtrees", "--passes", 20)
    result = egd("planner", "generate", tmp_path / "model", stdin="name[Zed], kind[hostel], town[Oslo]")
    assert result.out == "Zed is a hostel in Oslo.\n"


def test_show_plan(egd, hotels_model):
    assert egd("planner", "generate", hotels_model, "--show-plan", stdin="name[Zed], kind[hostel]").out == (
        "Zed is a hostel.\n"
        "    Zed [n:subj]  <- name=Zed\n"
        "  be [v:fin]\n"
        "    hostel [n:obj]  <- kind=hostel\n\n"
    )


def test_what_cannot_be_said_is_reported(egd, hotels_model):
    lines = f"{ACT}\nconfirm(name=Zed,kind=hotel,stars=4,petsAllowed=sometimes)\n"
    result = egd("planner", "generate", hotels_model, "--to", "jsonl", stdin=lines)
    row = json.loads(result.out.splitlines()[1])
    assert row["text"] == "Zed is a hotel."
    assert row["unsaid"] == [["act", "confirm"], ["stars", "4"], ["pets allowed", "sometimes"]]
    assert "standard input:2: unknown slot, so left out: stars=4" in result.err
    assert "standard input:2: could not say: pets allowed=sometimes" in result.err


@pytest.mark.parametrize("line", ["inform(name=Zed", "name[Zed], kind", "inform(name=)", '{"triples": 3}'])
def test_a_malformed_act_names_its_line(egd, hotels_model, tmp_path, line):
    (tmp_path / "acts.txt").write_text(f"{ACT}\n{line}\n", encoding="utf-8")
    result = egd("planner", "generate", hotels_model, tmp_path / "acts.txt")
    assert (result.status, result.out) == (2, TEXT + "\n")
    assert result.err.startswith(f"egd: {tmp_path / 'acts.txt'}:2: ")


def test_tables_and_json_lines_are_inputs_too(egd, hotels_model, tmp_path):
    (tmp_path / "acts.csv").write_text('mr\n"name[Zed], kind[hotel]"\n')
    (tmp_path / "acts.jsonl").write_text('{"id": 7, "triples": [["Zed", "kind", "hotel"]]}\n')
    assert egd("planner", "generate", hotels_model, tmp_path / "acts.csv").out == "Zed is a hotel.\n"
    row = json.loads(egd("planner", "generate", hotels_model, tmp_path / "acts.jsonl", "--to", "jsonl").out)
    assert (row["id"], row["text"]) == (7, "Zed is a hotel.")


def test_a_saved_model_needs_neither_spacy_nor_torch(hotels, hotels_model):
    script = (
        "import sys; from fairseq_egd.planner import Planner;"
        "assert Planner.load(sys.argv[1]).generate(sys.argv[2]).text == sys.argv[3];"
        "assert not {'spacy', 'torch', 'fairseq'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, hotels_model, ACT, hotels.generate(ACT).text], check=True)
    assert (Planner.load(hotels_model).perceptron.weights == hotels.perceptron.weights).all()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "not a planner model"),
        (lambda text: "[]", "not a planner model"),
        (lambda text: text.replace('"version":1', '"version":99'), "version 99"),
        (lambda text: text.replace('"lessons"', '"other"'), "damaged planner model"),
        (lambda text: text.replace('"weights":[', '"weights":[0,'), "damaged planner model"),
    ],
)
def test_a_bad_model_file_is_explained(egd, hotels_model, tmp_path, damage, cause):
    (tmp_path / "model").write_text(damage(hotels_model.read_text()))
    result = egd("planner", "generate", tmp_path / "model", stdin=ACT)
    assert result.status == 2
    assert cause in result.err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"triples": [["Zed", "kind", "inn"]]}, "no act comes with a text"),
        ({"triples": [["Zed", "kind", "inn"]], "text": "Zed is Zed, an inn."}, "none of the 1 examples"),
    ],
)
def test_training_on_nothing_usable_is_explained(egd, tmp_path, row, cause):
    (tmp_path / "pairs.jsonl").write_text(json.dumps(row))
    result = egd("planner", "train", tmp_path / "pairs.jsonl", "--out", tmp_path / "model")
    assert (result.status, (tmp_path / "model").exists()) == (2, False)
    assert cause in result.err


def test_the_training_file_is_never_overwritten(egd, hotels_file):
    assert "is an input" in egd("planner", "train", hotels_file, "--out", hotels_file).err


def test_the_output_of_align_trains_it(egd, english, hotels_file, tmp_path):
    rows = [json.loads(line) for line in hotels_file.read_text().splitlines()]
    (tmp_path / "texts.txt").write_text("".join(row["text"].partition(". ")[0] + "\n" for row in rows))
    (tmp_path / "pairs.jsonl").write_text(
        egd("align", "--kb", hotels_file, "--text", tmp_path / "texts.txt").out
    )
    assert egd("planner", "train", tmp_path / "pairs.jsonl", "--out", tmp_path / "model").status == 0
    result = egd("planner", "generate", tmp_path / "model", stdin="Zed | kind | hotel ; Zed | town | Oslo")
    assert result.out == "Zed is a hotel in Oslo.\n"


def test_crossval_with_random_folds(egd, english, hotels_file, tmp_path):
    result = egd("planner", "crossval", hotels_file, "--json", "--outputs", tmp_path / "out")
    scores = json.loads(result.out)
    assert (scores["bleu"], scores["slot_error_rate"], scores["inputs"]) == pytest.approx((100, 0, 60))
    assert len((tmp_path / "out").read_text().splitlines()) == 60


@pytest.mark.parametrize(
    ("folds", "cause"),
    [
        ("fold\tact\n0\tname[Bora]\nx\tname[B]\n", "folds.tsv:3: expected a fold"),
        ("0\tname[Z]\n", "no fold for"),
    ],
)
def test_a_bad_fold_file_is_explained(egd, hotels_file, tmp_path, folds, cause):
    (tmp_path / "folds.tsv").write_text(folds)
    assert cause in egd("planner", "crossval", hotels_file, "--folds", tmp_path / "folds.tsv").err
