"""Finding the entities that a text may name, through an inverted index."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from fairseq_egd.pairing.grounding.forms import Form
from fairseq_egd.pairing.grounding.masks import PLACE, WIDTH, beside
from fairseq_egd.pairing.grounding.words import Words, is_number

# Costs are in nats.
LEAST_SHARE = 0.35  # of a form's weight that must be in the text
MISSING = 7.0  # for lacking all of a form's weight
SHORTENED = 4.0  # for a form of score 0
VARIANT_SHARE = 0.8  # of a word's weight that an inflected or misspelt word earns
SCATTERED_SHARE = 0.6  # the same for a word that stands away from the others
REARRANGED = 0.5
NESTED = 2.0  # for standing only inside a longer name
LONGEST_POSTING = 40  # a word in more forms than this is looked up together with its neighbour


class Spot(NamedTuple):
    firm: int  # the places where the name stands
    loose: int  # those of its words that stand alone elsewhere
    cost: float
    whole: bool  # every word of a form, in order


class _Entry(NamedTuple):
    words: Words
    shares: tuple[float, ...]
    names: list[tuple[str, float]]  # who is written so, and at what cost


class Spotter:
    def __init__(
        self, forms: Iterable[tuple[str, Form]], rarity: Mapping[str, float], variants: Mapping[str, Words]
    ) -> None:
        """`rarity` weighs each word of the forms; `variants` maps text words to the KB words they resemble."""
        self._variants = variants
        owners: dict[Words, list[tuple[str, float]]] = defaultdict(list)
        for name, form in forms:
            owners[form.words].append((name, SHORTENED * (1 - form.score)))
        spread = Counter(word for words in owners for word in set(words))
        self._entries: list[_Entry] = []
        self._index: dict[str | Words, list[int]] = defaultdict(list)
        for words, names in owners.items():
            # A word identifies a name when it is rare in the texts and in the other names.
            weights = [rarity[word] / (1 + 0.15 * math.log(spread[word])) for word in words]
            total = sum(weights)
            entry = _Entry(words, tuple(weight / total for weight in weights), names)
            for key in _keys(entry, spread):
                self._index[key].append(len(self._entries))
            self._entries.append(entry)
        for key in [key for key, posting in self._index.items() if len(posting) > 4 * LONGEST_POSTING]:
            for number in self._index.pop(key):
                self._index[self._entries[number].words[:3]].append(number)

    def spot(self, words: Words, places: Mapping[str, int]) -> dict[str, Spot]:
        reach = dict(places)  # where each KB word stands, itself or as a variant
        for word in self._variants.keys() & places:
            for other in self._variants[word]:
                reach[other] = reach.get(other, 0) | places[word]
        keys = [*reach, *pairwise(words), *zip(words, words[1:], words[2:], strict=False)]
        numbers: set[int] = set().union(*filter(None, map(self._index.get, keys)))
        spots: dict[str, Spot] = {}
        for number in sorted(numbers):
            entry = self._entries[number]
            if found := _match(entry, places, reach):
                for name, cost in entry.names:
                    spot = Spot(found[0], found[1], found[2] + cost, found[3])
                    spots[name] = _merge(spots[name], spot) if name in spots else spot
        return _without_shadowed(spots)


def places_of(words: Words) -> dict[str, int]:
    places: dict[str, int] = {}
    for word, place in zip(words, PLACE, strict=False):
        places[word] = places.get(word, 0) | place
    return places


def _keys(entry: _Entry, spread: Mapping[str, int]) -> set[str | Words]:
    """Enough of the heaviest words that a text with none of them cannot match."""
    keys: set[str | Words] = set()
    left = 1.0
    for share, word in sorted(zip(entry.shares, entry.words, strict=True), reverse=True):
        if spread[word] <= LONGEST_POSTING or len(entry.words) == 1:
            keys.add(word)
        else:
            keys.update(pair for pair in pairwise(entry.words) if word in pair)
        left -= share
        if left < (0.6 if any(map(is_number, entry.words)) else LEAST_SHARE):
            break
    return keys


def _match(entry: _Entry, places: Mapping[str, int], reach: Mapping[str, int]) -> Spot | None:
    words, shares, _ = entry
    present, anywhere, run = 0.0, 0, -1
    for word, share in zip(words, shares, strict=True):
        if found := reach.get(word, 0):
            present += share if word in places else share * VARIANT_SHARE
            anywhere |= found
        run = found if run < 0 else run << WIDTH & found
    if present < LEAST_SHARE:
        return None
    if run:
        if len(words) == 1:
            run = places.get(words[0], run)
        firm = run
        for _ in words[1:]:
            firm |= firm >> WIDTH
        return Spot(firm, anywhere ^ firm, MISSING * (1 - present), present > 0.999)
    firm, present, heaviest = 0, 0.0, (0.0, 0)
    for word, share in zip(words, shares, strict=True):
        if found := reach.get(word, 0):
            share *= 1 if word in places else VARIANT_SHARE
            together = found & beside(anywhere ^ found)
            present += share if together else share * SCATTERED_SHARE
            firm |= together
            heaviest = max(heaviest, (share, 0 if together else found))
    if heaviest[1]:  # the most telling word may stand alone, like a surname
        present += heaviest[0] * (1 - SCATTERED_SHARE)
        firm |= heaviest[1]
    if present < LEAST_SHARE:
        return None
    return Spot(firm, anywhere ^ firm, REARRANGED + MISSING * (1 - present), False)


def _merge(one: Spot, other: Spot) -> Spot:
    """Two forms of one name: the cheaper sets the cost, and the other's words still belong to it."""
    if other.cost < one.cost:
        one, other = other, one
    firm = one.firm | other.firm if other.whole else one.firm
    return Spot(firm, (one.loose | other.loose | other.firm) & ~firm, one.cost, one.whole)


def _without_shadowed(spots: dict[str, Spot]) -> dict[str, Spot]:
    """Words inside a whole name seldom also name something else."""
    wholes = {spot.firm for spot in spots.values() if spot.whole}
    taken = 0
    for firm in wholes:
        taken |= firm
    kept = {}
    for name, spot in spots.items():
        firm = spot.firm
        if spot.whole:
            if any(firm & other == firm != other for other in wholes):
                spot = Spot(firm, spot.loose, spot.cost + NESTED, True)
        elif firm & taken == firm:
            if spot.cost > MISSING / 2:
                continue
            spot = Spot(firm, spot.loose, spot.cost + NESTED, False)
        kept[name] = spot
    return kept
