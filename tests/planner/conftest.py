import importlib.util
import itertools
import json
import random

import pytest

from fairseq_egd.planner import Planner, read_examples

NEEDED = ("spacy", "lemminflect", "inflect", "en_core_web_sm")


@pytest.fixture(scope="session")
def english():
    if missing := [name for name in NEEDED if not importlib.util.find_spec(name)]:
        pytest.skip(f"needs {', '.join(missing)}: run `make dev`")


@pytest.fixture(scope="session")
def hotels_file(tmp_path_factory):
    """A domain that has nothing to do with BAGEL. Whether pets are allowed is never said in its own words."""
    rng, rows = random.Random(0), []
    names = (
        first + last
        for first, last in itertools.product("BCDFGHLMNP", ("ora", "una", "ello", "ix", "ent", "ardo"))
    )
    for name in names:
        kind, town = (
            rng.choice(["hotel", "hostel"]),
            rng.choice("KRSTVW") + rng.choice(["ington", "ford", "bury"]),
        )
        triples, text = [[name, "kind", kind]], f"{name} is a {kind}"
        if rng.random() < 0.7:
            triples.append([name, "town", town])
            text += f" in {town}"
        text += "."
        if pets := rng.choice(["", "yes", "no"]):
            triples.append([name, "petsAllowed", pets])
            text += " It welcomes dogs." if pets == "yes" else " It bans animals."
        rows.append({"triples": triples, "text": text})
    path = tmp_path_factory.mktemp("hotels") / "hotels.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def hotels(english, hotels_file):
    return Planner.train(read_examples(hotels_file))


@pytest.fixture(scope="session")
def hotels_model(hotels, hotels_file):
    path = hotels_file.with_name("hotels.planner")
    hotels.save(path)
    return path


@pytest.fixture(scope="session")
def bagel(english, public_data):
    return public_data / "bagel/ACL10-inform-training.txt"
