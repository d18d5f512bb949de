"""Grounding against the pairs that a data set hides from it, and its speed on synthetic corpora.

python benchmarks/grounding.py pairs release_v2.zip --split dev --kb lists halves flat --ablate
python benchmarks/grounding.py pairs trainset.csv --texts 6000
python benchmarks/grounding.py scale --triples 25000 100000
"""

import argparse
import itertools
import random
import resource
import time
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from fairseq_egd.formats.reading import read_entries
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import Pair, Triple, Triples, clean_text, readable
from fairseq_egd.pairing.grounding import Evidence, ground

SURE = 0.9


class Corpus(NamedTuple):
    hidden: list[Pair]  # grounding is given their texts only
    lists: Sequence[Triples] = ()
    flat: Sequence[Triple] = ()


def report(label: str, corpus: Corpus, evidence: Evidence | None = None) -> None:
    started = time.process_time()
    found = ground([pair.text for pair in corpus.hidden], corpus.lists, corpus.flat, evidence).alignments
    seconds = time.process_time() - started
    judged = [
        (triple in pair.triples, confidence)
        for alignment, pair in zip(found, corpus.hidden, strict=True)
        for triple, confidence in zip(alignment.triples, alignment.confidences, strict=True)
    ]
    right, true = sum(hit for hit, _ in judged), sum(len(set(pair.triples)) for pair in corpus.hidden)
    sure = [hit for hit, confidence in judged if confidence >= SURE]
    print(
        f"{label:30} P {right / max(1, len(judged)):.3f}  R {right / true:.3f}"
        f"  F1 {2 * right / (len(judged) + true):.3f}"
        f"  P at confidence {SURE} {sum(sure) / max(1, len(sure)):.3f}"
        f"  {len(found):,} texts  {seconds:.1f} CPU s",
        flush=True,
    )


def hidden_pairs(args: argparse.Namespace) -> dict[Triples, list[Pair]]:
    """The data set's pairs by triple list, in a seeded random order."""
    entries = read_entries(args.data) if args.data.suffix == ".csv" else read_release(args.data)[args.split]
    pairs: dict[Triples, list[Pair]] = {}
    for entry in entries:
        if args.category in str(entry.id):
            triples = tuple(readable(triple, entry.labels) for triple in entry.triples)
            pairs.setdefault(triples, []).extend(Pair(triples, clean_text(text)) for text in entry.texts)
    return dict(random.Random(0).sample(list(pairs.items()), len(pairs)))


def run_pairs(args: argparse.Namespace) -> None:
    pairs = hidden_pairs(args)
    lists = list(pairs)
    for kind in args.kb:
        hidden = [pair for triples in (lists[1::2] if kind == "halves" else lists) for pair in pairs[triples]]
        hidden = random.Random(0).sample(hidden, min(len(hidden), args.texts or len(hidden)))
        corpus = {
            "lists": Corpus(hidden, lists),
            "halves": Corpus(hidden, lists[::2]),
            "flat": Corpus(hidden, flat=[triple for triples in lists for triple in triples]),
        }.get(kind) or Corpus(
            hidden, list(hidden_pairs(argparse.Namespace(**vars(args) | {"split": "train"})))
        )
        report(kind, corpus)
        names = [] if args.ablate is None else args.ablate or [field.name for field in fields(Evidence)]
        for name in names:
            report(f"{kind} without {name}", corpus, replace(Evidence(), **{name: False}))


def synthetic(triples: int) -> Corpus:
    """People with shared first names, dates, amounts and places; one entity is in every tenth triple."""
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(3, 5)))

    first_names = [word().title() for _ in range(500)]
    places = [f"{word().title()} County, {rng.choice(first_names)}ia" for _ in range(triples // 50)]
    relations = {word(): word() for _ in range(200)}  # each is worded by a word unlike its name
    labels = list(relations)
    people = [f"{rng.choice(first_names)} {word().title()}" for _ in range(triples // 5)]
    lists = []
    for number, person in enumerate(people):
        tails = [
            rng.choice(people),
            rng.choice(places),
            f"{rng.randint(1800, 2020)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            str(rng.randint(1, 10**6) / 10),
            "United Realm" if number % 2 else word().title(),
        ]
        facts = list(map(Triple, itertools.repeat(person), rng.sample(labels, 5), tails))
        if number % 4 == 1:  # the busy entity is a head too
            facts[4] = Triple("United Realm", facts[4].relation, person)
        lists += [tuple(facts[:2]), tuple(facts[2:])]
    hidden = []
    for stated in rng.sample(lists, triples * 3 // 10):
        clauses = [f"{head} is the {relations[relation]} of {tail}" for head, relation, tail in stated]
        hidden.append(Pair(stated, ", and ".join(rng.sample(clauses, len(clauses))) + "."))
    return Corpus(hidden, lists)


def run_scale(args: argparse.Namespace) -> None:
    for triples in sorted(args.triples):
        report(f"{triples:,} triples", synthetic(triples))
        print(f"{'':30} peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    pairs = commands.add_parser("pairs", help="precision and recall against hidden pairs")
    pairs.add_argument("data", type=Path, help="a WebNLG release, or a CSV file of E2E")
    pairs.add_argument("--split", default="train", choices=["train", "dev", "test"])
    pairs.add_argument("--category", default="", help="only the files with this in their name")
    pairs.add_argument("--texts", type=int, help="ground only this many texts")
    pairs.add_argument(
        "--kb",
        nargs="+",
        default=["lists"],
        choices=["lists", "halves", "flat", "train"],
        help="the texts' own lists, those of other entries only, no lists, or the training split's",
    )
    switches = [field.name for field in fields(Evidence)]
    pairs.add_argument("--ablate", nargs="*", choices=switches, help="run again without each (default: all)")
    pairs.set_defaults(run=run_pairs)
    scale = commands.add_parser("scale", help="time and memory on synthetic corpora")
    scale.add_argument("--triples", type=int, nargs="+", default=[25_000, 100_000])
    scale.set_defaults(run=run_scale)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
