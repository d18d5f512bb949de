"""Faithful describing: draft, check, and try again in smaller parts until every triple is stated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.inference.mending import disguised, mend, mend_units, stand_ins, undisguised
from fairseq_egd.inference.passage import Passage
from fairseq_egd.inference.plain import Told, joined, plain_sentence
from fairseq_egd.inference.results import Status
from fairseq_egd.inference.reviewing import Review, names_of, review
from fairseq_egd.inference.splitting import halves, list_parts
from fairseq_egd.inference.translators import Draft, Reading, Translators

FINALISTS = 3  # drafts of one list that are read back
READ_BACK = 0.1  # the extractor's probability from which a triple counts as read back
WORDED = 0.5  # the lexicon's score from which a text counts as wording a relation
# A draft's merit is its log-probability a token, less these costs.
VAGUE, STRAY, REPEAT = 0.05, 0.02, 0.1  # for each, as its review counts them
MENDED, UNVERIFIED = 0.05, 0.1
READING = 0.5  # the weight of the extractor's log-probability a token for the input


@dataclass
class _Part:
    """Triples to state together. It ends with a text, or with smaller parts."""

    triples: Triples
    aliases: dict[str, str] = field(default_factory=dict)
    text: str = ""
    statuses: dict[Triple, Status] = field(default_factory=dict)
    parts: list["_Part"] = field(default_factory=list)

    def told(self) -> Told:
        told = [part.told() for part in self.parts]
        text = self.text or joined([text for text, _ in told])
        return text, self.statuses | {triple: status for _, some in told for triple, status in some.items()}


class _Candidate(NamedTuple):
    merit: float
    review: Review


class Describer:
    def __init__(self, translators: Translators, knowledge: Knowledge, size: int) -> None:
        """`size` is the length of the longer lists in training."""
        self._translators, self._knowledge, self._size = translators, knowledge, size

    def describe(self, lists: Sequence[Triples]) -> list[Told]:
        wholes = {triples: _Part(triples) for triples in lists}
        pending = []
        for triples, whole in wholes.items():
            size = len(triples) if len(triples) <= 1.25 * self._size else self._size
            whole.parts = list(map(_Part, list_parts(triples, size, self._translators.subwords)))
            pending += whole.parts
        while pending:
            pending = self._attempt(pending)
        return [wholes[triples].told() for triples in lists]

    def _attempt(self, parts: list[_Part]) -> list[_Part]:
        """Try each part once, all in one batch, and return those still to state."""
        drafts = self._translators.write(
            [disguised(part.triples, part.aliases) for part in parts], all_of_them=True
        )
        candidates = list(map(self._candidates, parts, drafts))
        finalists = [[one for one in some if one.review.sound][:FINALISTS] for some in candidates]
        reviews = [one.review for some in finalists for one in some]
        readings = iter(self._translators.read_back([r.text for r in reviews], [r.order for r in reviews]))
        pending = []
        for part, everyone, some in zip(parts, candidates, finalists, strict=True):
            if not self._choose(part, [(candidate, next(readings)) for candidate in some]):
                pending += self._retry(part, everyone[0].review if everyone else None)
        return pending

    def _candidates(self, part: _Part, drafts: list[Draft]) -> list[_Candidate]:
        """The drafts with their names put right, the most faithful first."""
        found: dict[str, _Candidate] = {}
        for text, merit in drafts:
            if sum(candidate.review.sound for candidate in found.values()) > FINALISTS:
                break
            if part.aliases:
                text = undisguised(Passage(text, self._knowledge), part.aliases)
            passage = Passage(text, self._knowledge)
            seen = review(part.triples, passage)
            for repair in (mend, mend_units):
                if (mended := repair(seen, passage)) != passage.text:
                    passage = Passage(mended, self._knowledge)
                    seen, merit = review(part.triples, passage), merit - MENDED
            merit -= VAGUE * len(seen.vague) + STRAY * seen.stray + REPEAT * seen.repeats
            found.setdefault(seen.text, _Candidate(merit, seen))
        return sorted(found.values(), key=lambda one: (len(one.review.lost + one.review.added), -one.merit))

    def _choose(self, part: _Part, finalists: list[tuple[_Candidate, Reading]]) -> bool:
        best = -math.inf
        for (merit, seen), reading in finalists:
            statuses = {triple: self._status(triple, seen, reading) for triple in part.triples}
            merit += READING * reading.score - UNVERIFIED * sum(s != "verified" for s in statuses.values())
            if merit > best and all(statuses.values()):
                best, part.text = merit, seen.text
                part.statuses = {triple: status for triple, status in statuses.items() if status}
        return bool(part.text)

    def _status(self, triple: Triple, seen: Review, reading: Reading) -> Status | None:
        """None if there is too little sign that the text states the triple."""
        read = reading.chances.get(triple, 0) >= READ_BACK
        worded = self._knowledge.lexicon.wording(triple.relation, seen.text) >= WORDED
        if triple.head in seen.vague or triple.tail in seen.vague:
            return "verified" if read else None
        return "verified" if read or worded else "unverified"

    def _retry(self, part: _Part, best: Review | None) -> list[_Part]:
        if best and not part.aliases:
            names, known = names_of(part.triples), self._knowledge.kb.entities
            failed = best.lost + best.vague
            # For a KB name a shorter list is the better cure, until there is only one triple left.
            strange = [
                name for name in names if name not in known or len(part.triples) == 1 and name in failed
            ]
            blamed = best.added or set(failed) & set(strange)
            if blamed and (aliases := stand_ins(part.triples, strange, self._knowledge)):
                part.aliases = aliases
                return [part]
        if len(part.triples) == 1:
            part.text, part.statuses = plain_sentence(*part.triples), dict.fromkeys(part.triples, "fallback")
            return []
        part.parts = list(map(_Part, _parts(part.triples, best)))
        return part.parts


def _parts(triples: Triples, best: Review | None) -> list[Triples]:
    """The triples that the best draft stated and the few that it did not, or else two halves."""
    lost = best.lost or best.vague if best else []
    left = tuple(triple for triple in triples if triple.head in lost or triple.tail in lost)
    if 0 < len(left) <= len(triples) / 2:
        return [tuple(t for t in triples if t not in left), left]
    return halves(triples)
