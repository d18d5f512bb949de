"""Learning from a sample of the texts, then grounding all of them."""

import logging
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.forms import forms_of, learn_months, uses_decimal_comma
from fairseq_egd.pairing.grounding.graph import Graph
from fairseq_egd.pairing.grounding.lexicon import WORDS_RELATION, Lexicon
from fairseq_egd.pairing.grounding.masks import MOST_WORDS, PLACE, packable, run_of
from fairseq_egd.pairing.grounding.model import Evidence, Model, Reading, Wording
from fairseq_egd.pairing.grounding.spotting import Spotter, places_of
from fairseq_egd.pairing.grounding.variants import find_variants
from fairseq_egd.pairing.grounding.wording import Rates, evidence_of, free_words, label_rates, learn_rates
from fairseq_egd.pairing.grounding.words import Words, words_of

logger = logging.getLogger(__name__)

ROUNDS = 2
SAMPLE = 6000
ABSENT = 1.0


class Alignment(NamedTuple):
    triples: Triples  # in the text's order
    confidences: tuple[float, ...]  # one a triple, 0-1
    explained: float  # the share of the text's content that the triples account for


class Grounding(NamedTuple):
    alignments: list[Alignment]  # one a text
    lexicon: Lexicon


def ground(
    texts: Sequence[str],
    lists: Sequence[Triples],
    flat: Sequence[Triple] = (),
    evidence: Evidence | None = None,
) -> Grounding:
    """Find the readable triples that each text states, from the two corpora alone."""
    documents = {text: words_of(text) for text in texts}
    lexicon = Lexicon(decimal_comma=uses_decimal_comma(documents))
    grounder = Grounder(set(documents.values()), Graph(lists, flat), lexicon, evidence or Evidence())
    grounder.learn()
    alignments = {words: grounder.align(words) for words in dict.fromkeys(documents.values())}
    return Grounding([alignments[documents[text]] for text in texts], lexicon)


class Grounder:
    def __init__(self, documents: set[Words], graph: Graph, lexicon: Lexicon, evidence: Evidence) -> None:
        self._graph, self._lexicon, self._evidence = graph, lexicon, evidence
        self._texts = len(documents)
        self._counts = Counter(chain.from_iterable(documents))
        lexicon.months = learn_months(graph.names, documents)
        forms = [(name, form) for name in graph.names for form in forms_of(name, lexicon.months, True)]
        labels = {relation: words_of(relation) for relation in graph.relations}
        kb_words = {
            *chain.from_iterable(form.words for _, form in forms),
            *chain.from_iterable(labels.values()),
        }
        variants = find_variants(self._counts, kb_words) if evidence.variants else {}
        rarity = {
            word: math.log(1.5 + self._texts / (self._counts[word] + 1 + self._texts / 1000))
            for word in kb_words
        }
        self._spotter = Spotter(forms, rarity, variants)
        self._labels = label_rates(labels, variants)
        ordered = sorted(documents, key=lambda words: (zlib.crc32(" ".join(words).encode()), words))
        self._sample = {
            words: self._read(words) for words in (words[:MOST_WORDS] for words in ordered[:SAMPLE])
        }

    def learn(self) -> None:
        free: Counter[str] = Counter()
        for words, _, spots in self._sample.values():
            named = 0
            for spot in spots.values():
                named |= spot.firm if spot.whole else 0
            free.update(word for word, place in zip(words, PLACE, strict=False) if not place & named)
        self._model = self._estimate(free, self._labels)
        for _ in range(ROUNDS):
            covers = [self._cover(reading) for reading in self._sample.values()]
            free = Counter(word for cover in covers for word, _ in free_words(cover))
            rates = learn_rates(covers, self._graph, self._labels) if self._evidence.wording else self._labels
            self._model = self._estimate(free, rates)
            known = set(self._graph.lists)
            sets = [
                tuple(sorted(o.fact for o in cover.assembled)) for cover in covers if len(cover.assembled) > 2
            ]
            share = sum(facts in known for facts in sets) / (len(sets) + 1)
            logger.debug("share %s", share)
            self._model.list_trust = min(1, max(0, (share - 0.15) / 0.3)) * self._evidence.whole_lists

    def _estimate(self, free: Counter[str], rates: Rates) -> Model:
        size = len(self._sample) + 1
        background = {word: (free[word] + 0.5) / size for word in self._counts}
        self._lexicon.wordings = {
            relation: evidence_of(words, background) for relation, words in rates.items()
        }
        wordings = {
            relation: Wording(
                {word: run_of(value) for word, value in nats.items()},
                ABSENT * sum(rates[relation][word] for word in nats),
            )
            for relation, nats in self._lexicon.wordings.items()
        }
        self._lexicon.fillers = {
            word: round(max(0.0, math.log(0.08 / rate) / math.log(8)), 2)
            for word, rate in background.items()
            if rate > 0.01 and free[word] > 2
        }
        return Model({word: packable(math.log1p(1 / rate)) for word, rate in background.items()}, wordings)

    def align(self, words: Words) -> Alignment:
        found: dict[Triple, float] = {}
        content = missed = 0.0
        for start in range(0, len(words), MOST_WORDS):
            piece = words[start : start + MOST_WORDS]
            cover = self._cover(self._sample.get(piece) or self._read(piece))
            chosen = sorted(cover.chosen, key=lambda o: (m := cover.ends[o.tail].mask or o.mask) & -m)
            facts = [self._graph.facts[option.fact] for option in chosen]
            found.update(zip(facts, cover.confidences(chosen), strict=True))
            wordings = [self._lexicon.wordings[fact.relation] for fact in facts]
            content += sum(map(self._lexicon.content, piece))
            missed += sum(
                self._lexicon.content(word)
                for word, _ in free_words(cover)
                if all(w.get(word, 0) < WORDS_RELATION for w in wordings)
            )
        explained = 1 - missed / content if found and content else 0.0
        return Alignment(tuple(found), tuple(found.values()), round(explained, 3))

    def _read(self, words: Words) -> Reading:
        places = places_of(words)
        return Reading(words, places, self._spotter.spot(words, places))

    def _cover(self, reading: Reading) -> Cover:
        return Cover(reading, self._graph, self._model, self._evidence)
