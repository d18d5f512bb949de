"""Whole-triple precision, recall and F1."""

from collections.abc import Sequence
from typing import NamedTuple

from fairseq_egd.evaluation.tally import Tally, ratio
from fairseq_egd.evaluation.tokens import spaced
from fairseq_egd.kb.triples import Triple, Triples


class Match(NamedTuple):
    right: Triples
    invented: Triples
    missing: Triples


def match(extracted: Triples, reference: Triples) -> Match:
    """Compare two lists as sets. Triples are equal when head, relation and tail have the same tokens."""
    found, wanted = _distinct(extracted), _distinct(reference)
    return Match(
        right=tuple(triple for key, triple in found.items() if key in wanted),
        invented=tuple(triple for key, triple in found.items() if key not in wanted),
        missing=tuple(triple for key, triple in wanted.items() if key not in found),
    )


def triple_tallies(extractions: Sequence[Triples], references: Sequence[Triples]) -> dict[str, Tally]:
    """`precision`, `recall` and `f1` over all triples, and each as `..._paper`, averaged over examples."""
    matches = [match(*pair) for pair in zip(extractions, references, strict=True)]
    counts = [
        (len(right), len(right + invented), len(right + missing)) for right, invented, missing in matches
    ]
    formulas = {
        "precision": lambda sums: ratio(sums[0], sums[1]),
        "recall": lambda sums: ratio(sums[0], sums[2]),
        "f1": lambda sums: ratio(2 * sums[0], sums[1] + sums[2]),
    }
    micro = {name: Tally.of(counts, formula) for name, formula in formulas.items()}
    return micro | {f"{name}_paper": Tally.mean(map(formula, counts)) for name, formula in formulas.items()}


def _distinct(triples: Triples) -> dict[tuple[str, ...], Triple]:
    return {tuple(map(spaced, triple)): triple for triple in triples}
