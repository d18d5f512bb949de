"""Fit the weights of grounding's confidence to the true pairs of WebNLG v2's dev split.

    python benchmarks/fit_confidence.py release_v2.zip

It prints `WEIGHTS` for fairseq_egd/pairing/grounding/alignment.py. They set the confidences that `egd align`
prints. No pair, label or model depends on them.
"""

import argparse
import random
from pathlib import Path

from fairseq_egd.evaluation.logistic import fit_logistic
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import clean_text, readable
from fairseq_egd.pairing.grounding import Evidence, Lexicon
from fairseq_egd.pairing.grounding.alignment import WEIGHTS, is_supported, signs_of
from fairseq_egd.pairing.grounding.grounder import Grounder
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.text.words import words_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    entries = read_release(parser.parse_args().data)["dev"]
    random.Random(0).shuffle(entries)
    lists = [tuple(readable(triple, entry.labels) for triple in entry.triples) for entry in entries]
    texts = [[words_of(clean_text(text)) for text in entry.texts] for entry in entries]
    rows = []
    # The texts' own lists, those of other entries only, and no lists.
    for kb, part in [
        (ListedKB(lists, ()), slice(None)),
        (ListedKB(lists[::2], ()), slice(1, None, 2)),
        (ListedKB((), [triple for triples in lists for triple in triples]), slice(None)),
    ]:
        truth = {
            words: triples for some, triples in zip(texts[part], lists[part], strict=True) for words in some
        }
        grounder = Grounder(truth, kb, Lexicon(), Evidence())
        for words, triples in truth.items():
            cover = grounder.cover(words)
            chosen = (option for option in cover.chosen if is_supported(option, cover))
            rows += [(signs_of(option, cover), kb.facts[option.fact] in triples) for option in chosen]
    weights = fit_logistic(rows, [0.0] * len(WEIGHTS))
    print(f"WEIGHTS = {tuple(round(weight, 2) for weight in weights)}  # from {len(rows):,} facts")


if __name__ == "__main__":
    main()
