"""Write the bundled sample: an invented KB, unaligned texts about it, and held-out pairs.

python examples/sample/make_sample.py fairseq_egd/sample
"""

import argparse
import json
import random
from itertools import product
from pathlib import Path

Fact = tuple[str, str, str]
World = dict[str, list[Fact]]  # by subject

TEXTS, HELD_OUT = 1960, 40
WOMEN = "Ada Inés Mira Zoë Lena Noor Ruth Yuki Chloé Vera Hana Freya Imani Sofia Tess Olga"
MEN = "Omar Björn Ivo René Theo Kofi Jonas Ravi Emil Tomás Hugo Luca Arne Idris Felix Sven"
SURNAMES = "Varn Okal Müller Dray Sato Quill Peña Holt Brandt Novák Reyl Osei Lind Marek Tull Faro Wren Kade"
TOWN_STARTS = "Ash Bel Cor Dun Elm Fal Gar Hål Kel Lor Mar Nor Öst Pen Ros Tarn"
TOWN_ENDS = "wick mere ford holm by stad mouth dale"
BRANDS = "Altra Borel Cinder Delmar Évora Fenn Halcy Juno Korvo Lumen Nimbo Orrin Solen Vanta"
TRADES = "Works Labs Mills Group Supply Industries"
ADJECTIVES = "Silent Glass Last Hollow Winter Paper Distant Amber Broken Hidden Salt Iron"
NOUNS = "Harbour Orchard Letters Tides Garden Bridge Roads Lantern Hours Island"
CHOICES = {
    "occupation": "painter chemist teacher sailor doctor pianist lawyer baker",
    "country": "Veldora Ostrany Caldúria Norland Tessaly Brevia Ismark Qarath",
    "river": "Arl Senne Ulva Dree Ysel Morrow Tavi Lùne",
    "product": "bicycles clocks furniture cameras boats pianos lamps shoes",
    "genre": "mystery fantasy romance comedy thriller western",
}

# For each relation: phrases that follow the subject, then whole sentences that end with it.
PHRASES = {
    "birthPlace": ("was born in {}", "is a native of {}", "comes from {}"),
    "birthYear": ("was born in {}", "was born in the year {}"),
    "occupation": ("is a {}", "works as a {}", "is a {} by profession"),
    "employer": ("works for {}", "is employed by {}", "has a job at {}"),
    "country": ("is a town in {}", "is located in {}", "is in {}"),
    "population": ("has a population of {}", "has {} inhabitants", "is home to {} people"),
    "river": ("lies on the river {}", "stands on the banks of the {}", "is crossed by the river {}"),
    "headquarters": ("is based in {}", "has its headquarters in {}", "is headquartered in {}"),
    "foundingYear": ("was founded in {}", "was established in {}", "has been in business since {}"),
    "product": ("makes {}", "manufactures {}", "is a maker of {}"),
    "founder": ("was founded by {}", "was started by {}"),
    "author": ("was written by {}", "is a book by {}", "is the work of {}"),
    "genre": ("is a {}", "is a {} novel", "belongs to the {} genre"),
    "numberOfPages": ("has {} pages", "is {} pages long", "runs to {} pages"),
}
SENTENCES = {
    "birthPlace": "{tail} is the birthplace of {head}.",
    "employer": "{tail} employs {head}.",
    "population": "The population of {head} is {tail}.",
    "river": "The river {tail} flows through {head}.",
    "headquarters": "The headquarters of {head} are in {tail}.",
    "founder": "{tail} founded {head}.",
    "author": "{tail} wrote {head}.",
}
OFF_TOPIC = (
    ("It rained", "The wind blew", "Nothing much happened", "We stayed indoors", "The trains ran late"),
    ("all week", "on Tuesday", "after lunch", "for most of the spring"),
)
ASIDES = (
    (
        "Please close the door",
        "Remember to water the plants",
        "Turn off the lights",
        "Call me",
        "Pay the bill",
    ),
    ("before you leave", "tomorrow morning", "when you can", "tonight"),
)


def invent_world(rng: random.Random) -> World:
    def names(starts: str, joint: str, ends: str, count: int) -> list[str]:
        return rng.sample(
            [start + joint + end for start, end in product(starts.split(), ends.split())], count
        )

    people = names(f"{WOMEN} {MEN}", "_", SURNAMES, 130)
    towns = names(TOWN_STARTS, "", TOWN_ENDS, 80)
    firms = names(BRANDS, "_", TRADES, 60)
    books = names(ADJECTIVES, "_", NOUNS, 70)
    tails = {relation: words.split() for relation, words in CHOICES.items()}
    tails |= {
        "birthPlace": towns,
        "headquarters": towns,
        "employer": firms,
        "founder": people,
        "author": people,
    }
    ranges = {"birthYear": (1920, 2000), "foundingYear": (1850, 2000), "numberOfPages": (120, 700)}
    tails |= {relation: list(map(str, range(*ends))) for relation, ends in ranges.items()}
    tails["population"] = list(map(str, range(2100, 9900, 100)))
    kinds = [
        (people, "birthPlace birthYear occupation employer"),
        (towns, "country population river"),
        (firms, "headquarters foundingYear product founder"),
        (books, "author genre numberOfPages"),
    ]
    return {
        subject: [(subject, relation, rng.choice(tails[relation])) for relation in relations.split()]
        for subjects, relations in kinds
        for subject in subjects
    }


