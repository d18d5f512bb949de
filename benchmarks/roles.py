"""Does each value keep its role, where habit would give it another?

    python benchmarks/roles.py V2_MODEL.pt [--show]

The lists are invented: two values of one kind about a new name, or one of the KB's facts reversed. The
patterns that judge the texts share no code with the model's own check. What they cannot read counts as wrong.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from faithfulness import invented

from fairseq_egd import EGD
from fairseq_egd.kb.triples import Triple

EACH = 10  # lists of each kind
# Words that lead up to a relation's value, or stand in `VALUE is the ... of`.
CUES = {
    "birth date": "born|birth",
    "death date": "died|death",
    "birth year": "born|birth",
    "death year": "died|death",
    "birth place": "born|birth",
    "death place": "died|death",
    "active years start year": "start|began",
    "active years end year": r"\bend|until",
    "preceded by": "preceded by|sequel to",
    "followed by": "followed by|prequel to",
    "author": "written|author|wrote",
    "publisher": "publish",
    "successor": "successor|succeeded by",
    "predecessor": "predecessor|preceded by",
    "number of students": "students",
    "academic staff size": "staff",
    "capital": "capital",
    "largest city": "largest",
    "manager": "manage",
    "chairman": "chair",
    "apoapsis": "apoapsis",
    "periapsis": "periapsis",
    "architect": "architect|designed",
    "owner": "own",
}
LIKE = {
    "date": "1950-01-01",
    "year": "1987",
    "students": "1500",
    "size": "150",
    "apsis": "4471.5 (kilometres)",
}
# How a text says that the relation holds from H to T.
FORWARD = {
    "capital": r"capital (city )?(of|in) H is T|H's capital (city )?is T"
    r"|T is (the capital (city )?of H|H's capital)",
    "is part of": r"H is (a part of|part of|in|located in) T",
    "parent company": r"parent company of H is T|H's parent company is T|T is the parent company of H",
    "preceded by": r"H (was|is) (preceded by|the sequel to) T",
    "followed by": r"H (was|is) followed by T|sequel to H is T",
    "successor": r"H was succeeded by T|successor (of|to) H (is|was) T|H's successor (is|was) T"
    r"|T (succeeded|(is|was) the successor (of|to)) H",
    "leader name": r"leader (of|in) H is T|H is led by T|H's leader is T|T is (the|a) leader (of|in) H",
    "owner": r"H is owned by T|owner of H is T|T (owns|is the owner of) H",
}


def two_of_a_kind(rng: random.Random) -> Iterator[list[Triple]]:
    relations = list(CUES)
    for pair in zip(relations[::2], relations[1::2], strict=True):
        for _ in range(EACH):
            head = invented("A B", rng)
            likes = [next((v for end, v in LIKE.items() if r.endswith(end)), "A") for r in pair]
            tails = [str(rng.randint(1800, 2020)) if v == "1987" else invented(v, rng) for v in likes]
            if tails[0] != tails[1]:
                yield rng.sample([Triple(head, r, tail) for r, tail in zip(pair, tails, strict=True)], 2)


def place_of(value: str, text: str) -> re.Match | None:
    if date := re.fullmatch(r"(\d{4})-\d\d-0?(\d+)", value):
        return re.search(rf"{value}|\b{date[2]}\w* \w+,? {date[1]}|\w+ {date[2]}\w*,? {date[1]}", text)
    return re.search(rf"\b{re.escape(value.partition(' (')[0])}\b", text)


def keeps_its_role(triple: Triple, other: Triple, text: str) -> bool:
    if not (place := place_of(triple.tail, text)):
        return False
    own, either = CUES[triple.relation], f"{CUES[triple.relation]}|{CUES[other.relation]}"
    if re.match(r" preceded (?!by)", text[place.end() :]):  # `VALUE preceded SUBJECT`
        return triple.relation == "preceded by" and text.startswith(f" preceded {triple.head}", place.end())
    after = re.match(rf" (?:(?:is|was) (?:the|its) |academic )?({either})", text[place.end() :])
    before = re.findall(either, text[: place.start()].rpartition(". ")[2])
    return bool(re.match(own, after[1] if after else before[-1] if before else ""))


def runs_forward(triple: Triple, text: str, written: dict[str, str]) -> bool:
    marks = {written[triple.head].lower(): "H", written[triple.tail].lower(): "T"}
    names = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    frame = re.sub(rf"(?:the )?({names})", lambda name: marks[name[1]], text.lower())
    return bool(re.search(FORWARD[triple.relation], frame))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, metavar="MODEL.pt")
    parser.add_argument("--show", action="store_true", help="print each text that is counted as wrong")
    args = parser.parse_args()
    model, rng = EGD.load(args.model), random.Random(1)
    lists = list(two_of_a_kind(rng))
    for relation in FORWARD:
        known = [triple for triple in model.names.triples if triple.relation == relation]
        lists += [[Triple(t, relation, h)] for h, _, t in rng.sample(known, min(EACH, len(known)))]
    wrong = fallen = 0
    for triples, said in zip(lists, model.describe_all(lists), strict=True):
        if len(triples) == 1:
            right = runs_forward(triples[0], said.text, model.style.written_apart(list(triples[0][::2])))
        else:
            right = all(keeps_its_role(a, b, said.text) for a, b in (triples, triples[::-1]))
        wrong, fallen = wrong + (not right), fallen + ("fallback" in said.statuses)
        if args.show and not right:
            print(triples, said.text, sep="\n  ")
    print(json.dumps({"lists": len(lists), "out_of_role": wrong, "with_a_fallback": fallen}))


if __name__ == "__main__":
    main()
