"""Finding the entities that a text may name, through an inverted index. Costs are in nats."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from fairseq_egd.pairing.grounding.masks import PLACE, WIDTH, beside
from fairseq_egd.pairing.grounding.model import Reading, Spot
from fairseq_egd.text.name_forms import Form
from fairseq_egd.text.words import Words, is_number

LEAST_SHARE = 0.4  # of a form's weight that must be in the text
VARIANT_SHARE = 0.85  # of a word's weight that an inflected or misspelt word earns
SCATTERED_SHARE = 0.6  # the same for a word that stands away from the others
MISSING = 9.0  # for lacking all of a form's weight
SHORTENED = 4.0  # for a form of score 0
REPLACED = 3.0  # for a rare word standing where one of the name's should
NESTED = 3.0  # for standing only inside another name
FAINT = 3.0  # a part of a name that costs more is nothing, if it lies inside a whole one
LONGEST_POSTING = 40  # a word in more forms than this is looked up together with its neighbour
COMMON = 1 / 300  # times a text, from which a word beside a name is no replacement for one of its own
RAREST, LIGHTEST = 1 / 1000, 1.5  # bound a word's weight: the lowest rate that counts, and the log of this
SHARED = 0.15  # a word weighs less by this much for each nat of the number of names that hold it
ROUNDING = 0.001  # shares are floats
LONGEST_KEY = 3  # words


class _Entry(NamedTuple):
    words: Words
    shares: Sequence[float]  # of its weight, by word
    least: float  # of its weight that must be there
    names: list[tuple[str, float]]  # who is written so, and at what cost


class Spotter:
    def __init__(
        self,
        forms: Mapping[str, Sequence[Form]],
        counts: Counter[str],
        texts: int,
        variants: Mapping[str, Words],
    ) -> None:
        """`counts` are of the words of the corpus; `variants` maps some of them to KB words they resemble."""
        self._variants = variants
        self._common = {
            word for word, count in counts.items() if count > 2 + texts * COMMON and not is_number(word)
        }
        owners: dict[Words, list[tuple[str, float]]] = defaultdict(list)
        indivisible = set()
        for name, written in forms.items():
            for form in written:
                owners[form.words].append((name, SHORTENED * (1 - form.score)))
                if form.indivisible:
                    indivisible.add(form.words)
        spread = Counter(word for words in owners for word in set(words))
        # A word identifies a name when it is rare in the texts and in the other names.
        weight = {
            word: math.log(LIGHTEST + texts / (counts[word] + 1 + texts * RAREST))
            / (1 + SHARED * math.log(holders))
            for word, holders in spread.items()
        }
        self._entries: list[_Entry] = []
        self._index: dict[str | Words, list[int]] = defaultdict(list)
        for words, names in owners.items():
            if len(names) > LONGEST_POSTING:  # too many share this short form for it to name any
                names = [(name, cost) for name, cost in names if not cost][:LONGEST_POSTING]
            total = sum([weight[word] for word in words])
            least = VARIANT_SHARE - ROUNDING if words in indivisible else LEAST_SHARE
            entry = _Entry(words, tuple([weight[word] / total for word in words]), least, names)
            for key in _keys(entry, spread):
                self._index[key].append(len(self._entries))
            self._entries.append(entry)
        for key in [key for key, posting in self._index.items() if len(posting) > 2 * LONGEST_POSTING]:
            for number in self._index.pop(key):
                words = self._entries[number].words
                start = max(0, min(list(pairwise(words)).index(key), len(words) - LONGEST_KEY))  # type: ignore[arg-type]
                self._index[words[start : start + LONGEST_KEY]].append(number)

    def read(self, words: Words) -> Reading:
        places: dict[str, int] = {}
        for word, place in zip(words, PLACE, strict=False):
            places[word] = places[word] | place if word in places else place
        reach = dict(places)  # where each KB word stands, itself or as a variant
        credit = dict.fromkeys(places, 1.0)
        for word in self._variants.keys() & places.keys():
            for other in self._variants[word]:
                reach[other] = reach.get(other, 0) | places[word]
                credit.setdefault(other, VARIANT_SHARE)
        rare = sum([at for word, at in places.items() if word not in self._common])
        keys: list[str | Words] = [*reach, *pairwise(words), *zip(words, words[1:], words[2:], strict=False)]
        spots: dict[str, Spot] = {}
        found: Spot | None
        for number in sorted(set().union(*filter(None, map(self._index.get, keys)))):
            form, shares, least, names = entry = self._entries[number]
            present = 0.0
            for word, share in zip(form, shares):  # noqa: B905 (the keyword costs a tenth of this loop)
                if word in credit:
                    present += share * credit[word]
            if present < least:
                continue
            if len(form) == 1:
                firm = places.get(form[0]) or reach[form[0]]
                found = Spot(firm, reach[form[0]] ^ firm, MISSING * (1 - present), present == 1)
            else:
                found = _in_order(form, reach, present) or _in_part(entry, reach, credit, rare)
            if found is None:
                continue
            for name, cost in names:
                spot = Spot(found.firm, found.loose, found.cost + cost, found.whole) if cost else found
                spots[name] = _merge(spots[name], spot) if name in spots else spot
        return Reading(words, places, *_without_shadowed(spots))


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
        if left < entry.least:
            break
    return keys


def _in_order(form: Words, reach: Mapping[str, int], present: float) -> Spot | None:
    run = anywhere = reach.get(form[0], 0)
    for word in form[1:]:
        found = reach.get(word, 0)
        run = run << WIDTH & found
        if not run:
            return None
        anywhere |= found
    for _ in form[1:]:
        run |= run >> WIDTH
    whole = present > 1 - ROUNDING
    return Spot(run, anywhere ^ run, 0.0 if whole else MISSING * (1 - present), whole)


def _in_part(entry: _Entry, reach: Mapping[str, int], credit: Mapping[str, float], rare: int) -> Spot | None:
    """A name with words left out, moved or set apart."""
    form, shares, least, _ = entry
    there = [(share * credit[word], reach[word]) for word, share in zip(form, shares) if word in reach]  # noqa: B905
    anywhere = firm = 0
    for _, found in there:
        anywhere |= found
    present, heaviest = 0.0, max(there)[1]
    for share, found in there:
        together = found & beside(anywhere ^ found) if found != anywhere else 0
        if not together and found == heaviest and least == LEAST_SHARE:
            together = found  # the most telling word may stand alone, like a surname
        present += share if together else share * SCATTERED_SHARE * (least == LEAST_SHARE)
        firm |= together
    if present < least:
        return None
    cost = max(0.0, MISSING * (1 - present))
    if beside(firm) & rare & ~anywhere:
        for before, after in pairwise(form):
            left, right = reach.get(before, 0) & firm, reach.get(after, 0) & firm
            if not (left and right) and (left << WIDTH | right >> WIDTH) & rare & ~anywhere:
                cost += REPLACED * (2 if is_number(after if left else before) else 1)
                break
    return Spot(firm, anywhere ^ firm, cost, False)


def _merge(one: Spot, other: Spot) -> Spot:
    """Two forms of one name: the cheaper sets the cost, and the other's words still belong to it."""
    if other.cost < one.cost:
        one, other = other, one
    firm = one.firm | other.firm if other.whole else one.firm
    return Spot(firm, (one.loose | other.loose | other.firm) & ~firm, one.cost, one.whole)


def _without_shadowed(spots: dict[str, Spot]) -> tuple[dict[str, Spot], int]:
    """Words inside a whole name seldom also name something else. Also returns the places of whole names."""
    named = shared = 0
    wholes = {spot.firm for spot in spots.values() if spot.whole}
    for firm in wholes:
        shared |= named & firm
        named |= firm
    kept = {}
    for name, spot in spots.items():
        firm, loose, cost, whole = spot
        if whole:
            nested = firm & shared == firm and any(firm & other == firm != other for other in wholes)
        elif (nested := firm & named == firm) and cost > FAINT:
            continue
        kept[name] = Spot(firm, loose, cost + NESTED, whole) if nested else spot
    return kept, named
