"""Count the slot values that E2E descriptions leave out or make up.

The patterns share nothing with the checks that choose a model's outputs, and play no part in training.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

Record = dict[str, str]

NAMED = ("name", "near")
FAMILY = r"(?:famil(?:y|ies)|kids?|child(?:ren|s)?)"
FILLER = r"(?:(?:is|are|of|a|an|the|in|at|very|quite|fairly|rather|relatively|only|also) )*"
RATERS = r"(?:(?:customers?|consumer|user|satisfaction|service|star|approval) )*"
RATING = rf"{RATERS}(?:rat(?:ings?|ed)|review\w*|ranked|satisfaction)"
PRICE = r"(?:pric\w+|cost\w*)(?: range)?"
FOODS = ("Chinese", "Fast food", "French", "Indian", "Italian", "Japanese")


def graded(grade: str, noun: str) -> str:
    """A grade before its noun, or after it when it describes nothing that follows."""
    return rf"(?:{grade}) (?:in )?{noun}|{noun} {FILLER}(?:{grade})(?! {RATING}| {PRICE})"


def stars(number: str) -> str:
    scale = r"(?:out of|out|of) (?:5|five)"
    return rf"(?:{number}) (?:(?:stars? )?{scale}(?: stars?)?|stars?)|(?:rating of|rated) (?:{number})"


def pounds(before: str, amount: str, after: str) -> str:
    return rf"(?:{before}) £?(?:{amount})|£?(?:{amount}) (?:pounds )?(?:{after})"


CHEAP, MODERATE, DEAR = ["cheap", "less than £20"], ["moderate", "£20-25"], ["high", "more than £30"]
LOW, AVERAGE, HIGH = ["low", "1 out of 5"], ["average", "3 out of 5"], ["high", "5 out of 5"]
# Tried in order, and what one pattern matches no later one sees. A wording can fit several values, because
# the data's writers treat "cheap" and "less than £20", or "high" and "5 out of 5", as one.
WORDINGS = [
    ("customer rating", LOW, stars("1|one")),
    ("customer rating", AVERAGE, stars("3|three")),
    ("customer rating", HIGH, stars("5|five")),
    ("priceRange", MODERATE, r"£?20 (?:pounds )?(?:to |and )?£?25"),
    ("priceRange", CHEAP, pounds("less than|under|below|lower than", "20|twenty", "or less")),
    ("priceRange", DEAR, pounds("more than|over|above|higher than", "30|thirty", "or more|plus")),
    ("priceRange", DEAR, graded("(?:above|higher than) average", PRICE)),
    ("customer rating", LOW, graded("low(?:ly|er)?|poor(?:ly)?|bad|below average", RATING)),
    ("customer rating", AVERAGE, graded("average(?:ly)?|moderate(?:ly)?|decent", RATING)),
    ("customer rating", HIGH, graded("high(?:ly)?|well|excellent|great|top", RATING)),
    ("priceRange", CHEAP, r"cheap\w*|inexpensive|affordabl\w+|" + graded("low(?:er)?", PRICE)),
    ("priceRange", MODERATE, "mid ranged?|" + graded(r"moderate\w*|average\w*|mid|medium|reasonabl.", PRICE)),
    ("priceRange", DEAR, "expensive|pricey|high end|" + graded("high(?:ly|er)?", PRICE)),
    ("familyFriendly", ["no"], rf"(?:not|non|no|\w+n t) (?:(?!and |but )\w+ ){{0,3}}{FAMILY}"),
    ("familyFriendly", ["no"], rf"{FAMILY} (?:are not|unfriendly)|adults? (?:only|oriented)|for adults"),
    ("familyFriendly", ["yes"], FAMILY),
    ("area", ["city centre"], r"(?:city|town) cent(?:re|er)|cent(?:re|er) of (?:the )?(?:city|town)"),
    ("area", ["riverside"], r"river\w*"),
    ("eatType", ["coffee shop"], r"coffee ?(?:shop|house)s?"),
    ("eatType", ["pub"], r"pubs?"),
    ("eatType", ["restaurant"], r"restaurants?"),
    ("food", ["English"], "english|british"),
    *(("food", [food], food.lower()) for food in FOODS),
]


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    return " ".join(re.findall(r"[£a-z0-9]+", re.sub("[\u0300-\u036f]", "", letters)))


def take(pattern: str, text: str) -> tuple[str, int]:
    return re.subn(rf"(?<!\S)(?:{pattern})(?!\S)", "|", text)


def slot_errors(record: Record, description: str, names: set[str]) -> tuple[list[str], list[str]]:
    """The slots that are left out, and those given a value that the record lacks. A wrong value is both."""
    text = plain(description)
    stated, invented = set(), set()
    for name in sorted(names, key=lambda name: (-len(name), name)):
        text, mentions = take("(?:the )?" + plain(name).removeprefix("the "), text)
        slots = {slot for slot in NAMED if record.get(slot) == name}
        if mentions:
            stated |= slots
            invented |= set() if slots else {"name or near"}
    for slot, values, pattern in WORDINGS:
        text, mentions = take(pattern, text)
        if mentions and record.get(slot) in values:
            stated.add(slot)
        elif mentions and values != ["restaurant"]:  # any place to eat may be called one
            invented.add(slot)
    return sorted(record.keys() - stated), sorted(invented)


def count(records: list[Record], descriptions: list[str], names: set[str]) -> dict[str, object]:
    errors: dict[str, Counter[str]] = defaultdict(Counter)
    faultless = 0
    for record, description in zip(records, descriptions, strict=True):
        missing, invented = slot_errors(record, description, names)
        errors["missing"].update(missing)
        errors["invented"].update(invented)
        faultless += not missing and not invented
    values = sum(map(len, records))
    return {
        "descriptions": len(records),
        "faultless": faultless,
        "slot_values": values,
        "missing": errors["missing"].total(),
        "invented": errors["invented"].total(),
        "slot_error_rate": round((errors["missing"].total() + errors["invented"].total()) / values, 4),
        "by_slot": errors,
    }


def read_records(path: Path) -> list[Record]:
    lists = [json.loads(line)["triples"] for line in path.read_text(encoding="utf-8").splitlines()]
    return [{"name": triples[0][0], **{slot: value for _, slot, value in triples}} for triples in lists]


def main() -> None:
    parser = argparse.ArgumentParser(description="Count missing and invented slot values.")
    parser.add_argument("folder", type=Path, help="what unpair.py wrote")
    parser.add_argument(
        "descriptions", type=Path, nargs="?", help="one a line (default: the human references)"
    )
    args = parser.parse_args()
    records = read_records(args.folder / "test.jsonl")
    known = records + read_records(args.folder / "kb.jsonl")
    names = {record[slot] for record in known for slot in NAMED if slot in record}
    if args.descriptions:
        descriptions = args.descriptions.read_text(encoding="utf-8").splitlines()
        if len(descriptions) != len(records):
            parser.error(f"{len(descriptions)} descriptions for {len(records)} records")
    else:
        groups = [group.splitlines() for group in (args.folder / "refs.txt").read_text("utf-8").split("\n\n")]
        records = [record for record, group in zip(records, groups, strict=True) for _ in group]
        descriptions = [text for group in groups for text in group]
    print(json.dumps(count(records, descriptions, names), indent=1))


if __name__ == "__main__":
    main()
