"""Does a model state every name and number that it is given, and extract only what a text says?

    python benchmarks/faithfulness.py MODEL.pt --data release_v2.zip [--limit N] [--json]

The checks are plain string comparisons. They share no code with those that choose the model's outputs.
"""

import argparse
import datetime
import json
import random
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from fairseq_egd import EGD
from fairseq_egd.formats.reading import ReadOptions, read_entries
from fairseq_egd.kb.triples import Entry, Triple, Triples, names_of

OFF_TOPIC = Path(__file__).with_name("off_topic.txt")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
AMOUNT = re.compile(r"(-?\d+(?:\.\d+)?)( ?\(.*\))?")
MONTHS = "january february march april may june july august september october november december"


def invented(name: str, rng: random.Random) -> str:
    """A new date, number or name, of the kind that `name` is."""
    if DATE.fullmatch(name):
        return (datetime.date(1850, 1, 1) + datetime.timedelta(rng.randrange(60_000))).isoformat()
    if amount := AMOUNT.fullmatch(name):
        digits = re.sub(r"\d(?<!\.0)", lambda _: rng.choice("123456789"), amount[1]) + (amount[2] or "")
        return digits if digits != name else invented(name, rng)

    def word() -> str:
        syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
        return ("".join(syllables) + rng.choice(["", "n", "r", "s", "th"])).capitalize()

    return " ".join(word() for _ in range(min(3, len(name.split()))))


def renamed(triples: Triples, rng: random.Random) -> Triples:
    new = {name: invented(name, rng) for name in names_of(triples)}
    return tuple(Triple(new[head], relation, new[tail]) for head, relation, tail in triples)


def contains(text: str, name: str) -> bool:
    """Whether the text has the name letter for letter, the number by value, or the date in any order."""
    text = unicodedata.normalize("NFC", text).casefold()
    if DATE.fullmatch(name):
        year, month, day = map(int, name.split("-"))
        word = MONTHS.split()[month - 1]
        m, d = rf"(?:{word}|{word[:3]}t?|0?{month})", rf"0?{day}(?:st|nd|rd|th)?"
        gap = r"(?:\W+(?:of |the |in )?)"
        orders = (gap.join(order) for order in ((str(year), m, d), (d, m, str(year)), (m, d, str(year))))
        return bool(re.search(rf"(?<!\w)(?:{'|'.join(orders)})(?!\d)", text))
    if amount := AMOUNT.fullmatch(name):
        numbers = re.findall(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?", text)
        return abs(Decimal(amount[1])) in {Decimal(number.replace(",", "")) for number in numbers}
    return bool(re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text))


def long_lists(entries: Sequence[Entry], count: int, rng: random.Random) -> list[Triples]:
    """Lists of 8-50 triples, grown from entries that share a name where there are any."""
    holding = defaultdict(list)
    for entry in entries:
        for name in names_of(entry.triples):
            holding[name].append(entry)
    lists = []
    for _ in range(count):
        wanted, triples = rng.randint(8, 50), dict.fromkeys(rng.choice(entries).triples)
        for _ in range(100):
            near = [e for name in names_of(triples) for e in holding[name] if set(e.triples) - triples.keys()]
            triples |= dict.fromkeys(rng.choice(near or entries).triples)
            if len(triples) >= wanted:
                break
        lists.append(tuple(triples)[:wanted])
    return lists


def contradictions(entries: Sequence[Entry], rng: random.Random) -> list[tuple[str, str, str]]:
    """For each entry, a text in which one tail, stated once and verbatim, is replaced: (text, old, new)."""
    changed = []
    for entry in entries:
        text, names = rng.choice(entry.texts), names_of(entry.triples)
        tails = [
            tail
            for tail in dict.fromkeys(triple.tail for triple in entry.triples)
            if re.search(rf"(?<![\w.,]){re.escape(tail)}(?!\w|[.,]\d)", text)
            and text.casefold().count(tail.casefold()) == 1
            and not any(tail in name for name in names if name != tail)
        ]
        if tails:
            old = rng.choice(tails)
            new = invented(old, rng)
            changed.append((text.replace(old, new), old, new))
    return changed


def share(outcomes: Iterable[bool]) -> float | None:
    outcomes = list(outcomes)
    return round(sum(outcomes) / len(outcomes), 4) if outcomes else None


def describing(model: EGD, lists: Sequence[Triples], fast: bool, new_names: bool) -> dict:
    said = list(model.describe_all(lists, fast=fast))
    statuses = Counter(status for description in said for status in description.statuses)
    scores: dict = {"inputs": len(lists)}
    if new_names:
        scores["complete"] = share(all(contains(one.text, n) for n in names_of(one.triples)) for one in said)
    return scores | {"fallback": round(statuses["fallback"] / statuses.total(), 4)}


def extracting(model: EGD, changed: Sequence[tuple[str, str, str]], fast: bool) -> dict:
    found = model.extract_all([text for text, _, _ in changed], fast=fast)
    names = [names_of(map(model.names.readable, extraction.triples)) for extraction in found]
    pairs = list(zip(changed, names, strict=True))
    return {
        "inputs": len(changed),
        "old_value": share(old in given for (_, old, _), given in pairs),
        "new_value": share(any(contains(name, new) for name in given) for (_, _, new), given in pairs),
    }


def cost(run: Callable[..., Iterable], inputs: Sequence) -> float:
    """Processor time with checking over that without, once both are warm."""
    seconds = []
    for fast in (False, True):
        list(run(inputs[:20], fast=fast))
        start = time.process_time()
        list(run(inputs, fast=fast))
        seconds.append(time.process_time() - start)
    return round(seconds[0] / seconds[1], 2)


def measure(model: EGD, entries: Sequence[Entry], fast: bool, rng: random.Random) -> dict:
    lists = [entry.triples for entry in entries]
    long = long_lists(entries, max(1, len(entries) // 8), rng)
    off_topic = OFF_TOPIC.read_text(encoding="utf-8").splitlines()
    scores = {
        "dev": describing(model, lists, fast, new_names=False),
        "new_names": describing(model, [renamed(triples, rng) for triples in lists], fast, new_names=True),
        "long_lists": describing(model, [renamed(triples, rng) for triples in long], fast, new_names=True),
        "contradictions": extracting(model, contradictions(entries, rng), fast),
        "off_topic": {
            "inputs": len(off_topic),
            "any_triple": share(bool(found.triples) for found in model.extract_all(off_topic, fast=fast)),
        },
    }
    if not fast:
        texts = [entry.texts[0] for entry in entries]
        scores["cost"] = {
            "describe": cost(model.describe_all, lists),
            "extract": cost(model.extract_all, texts),
        }
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path, metavar="MODEL.pt")
    parser.add_argument("--data", type=Path, required=True, help="a WebNLG release, or any file of pairs")
    parser.add_argument("--limit", type=int, metavar="N", help="take only N dev entries, at random")
    parser.add_argument("--fast", action="store_true", help="measure plain beam search instead")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    model, rng = EGD.load(args.model), random.Random(args.seed)
    entries = [
        Entry(tuple(model.names.readable(triple, entry.labels) for triple in entry.triples), entry.texts)
        for entry in read_entries(args.data, ReadOptions(split="dev"))
        if entry.triples and entry.texts
    ]
    entries = rng.sample(entries, min(len(entries), args.limit or len(entries)))
    scores = measure(model, entries, args.fast, rng)
    if args.json:
        print(json.dumps(scores, indent=2))
    else:
        for row, figures in scores.items():
            print(f"{row:15}", *(f"{name} {figure}" for name, figure in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
