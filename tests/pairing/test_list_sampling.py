import random
from collections import Counter

import pytest

from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.list_sampling import sample_lists


def links(text):
    return tuple(Triple(pair[0], "r", pair[1]) for pair in text.split())


def is_connected(triples):
    reached = {triples[0].head}
    for _ in triples:
        reached |= {end for head, _, tail in triples if {head, tail} & reached for end in (head, tail)}
    return all(triple.head in reached for triple in triples)


@pytest.mark.parametrize(
    ("triples", "size", "groups"),
    [
        ("", 3, []),
        ("bx ab ac", 7, ["ab ac bx"]),  # the subject that nothing points to comes first
        ("a1 a2 a3 a4 a5 a6 a7 a8", 7, ["a1 a2 a3 a4", "a5 a6 a7 a8"]),  # not seven and one
        ("ab bc cd de ef fg", 5, ["ab bc cd", "de ef fg"]),
        ("a1 b2 a3 b4", 4, ["a1 a3", "b2 b4"]),
        ("ax bx", 2, ["ax bx"]),
        ("ab ba aa", 3, ["ab aa ba"]),
        ("ab a1 a2 b3 b4 b5", 3, ["ab a1 a2", "b3 b4 b5"]),
    ],
)
def test_groups(triples, size, groups):
    assert connected_groups(links(triples), size) == list(map(links, groups))


def test_random_graphs_keep_every_triple_in_small_connected_groups():
    rng = random.Random(0)
    for _ in range(1000):
        names, size = "abcdefghijklmnop"[: rng.randint(1, 16)], rng.randint(1, 8)
        triples = [Triple(rng.choice(names), "r", rng.choice(names)) for _ in range(rng.randint(1, 20))]
        groups = connected_groups(triples, size)
        assert Counter(triple for group in groups for triple in group) == Counter(triples)
        assert all(len(group) <= size and is_connected(group) for group in groups)
        if len(triples) <= size and is_connected(triples):
            assert len(groups) == 1


def test_a_long_chain_needs_no_recursion():
    chain = [Triple(str(at), "next", str(at + 1)) for at in range(10_000)]
    assert connected_groups(chain, 5) == [tuple(chain[at : at + 5]) for at in range(0, 10_000, 5)]


def people_and_towns(count):
    flat = [Triple(f"town{n}", "country", "Hub") for n in range(count)]
    for n in range(count):
        flat += [Triple(f"person{n}", relation, f"town{n}") for relation in ("born in", "lives in")]
        flat += [Triple(f"person{n}", "age", "40"), Triple("Hub", "citizen", f"person{n}")]
    return flat


def test_sampled_lists_copy_the_shapes_and_relations_found_in_texts():
    flat = people_and_towns(300)
    chain = (Triple("person0", "born in", "town0"), Triple("town0", "country", "Hub"))
    single = (Triple("person1", "age", "40"),)
    lists = sample_lists(flat, [chain, chain, chain, single, ()], 2000, random.Random(0))
    assert len(lists) == 2000
    assert all(is_connected(triples) and len(set(triples)) == len(triples) for triples in lists)
    assert {triple for triples in lists for triple in triples} <= set(flat)
    shapes = Counter(tuple(triple.relation for triple in triples) for triples in lists)
    assert 0.55 < shapes["born in", "country"] / 2000 < 0.75
    assert 0.17 < shapes["age",] / 2000 < 0.28
    assert any("lives in" in shape for shape in shapes)  # no text states it


def test_with_nothing_grounded_lists_are_short_and_cover_the_graph():
    flat = people_and_towns(20)
    lists = sample_lists(flat, [], 300, random.Random(0))
    assert set(map(len, lists)) == {1, 2, 3}
    assert all(map(is_connected, lists))
    assert {triple for triples in lists for triple in triples} == set(flat)
