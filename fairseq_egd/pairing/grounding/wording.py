"""Learning each relation's wording by expectation-maximisation.

The words that name nothing come from the background or from a stated relation, which emits each word at
its own Poisson rate. A word's evidence for a relation is then `log(1 + rate / background)`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.masks import words_outside
from fairseq_egd.pairing.grounding.words import Words, is_number

ITERATIONS = 5
LABEL_RATE = 0.4  # at which a relation emits each word of its own name, before any text is seen
LABEL_WEIGHT = 3.0  # in texts
DISCOUNT = 1.0  # off each expected count, so that a word seen once is not wording
FAR = 0.25  # how much less a relation accounts for words away from its tail
LEAST_EVIDENCE = 0.5
SMOOTHING = 0.1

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
    return words_outside(cover.options.reading.words, cover.options.places_named(cover.chosen))


def learn_rates(
    covers: Sequence[Cover], outside_names: Sequence[list[tuple[str, int]]], labels: Rates
) -> tuple[Rates, dict[str, float]]:
    """Each relation's rates, and each word's rate away from the relation that uses it most."""
    relations = {relation: number for number, relation in enumerate(labels)}
    vocabulary: dict[str, int] = defaultdict(lambda: len(vocabulary))
    token_words: list[int] = []
    tokens: list[int] = []  # one link for each free word of a text and each of its relations
    stated: list[int] = []
    sizes: list[int] = []
    near: list[bool] = []
    for cover, free in zip(covers, outside_names, strict=True):
        first = len(token_words)
        token_words += [vocabulary[word] for word, _ in free]
        around: dict[str, int] = defaultdict(int)
        for option in cover.chosen:
            around[option.topic] |= cover.options.ends[option.tail].wording_window
        for relation, window in around.items():
            stated.append(relations[relation])
            sizes.append(len(free))
            tokens += range(first, len(token_words))
            near += [place & window != 0 for _, place in free]
    if not tokens:
        return labels, {}
    word_of, token, closeness = np.array(token_words), np.array(tokens), np.where(near, 1.0, FAR)
    cells, link = np.unique(np.repeat(stated, sizes) * len(vocabulary) + word_of[token], return_inverse=True)
    cell_relation, cell_word = np.divmod(cells, len(vocabulary))
    texts = np.bincount(stated, minlength=len(relations))
    names, words = list(relations), list(vocabulary)
    pairs = [(names[r], words[w]) for r, w in zip(cell_relation.tolist(), cell_word.tolist(), strict=True)]
    prior = np.array([labels[relation].get(word, 0.0) for relation, word in pairs]) * LABEL_WEIGHT
    exposure = texts[cell_relation] + LABEL_WEIGHT

    totals = np.bincount(word_of)
    background = (totals + 0.5) / len(covers)
    # A flag's values share most of their words, so they count as one relation here.
    family = np.unique([name.partition("\t")[0] for name in names], return_inverse=True)[1]
    kin = np.unique(family[cell_relation] * len(words) + cell_word, return_inverse=True)[1]
    inside, texts_inside = np.bincount(kin[link])[kin], np.bincount(family, texts)[family[cell_relation]]
    outside = np.maximum(totals[cell_word] - inside, 0) + SMOOTHING * totals[cell_word] + 0.5
    np.minimum.at(
        background, cell_word, outside / np.maximum(len(covers) * (1 + SMOOTHING) - texts_inside, 1)
    )
    rates = (np.bincount(link, closeness) / 4 + prior) / exposure
    for _ in range(ITERATIONS):
        claims = rates[link] * closeness
        total = background[word_of] + np.bincount(token, claims, len(word_of))
        rates = (np.maximum(np.bincount(link, claims / total[token]) - DISCOUNT, 0) + prior) / exposure

    learned: Rates = {
        relation: {
            word: rate * LABEL_WEIGHT / (count + LABEL_WEIGHT) for word, rate in labels[relation].items()
        }
        for relation, count in zip(names, texts.tolist(), strict=True)
    }
    for (relation, word), rate in zip(pairs, rates.tolist(), strict=True):
        if rate > 0.003 and (not is_number(word) or word in labels[relation]):
            learned[relation][word] = rate
    return learned, dict(zip(words, background.tolist(), strict=True))


def evidence_of(rates: Mapping[str, float], background: Mapping[str, float]) -> dict[str, float]:
    """Nats for each word that is worth keeping."""
    nats = {word: math.log1p(rate / background[word]) for word, rate in rates.items() if word in background}
    return {word: round(value, 2) for word, value in nats.items() if value >= LEAST_EVIDENCE}
