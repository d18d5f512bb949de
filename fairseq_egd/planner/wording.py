"""Learning which phrases say which items, from acts and texts without alignments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from fairseq_egd.planner.trees import Act, Item
from fairseq_egd.planner.words import is_placeholder

LONGEST_PHRASE = 12  # words
LONGEST_PARAPHRASE = 4
PRECISION = 0.8  # in this share of its texts, a paraphrase is all there is to say its item
CHANCE = 0.3  # and luck would give no more than this many such phrases, if there were one a text
NEGATIONS = {"not", "non", "n't"}
FUNCTION_WORDS = set(
    """a an the this that these those which who where it its they their there i we you your is are am was be
    been 's has have had can will would do does and or but if as than so also very of in on at by for from
    to with near about around along""".split()  # noqa: SIM905
)
UNSAID = 0.1  # a usual item that fewer of its texts say than this is one that writers leave out

Words = Sequence[str]


class Mention(NamedTuple):
    start: int
    end: int
    item: Item


class SlotErrors(NamedTuple):
    missing: int
    extra: int
    repeated: int
    wanted: int


@lru_cache(maxsize=1 << 16)
def key(text: str) -> str:
    """Letters and digits only, so that "City centre", "city-centre" and "citycentre" are one phrase."""
    return "".join(filter(str.isalnum, text.lower()))


class Wordings:
    def __init__(self, phrases: Mapping[str, Sequence[Item]], silent: Iterable[Item] = ()) -> None:
        self.phrases = {phrase: list(items) for phrase, items in phrases.items()}
        self.silent = frozenset(silent)  # items that most acts have and texts leave unsaid

    @classmethod
    def learn(cls, pairs: Sequence[tuple[Act, Words]]) -> "Wordings":
        """Start from the values as written, then match what is still unsaid with the words left over."""
        wordings = cls({})
        acts_with = Counter(item for act, _ in pairs for item in dict.fromkeys(act))
        for item in acts_with:
            for ending in ("", "s", "ly"):
                wordings.phrases.setdefault(key(item.value) + ending, []).append(item)
        while found := wordings._paraphrases(pairs, acts_with):
            wordings.phrases.update({phrase: [item] for phrase, item in found.items()})
        said = Counter(item for act, words in pairs for item in {m.item for m in wordings.find(act, words)})
        usual = (item for item, count in acts_with.items() if count > len(pairs) / 2)
        return cls(wordings.phrases, (item for item in usual if said[item] < acts_with[item] * UNSAID))

    def wanted(self, act: Act) -> Act:
        return tuple(item for item in act if item not in self.silent)

    def find(self, act: Act, words: Words) -> list[Mention]:
        """Mentions from the left, longest first. An ambiguous phrase goes to an item that the act awaits."""
        awaited, mentions, start = Counter(act), [], 0
        while start < len(words):
            options = [
                Mention(start, end, item)
                for end, phrase in phrases_from(words, start, LONGEST_PHRASE)
                for item in self.phrases.get(phrase, ())
            ]
            if options:
                best = max(options, key=lambda m: (m.end, awaited[m.item] > 0, m.item in awaited))
                awaited[best.item] -= 1
                mentions.append(best)
            start = best.end if options else start + 1
        return mentions

    def is_ambiguous(self, act: Act, words: Words) -> bool:
        """Whether a phrase of the text, such as "high", could say more than one item of the act."""
        phrases = (key("".join(words[start:end])) for start, end, _ in self.find(act, words))
        return any(len(set(self.phrases[phrase]) & set(act)) > 1 for phrase in phrases)

    def errors(self, act: Act, words: Words) -> SlotErrors:
        wanted = Counter(self.wanted(act))
        said = Counter(mention.item for mention in self.find(act, words) if mention.item not in self.silent)
        surplus = said - wanted
        repeated = sum(count for item, count in surplus.items() if item in wanted)
        return SlotErrors((wanted - said).total(), surplus.total() - repeated, repeated, wanted.total())

    def _paraphrases(self, pairs: Sequence[tuple[Act, Words]], acts_with: Counter[Item]) -> dict[str, Item]:
        """For each slot, the free phrase that best explains one of its unsaid items."""
        texts_with: Counter[str] = Counter()
        explains: defaultdict[str, Counter[Item]] = defaultdict(Counter)
        sizes: dict[str, int] = {}
        for act, words in pairs:
            mentions = self.find(act, words)
            said = {mention.item for mention in mentions}
            # Every phrase comes with an item that most acts have, so such an item cannot be told by company.
            unsaid = [
                item for item in dict.fromkeys(act) if item not in said and acts_with[item] <= len(pairs) / 2
            ]
            free = dict(_free_phrases(words, mentions))
            sizes.update(free)
            texts_with.update(free.keys())
            for phrase in free if unsaid else ():
                explains[phrase].update(unsaid)
        ranked = defaultdict(list)
        for phrase, items in explains.items():
            ((item, count),) = items.most_common(1)
            by_chance = (acts_with[item] / len(pairs)) ** count * len(pairs)
            if (
                count >= PRECISION * texts_with[phrase]
                and by_chance <= CHANCE
                and not is_placeholder(item.value)
            ):
                ranked[item.slot].append((count * sizes[phrase] ** 2, phrase, item))
        # One a slot a round: once "not kid friendly" is taken, "kid friendly" tells what it means.
        return {phrase: item for _, phrase, item in sorted(map(max, ranked.values()))}


def phrases_from(words: Words, start: int, longest: int) -> Iterator[tuple[int, str]]:
    """The end and key of each phrase that starts here, and neither starts nor ends in punctuation."""
    phrase = ""
    for end in range(start, min(start + longest, len(words))):
        phrase += (letters := key(words[end]))
        if not phrase:
            return
        if letters:
            yield end + 1, phrase


def _free_phrases(words: Words, mentions: Sequence[Mention]) -> Iterator[tuple[str, int]]:
    """Phrases outside the mentions that start and end in content words, and how many of those they have."""
    taken = {at for start, end, _ in mentions for at in range(start, end)}
    taken.update(at for at, word in enumerate(words) if not key(word))
    content = [word.lower() not in FUNCTION_WORDS and not is_placeholder(word) for word in words]
    for start in range(len(words)):
        for end, phrase in phrases_from(words, start, LONGEST_PARAPHRASE) if content[start] else ():
            if not taken.isdisjoint(range(start, end)):
                break
            if content[end - 1] and words[end - 1].lower() not in NEGATIONS:
                yield phrase, sum(content[start:end])
