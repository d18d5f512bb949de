import random

from fairseq_egd.planner.subtrees import common_subtree, differing_subtrees
from fairseq_egd.planner.trees import Tree

# Letters are nodes in surface order, and # is the root.
GOLD = Tree(tuple("#abcdef"), (-1, 2, 0, 4, 2, 4, 5))
RIVAL = Tree(tuple("#abdxy"), (-1, 2, 0, 2, 3, 2))


def spelled(pairs):
    return [("".join(first.nodes), "".join(second.nodes)) for first, second in pairs]


def test_a_leaf_moves_the_parents_after_it():
    assert Tree(tuple("#ab"), (-1, 2, 0)).with_leaf("x", 2, 1) == Tree(tuple("#xab"), (-1, 3, 3, 0))


def test_adding_a_leaf_and_dropping_it_gives_the_tree_back():
    rng, tree = random.Random(0), Tree((0,))
    for node in range(1, 30):
        parent = rng.randrange(len(tree))
        position = parent + (parent == 0 or rng.random() < 0.5)
        grown = tree.with_leaf(node, parent, position)
        assert grown.keeping(at for at in range(len(grown)) if at != position) == tree
        tree = grown


def test_depths():
    assert GOLD.depths() == [0, 2, 1, 3, 2, 3, 4]


def test_children_match_only_on_the_same_side():
    assert common_subtree(Tree(tuple("#ab"), (-1, 2, 0)), Tree(tuple("#ba"), (-1, 0, 1))) == [(0, 0), (2, 1)]


def test_subtrees_grow_by_depth_with_the_larger_groups_first():
    # Beyond the common #abd, gold has c, e and f, and the rival has y and, deeper, x.
    assert spelled(differing_subtrees(GOLD, RIVAL)) == [("#abcde", "#abdy"), ("#abcdef", "#abdxy")]


def test_a_tree_inside_the_other_gets_only_the_ordinary_update():
    part = GOLD.keeping([0, 1, 2])
    assert differing_subtrees(GOLD, part) == [(GOLD, part)]
