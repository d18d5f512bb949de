"""Extracting with the reader."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch

from fairseq_egd.extract.flags import with_one_value
from fairseq_egd.extract.linking import Linked, Linker
from fairseq_egd.extract.reading import LEAST_CLAIM, Claim, Engine, Reading, read
from fairseq_egd.extract.results import Fact
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.nn.engines import encoder_on_runtime
from fairseq_egd.nn.graphs import Graphs
from fairseq_egd.nn.hardware import run_apart
from fairseq_egd.nn.reader import Reader, Settings
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.text.mentions import without_full_stop

LEAST_CONFIDENCE = 0.02  # below it nothing is given, whatever is asked for

Signs = tuple[float, ...]  # the reader's log-odds, its log-probability of the two mentions, and 1


class Candidate(NamedTuple):
    linked: Linked
    signs: Signs


class ReaderExtractor:
    def __init__(
        self,
        reader: Reader,
        kb: KBIndex,
        lexicon: Lexicon,
        exact: bool = False,
        calibrated: bool = True,
        graphs: Graphs | None = None,
    ) -> None:
        """Give `graphs` for a reader that no longer learns: a CPU then runs its encoder on ONNX Runtime."""
        layers = None if exact or graphs is None else encoder_on_runtime(reader.encoder, graphs)
        labels = run_apart(torch.no_grad()(reader.label_parts)) if layers else None
        self.reader, self.calibrated, self._engine = reader, calibrated, Engine(exact, layers, labels)
        self._labeller = Labeller(kb, lexicon, reader.tokenizer.language)
        self._linker = Linker(kb, lexicon, reader.settings, reader.tokenizer.language)

    def extract(self, texts: Sequence[str], least: float = 0.0) -> list[list[Fact]]:
        """The readable triples that each text may state with the `least` confidence, in its order."""
        (readings,) = read(self.reader, texts, self._engine, None)
        return list(map(partial(self._facts, least=least), texts, readings))

    def candidates(self, texts: Sequence[str]) -> list[list[Candidate]]:
        (readings,) = read(self.reader, texts, self._engine, None)
        return list(map(self._candidates, texts, readings))

    def chances(self, texts: Sequence[str], lists: Sequence[Triples]) -> list[dict[Triple, float]]:
        """For each triple of each list: the chance that the text states it."""
        weighed = self.weigh(list(map(Labelled, texts, map(self._labeller.mentions, texts, lists))))
        least = math.exp(_log_chance(LEAST_CLAIM))
        return [
            {t: found.get(t, least) for t in triples} for triples, found in zip(lists, weighed, strict=True)
        ]

    def weigh(self, texts: Sequence[Labelled]) -> list[dict[Triple, float]]:
        """The chance of each triple that a text may state, given where its names are."""
        texts = list(map(self._as_taught, texts))
        (readings,) = read(self.reader, [t.text for t in texts], self._engine, [t.mentions for t in texts])
        return list(map(self._weighed, texts, readings))

    def extract_and_weigh(
        self, texts: Sequence[Labelled], least: float
    ) -> tuple[list[list[Fact]], list[dict[Triple, float]]]:
        """Both, for little more than the cost of one."""
        plain, texts = [one.text for one in texts], list(map(self._as_taught, texts))
        free, given = read(self.reader, plain, self._engine, None, [one.mentions for one in texts])
        return list(map(partial(self._facts, least=least), plain, free)), list(
            map(self._weighed, texts, given)
        )

    def _facts(self, text: str, reading: Reading, least: float) -> list[Fact]:
        weights = (self.reader.settings if self.calibrated else Settings()).calibration
        least = max(least, LEAST_CONFIDENCE)
        return [
            Fact(linked.triple, chance, linked.head_span, linked.tail_span)
            for linked, signs in self._candidates(
                text, reading, lambda one: confidence(weights, one) >= least
            )
            if (chance := confidence(weights, signs)) >= least
        ]

    def _weighed(self, one: Labelled, reading: Reading) -> dict[Triple, float]:
        named, chances = {mention[:2]: mention.entity for mention in one.mentions}, {}
        claims = with_one_value(reading, one.text, self._labeller.lexicon, self._labeller.language).claims
        for claim in sorted(claims, key=lambda claim: claim.odds):
            relation, implied = claim.label
            triple = Triple(named[claim.head_span], relation, implied or named[claim.tail_span])
            chances[triple] = math.exp(_log_chance(claim.odds))
        return chances

    def _as_taught(self, one: Labelled) -> Labelled:
        def trimmed(mention: Mention) -> Mention:
            span = without_full_stop(self._labeller.without_unit(mention, one.text), one.text)
            return Mention(*span, mention.entity)

        return one._replace(mentions=tuple(map(trimmed, one.mentions)))

    def _candidates(
        self, text: str, reading: Reading, wanted: Callable[[Signs], bool] = bool
    ) -> list[Candidate]:
        def signs(claim: Claim) -> Signs:
            named = sum(_log_chance(reading.entities[end].odds) for end in {claim.head, claim.tail})
            return claim.odds, named, 1.0

        claims = with_one_value(reading, text, self._labeller.lexicon, self._labeller.language).claims
        # A likely claim helps to link the others, even if it is not wanted itself.
        claims = [one for one in claims if one.odds > 0 or wanted(signs(one))]
        best: dict[Triple, Candidate] = {}
        for claim, linked in zip(
            claims, self._linker.link(reading._replace(claims=claims), text), strict=True
        ):
            one, triple = Candidate(linked, signs(claim)), linked.triple
            if triple.head != triple.tail and (triple not in best or one.signs > best[triple].signs):
                best[triple] = one
        return sorted(
            best.values(), key=lambda one: (one.linked.tail_span or one.linked.head_span, one.linked)
        )


def confidence(weights: Sequence[float], signs: Sequence[float]) -> float:
    return math.exp(_log_chance(sum(weight * sign for weight, sign in zip(weights, signs, strict=True))))


def _log_chance(odds: float) -> float:
    return min(odds, 0) - math.log1p(math.exp(-abs(odds)))
