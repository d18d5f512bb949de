"""Telling which relations are flags: texts bring them up but never name their few values."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from fairseq_egd.pairing.grounding.lexicon import flag_topic
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.pairing.grounding.model import Flags, Reading
from fairseq_egd.pairing.grounding.wording import Rates
from fairseq_egd.text.words import words_of

MOST_VALUES = 4
LEAST_TEXTS = 5
MOST_NAMED = 0.15  # of the texts that bring the relation up
VALUE_RATE = 0.1
REUSE = 3  # times a value, on average


def find_flags(sample: Sequence[Reading], kb: ListedKB, labels: Rates) -> Flags:
    values: dict[str, set[str]] = defaultdict(set)
    for _, relation, tail in kb.facts:
        if len(values[relation]) <= MOST_VALUES:
            values[relation].add(tail)
    texts = Counter(word for reading in sample for word in reading.places)
    flags = Flags()
    for relation, tails in values.items():
        if len(tails) > min(MOST_VALUES, kb.relations[relation] / REUSE) or not labels[relation]:
            continue
        cue = min(words_of(relation), key=texts.__getitem__)
        if texts[cue] < LEAST_TEXTS:
            continue
        facts = [fact for tail in sorted(tails) for fact in kb.facts_about[tail]]
        facts = [fact for fact in facts if kb.facts[fact].relation == relation]
        heads = {kb.facts[fact].head for fact in facts}
        cued = [reading.spots for reading in sample if cue in reading.places]
        relevant = [spots for spots in cued if not heads.isdisjoint(spots)]
        named = sum(not tails.isdisjoint(spots) for spots in relevant)
        if len(relevant) >= max(LEAST_TEXTS, len(cued) / 2) and named < MOST_NAMED * len(relevant):
            flags.cues[relation] = tuple(labels[relation])
            for fact in facts:
                flags.facts.setdefault(kb.facts[fact].head, []).append(fact)
    return flags


def flag_rates(flags: Flags, kb: ListedKB, labels: Rates, vocabulary: Collection[str]) -> Rates:
    """The first guess at each value's wording: its relation's words, and its own with a letter to spare."""
    values = {kb.facts[fact][1:] for facts in flags.facts.values() for fact in facts}
    rates = {}
    for relation, value in sorted(values):
        own = words_of(value)
        alike = sorted(word for word in vocabulary if word in own or word[:-1] in own)
        rates[flag_topic(relation, value)] = labels[relation] | dict.fromkeys(alike, VALUE_RATE)
    return rates
