"""Growing a KB: reading documents, merging what they state, and applying a reviewer's decisions."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fairseq_egd.extract.results import Extract, Fact
from fairseq_egd.formats.decisions import Decision
from fairseq_egd.grow.documents import Documents
from fairseq_egd.grow.facts import NewFact, conflicts_of, is_known, merged
from fairseq_egd.grow.journal import Journal
from fairseq_egd.grow.results import Growth
from fairseq_egd.grow.sightings import Evidence, Sighting, in_batches, sightings_in
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.values import is_value

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 3


class Grower:
    def __init__(self, names: Names, trained_on: Names, language: str) -> None:
        """`trained_on` spells the relations that the KB lacks."""
        self._names, self._kb, self._trained_on, self._language = names, names.index, trained_on, language

    def sightings(
        self, documents: Documents, extract: Extract, journal: Journal | None = None
    ) -> Iterator[Sighting]:
        def new_facts(texts: Sequence[str]) -> list[list[Fact]]:
            return [[fact for fact in facts if not self._is_known(fact.triple)] for facts in extract(texts)]

        reported, count = time.monotonic(), 0
        for batch in in_batches(documents):
            for found in (journal.sightings_in if journal else sightings_in)(batch, new_facts):
                count += len(found)
                yield from found
            if time.monotonic() - reported > PROGRESS_SECONDS:
                log.info(f"{documents.read:,} documents read, with {count:,} statements of new facts")
                reported = time.monotonic()

    def growth(self, sightings: Iterable[Sighting], decisions: Sequence[Decision] | None = None) -> Growth:
        found = merged(list(sightings), self._kb)
        facts = {
            fact.id: fact for fact in map(self._fact, found, found.values()) if not self._is_known(fact.names)
        }
        accepted: dict[Triple, NewFact] = {}
        by_names = {fact.names: fact for fact in facts.values()}
        rejected = 0
        for decision in decisions or ():
            names = self._names.readable(decision.triple)
            proposed = by_names.get(self._names.readable(decision.proposed)) or facts.get(str(decision.id))
            for decided in filter(None, (proposed, by_names.get(names))):
                facts.pop(decided.id, None)
            if decision.verdict != "accepted":
                rejected += 1
            elif not self._is_known(names):
                accepted[names] = self._accepted(decision, names, found.get(names))
        relations = {
            name: self._spelled(Triple("a", name, "b")).relation for name in self._trained_on.relations
        }
        undecided, kept = (sorted(some.values(), key=_place) for some in (facts, accepted))
        return Growth(tuple(undecided if decisions is None else kept), tuple(undecided), rejected, relations)

    def _is_known(self, triple: Triple) -> bool:
        return is_known(triple, self._kb, self._language)

    def _spelled(self, names: Triple) -> Triple:
        if names.relation in self._kb.relations:
            return self._names.restore(names)
        return self._names.restore(names)._replace(relation=self._trained_on.restore(names).relation)

    def _fact(self, names: Triple, evidence: tuple[Evidence, ...]) -> NewFact:
        new = tuple(name for name in names[::2] if name not in self._kb.entities and not is_value(name))
        return NewFact(
            self._spelled(names), names, evidence, conflicts_of(names, self._kb, self._language), new
        )

    def _accepted(self, decision: Decision, names: Triple, found: tuple[Evidence, ...] | None) -> NewFact:
        """It stays, with the evidence that its row has, even if these documents no longer give it."""
        fact = self._fact(names, found or _evidence_of(decision))._replace(decision="accepted")
        # Of namesakes in the KB, the row has the one that was shown. A typed name takes the KB's spelling.
        terms = (
            given if given.startswith(("<", "_:")) else own
            for given, own in zip(decision.triple, fact.triple, strict=True)
        )
        return fact._replace(triple=Triple(*terms))


def _place(fact: NewFact) -> tuple[float, Triple]:
    return -fact.confidence, fact.names


def _evidence_of(decision: Decision) -> tuple[Evidence, ...]:
    """The places of a corrected fact's names are known only in the passage that was shown."""
    rows: Any = decision.details.get("evidence")
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    unchanged = decision.proposed == decision.triple

    def evidence(row: dict[str, Any]) -> Evidence:
        one = (
            decision
            if row.get("text") == decision.text
            else decision._replace(text=str(row.get("text", "")), details=row if unchanged else {})
        )
        page, line = (row[key] if isinstance(row.get(key), int) else None for key in ("page", "line"))
        confidence = row["confidence"] if isinstance(row.get("confidence"), int | float) else 1.0
        return Evidence(
            str(row.get("file", "")), page, line, one.text, one.span("head"), one.span("tail"), confidence
        )

    return tuple(map(evidence, rows or [{**decision.details, "text": decision.text}]))
