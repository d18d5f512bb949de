"""Time and memory of the whole `egd prepare`, on WebNLG or on an invented corpus with one very busy entity.

python benchmarks/prepare.py --data release_v2.zip --triples 100000 1000000
"""

import argparse
import json
import tempfile
from pathlib import Path

from grounding import synthetic
from latency import egd


def write_corpus(triples: int, folder: Path) -> list[object]:
    corpus, kb, texts = synthetic(triples), folder / "kb.jsonl", folder / "texts.txt"
    kb.write_text("".join(json.dumps({"triples": one}) + "\n" for one in corpus.lists))
    texts.write_text("".join(pair.text + "\n" for pair in corpus.hidden))
    return ["--kb", kb, "--text", texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a WebNLG release")
    parser.add_argument("--triples", type=int, nargs="+", default=[], help="with three texts for every ten")
    args = parser.parse_args()
    for size in filter(None, [args.data, *args.triples]):
        with tempfile.TemporaryDirectory() as scratch:
            inputs = ["--webnlg", size] if size is args.data else write_corpus(size, Path(scratch))
            seconds, memory = egd("prepare", *inputs, "--out", Path(scratch, "data"))
            print(f"{size}: {seconds:.0f} s, {memory:.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
