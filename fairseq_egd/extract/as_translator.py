"""The reader where a seq2seq extractor is expected: from a text's tokens to those of a list, with scores."""

import math
import random
from collections.abc import Mapping, Sequence

from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.extract.results import MIN_CONFIDENCE, Fact
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.batching import Tokens
from fairseq_egd.nn.search import Hypothesis, Search
from fairseq_egd.nn.subwords import Subwords


class ReaderAsTranslator:
    """A triple's log-probability is that of its first token; the others are certain."""

    def __init__(self, extractor: ReaderExtractor, subwords: Subwords) -> None:
        self.extractor, self.subwords = extractor, subwords

    def search(self, sources: Sequence[Tokens], how: Search, seed: int = 0) -> list[list[Hypothesis]]:
        rng, found = random.Random(seed), []
        for facts in self.extractor.extract(list(map(self.subwords.decode_text, sources))):
            chances = {f.triple: f.confidence for f in draw_facts(facts, how.temperature * how.sampling, rng)}
            (tokens,) = self.subwords.encode_lists([tuple(chances)])
            scores = self._token_scores(tokens, chances)
            found.append([Hypothesis(tokens=tokens, token_scores=scores, score=sum(scores) / len(scores))])
        return found

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        texts, lists = map(self.subwords.decode_text, sources), map(self.subwords.decode_list, targets)
        return list(map(self._token_scores, targets, self.extractor.chances(list(texts), list(lists))))

    def _token_scores(self, tokens: Tokens, chances: Mapping[Triple, float]) -> list[float]:
        scores = [0.0] * len(tokens)
        for triple, start, _ in self.subwords.triple_spans(tokens):
            scores[start] = math.log(chances[triple]) if triple and triple in chances else 0.0
        return scores


def draw_facts(facts: Sequence[Fact], temperature: float, rng: random.Random) -> list[Fact]:
    """Each by its own odds. A temperature of 0 takes those that are more likely than not."""
    if not temperature:
        return [fact for fact in facts if fact.confidence >= MIN_CONFIDENCE]
    weights = [
        (fact.confidence ** (1 / temperature), (1 - fact.confidence) ** (1 / temperature)) for fact in facts
    ]
    return [fact for fact, (yes, no) in zip(facts, weights, strict=True) if rng.random() * (yes + no) < yes]


def as_labelled(text: str, facts: Sequence[Fact]) -> Labelled:
    ends = [
        pair
        for fact in facts
        for pair in ((fact.head_span, fact.triple.head), (fact.tail_span, fact.triple.tail))
    ]
    mentions = sorted({Mention(*span, name) for span, name in ends if span})
    return Labelled(text, tuple(mentions), tuple(fact.triple for fact in facts))
