"""What the dual loop makes up for a reader where the KB and the texts each lack much of the other."""

import json
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Pair
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB
from fairseq_egd.nn.reader_loss import Lesson
from fairseq_egd.training.decoding import across_ranks
from fairseq_egd.training.estimate import calibrate_and_estimate, missing_share
from fairseq_egd.training.pair_repair import with_triples
from fairseq_egd.training.passes import PassSchedule
from fairseq_egd.training.proposals import surest, with_proposals
from fairseq_egd.training.rewards import SIEVES, Judge
from fairseq_egd.training.unstated import Wordings

log = logging.getLogger(__name__)

TRUST = 0.5  # a negative counts by the KB's completeness to this power; chosen on GenWiki's dev split
MOST_WORDED = 60  # examples in a pass for each relation, on average


@dataclass(frozen=True)
class Completing:
    proposals: float = 0.0  # of the facts that the KB seems to lack, by the last round
    reward: str = "none"  # or a key of SIEVES
    worded: float = 0.2  # examples of unstated relations for each text of a pass, at most
    rounds: int = 1


class Completion:
    def __init__(self, schedule: PassSchedule, how: Completing, size: int) -> None:
        """`size` is the number of texts whose passages the reader gets in a pass."""
        assert schedule.corpus and schedule.model.reader
        self.schedule, self.corpus, self.reader = schedule, schedule.corpus, schedule.model.reader
        self.how, self.size = how, size
        self._round, self._missing, self._completed = 0, 0.0, dict[str, Labelled]()

    def begin(self, number: int) -> None:
        """Each round proposes afresh, so that a mistake need not last."""
        if self._round == number:
            return
        if not self._round:  # once, as a reader that has learned proposals blurs the estimate
            self._missing = missing_share(calibrate_and_estimate(self.reader, self.corpus))
            if self._missing:
                log.info(f"the KB seems to lack {self._missing:.0%} of the texts' facts")
        self._round, self._completed, missing = number, {}, self._missing
        passages = list(dict.fromkeys(self.schedule.passages(self.size, number - 1)))
        lacking = sum(len(one.facts) for one in passages) * missing / (1 - missing)
        if not (count := round(lacking * self.how.proposals * min(1, number / self.how.rounds))):
            return
        texts, sieve = [one.text for one in passages], None
        found = across_ranks(lambda share: self.schedule.extractor.candidates(texts[share]), len(texts))
        if self.how.reward in SIEVES:
            judge = Judge(self.schedule.snapshot(KB2TXT), self.schedule.model.subwords, TXT2KB)
            sieve = partial(SIEVES[self.how.reward], judge)
        accepted = surest(passages, found, count, self.corpus.hidden, sieve)
        completed = with_proposals(passages, accepted)
        self._completed = {texts[one.passage]: completed[one.passage] for one in accepted}
        log.info(f"{len(accepted):,} facts are proposed")

    @property
    def completeness(self) -> float | None:
        return round(1 - self._missing, 2) if self._missing else None

    def lessons(self, rng: random.Random) -> list[Lesson]:
        """A pass for the reader."""
        drawn = self.schedule.passages(self.size, self._round - 1)
        passages = [one if one.judged else self._completed.get(one.text, one) for one in drawn]
        count = min(round(self.how.worded * self.size), MOST_WORDED * len(self.corpus.unstated))
        texts = self.corpus.varied(passages, self.schedule.pacing.swap_rate, rng)
        texts += self._wordings.examples(count, rng)
        lessons = self.schedule.lessons(texts, rng, vary=False, trust=(1 - self._missing) ** TRUST)
        known, labelled = (sum(len(p.facts) for p in some if not p.complete) for some in (drawn, passages))
        tokens = sum(len(one.source) for one in lessons if one.doubt < 1)
        rate = max(0, known / (1 - self._missing) - labelled) / max(1, tokens)
        return [one._replace(lacking=rate * len(one.source)) if one.doubt < 1 else one for one in lessons]

    def pairs(self, pairs: Sequence[Pair]) -> list[Pair]:
        """For the generator: those whose text is a whole passage gain what was accepted for it."""
        holds, lexicon = self.corpus.kb.holds, self.corpus.lexicon
        return [
            with_triples(pair, (*pair.triples, *(fact for fact in one.facts if not holds(fact))), lexicon)
            if (one := self._completed.get(pair.text))
            else pair
            for pair in pairs
        ]

    def saved(self) -> str:
        return json.dumps([self._round, self._missing, [one._asdict() for one in self._completed.values()]])

    def restore(self, saved: str) -> None:
        self._round, self._missing, rows = json.loads(saved)
        self._completed = {row["text"]: Labelled.from_row(row) for row in rows}

    @cached_property
    def _wordings(self) -> Wordings:
        return Wordings(self.corpus, Style.from_json(self.schedule.model.style_json, self.corpus.language))
