"""Faithful extracting: propose triples, tie them to the text, and weigh them."""

from collections import Counter
from collections.abc import Sequence

from fairseq_egd.data.triples import Triple, Triples, clean_text
from fairseq_egd.inference.anchoring import Anchors
from fairseq_egd.inference.claims import Claim, are_rivals, claims_of, further_claims
from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.inference.passage import Passage
from fairseq_egd.inference.results import Fact, Span
from fairseq_egd.inference.splitting import passages
from fairseq_egd.inference.translators import Translators
from fairseq_egd.inference.weighing import weigh
from fairseq_egd.pairing.grounding import Mention

DOUBT = 0.03  # a claim whose confidence is further than this from 0 and 1 is put to the generator
MOST_DOUBTS = 4  # of one passage


class Extractor:
    def __init__(
        self, translators: Translators, knowledge: Knowledge, language: str, size: int, words: float
    ) -> None:
        """`size` is the length of the longer lists in training, and `words` that of the average text."""
        self._translators, self._knowledge = translators, knowledge
        self._language, self._size, self._words = language, size, words

    def extract(self, texts: Sequence[str]) -> list[list[Fact]]:
        """Every readable triple that each text may state, however doubtful, in the text's order."""
        subwords = self._translators.subwords
        spans = [passages(text, subwords, self._language, self._size, self._words) for text in texts]
        parts = [text[start:end] for text, some in zip(texts, spans, strict=True) for start, end in some]
        readings = zip(
            parts, self._translators.read(list(map(clean_text, parts)), all_of_them=True), strict=True
        )
        weighed: list[tuple[Passage, list[Claim], list[Claim]]] = []
        for some in spans:
            subject = None
            for _ in some:
                part, beam = next(readings)
                passage = Passage(part, self._knowledge)
                anchors = Anchors(passage)
                claims = claims_of(anchors, beam, subject)
                believed = weigh(claims, passage)
                if further := further_claims(anchors, claims, believed):
                    claims += further
                    believed = weigh(claims, passage)
                weighed.append((passage, claims, believed))
                subject = max(
                    heads := Counter(c.triple.head for c in believed), key=heads.__getitem__, default=None
                )
        self._ask_generator(weighed)
        found = (claims for _, claims, _ in weighed)
        return [_facts([(start, next(found)) for start, _ in some]) for some in spans]

    def _ask_generator(self, weighed: list[tuple[Passage, list[Claim], list[Claim]]]) -> None:
        """Settle each doubtful claim by whether the text is likelier from a list with it than without."""
        trials = [
            [
                (claim, clean_text(passage.text), *_lists(claim, believed))
                for claim in _doubtful(claims, believed)
            ]
            for passage, claims, believed in weighed
        ]
        asked = ((triples, text) for some in trials for _, text, *both in some for triples in both if triples)
        pairs = list(dict.fromkeys(asked))
        scores = self._translators.likelihoods([triples for triples, _ in pairs], [text for _, text in pairs])
        likelihood = dict(zip(pairs, scores, strict=True))
        for (passage, claims, _), some in zip(weighed, trials, strict=True):
            fits = [(claim, likelihood[with_it, text]) for claim, text, with_it, _ in some]
            for claim, text, with_it, without in some:
                fit = likelihood[with_it, text]
                claim.gain = fit - likelihood[without, text] if without else None
                claim.lead = fit - max((its for other, its in fits if are_rivals(claim, other)), default=fit)
            if some:
                weigh(claims, passage)


def _doubtful(claims: list[Claim], believed: list[Claim]) -> list[Claim]:
    """The claims nearest to even odds, and the believed ones that they would replace."""
    nearest = sorted(claims, key=lambda claim: abs(claim.confidence - 0.5))[:MOST_DOUBTS]
    doubtful = [claim for claim in nearest if DOUBT < claim.confidence < 1 - DOUBT]
    return doubtful + [
        one for one in believed if one not in doubtful and any(are_rivals(one, c) for c in doubtful)
    ]


def _lists(claim: Claim, believed: list[Claim]) -> tuple[Triples, Triples]:
    """What is believed with the claim in place of any rival, and without either."""
    rest = [
        other
        for other in believed
        if other is not claim and (claim in believed or not are_rivals(claim, other))
    ]
    return _listed([*rest, claim]), _listed(rest)


def _in_order(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (claim.tail or claim.head or (0,))[0])


def _listed(claims: list[Claim]) -> Triples:
    return tuple(claim.triple for claim in _in_order(claims))


def _facts(parts: list[tuple[int, list[Claim]]]) -> list[Fact]:
    """Join the claims of a text's passages, each given with its start, keeping the surest of repeats."""
    facts: dict[Triple, Fact] = {}
    named: dict[str, Span | None] = {}  # where each head was last stated
    for start, claims in parts:
        for claim in _in_order(claims):
            head = named[claim.triple.head] = _span(claim.head, start) or named.get(claim.triple.head)
            if claim.triple not in facts or claim.confidence > facts[claim.triple].confidence:
                facts[claim.triple] = Fact(claim.triple, claim.confidence, head, _span(claim.tail, start))
    return list(facts.values())


def _span(mention: Mention | None, offset: int) -> Span | None:
    return (offset + mention.start, offset + mention.end) if mention else None
