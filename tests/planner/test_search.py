import random
from dataclasses import replace

import numpy as np
import pytest

from fairseq_egd.planner.features import MEASURES
from fairseq_egd.planner.grammar import Grammar
from fairseq_egd.planner.perceptron import Perceptron
from fairseq_egd.planner.search import Search
from fairseq_egd.planner.settings import SYSTEMS, Effort, Settings
from fairseq_egd.planner.stepwise import stepwise_gradient
from fairseq_egd.planner.trees import BARE_ROOT, ROOT, Item, Node, Tree

A, B, C = Item("s", "a"), Item("s", "b"), Item("t", "c")
# Few nodes that share lemmas and formemes, so that atoms often occur twice in a tree.
NODES = [ROOT, Node("x", "f"), Node("x", "g"), Node("y", "f"), Node("a", "g", A), Node("b", "g", B)]


def random_perceptron(settings, seed):
    rng, pairs = random.Random(seed), []
    for _ in range(40):
        tree = BARE_ROOT
        for _ in range(rng.randrange(1, 8)):
            parent = rng.randrange(len(tree))
            tree = tree.with_leaf(rng.randrange(1, 6), parent, parent + (parent == 0 or rng.random() < 0.5))
        pairs.append((tuple(rng.choices([A, B, C], k=rng.randrange(1, 5))), tree))
    perceptron = Perceptron(Grammar(NODES, pairs, settings), pairs)
    perceptron.weights = np.random.default_rng(seed).normal(size=len(perceptron.weights))
    return perceptron


def weights_for(perceptron, act):
    return perceptron.features.atom_weights(perceptron.weights, perceptron.features.active(act))


def grown(expander, tree, limits=None):
    successors = expander.expand(tree)
    rows = np.flatnonzero(successors.allowed(limits)) if limits else range(len(successors.rules))
    return [tree.with_leaf(*expander.step(successors, row)) for row in rows]


def is_projective(tree):
    def flattened(at):
        parts = sorted([at, *tree.children()[at]])
        return [position for part in parts for position in ([at] if part == at else flattened(part))]

    return flattened(0) == list(range(len(tree)))


@pytest.mark.parametrize(
    "settings",
    [SYSTEMS["promise"], SYSTEMS["default"], Settings(promise="shortfall", parent_lemma=False)],
    ids=["promise", "default", "shortfall"],
)
def test_incremental_scores_equal_scores_from_scratch(settings):
    perceptron, compared = random_perceptron(settings, 1), 0
    expander, vector = perceptron.expander, perceptron.features.vector
    for act, tree in perceptron.pairs[:25]:
        weights, successors, trees = (
            weights_for(perceptron, act),
            expander.expand(tree),
            grown(expander, tree),
        )
        assert successors.scores(np.concatenate([weights, -weights])) == pytest.approx(
            [vector(one) @ weights for one in trees]
        )
        widths = [np.array([len(own) for own in one.children()]) for one in trees]
        outlooks = [
            expander.prospects(np.array(t.nodes), w).mean() for t, w in zip(trees, widths, strict=True)
        ]
        assert successors.outlook == pytest.approx(outlooks)
        compared += len(trees)
    assert compared > 1000


def test_successors_are_all_the_projective_trees_one_leaf_larger():
    perceptron = random_perceptron(Settings(), 2)
    grammar = perceptron.grammar
    for _, tree in perceptron.pairs[:10]:
        plain = {
            tree.with_leaf(int(grammar.child_of[rule]), parent, position)
            for parent, node in enumerate(tree.nodes)
            if len(tree.children()[parent]) < grammar.most_children[node]
            for position in range(1, len(tree) + 1)
            for rule in grammar.rules(node, position > parent)
        }
        assert set(grown(perceptron.expander, tree)) == set(filter(is_projective, plain))


