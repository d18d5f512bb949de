import pytest

from fairseq_egd.planner import Example, read_examples, score, slot_checker
from fairseq_egd.planner.acts import as_act
from fairseq_egd.planner.baseline import NearestNeighbour
from fairseq_egd.planner.scoring import Output
from fairseq_egd.planner.trees import ROOT, Item, Node, Tree
from fairseq_egd.planner.values import Repertoire, abstract
from fairseq_egd.planner.wording import Wordings
from fairseq_egd.planner.words import split_words

TEA, GREEN_TEA, MILK = Item("drink", "tea"), Item("drink", "green tea"), Item("drink", "milk")
DRINKS = Wordings({"tea": [TEA], "greentea": [GREEN_TEA], "milk": [MILK]})


@pytest.mark.parametrize(
    ("act", "text", "missing_extra_repeated"),
    [
        ((TEA, GREEN_TEA), "Tea and green-tea.", (0, 0, 0)),
        ((TEA, GREEN_TEA), "Green tea.", (1, 0, 0)),
        ((TEA,), "Tea with milk.", (0, 1, 0)),
        ((TEA,), "Tea, tea and tea.", (0, 0, 2)),
        ((TEA, TEA), "Tea.", (1, 0, 0)),
    ],
)
def test_slot_errors(act, text, missing_extra_repeated):
    assert DRINKS.errors(act, split_words(text)) == (*missing_extra_repeated, len(act))


def test_paraphrases_are_learned_without_alignments(hotels_file):
    wordings = Wordings.learn(abstract(read_examples(hotels_file)))
    assert wordings.phrases["welcomesdogs"] == [Item("pets allowed", "yes")]
    assert wordings.phrases["bansanimals"] == [Item("pets allowed", "no")]


def test_an_item_that_is_always_there_and_never_said_is_silent():
    usual = Item("type", "beverage")
    pairs = [((usual, item), ["We", "have", item.value]) for item in (TEA, MILK) * 10]
    assert Wordings.learn(pairs).silent == {usual}


def test_only_slots_with_many_copied_values_get_placeholders(hotels_file):
    items = {item for act, _ in abstract(read_examples(hotels_file)) for item in act}
    assert {item.value for item in items} == {"X-name", "X-town", "hotel", "hostel", "yes", "no"}


def test_the_longest_value_is_replaced_first():
    act = as_act({"name": "St. Ives", "near": "St. Ives Bay (north)"})
    ((_, words),) = abstract([Example(act, "St. Ives is by St. Ives Bay (north).")])
    assert words == ("X-name", "is", "by", "X-near", ".")


def test_marked_phrases_count_unless_they_are_another_value():
    examples = [Example((TEA,), "Tea."), Example((GREEN_TEA,), "Green tea."), Example((MILK,), "Milk.")]
    checker = slot_checker(examples, [("matcha", GREEN_TEA), ("tea", GREEN_TEA)])
    assert checker.errors((GREEN_TEA,), ["matcha"]) == (0, 0, 0, 1)
    assert checker.errors((GREEN_TEA,), ["tea"]) == (1, 1, 0, 1)


def test_scores_are_means_over_folds_with_bare_placeholders():
    outputs = [
        Output(0, (TEA,), "X-name sells good tea.", ["X-near sells good tea."]),
        Output(0, (TEA,), "We sell good tea.", ["We sell good tea."]),
        Output(1, (TEA, MILK), "Nothing but tea here", ["Quite another thing was written."]),
    ]
    scores = score(outputs, DRINKS)
    assert (scores["bleu"], scores["slot_error_rate"]) == pytest.approx((50, 1 / 4))


def test_the_baseline_copies_the_nearest_text_with_new_names(hotels_file):
    baseline = NearestNeighbour(read_examples(hotels_file))
    act = as_act({"name": "Zed", "kind": "hostel", "town": "Oslo", "petsAllowed": "no"})
    assert baseline.text_for(act) == "Zed is a hostel in Oslo. It bans animals."


def test_a_value_that_texts_never_copy_gets_no_stand_in():
    nothing, coffee = Item("drink", "none"), Item("drink", "coffee")
    nodes = [Node("tea", "n:obj", TEA), Node("milk", "n:obj", MILK), Node("nothing", "n:obj", nothing)]
    pairs = [((node.item,), Tree((ROOT, node), (-1, 0))) for node in [nodes[0]] * 5 + nodes]
    repertoire = Repertoire(pairs, DRINKS)
    assert [repertoire.cast((item,)).act for item in (coffee, MILK, nothing)] == [(TEA,), (TEA,), (nothing,)]
