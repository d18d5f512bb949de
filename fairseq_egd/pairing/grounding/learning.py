"""Rounds of grounding a sample of the texts and learning from the result."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from fairseq_egd.pairing.grounding.aliases import SOME_CONTENT, Alias, learn_aliases
from fairseq_egd.pairing.grounding.cover import Cover, choose
from fairseq_egd.pairing.grounding.flags import find_flags, flag_rates
from fairseq_egd.pairing.grounding.lexicon import Lexicon, flag_topic
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.pairing.grounding.masks import packable, positions, run_of, words_outside
from fairseq_egd.pairing.grounding.model import UNSEEN, Evidence, Flags, Model, Reading, Wording
from fairseq_egd.pairing.grounding.options import Options
from fairseq_egd.pairing.grounding.variants import learn_endings
from fairseq_egd.pairing.grounding.wording import Rates, evidence_of, free_words, learn_rates
from fairseq_egd.text.words import is_number, words_of

ROUNDS = 2
FEW_TEXTS = 200
PILOT = 500  # texts that give the first estimate of how often a text states a whole list
MOST_ABSENT = 2.0  # the words of a phrase come and go together, so their costs do not simply add up
ALIAS = 1.0  # nats for naming an entity by its surest alias
SURE_ALIAS = 0.5  # the share of its uses from which an alias may vouch for a name in a model's output
FLAG_CUE = 20  # a flag's words are common only because the flag is, so their background is this much lower
FILLER, CONTENT = 0.08, 0.01  # times a text at which a word has no content, and full content
HEAD_START = 0.01  # times a text: the background of a flag's own words, until it is learned
BY_CHANCE, BY_DESIGN = 0.05, 0.7  # how often three or more assembled facts are exactly a list


class Learner:
    """Fills in the lexicon, and returns the same knowledge in the form that the search uses."""

    def __init__(self, sample: Sequence[Reading], kb: ListedKB, lexicon: Lexicon, evidence: Evidence) -> None:
        self._sample, self._kb, self._lexicon, self._evidence = sample, kb, lexicon, evidence

    def learn(self, labels: Rates, vocabulary: Collection[str]) -> Model:
        kb, evidence = self._kb, self._evidence
        flags = find_flags(self._sample, kb, labels) if evidence.flags else Flags()
        seeds = flag_rates(flags, kb, labels, vocabulary)
        labels = labels | seeds
        free = Counter(
            word for reading in self._sample for word, _ in words_outside(reading.words, reading.named)
        )
        # A value's own words get a head start, or nothing would tell `no` from `yes`.
        rare = {word: HEAD_START for words in seeds.values() for word in words if word in vocabulary}
        model = self._estimate({word: free[word] for word in vocabulary}, labels, rare, flags)
        model.list_trust = self._list_trust(self._covers(self._sample[:PILOT], model))
        for _ in range(ROUNDS):
            covers = self._covers(self._sample, model)
            outside = [free_words(cover) for cover in covers]
            free = Counter([word for words in outside for word, _ in words])
            rates, background = learn_rates(covers, outside, labels) if evidence.wording else (labels, {})
            model = self._estimate({word: free[word] for word in vocabulary}, rates, background, flags)
            model.list_trust = self._list_trust(covers)
            aliases = learn_aliases(covers, kb, self._lexicon) if evidence.aliases else []
            _add_aliases(model, aliases, free, len(covers))
        self._lexicon.aliases = _sure(aliases, self._lexicon)
        for _, relation, value in (kb.facts[fact] for facts in flags.facts.values() for fact in facts):
            absent = model.wordings[flag_topic(relation, value)].absent
            self._lexicon.flags.setdefault(relation, {})[value] = round(absent, 2)
        self._lexicon.endings = learn_endings(pair for cover in covers for pair in _inflections(cover))
        return model

    def _covers(self, readings: Sequence[Reading], model: Model) -> list[Cover]:
        return [choose(Options(reading, self._kb, model), self._evidence.companions) for reading in readings]

    def _list_trust(self, covers: Sequence[Cover]) -> float:
        if not self._evidence.whole_lists:
            return 0.0
        sets = [
            sorted(option.fact for option in cover.assembled) for cover in covers if len(cover.assembled) > 2
        ]
        share = sum(map(self._kb.is_list, sets)) / (len(sets) + 1)
        return min(1.0, max(0.0, (share - BY_CHANCE) / (BY_DESIGN - BY_CHANCE)))

    def _estimate(
        self, free: Mapping[str, int], rates: Rates, apart: Mapping[str, float], flags: Flags
    ) -> Model:
        """`free` counts each word outside names; `apart` is its rate away from the relation it words."""
        # A handful of texts cannot show how rare a word is, so one never seen outside names is taken as rare.
        texts = len(self._sample) + 1
        unseen = UNSEEN * min(1.0, texts / FEW_TEXTS)
        outside_names = {word: (count + unseen) / texts for word, count in free.items()}
        background = {**outside_names, **apart}
        for cue in {cue for cues in flags.cues.values() for cue in cues} & background.keys():
            background[cue] /= FLAG_CUE
        lexicon = self._lexicon
        lexicon.wordings = {topic: evidence_of(words, background) for topic, words in rates.items()}
        lexicon.fillers = {
            word: round(max(0.0, math.log(FILLER / rate) / math.log(FILLER / CONTENT)), 2)
            for word, rate in background.items()
            if rate > CONTENT and free[word] > 2 and not is_number(word)
        }
        wordings = {}
        for topic, nats in lexicon.wordings.items():
            absent = math.fsum(rates[topic][word] for word in nats)
            if topic in self._kb.relations:  # a flag's values differ in little but this cost
                absent = min(absent, MOST_ABSENT)
            wordings[topic] = Wording({word: run_of(amount) for word, amount in nats.items()}, absent)
        worth = {rate: packable(math.log1p(1 / rate)) for rate in set(outside_names.values())}
        return Model(
            {word: worth[rate] for word, rate in outside_names.items()}, wordings, flags, len(self._sample)
        )


def _add_aliases(model: Model, aliases: Sequence[Alias], free: Counter[str], texts: int) -> None:
    naming = set()
    for share, phrase, name in aliases:
        model.aliases.setdefault(phrase, {})[name] = ALIAS - 2 * math.log(share)
        if len(phrase) == 1 and share >= SURE_ALIAS:  # then it is neither background nor wording
            naming.add(word := phrase[0])
            model.worth[word] = packable(math.log1p(texts / (free[word] * (1 - share) + UNSEEN)))
    for wording in model.wordings.values():
        for word in naming & wording.runs.keys():
            del wording.runs[word]


def _sure(aliases: Sequence[Alias], lexicon: Lexicon) -> dict[str, list[str]]:
    """A phrase with a filler in it is a hint, not a name; and a name with a number needs that number."""
    sure: dict[str, list[str]] = {}
    for share, phrase, name in aliases:
        names_it = share >= SURE_ALIAS and (
            len(phrase) == 1 or min(map(lexicon.content, phrase)) > SOME_CONTENT
        )
        if names_it and not any(map(is_number, phrase + words_of(name))):
            sure.setdefault(name, []).append(" ".join(phrase))
    return sure


def _inflections(cover: Cover) -> Iterator[tuple[str, str]]:
    """Each word of a chosen name that the text lacks, with each other word in that name's place."""
    words, places, spots, _ = cover.options.reading
    for name in {name for option in cover.chosen for name in (option.head, option.tail)} & spots.keys():
        if not spots[name].whole:
            own = words_of(name)
            written = {words[at] for at in positions(spots[name].firm)}.difference(own)
            yield from ((word, other) for word in own if word not in places for other in written)
