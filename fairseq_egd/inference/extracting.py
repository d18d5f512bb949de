"""Faithful extracting: propose triples, tie them to the text, and weigh them."""

from collections import Counter
from collections.abc import Sequence

from fairseq_egd.data.triples import Triple, Triples, clean_text
from fairseq_egd.inference.claims import Claim, claims_of
from fairseq_egd.inference.knowledge import Knowledge
from fairseq_egd.inference.passage import Passage
from fairseq_egd.inference.results import Fact, Span
from fairseq_egd.inference.splitting import passages
from fairseq_egd.inference.translators import Translators
from fairseq_egd.inference.weighing import weigh
from fairseq_egd.pairing.grounding import Mention

DOUBT = 0.05  # a claim whose confidence is further than this from 0 and 1 is put to the generator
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
                claims = claims_of(passage, beam, subject)
                believed = weigh(claims, passage)
                weighed.append((passage, claims, believed))
                subject = max(
                    heads := Counter(c.triple.head for c in believed), key=heads.__getitem__, default=None
                )
        self._ask_generator(weighed)
        found = (claims for _, claims, _ in weighed)
        return [_facts([(start, next(found)) for start, _ in some]) for some in spans]

    def _ask_generator(self, weighed: list[tuple[Passage, list[Claim], list[Claim]]]) -> None:
        """Settle doubtful claims by whether the text is likelier from a list with them than from one without."""
        trials = []
        for passage, claims, believed in weighed:
            doubtful = sorted(claims, key=lambda claim: abs(claim.confidence - 0.5))[:MOST_DOUBTS]
            for claim in doubtful:
                rest = [other for other in believed if other is not claim and not _rivals(claim, other)]
                if DOUBT < claim.confidence < 1 - DOUBT and rest:
                    trials.append((claim, clean_text(passage.text), _listed([*rest, claim]), _listed(rest)))
        pairs = list(dict.fromkeys((triples, text) for _, text, *both in trials for triples in both))
        scores = self._translators.likelihoods([triples for triples, _ in pairs], [text for _, text in pairs])
        likelihood = dict(zip(pairs, scores, strict=True))
        for claim, text, with_it, without in trials:
            claim.gain = likelihood[with_it, text] - likelihood[without, text]
        for passage, claims, _ in weighed:
            if any(claim.gain is not None for claim in claims):
                weigh(claims, passage)


def _rivals(one: Claim, other: Claim) -> bool:
    return False


def _in_order(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (claim.tail or claim.head or (0,))[0])


def _listed(claims: list[Claim]) -> Triples:
    return tuple(claim.triple for claim in _in_order(claims))


def _facts(parts: list[tuple[int, list[Claim]]]) -> list[Fact]:
    """Join the claims of a text's passages, each given with its start. The surest of a repeated triple stays."""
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