def pick_facts(world: World, subject: str, rng: random.Random) -> list[Fact]:
    """One to three facts about `subject`; now and then the last is about the tail before it."""
    facts = rng.sample(world[subject], min(len(world[subject]), rng.choice((1, 1, 2, 2, 2, 3))))
    onward = [fact for fact in world.get(facts[-1][2], []) if fact[2] != subject]
    if len(facts) < 3 and onward and rng.random() < 0.25:
        facts.append(rng.choice(onward))
    return facts


def is_person(name: str) -> bool:
    return name.split("_")[0] in f"{WOMEN} {MEN}".split()


def describe(facts: list[Fact], rng: random.Random) -> str:
    subject, relation, tail = facts[0]
    phrases = [rng.choice(PHRASES[fact[1]]).format(fact[2]) for fact in facts]
    if facts[-1][0] != subject:
        onward = phrases.pop()
        # "which" must follow its noun, so only phrases that end with the tail can lead on.
        last = facts[-2]
        phrase = rng.choice([phrase for phrase in PHRASES[last[1]] if phrase.endswith("{}")]).format(last[2])
        phrases[-1] = f"{phrase}, {'who' if is_person(last[2]) else 'which'} {onward}"
    pronoun = "It" if not is_person(subject) else "She" if subject.split("_")[0] in WOMEN.split() else "He"
    if len(facts) == 1 and relation in SENTENCES and rng.random() < 0.25:
        return SENTENCES[relation].format(head=subject, tail=tail).replace("_", " ")
    forms = {
        1: ["{s} {0}."],
        2: ["{s} {0} and {1}.", "{s} {0} and {1}.", "{s} {0}. {p} {1}.", "{s}, {w} {0}, {1}."],
        3: ["{s} {0}, {1} and {2}.", "{s} {0} and {1}. {p} {2}.", "{s} {0}. {p} {1} and {2}."],
    }
    form = rng.choice(forms[len(phrases)])
    return form.format(*phrases, s=subject, p=pronoun, w="which" if pronoun == "It" else "who").replace(
        "_", " "
    )


def hold_out(world: World, rng: random.Random) -> list[list[Fact]]:
    """Remove facts from `world`: all about some subjects that nothing else names, and a few about others."""
    tails = {tail for facts in world.values() for _, _, tail in facts}
    new = rng.sample([subject for subject in world if subject not in tails], HELD_OUT // 3)
    held = [rng.sample(world.pop(subject), rng.randint(1, 3)) for subject in new]
    for subject in rng.sample(list(world), HELD_OUT - len(new)):
        held.append(rng.sample(world[subject], rng.randint(1, 2)))
        world[subject] = [fact for fact in world[subject] if fact not in held[-1]]
    return rng.sample(held, len(held))


def kb_lists(world: World, rng: random.Random) -> list[list[Fact]]:
    """Lists drawn apart from the texts, until they hold every fact."""
    lists = []
    for subject, facts in world.items():
        missing = set(facts)
        while missing:
            drawn = pick_facts(world, subject, rng)
            if missing.intersection(drawn):
                lists.append(drawn)
                missing.difference_update(drawn)
    return rng.sample(lists, len(lists))


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the bundled sample.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rng = random.Random(7)
    world = invent_world(rng)
    held = [{"triples": facts, "text": describe(facts, rng)} for facts in hold_out(world, rng)]
    kb = [{"triples": facts} for facts in kb_lists(world, rng)]
    texts = [describe(pick_facts(world, subject, rng), rng) for subject in rng.choices(list(world), k=TEXTS)]
    texts += [f"{start} {end}." for parts in (OFF_TOPIC, ASIDES) for start, end in product(*parts)]
    rng.shuffle(texts)
    files = {
        "kb.jsonl": [json.dumps(row, ensure_ascii=False) for row in kb],
        "held_out.jsonl": [json.dumps(row, ensure_ascii=False) for row in held],
        "texts.txt": texts,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_bytes("".join(line + "\n" for line in lines).encode())


if __name__ == "__main__":
    main()
