"""Turn WebNLG's training split into what most users have: one flat graph with opaque ids, one file of texts.

python examples/webnlg/flatten.py release_v2.zip OUT
egd train --kb OUT/kb.nt --text OUT/texts.txt --out model.pt
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

from fairseq_egd.errors import UserError
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.terms import XSD, literal
from fairseq_egd.kb.triples import Triple, clean_entity, clean_relation, clean_text

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
DATATYPES = {"integer": r"0|-?[1-9]\d*", "decimal": r"-?\d+\.\d+", "date": r"\d{4}-\d\d-\d\d"}


def as_literal(tail: str) -> str | None:
    """Numbers, dates, quantities and quoted strings are literals; any other tail is an entity."""
    value = clean_entity(tail)
    for datatype, form in DATATYPES.items():
        if re.fullmatch(form, value):
            return literal(value, f"^^<{XSD}{datatype}>")
    return literal(value) if tail.startswith('"') or re.fullmatch(r"-?[\d.]+ \(.*\)", value) else None


def opaque_ids(names: set[str], letter: str, rng: random.Random) -> dict[str, str]:
    shuffled = rng.sample(sorted(names), len(names))
    return {name: f"<http://example.org/{letter}{number}>" for number, name in enumerate(shuffled, 1)}


def statements(triples: set[Triple], rng: random.Random) -> Iterator[tuple[str, str, str]]:
    tails = {tail for _, _, tail in triples if not as_literal(tail)}
    entities = opaque_ids({head for head, _, _ in triples} | tails, "Q", rng)
    relations = opaque_ids({relation for _, relation, _ in triples}, "P", rng)
    for head, relation, tail in triples:
        yield entities[head], relations[relation], entities.get(tail) or str(as_literal(tail))
    for ids, clean in (entities, clean_entity), (relations, clean_relation):
        yield from ((iri, LABEL, literal(clean(name), "@en")) for name, iri in ids.items())


def main() -> None:
    parser = argparse.ArgumentParser(description="Write WebNLG's training split as kb.nt and texts.txt.")
    parser.add_argument("release", type=Path, metavar="ZIP_OR_FOLDER")
    parser.add_argument("out", type=Path, metavar="OUT")
    args = parser.parse_args()
    try:
        entries = read_release(args.release).get("train", [])
    except (UserError, OSError) as error:
        parser.error(str(error))
    rng = random.Random(1)
    triples = {triple for entry in entries for triple in entry.triples}
    files = {
        "kb.nt": sorted({" ".join((*statement, ".")) for statement in statements(triples, rng)}),
        "texts.txt": sorted(clean_text(text) for entry in entries for text in entry.texts),
    }
    args.out.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        rng.shuffle(lines)
        (args.out / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
