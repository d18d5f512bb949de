"""Trying the reader on held-out texts, to fit its confidences and estimate its F1 on new facts."""

import math
import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import harmonic_mean
from typing import Any

from fairseq_egd.evaluation.logistic import fit_incomplete
from fairseq_egd.extract.extractor import Candidate, ReaderExtractor, confidence
from fairseq_egd.extract.results import MIN_CONFIDENCE
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.reader import Reader, Settings
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.words import words_of
from fairseq_egd.training.reader_examples import ReaderCorpus

RARE = 10  # texts; a relation that fewer state is hardly learned
ENOUGH_FACTS = 15  # for an estimate
WEAK = 0.5  # F1
SHOWN = 20
FIRMNESS = 10.0, 10.0, 0.3  # of the calibration's first weights; the bias depends most on the KB
MOST_LEAN = 1.25  # log-odds; however weak the reader, four in five false is not given by default
SPARSE_LEAN = 0.5  # of minus the log of the completeness: with a sparse KB, the fit is too timid on dev
NEARLY_COMPLETE = 0.8  # a KB's labels and the reader's own errors do not allow much more
SPARSE = 0.7  # a completeness below this is not the noise of a young reader
MUCH_UNSTATED = 0.01  # of the KB's facts


def calibrate_and_estimate(
    reader: Reader, corpus: ReaderCorpus, completeness: float | None = None
) -> dict[str, Any]:
    """Set the reader's calibration, and say how it does on the facts that no training text states."""
    kb = KBIndex([triple for triple in corpus.kb.facts if triple not in corpus.hidden])
    found = ReaderExtractor(reader, kb, corpus.lexicon).candidates([one.text for one in corpus.held])
    new = [[one for one in some if not kb.holds(one.linked.triple)] for some in found]
    stated = [{_key(fact) for fact in one.facts if fact in corpus.hidden} for one in corpus.held]
    true = sum(map(len, stated))
    # What the reader was taught is both sure and confirmed, and would hide how much the KB lacks.
    enough = true >= ENOUGH_FACTS
    rows = [
        (candidate.signs, bool(fact))
        for one, some in zip(corpus.held, new if enough else found, strict=True)
        for candidate in some
        if not (fact := _labelled_as(candidate, one)) or fact in corpus.hidden or not enough
    ]
    weights, completeness = fit_incomplete(rows, Settings().calibration, FIRMNESS, completeness)
    if enough:
        weights[-1] += lean([confidence(weights, signs) for signs, _ in rows], true / completeness)
        if completeness < SPARSE:
            weights[-1] -= round(SPARSE_LEAN * math.log(completeness), 4)
    reader.settings.calibration = weights
    said = [
        {_key(one.linked.triple) for one in some if confidence(weights, one.signs) >= MIN_CONFIDENCE}
        for some in new
    ]
    given, confirmed = sum(map(len, said)), sum(map(len, map(operator.and_, said, stated)))
    precision, recall = min(1, confirmed / completeness / max(1, given)), confirmed / max(1, true)
    texts = Counter(relation for one in corpus.train for relation in {fact.relation for fact in one.facts})
    return {
        "texts": len(corpus.held),
        "facts": true,
        "precision": round(precision, 3),
        "recall": round(recall, 3),
        "f1": round(harmonic_mean([precision, recall]), 3),
        "completeness": completeness,
        "unstated": round(sum(map(len, corpus.unstated.values())) / len(corpus.kb.facts), 3),
        "rare_relations": sorted(
            (r for r in corpus.kb.usages if texts[r] < RARE),
            key=lambda r: (-corpus.kb.usage(r).heads.total(), r),
        ),
    }


def missing_share(estimate: Mapping[str, Any]) -> float:
    """Of what the texts state, the share that the KB seems to lack; 0 unless that is clearly much."""
    completeness = estimate.get("completeness", 1)
    return 1 - completeness if completeness < SPARSE and estimate["facts"] >= ENOUGH_FACTS else 0.0


def is_incomplete(estimate: Mapping[str, Any]) -> bool:
    """Whether the KB lacks much of what the texts state, or the texts leave out many of its relations."""
    return missing_share(estimate) > 0 or estimate.get("unstated", 0) >= MUCH_UNSTATED


def lean(chances: Sequence[float], true: float) -> float:
    """The log-odds to add so that the default threshold gives the best F1, as a chance of half of it does."""
    rights = accumulate(sorted(chances, reverse=True))
    best = max((2 * right / (given + max(true, right)) for given, right in enumerate(rights, 1)), default=1.0)
    return round(min(MOST_LEAN, math.log(2 / best - 1)), 4) if best else MOST_LEAN


def report(estimate: Mapping[str, Any]) -> str:
    """The estimate in words."""
    f1, facts, rare = estimate["f1"], estimate["facts"], estimate["rare_relations"]
    lines = [
        f"On {estimate['texts']:,} held-out texts, with {facts:,} facts that were hidden from it, "
        f"the reader gets F1 {f1:.2f} (precision {estimate['precision']:.2f}, "
        f"recall {estimate['recall']:.2f})."
    ]
    if (completeness := estimate["completeness"]) < NEARLY_COMPLETE:
        confirmed = harmonic_mean([estimate["precision"] * completeness, estimate["recall"]])
        lines.append(
            f"Your KB has about {completeness:.0%} of the facts that it is surest of, and we take the rest "
            f"for facts that the KB lacks. If they are errors, F1 is {confirmed:.2f}."
        )
    if facts < ENOUGH_FACTS:
        lines = [
            f"Only {facts} facts could be hidden from the reader: too few to say how well it finds new ones."
        ]
    elif f1 < WEAK:
        lines.append("Warning: that is weak. Check what it extracts; more texts or a fuller KB would help.")
    if rare:
        more = f" and {len(rare) - SHOWN:,} more" * (len(rare) > SHOWN)
        lines.append(
            f"Stated in fewer than {RARE} texts, and so hardly learned: {', '.join(rare[:SHOWN])}{more}."
        )
    return "\n".join(lines)


def _key(triple: Triple) -> tuple:
    return tuple(map(words_of, triple))


def _labelled_as(candidate: Candidate, one: Labelled) -> Triple | None:
    """The text's fact that it is, however it is spelled."""

    def entity(name: str, span: Span | None) -> str:
        return next(
            (m.entity for m in one.mentions if span and overlap(m, span) and span[0] <= m.start + 1), name
        )

    (head, relation, tail), head_span, tail_span = candidate.linked
    triple = Triple(entity(head, head_span), relation, entity(tail, tail_span))
    return next((fact for fact in (triple, candidate.linked.triple) if fact in one.facts), None)
