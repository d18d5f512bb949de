import numpy as np

from fairseq_egd.describe.person_names import PersonNames
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Triple


def test_persons_names_are_learned_from_the_kb(places):
    def embed(names):
        return np.array([[name.endswith("son"), name.endswith("by")] for name in names], float)

    people = [Triple(f"{at}son", "birth place", "Kelby") for at in range(30)]
    towns = [Triple(f"{at}by", "population", "5") for at in range(30)]
    is_person = PersonNames(KBIndex(people + towns), places, embed)
    assert [is_person(name) for name in ("Olson", "Tarby", "Other", "1by")] == [True, False, True, False]
    assert not PersonNames(KBIndex(people + towns[:5]), places, embed)("Olson")  # too few to tell
