"""Learning each relation's wording by expectation-maximisation.

The words that name nothing come from the background or from a stated relation, which emits each word at
its own Poisson rate. A word's evidence for a relation is then `log(1 + rate / background)`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.graph import Graph
from fairseq_egd.pairing.grounding.masks import PLACE, positions
from fairseq_egd.pairing.grounding.words import Words, is_number

ITERATIONS = 5
LABEL_RATE = 0.4  # at which a relation emits each word of its own name, before any text is seen
LABEL_WEIGHT = 3.0  # in texts
DISCOUNT = 0.7  # off each expected count, so that a word seen once is not wording
FAR = 0.25  # how much less a relation accounts for words away from its tail
LEAST_EVIDENCE = 0.5
SMOOTHING = 1.0

Rates = dict[str, dict[str, float]]  # relation -> word -> times a text


def label_rates(labels: Mapping[str, Words], variants: Mapping[str, Words]) -> Rates:
    """The first guess: a relation is worded by the words of its own name, in any inflection."""
    written: dict[str, list[str]] = defaultdict(list)
    for word, kb_words in sorted(variants.items()):
        for kb_word in kb_words:
            written[kb_word].append(word)
    return {
        relation: {other: LABEL_RATE / 5 for word in words for other in written[word][:8]}
        | dict.fromkeys(words, LABEL_RATE)
        for relation, words in labels.items()
    }


def free_words(cover: Cover) -> list[tuple[str, int]]:
    """The words outside the names of the chosen facts, with their places."""
    named = 0
    for option in cover.chosen:
        for name in option.head, option.tail:
            if spot := cover.spots.get(name):
                named |= spot.firm
    return [
        (word, place) for word, place in zip(cover.reading.words, PLACE, strict=False) if not place & named
    ]


def learn_rates(covers: Sequence[Cover], graph: Graph, labels: Rates) -> Rates:
    cells: dict[tuple[str, str], int] = defaultdict(lambda: len(cells))
    vocabulary: dict[str, int] = defaultdict(lambda: len(vocabulary))
    stated: Counter[str] = Counter()
    token_words: list[int] = []
    tokens: list[int] = []
    links: list[int] = []
    near: list[bool] = []
    for cover in covers:
        free = free_words(cover)
        first = len(token_words)
        token_words += [vocabulary[word] for word, _ in free]
        for option in cover.chosen:
            relation, around = graph.facts[option.fact].relation, cover.ends[option.tail].near
            stated[relation] += 1
            tokens += range(first, len(token_words))
            links += [cells[relation, word] for word, _ in free]
            near += [place & around != 0 for _, place in free]
    if not links:
        return labels
    word_of, token, link = np.array(token_words), np.array(tokens), np.array(links)
    closeness = np.where(near, 1.0, FAR)
    exposure = np.array([stated[relation] + LABEL_WEIGHT for relation, _ in cells])
    prior = np.array([labels[relation].get(word, 0.0) * LABEL_WEIGHT for relation, word in cells])
    background = np.bincount(word_of) / len(covers)
    rates = (np.bincount(link, closeness) / 4 + prior) / exposure
    for _ in range(ITERATIONS):
        claims = rates[link] * closeness
        total = background[word_of] + np.bincount(token, claims, len(word_of))
        counts = np.bincount(link, claims / total[token])
        rates = (np.maximum(counts - DISCOUNT, 0) + prior) / exposure
    learned: Rates = {
        relation: {
            word: rate * LABEL_WEIGHT / (stated[relation] + LABEL_WEIGHT) for word, rate in words.items()
        }
        for relation, words in labels.items()
    }
    for (relation, word), rate in zip(cells, rates.tolist(), strict=True):
        if rate > 0.003 and (not is_number(word) or word in labels[relation]):
            learned[relation][word] = rate
    return learned


def evidence_of(rates: Mapping[str, float], background: Mapping[str, float]) -> dict[str, float]:
    """Nats for each word that is worth keeping."""
    nats = {word: math.log1p(rate / background[word]) for word, rate in rates.items() if word in background}
    return {word: value for word, value in nats.items() if value >= LEAST_EVIDENCE}
