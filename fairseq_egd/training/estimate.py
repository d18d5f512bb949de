"""Trying the reader on held-out texts, to fit its confidences and estimate its F1 on new facts."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fairseq_egd.evaluation.logistic import fit_logistic
from fairseq_egd.extract.extractor import Candidate, ReaderExtractor, confidence
from fairseq_egd.extract.results import MIN_CONFIDENCE
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.reader import Reader, Settings
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.words import words_of
from fairseq_egd.training.reader_examples import DOUBT, ReaderCorpus

RARE = 10  # texts; a relation that fewer state is hardly learned
ENOUGH_FACTS = 15  # for an estimate
WEAK = 0.5  # F1
SHOWN = 20
CONFIRMED = 1.5  # the weight of a triple that the labels have: even those vouched against are often true


def calibrate_and_estimate(reader: Reader, corpus: ReaderCorpus) -> dict[str, Any]:
    """Set the reader's calibration, and say how it does on the facts that no training text states."""
    kb = KBIndex([triple for triple in corpus.kb.facts if triple not in corpus.hidden])
    found = ReaderExtractor(reader, kb, corpus.lexicon).candidates([one.text for one in corpus.held])
    rows = [
        (candidate.signs, *_verdict(candidate, one, corpus.kb))
        for one, some in zip(corpus.held, found, strict=True)
        for candidate in some
    ]
    weights = reader.settings.calibration = fit_logistic(rows, Settings().calibration)
    right = given = true = 0
    for one, some in zip(corpus.held, found, strict=True):
        new = [c.linked.triple for c in some if confidence(weights, c.signs) >= MIN_CONFIDENCE]
        said = {_key(triple) for triple in new if not kb.holds(triple)}
        stated = {_key(fact) for fact in one.facts if fact in corpus.hidden}
        right, given, true = right + len(said & stated), given + len(said), true + len(stated)
    texts = Counter(relation for one in corpus.train for relation in {fact.relation for fact in one.facts})
    return {
        "texts": len(corpus.held),
        "facts": true,
        "precision": round(right / max(1, given), 3),
        "recall": round(right / max(1, true), 3),
        "f1": round(2 * right / max(1, given + true), 3),
        "rare_relations": sorted(
            (r for r in corpus.kb.usages if texts[r] < RARE),
            key=lambda r: (-corpus.kb.usage(r).heads.total(), r),
        ),
    }


def report(estimate: Mapping[str, Any]) -> str:
    """The estimate in words."""
    f1, facts, rare = estimate["f1"], estimate["facts"], estimate["rare_relations"]
    lines = [
        f"On {estimate['texts']:,} held-out texts, with {facts:,} facts that were hidden from it, "
        f"the reader gets F1 {f1:.2f} (precision {estimate['precision']:.2f}, "
        f"recall {estimate['recall']:.2f})."
    ]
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


def _verdict(candidate: Candidate, one: Labelled, kb: KBIndex) -> tuple[bool, float]:
    """Whether the labels have it, however it is spelled, and how far that can be trusted, as in training."""

    def entity(name: str, span: Span | None) -> str:
        return next(
            (m.entity for m in one.mentions if span and overlap(m, span) and span[0] <= m.start + 1), name
        )

    (head, relation, tail), head_span, tail_span = candidate.linked
    triple = Triple(entity(head, head_span), relation, entity(tail, tail_span))
    if triple in one.facts or candidate.linked.triple in one.facts:
        return True, CONFIRMED
    linked = one.facts_between(triple.head, triple.tail)
    vouched = linked or relation in kb.entities.get(triple.head, ()) and triple.tail in kb.entities
    return False, 1.0 if vouched else DOUBT
