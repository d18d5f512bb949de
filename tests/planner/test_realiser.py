import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.planner import parsing, read_examples, read_folds
from fairseq_egd.planner.analysis import analyse
from fairseq_egd.planner.crossval import round_trip
from fairseq_egd.planner.parsing import parse
from fairseq_egd.planner.realiser import Realiser
from fairseq_egd.planner.scoring import bleu_v11b, mean_over_folds
from fairseq_egd.planner.trees import Item, draw
from fairseq_egd.planner.wording import Mention
from fairseq_egd.planner.words import join_words, split_words

pytestmark = pytest.mark.usefixtures("english")


def analysed(text, mentions=()):
    return analyse(parse(tuple(split_words(text))), mentions)


def test_function_words_become_formemes_and_conjunctions_head():
    assert draw(analysed("X-name is an old museum near X-near and X-near.").tree).splitlines() == [
        "    X-name [n:subj]",
        "  be [v:fin]",
        "      old [adj:attr]",
        "    museum [n:obj]",
        "        X-near [n:near+X]",
        "      and [conj:n:near+X]",
        "        X-near [n:near+X]",
    ]


def test_a_mention_is_one_node():
    item = Item("pets", "no")
    tree = analysed("The inn is not dog friendly.", [Mention(3, 6, item)]).tree
    assert [(node.lemma, node.item) for node in tree.nodes[1:]] == [
        ("inn", None),
        ("be", None),
        ("not dog friendly", item),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The children were playing in the garden.",
        "The bridge was built by an engineer.",
        "She has written three books.",
        "The train does not stop at the airport.",
        "I am sorry.",
        "There are no flights to Paris.",
        "We sell apples, pears and plums.",
        "The teacher's car is red. It has an engine that runs on water.",
        "You can pay by card because the shop has a terminal.",
        "It is an honest answer from a university.",
        "The hotel is conveniently located near the north and south gates.",
    ],
)
def test_english_of_any_topic_survives_the_round_trip(text):
    analysis = analysed(text)
    assert Realiser.learn([analysis]).realise(analysis.tree) == text


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ({1: "eBay", 3: "Ethiopian", 5: "Mill"}, "eBay is an Ethiopian shop in the Mill."),
        ({1: "Acme", 3: "European", 5: "The Mall"}, "Acme is a European shop in The Mall."),
    ],
)
def test_articles_suit_the_values(values, text):
    analysis = analysed("X-name is a X-kind shop in the X-place.")
    assert Realiser.learn([analysis]).realise(analysis.tree, values) == text


def test_words_are_split_and_joined_again():
    text = "It's £20-25 (or 1,000.50), isn't it?"
    assert split_words(text) == [
        "It",
        "'s",
        "£20-25",
        "(",
        "or",
        "1,000.50",
        ")",
        ",",
        "is",
        "n't",
        "it",
        "?",
    ]
    assert join_words(split_words(text)) == text


def test_a_missing_spacy_model_gives_the_command(monkeypatch):
    monkeypatch.setattr(parsing, "SPACY_MODEL", "en_not_installed")
    with pytest.raises(UserError, match="-m spacy download en_not_installed"):
        parsing._pipeline.__wrapped__()


def test_bagel_round_trip_on_held_out_folds(bagel):
    examples = read_examples(bagel)
    outputs = list(round_trip(examples, read_folds(bagel.with_name("folds.tsv"), examples)))
    assert len(outputs) == 404
    assert mean_over_folds(bleu_v11b, outputs).score() >= 92