def two_examples(**settings):
    """With items a and c the tree is x(y), and with b it is x alone."""
    pairs = [((A, C), Tree((0, 1, 3), (-1, 0, 1))), ((B,), Tree((0, 1), (-1, 0)))]
    return Perceptron(Grammar(NODES[:4], pairs, Settings(**settings)), pairs)


@pytest.mark.parametrize(
    ("act", "settings", "allowed"),
    [
        ((A, C), {}, True),
        ((A,), {}, False),  # y was only ever seen with both a and c
        ((A,), {"shared_items": 1}, False),  # and with both slots
        ((A,), {"shared_items": 1, "shared_slots": 1}, True),
        ((B,), {"shared_items": 0, "shared_slots": 0, "size_limits": False}, False),  # never seen with b
    ],
)
def test_the_input_limits_the_candidates(act, settings, allowed):
    perceptron = two_examples(**settings)
    trees = grown(perceptron.expander, perceptron.pairs[1][1], perceptron.grammar.limits(act))
    assert trees == [perceptron.pairs[0][1]] * allowed


def test_features_are_standardised_over_the_training_pairs():
    perceptron = two_examples()
    weights = weights_for(perceptron, (A, C))
    # Size is 3 and 2, with deviation 0.5. Size per item is 1.5 and 2, with deviation 0.25; here 2 items.
    assert weights[MEASURES.index("size")] == pytest.approx(1 / 0.5 + 0.5 / 0.25)
    assert weights[MEASURES.index("widest")] == 1  # always 1, and no deviation counts as 1


def test_the_search_stops_at_its_limit_and_ranks_what_it_met():
    perceptron = random_perceptron(Settings(shared_items=0, shared_slots=0), 3)
    weights = weights_for(perceptron, (A, B, C))
    search = Search(perceptron.expander, perceptron.grammar.limits((A, B, C)), weights).run(Effort(5, 99))
    trees = list(search.ranked())[:-1]
    scores = [perceptron.features.vector(tree) @ weights for tree in trees]
    assert len(search.closed) == 5
    assert len(set(trees)) == len(trees) > 5
    assert scores == pytest.approx(sorted(scores, reverse=True))


def test_the_search_stops_when_scores_keep_falling():
    perceptron = random_perceptron(Settings(shared_items=0, shared_slots=0), 3)
    weights = np.zeros(perceptron.features.atom_count)
    weights[MEASURES.index("size")] = -1
    limits = perceptron.grammar.limits((A, B, C))
    search = Search(perceptron.expander, limits, weights).run(Effort(200, 3))
    assert len(search.closed) == 1 + len(grown(perceptron.expander, BARE_ROOT, limits)) + 3


@pytest.mark.parametrize("system", ["perceptron", "subtrees", "promise"])
def test_training_ends_early_once_every_tree_is_reproduced(system, caplog):
    caplog.set_level("INFO", "fairseq_egd")
    pairs = [((A,), Tree((0, 1, 3), (-1, 0, 1))), ((A, C), Tree((0, 1), (-1, 0)))]
    perceptron = Perceptron(Grammar(NODES[:4], pairs, replace(SYSTEMS[system], passes=50)), pairs)
    assert perceptron.best_trees((A, C), (A, C), Effort(50, 4))[0][0] != pairs[1][1]
    assert 1 < len(list(perceptron.passes())) < 50
    assert caplog.messages[-1].endswith("2 of 2 trees reproduced")


def test_the_stepwise_gradient_by_hand():
    perceptron = two_examples()
    (act, larger), (_, smaller) = perceptron.pairs
    zeros, vector = np.zeros(perceptron.features.atom_count), perceptron.features.vector
    gradient, _ = stepwise_gradient(perceptron.expander, perceptron.grammar.limits(act), zeros, larger)
    # Twice the right leaf is level with stopping, and at the end only stopping is left.
    steps = (vector(smaller) - vector(BARE_ROOT)) + (vector(larger) - vector(smaller))
    assert gradient == pytest.approx(steps / 2)
