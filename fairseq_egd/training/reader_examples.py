"""What the reader learns from: labelled texts, varied, with hard examples among them, cut into windows."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean

import numpy as np

from fairseq_egd.extract.reading import token_span
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.reader import SAME, WIDEST, Label, Reader, Settings
from fairseq_egd.nn.reader_loss import Lesson
from fairseq_egd.pairing.augmentation import Variation, fullest_mentions, recased
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.hard_examples import HardExamples
from fairseq_egd.pairing.held_out import hidden_facts, hold_out
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.text.mentions import without_full_stop
from fairseq_egd.text.values import is_value, kind_of
from fairseq_egd.text.variants import STEM
from fairseq_egd.text.words import words_of

log = logging.getLogger(__name__)

DOUBT = 0.3  # the weight of a negative that the KB cannot vouch for
HARD = 0.25  # characters of hard examples for each of real text
MOST_USES = 3  # of one statement for hard examples, each time that the corpus is gone through
JOINED, HEADED, RECASED = 0.1, 0.06, 0.03  # of the texts
GROWTH = 1.4  # of the tokens, by joining and by hard examples
REDUNDANCY = 0.5  # a fact that n passages state is shown n to the power of 1 minus this times
SHORT = 400  # characters; texts are joined up to this length
SMALLEST_WINDOW = 96  # tokens
IMPLIED = 0.15  # a closed relation's value is a label of its own if this share of its texts never name it
INFLECTED = 0.2  # the share of mentions with another ending than the KB's, from which the language inflects
MEASURED, WHOLE = 500, 0.98  # a window holds this share of so many passages whole
ENOUGH_STATED = 20  # facts, from which the texts teach a relation by themselves
FEW_UNSTATED = 2  # facts; so few may be grounding's misses
MOST_JOINED = 3  # further texts


class ReaderCorpus:
    def __init__(self, data: Prepared) -> None:
        self.language = data.meta["source"]["language"]
        self.kb = Names.from_json(data.names_json()).index
        self.lexicon = Lexicon.from_json(data.lexicon_json())
        self.labeller = Labeller(self.kb, self.lexicon, self.language)
        if data.meta["version"] > 1:
            train, self.held = data.labelled("train"), data.labelled("valid")
        else:
            train, self.held = hold_out(self.labeller.label_corpus(data.grounded()), (), random.Random(0))
        given = list(map(self.labeller.label_pair, data.given()))
        known = {one.text for one in given}
        self.train = [one for one in train if one.text not in known] + given
        self.decided = data.decided()
        self.hidden = hidden_facts(self.train, self.held)

    def settings_for(self, reader: Reader) -> Settings:
        """The reader's settings for this corpus and KB."""
        sample = self.train[:: max(1, len(self.train) // MEASURED)]
        longest = np.quantile([len(reader.tokenizer.cut(one.text).tokens) for one in sample], WHOLE)
        aliases, inflected = self._aliases()
        return replace(
            reader.settings,
            labels=[SAME, *((relation, "") for relation in sorted(self.kb.usages)), *self._implied_values()],
            window=min(reader.encoder.shape.positions - 2, max(SMALLEST_WINDOW, int(longest))),
            aliases=aliases,
            inflected=inflected,
        )

    def _implied_values(self) -> list[Label]:
        stated, unnamed = Counter[Label](), Counter[Label]()
        for one in self.train:
            named = {mention.entity for mention in one.mentions}
            for _, relation, tail in one.facts:
                stated[relation, tail] += 1
                unnamed[relation, tail] += tail not in named
        closed = {relation for relation, usage in self.kb.usages.items() if usage.closed} | set(
            self.lexicon.flags
        )
        return sorted(
            label
            for label, n in unnamed.items()
            if n > max(2, IMPLIED * stated[label]) and label[0] in closed
        )

    def _aliases(self) -> tuple[dict[str, dict[str, int]], bool]:
        """How texts wrote names where they had no fuller form of them, and whether names inflect."""
        aliases: dict[str, Counter[str]] = defaultdict(Counter)
        total = inflected = 0
        for one in self.train:
            for name, written in fullest_mentions(one).items():
                if kind_of(name) == "name" and not is_value(name):
                    words, own = words_of(written), words_of(name)
                    total += 1
                    inflected += any(
                        word not in own and word[:STEM] in {w[:STEM] for w in own} for word in words
                    )
                    if words != own:
                        aliases[" ".join(words)][name] += 1
        return {words: dict(names) for words, names in aliases.items()}, inflected > INFLECTED * total

    @cached_property
    def unstated(self) -> dict[str, list[Triple]]:
        """The KB's facts that no passage states, for relations of which few, and under half, are."""
        stated, found = {fact for one in self.train for fact in one.facts} | self.hidden, defaultdict(list)
        counts = Counter(fact.relation for fact in stated)
        for fact in self.kb.facts:
            if counts[fact.relation] < ENOUGH_STATED and fact not in stated and fact.head != fact.tail:
                found[fact.relation].append(fact)
        return {
            relation: facts
            for relation, facts in found.items()
            if len(facts) > max(FEW_UNSTATED, counts[relation]) and relation not in self.lexicon.flags
        }

    @cached_property
    def balanced(self) -> list[Labelled]:
        """The passages, fewer of those whose facts many others state too, and more of the rest."""
        uses, rng = Counter(fact for one in self.train for fact in one.facts), random.Random(0)
        weights = [
            min(uses[fact] for fact in one.facts) ** -REDUNDANCY if one.facts else 0.0 for one in self.train
        ]
        mean = fmean([weight for weight in weights if weight] or [1.0])
        return [
            one
            for one, weight in zip(self.train, weights, strict=True)
            for _ in range(int((weight or mean) / mean + rng.random()))
        ] or self.train

    def varied(self, drawn: Sequence[Labelled], swap_rate: float, rng: random.Random) -> list[Labelled]:
        texts = []
        for one in drawn:
            if rng.random() < JOINED and not one.judged:
                for other in rng.choices(self.train, k=rng.randint(1, MOST_JOINED)):
                    one = self._variation.joined(one, other) if len(one.text + other.text) <= SHORT else one
            texts.append(self._variation.renamed(one, rng) if rng.random() < swap_rate else one)
        room = HARD * sum(len(one.text) for one in drawn)
        for _ in range(MOST_USES * self.hard.statements * len(drawn) // len(self.train)):
            if room <= 0:
                break
            texts.append(self.hard.make(rng))
            room -= len(texts[-1].text)
        for at, one in enumerate(texts):
            if rng.random() < HEADED:
                texts[at] = self._variation.headed(one, rng.choice(self.train), rng)
        return [recased(one, rng) if rng.random() < RECASED else one for one in texts]

    def lessons(
        self, reader: Reader, one: Labelled, rewards: Mapping[Triple, float] | None = None, trust: float = 1.0
    ) -> Iterator[Lesson]:
        """One for each window. A fact is taught in those that mention both of its ends."""
        numbers = reader.label_numbers
        weights = rewards or dict.fromkeys(one.facts, 1.0)
        for window in reader.tokenizer.cut(one.text).windows(reader.settings.window):
            entities: dict[str, int] = {}
            mentions = [
                (*span, entities.setdefault(mention.entity, len(entities)))
                for mention in one.mentions
                if (span := token_span(window, without_full_stop(mention, one.text)))
                and span[1] - span[0] < WIDEST
            ]
            cells = {}
            for triple in (*weights, *one.judged):
                head, relation, tail = triple
                if head in entities and tail in entities and head != tail and (relation, "") in numbers:
                    cells[triple] = entities[head], entities[tail], numbers[relation, ""]
                elif head in entities and (relation, tail) in numbers:
                    cells[triple] = entities[head], entities[head], numbers[relation, tail]
            stated = {cells[triple]: weight for triple, weight in weights.items() if triple in cells}
            if one.judged:
                yield Lesson(one.text, window, mentions, stated, judged=list(cells.values()))
                continue
            vouched = [
                [numbers[relation, ""] for relation in self.kb.entities.get(name, ())] for name in entities
            ]
            lesson = Lesson(one.text, window, mentions, stated, vouched)
            yield lesson if one.complete else lesson._replace(doubt=DOUBT, trust=trust)

    @cached_property
    def _variation(self) -> Variation:
        return Variation(self.train, self.kb)

    @cached_property
    def hard(self) -> HardExamples:
        return HardExamples(self.train, self._variation, self.lexicon, self.language)
