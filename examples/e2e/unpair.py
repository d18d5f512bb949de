"""Throw away the pairs of the E2E training set, and write the test set as inputs and references."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from fairseq_egd.errors import UserError
from fairseq_egd.formats.reading import read_entries
from fairseq_egd.kb.triples import Triples, clean_text


def texts_by_record(path: Path) -> dict[Triples, list[str]]:
    texts: dict[Triples, list[str]] = defaultdict(list)
    for entry in read_entries(path):
        texts[entry.triples] += map(clean_text, entry.texts)
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds trainset.csv and testset_w_refs.csv")
    parser.add_argument("out", type=Path, help="gets kb.jsonl, texts.txt, test.jsonl and refs.txt")
    args = parser.parse_args()
    try:
        train = texts_by_record(args.folder / "trainset.csv")
        test = texts_by_record(args.folder / "testset_w_refs.csv")
    except (UserError, OSError) as error:
        parser.error(str(error))
    files = {
        # Each side is sorted by itself, so neither position nor repetition links a record to its texts.
        "kb.jsonl": [json.dumps({"triples": triples}, ensure_ascii=False) for triples in sorted(train)],
        "texts.txt": sorted(text for texts in train.values() for text in texts),
        "test.jsonl": [json.dumps({"triples": triples}, ensure_ascii=False) for triples in test],
        "refs.txt": ["\n\n".join("\n".join(texts) for texts in test.values())],
    }
    args.out.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (args.out / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
