"""Rewards for a model's own samples, given by the frozen model of the other direction."""

import math
from collections.abc import Callable, Sequence

from fairseq_egd.evaluation.rouge import rouge_l
from fairseq_egd.evaluation.tokens import tokens
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.batching import Tokens
from fairseq_egd.nn.checkpoint import TXT2KB
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.transformer import MAX_POSITIONS
from fairseq_egd.training.decoding import Snapshot


class Judge:
    """The frozen model of a phase, judging outputs of the model that learns `direction`."""

    def __init__(self, frozen: Snapshot, subwords: Subwords, direction: str) -> None:
        self.frozen, self.subwords, self.direction = frozen, subwords, direction
        self._said: dict[Triple, list[str]] = {}

    def words(self, sequence: Tokens) -> list[str]:
        return [token for token in tokens(self.subwords.decode_text(sequence)) if token.isalnum()]

    def triple_rewards(self, claims: Sequence[tuple[Sequence[Triple | None], Tokens]]) -> list[list[float]]:
        """For each triple claimed of a text: the share of the generator's words for it that the text has.

        A malformed triple, None, earns nothing. Each distinct triple is verbalised once a phase.
        """
        new = list(dict.fromkeys(t for triples, _ in claims for t in triples if t and t not in self._said))
        said = self.frozen.decode(self.subwords.encode_lists([(triple,) for triple in new]))
        self._said.update(zip(new, map(self.words, said), strict=True))
        return [
            [_share(self._said[triple], stated) if triple else 0.0 for triple in triples]
            for triples, stated in ((triples, set(self.words(text))) for triples, text in claims)
        ]


# From sources and the samples decoded from them, to a reward in 0-1 for each token of each sample.
Reward = Callable[[Judge, Sequence[Tokens], Sequence[Tokens]], list[list[float]]]


def allocated(judge: Judge, sources: Sequence[Tokens], samples: Sequence[Tokens]) -> list[list[float]]:
    """ARL: one reward a triple. The generator's sources are single triples already."""
    if judge.direction == TXT2KB:
        spans = [judge.subwords.triple_spans(sample) for sample in samples]
        claims = [([span.triple for span in row], text) for row, text in zip(spans, sources, strict=True)]
        return [
            [reward for span, reward in zip(row, rewards, strict=True) for _ in range(span.start, span.stop)]
            for row, rewards in zip(spans, judge.triple_rewards(claims), strict=True)
        ]
    recovered = zip(judge.frozen.decode(samples), sources, strict=True)
    return _for_each_token(
        [_share(judge.words(back), set(judge.words(source))) for back, source in recovered], samples
    )


def likelihood(judge: Judge, sources: Sequence[Tokens], samples: Sequence[Tokens]) -> list[list[float]]:
    """The geometric mean chance of the source's tokens given the sample, which keeps the reward in 0-1."""
    return _for_each_token(
        [math.exp(mean) for mean in judge.frozen.mean_log_probabilities(samples, sources)], samples
    )


def rouge(judge: Judge, sources: Sequence[Tokens], samples: Sequence[Tokens]) -> list[list[float]]:
    """ROUGE_L of the reconstruction against the source."""
    recovered = zip(judge.frozen.decode(samples), sources, strict=True)
    return _for_each_token(
        [rouge_l(judge.words(back), judge.words(source)) for back, source in recovered], samples
    )


REWARDS: dict[str, Reward] = {"allocated": allocated, "likelihood": likelihood, "rouge": rouge}


def worded_alone(judge: Judge, claims: Sequence[tuple[Triple, Labelled]]) -> list[float]:
    """The paper's reward, for facts that are proposed of passages."""
    texts = judge.subwords.encode_texts([one.text for _, one in claims])
    rewards = judge.triple_rewards([([fact], text) for (fact, _), text in zip(claims, texts, strict=True)])
    return [reward for (reward,) in rewards]


def likelihood_gained(judge: Judge, claims: Sequence[tuple[Triple, Labelled]]) -> list[float]:
    """The nats by which the fact, beside its head's others, makes the passage likelier to the generator."""
    texts = [
        tokens[:MAX_POSITIONS] for tokens in judge.subwords.encode_texts([one.text for _, one in claims])
    ]
    known = [tuple(other for other in one.facts if other.head == fact.head) for fact, one in claims]
    more = [(*others, fact) for others, (fact, _) in zip(known, claims, strict=True)]
    before, after = (
        judge.frozen.mean_log_probabilities([one[-MAX_POSITIONS:] for one in encoded], texts)
        for encoded in map(judge.subwords.encode_lists, (known, more))
    )
    return [(new - old) * len(text) for old, new, text in zip(before, after, texts, strict=True)]


SIEVES = {"allocated": worded_alone, "likelihood": likelihood_gained}


def _share(words: Sequence[str], among: set[str]) -> float:
    return sum(word in among for word in words) / max(1, len(words))


def _for_each_token(rewards: Sequence[float], samples: Sequence[Tokens]) -> list[list[float]]:
    return [[reward] * len(sample) for reward, sample in zip(rewards, samples, strict=True)]
