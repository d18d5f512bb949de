"""Learning other names for entities from co-occurrence, in three ways."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.lexicon import Lexicon
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.pairing.grounding.masks import PLACE, positions
from fairseq_egd.pairing.grounding.model import UNSEEN
from fairseq_egd.text.words import Words, is_number, words_of

LEAST_TEXTS = 3
LEAST_SHARE = 0.35
IMPLIED_LIFT = 4.0  # how much likelier than elsewhere the entity must be, given the phrase
DISPLACING_LIFT = 2.0
LEAST_SUBJECTS = 3  # so that a phrase about one subject is not taken for the name of one of its tails
MOST_BESIDE = 0.6  # how often an alias may stand beside the name, relative to chance
MOST_TAILS = 200  # a head with more says little about which one a phrase stands for
MOST_TEXTS = 300  # looked at for one phrase
BETTER_PAIR = 0.2  # share by which two words must beat each alone to be an alias together
SOME_CONTENT = 0.3  # of each word of a phrase, or it is a filler beside a name
LEFT_OVER = 0.2  # of a phrase's texts at least must not explain it otherwise
LEAST_POSSIBLE = 0.6  # of those must have a subject with that tail
MARGIN = 1.3  # standard deviations by which it must stand beside the name less than by chance
BESIDE_COST, UNSURE_TEXTS = 1 / 3, 2  # take off a share: for standing beside the name, and for few texts
LEAST_ODDS = 0.02  # of a list against the best, below which it is not worth counting
OWN_WORDING = 2.5  # nats from which a word is a relation's, and no name


class Alias(NamedTuple):
    share: float  # of the phrase's uses that mean the name
    phrase: Words  # one word or two
    name: str


def learn_aliases(covers: Sequence[Cover], kb: ListedKB, lexicon: Lexicon) -> list[Alias]:
    corpus = _Corpus(covers, kb, lexicon)
    found = sorted(chain(corpus.shortened(), corpus.implied(), corpus.displacing()))
    shares = {(phrase, name): share for share, phrase, name in found if share >= LEAST_SHARE}
    return [
        Alias(share, phrase, name)
        for (phrase, name), share in shares.items()
        if _keeps_numbers(phrase, name)
        and (len(phrase) == 1 or all(shares.get(((word,), name), 0) < share - BETTER_PAIR for word in phrase))
    ]


def _keeps_numbers(phrase: Words, name: str) -> bool:
    """Another number is another value, and nothing stands for a date or a long number."""
    words = words_of(name)
    if all(map(is_number, words)) and len("".join(words)) > 2:
        return False
    return all(word in words for word in phrase if is_number(word))


class _Corpus:
    def __init__(self, covers: Sequence[Cover], kb: ListedKB, lexicon: Lexicon) -> None:
        self._covers, self._kb, self._lexicon = covers, kb, lexicon
        self._stated = [
            {name for option in cover.chosen for name in (option.head, option.tail)} for cover in covers
        ]
        # For each phrase, the texts that hold it outside the whole names of their facts.
        holders: dict[Words, list[int]] = defaultdict(list)
        for index, (cover, names) in enumerate(zip(covers, self._stated, strict=True)):
            words, _, spots, _ = cover.options.reading
            taken = 0
            for name in names & spots.keys():
                taken |= spots[name].firm if spots[name].whole else 0
            free = ["" if place & taken else word for word, place in zip(words, PLACE, strict=False)]
            for phrase in {*zip(free), *pairwise(free)}:
                holders[phrase].append(index)
        self._holders = {
            phrase: texts
            for phrase, texts in holders.items()
            if len(texts) >= LEAST_TEXTS and all(phrase) and max(map(lexicon.content, phrase)) > 0
        }

    def shortened(self) -> Iterator[Alias]:
        """`Aldrin` for `Buzz Aldrin`: the part of a name that was enough to choose it."""
        uses: Counter[tuple[Words, str]] = Counter()
        for cover, names in zip(self._covers, self._stated, strict=True):
            words, _, spots, _ = cover.options.reading
            for name in names & spots.keys():
                if not spots[name].whole:
                    uses[tuple(dict.fromkeys(words[at] for at in positions(spots[name].firm))), name] += 1
        for (phrase, name), count in uses.items():
            if count >= 2 and phrase in self._holders:
                yield Alias(min(1.0, count / (len(self._holders[phrase]) + UNSEEN)), phrase, name)

    def implied(self) -> Iterator[Alias]:
        """`Dutch` for `Netherlands`: there when a text's list has a tail that the text does not name."""
        implied = [self._implied_by_lists(cover) for cover in self._covers]
        overall = _summed(implied)
        for phrase, texts in self._holders.items() if overall else ():
            for name, count in _summed([implied[index] for index in texts if implied[index]]).items():
                share = count / (len(texts) + 1)
                if count > LEAST_TEXTS - 1 and share >= IMPLIED_LIFT * overall[name] / len(self._covers):
                    yield Alias(share, phrase, name)

    def displacing(self) -> Iterator[Alias]:
        """`US` for `United States`: there when a text's subject has that tail, but seldom beside its name."""
        wholes = [
            {name for name, spot in cover.options.reading.spots.items() if spot.whole}
            for cover in self._covers
        ]
        tails = self._kb.tails
        subjects = [
            [name for name in stated | named if 0 < len(tails.get(name, ())) <= MOST_TAILS]
            for stated, named in zip(self._stated, wholes, strict=True)
        ]
        rates = _naming_rates(subjects, wholes, self._kb)
        due = [_likeliest([rates[head] for head in heads if head in rates]) for heads in subjects]
        anywhere = Counter(chain.from_iterable(due))
        for phrase, holders in self._holders.items():
            if min(map(self._lexicon.content, phrase)) < SOME_CONTENT:
                continue
            texts = [
                index for index in holders[:MOST_TEXTS] if self._unexplained(phrase, self._covers[index])
            ]
            if len(texts) < max(LEAST_TEXTS, len(holders[:MOST_TEXTS]) * LEFT_OVER):
                continue
            for name, count in Counter(chain.from_iterable(due[index] for index in texts)).items():
                possible = count / len(texts)
                if possible < max(LEAST_POSSIBLE, DISPLACING_LIFT * anywhere[name] / len(self._covers)):
                    continue
                expected = sum(due[index].get(name, 0) for index in texts)
                beside = sum(name in wholes[index] for index in texts) / expected
                if expected >= LEAST_TEXTS and beside <= min(MOST_BESIDE, 1 - MARGIN / math.sqrt(expected)):
                    heads = {head for index in texts for head in subjects[index] if name in tails[head]}
                    if len(heads) >= LEAST_SUBJECTS:
                        yield Alias(
                            possible * (1 - beside * BESIDE_COST) * expected / (expected + UNSURE_TEXTS),
                            phrase,
                            name,
                        )

    def _implied_by_lists(self, cover: Cover) -> dict[str, float]:
        """The probability of each unnamed tail, over the lists that fit the text."""
        odds = [math.exp(score - cover.lists[0][0]) for score, _ in cover.lists]
        spots = cover.options.reading.spots
        return _summed(
            [
                {
                    option.tail: weight / sum(odds)
                    for option in stated
                    if option.tail not in spots and not option.is_flag
                }
                for weight, (_, stated) in zip(odds, cover.lists, strict=True)
                if weight > LEAST_ODDS
            ]
        )

    def _unexplained(self, phrase: Words, cover: Cover) -> bool:
        places, spots = cover.options.reading.places, cover.options.reading.spots
        for option in cover.chosen:
            wording, named = self._lexicon.wordings[option.topic], 0
            for name in option.head, option.tail:
                if name in spots:
                    named |= spots[name].firm | spots[name].loose
            for word in phrase:
                if places[word] & named == places[word] or wording.get(word, 0) >= OWN_WORDING:
                    return False
        return True


def _naming_rates(
    subjects: Sequence[list[str]], named: Sequence[set[str]], kb: ListedKB
) -> dict[str, dict[str, float]]:
    """For each head, how often a text about it names each tail. Only tails of several heads are of use."""
    texts = Counter(chain.from_iterable(subjects))
    rates: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for heads, names in zip(subjects, named, strict=True):
        shared = {name for name in names if len(kb.facts_about.get(name, ())) >= LEAST_SUBJECTS}
        for head in heads:
            for tail in shared & kb.tails[head].keys():
                rates[head][tail] += 1 / (texts[head] + 1)
    return rates


def _likeliest(tables: Sequence[dict[str, float]]) -> dict[str, float]:
    if len(tables) == 1:
        return tables[0]
    return dict(sorted(chain.from_iterable(table.items() for table in tables)))


def _summed(tables: Sequence[dict[str, float]]) -> dict[str, float]:
    total: dict[str, float] = {}
    for table in tables:
        for name, amount in table.items():
            total[name] = total.get(name, 0) + amount
    return total
