"""From sightings to facts: each once, with all its evidence, and with what the KB says against it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from fairseq_egd.grow.entities import common_names
from fairseq_egd.grow.sightings import Evidence, Sighting
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.dates import read_date
from fairseq_egd.text.values import is_value
from fairseq_egd.text.words import words_of

ID_DIGITS = 16  # hexadecimal; no two of a billion facts are likely to share them


class NewFact(NamedTuple):
    triple: Triple  # as the KB spells it
    names: Triple  # readable
    evidence: tuple[Evidence, ...]  # the surest first
    conflicts: tuple[str, ...] = ()  # the values that the KB has instead
    new_entities: tuple[str, ...] = ()
    decision: str | None = None

    @property
    def id(self) -> str:
        return digest_of(self.names)

    @property
    def confidence(self) -> float:
        """That of the surest evidence: the same sentence in many documents is no further proof."""
        return self.evidence[0].confidence

    def as_row(self) -> dict[str, Any]:
        best = self.evidence[0]
        details = {"confidence": best.confidence, "head_span": best.head_span, "tail_span": best.tail_span}
        details |= {
            "known": False,
            **{key: getattr(self, key) for key in ("names", "conflicts", "new_entities")},
        }
        row: dict[str, Any] = {"id": self.id, "triples": [self.triple], "text": best.text}
        row |= {"details": [details | {"evidence": [one._asdict() for one in self.evidence]}]}
        return row | ({"decision": self.decision} if self.decision else {})


def digest_of(parts: Sequence[Any]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:ID_DIGITS]


def merged(sightings: Sequence[Sighting], kb: KBIndex) -> dict[Triple, tuple[Evidence, ...]]:
    """The evidence by readable triple, whatever the order of the sightings."""
    names, found = common_names(sightings, kb), defaultdict[Triple, set[Evidence]](set)
    for (head, relation, tail), evidence in sightings:
        triple = Triple(names.get(head, head), relation, names.get(tail, tail))
        if triple.head != triple.tail:
            found[triple].add(evidence)
    return {triple: best_first(evidence) for triple, evidence in found.items()}


def best_first(evidence: set[Evidence]) -> tuple[Evidence, ...]:
    return tuple(sorted(evidence, key=lambda e: (-e.confidence, e.file, e.page or 0, e.line or 0, repr(e))))


def is_known(triple: Triple, kb: KBIndex, language: str) -> bool:
    """Also if the KB has a more exact value: the day, where the text gives the year."""
    if kb.holds(triple):
        return True
    return is_value(triple.tail) and any(
        _covers(triple.tail, tail, language) for tail in kb.tails_of(*triple[:2])
    )


def conflicts_of(triple: Triple, kb: KBIndex, language: str) -> tuple[str, ...]:
    if not kb.usage(triple.relation).single_valued:
        return ()
    return tuple(tail for tail in kb.tails_of(*triple[:2]) if not _covers(tail, triple.tail, language))


def _covers(rough: str, exact: str, language: str) -> bool:
    """Whether one is the other, or the year of that day."""
    day = read_date(exact, language)
    if day and (rough == str(day.year) or read_date(rough, language) == day):
        return True
    return words_of(rough) == words_of(exact)
