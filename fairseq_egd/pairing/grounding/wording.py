"""Learning each relation's wording by expectation-maximisation.

The words that name nothing come from the background or from a stated relation, which emits each word at
its own Poisson rate. A word's evidence for a relation is then `log(1 + rate / background)`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.lexicon import FLAG_MARK
from fairseq_egd.pairing.grounding.masks import words_outside
from fairseq_egd.pairing.grounding.model import UNSEEN
from fairseq_egd.text.words import Words, is_number

ITERATIONS = 5
LABEL_RATE = 0.4  # at which a relation emits each word of its own name, before any text is seen
LABEL_WEIGHT = 8.0  # in texts
DISCOUNT = 1.0  # off each expected count, so that a word seen once is not wording
FAR = 0.1  # how much less a relation accounts for words away from its tail
LEAST_RATE = 0.003
LEAST_EVIDENCE = 0.7  # nats
SMOOTHING = 0.1  # of a word's uses stay background, however well one relation explains them
VARIANT_RATE, MOST_VARIANTS = LABEL_RATE / 5, 8  # for the inflections of a word of its name
FIRST_CLAIM = 0.25  # of the words near its tail go to a relation in the first iteration

Rates = dict[str, dict[str, float]]  # topic -> word -> times a text
FreeWords = list[tuple[str, int]]


def label_rates(labels: Mapping[str, Words], variants: Mapping[str, Words]) -> Rates:
    """The first guess: a relation is worded by the words of its own name, in any inflection."""
    written: dict[str, list[str]] = defaultdict(list)
    for word, kb_words in sorted(variants.items()):
        for kb_word in kb_words:
            written[kb_word].append(word)
    return {
        relation: {other: VARIANT_RATE for word in words for other in written[word][:MOST_VARIANTS]}
        | dict.fromkeys(words, LABEL_RATE)
        for relation, words in labels.items()
    }


def free_words(cover: Cover) -> FreeWords:
    """The words outside the names of the chosen facts, with their places."""
    return words_outside(cover.options.reading.words, cover.options.places_named(cover.chosen))


class _Links:
    """One link from each free word of a text to each topic that the text states, as arrays."""

    def __init__(self, covers: Sequence[Cover], free: Sequence[FreeWords], topics: Sequence[str]) -> None:
        number = {topic: index for index, topic in enumerate(topics)}
        vocabulary: dict[str, int] = {}
        token_words: list[int] = []
        tokens: list[int] = []
        stated: list[int] = []
        sizes: list[int] = []
        near: list[bool] = []
        for cover, words in zip(covers, free, strict=True):
            first = len(token_words)
            token_words += [vocabulary.setdefault(word, len(vocabulary)) for word, _ in words]
            around: dict[str, int] = defaultdict(int)
            for option in cover.chosen:
                around[option.topic] |= cover.options.ends[option.tail].wording_window
            for topic, window in around.items():
                stated.append(number[topic])
                sizes.append(len(words))
                tokens += range(first, len(token_words))
                near += [place & window != 0 for _, place in words]
        self.words = list(vocabulary)
        self.texts = np.bincount(np.array(stated, int), minlength=len(topics))  # by topic
        self.token_word = np.array(token_words, int)  # by token
        self.token, self.closeness = np.array(tokens, int), np.where(near, 1.0, FAR)  # by link
        # A cell is a topic and a word that some link joins.
        codes = np.array(stated, int).repeat(sizes) * len(vocabulary) + self.token_word[self.token]
        cells, self.cell = np.unique(codes, return_inverse=True)
        self.cell_topic, self.cell_word = np.divmod(cells, len(vocabulary))


def learn_rates(
    covers: Sequence[Cover], free: Sequence[FreeWords], labels: Rates
) -> tuple[Rates, dict[str, float]]:
    """Each topic's rates, and each word's rate away from the relation that uses it most."""
    if not any(cover.chosen and words for cover, words in zip(covers, free, strict=True)):
        return labels, {}
    topics = list(labels)
    links = _Links(covers, free, topics)
    cells = [
        (topics[topic], links.words[word])
        for topic, word in zip(links.cell_topic.tolist(), links.cell_word.tolist(), strict=True)
    ]
    prior = LABEL_WEIGHT * np.array([labels[topic].get(word, 0.0) for topic, word in cells])
    exposure = LABEL_WEIGHT + links.texts[links.cell_topic]
    background = _background(links, topics, len(covers))
    rates = (np.bincount(links.cell, links.closeness) * FIRST_CLAIM + prior) / exposure
    for _ in range(ITERATIONS):
        claims = rates[links.cell] * links.closeness
        total = background[links.token_word] + np.bincount(links.token, claims, len(links.token_word))
        expected = np.bincount(links.cell, claims / total[links.token])
        rates = (np.maximum(expected - DISCOUNT, 0) + prior) / exposure
    learned: Rates = {
        topic: {word: rate * LABEL_WEIGHT / (texts + LABEL_WEIGHT) for word, rate in labels[topic].items()}
        for topic, texts in zip(topics, links.texts.tolist(), strict=True)
    }
    for (topic, word), rate in zip(cells, rates.tolist(), strict=True):
        if rate > LEAST_RATE and (not is_number(word) or word in labels[topic]):
            learned[topic][word] = rate
    return learned, dict(zip(links.words, background.tolist(), strict=True))


def _background(links: _Links, topics: Sequence[str], texts: int) -> np.ndarray:
    """Each word's lowest rate over the texts without one relation. A flag's values count as one relation."""
    relation_of = np.unique([topic.partition(FLAG_MARK)[0] for topic in topics], return_inverse=True)[1]
    relation = relation_of[links.cell_topic]
    merged = np.unique(relation * len(links.words) + links.cell_word, return_inverse=True)[1]
    uses = np.bincount(links.token_word)
    cell_uses = uses[links.cell_word]
    uses_without = np.maximum(cell_uses - np.bincount(merged[links.cell])[merged], 0) + SMOOTHING * cell_uses
    texts_without = texts * (1 + SMOOTHING) - np.bincount(relation_of, links.texts)[relation]
    background = (uses + UNSEEN) / texts
    np.minimum.at(background, links.cell_word, (uses_without + UNSEEN) / np.maximum(texts_without, 1))
    return background


def evidence_of(rates: Mapping[str, float], background: Mapping[str, float]) -> dict[str, float]:
    """Nats for each word that is worth keeping."""
    nats = {word: math.log1p(rate / background[word]) for word, rate in rates.items() if word in background}
    return {word: round(value, 2) for word, value in nats.items() if value >= LEAST_EVIDENCE}
