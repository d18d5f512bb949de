"""Learning from a sample of the texts, then grounding all of them."""

import gc
import logging
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.pairing.grounding.alignment import Alignment, align, joined
from fairseq_egd.pairing.grounding.cover import Cover, choose
from fairseq_egd.pairing.grounding.learning import Learner
from fairseq_egd.pairing.grounding.lexicon import Lexicon
from fairseq_egd.pairing.grounding.lists import ListedKB
from fairseq_egd.pairing.grounding.masks import MOST_WORDS
from fairseq_egd.pairing.grounding.model import Evidence
from fairseq_egd.pairing.grounding.options import Options
from fairseq_egd.pairing.grounding.spotting import Spotter
from fairseq_egd.pairing.grounding.variants import find_variants
from fairseq_egd.pairing.grounding.wording import label_rates
from fairseq_egd.text.name_forms import forms_of, learn_months, uses_decimal_comma
from fairseq_egd.text.words import Words, words_of

logger = logging.getLogger(__name__)

LEAST_SAMPLE, MOST_SAMPLE = 6000, 15_000  # texts to learn from
PROGRESS_EVERY = 50_000
SAMPLED_SHARE = 6  # one text in this many


class Grounding(NamedTuple):
    alignments: list[Alignment]  # one a text
    lexicon: Lexicon


def ground(
    texts: Sequence[str],
    lists: Sequence[Triples],
    flat: Sequence[Triple] = (),
    evidence: Evidence | None = None,
) -> Grounding:
    """Find the readable triples that each text states, from the two corpora alone, in any order."""
    with _collector_paused():
        documents = [words_of(text) for text in texts]
        distinct = dict.fromkeys(documents)
        lexicon = Lexicon(decimal_comma=uses_decimal_comma(texts))
        grounder = Grounder(distinct, ListedKB(lists, flat), lexicon, evidence or Evidence())
        alignments = {}
        for done, words in enumerate(distinct, 1):
            alignments[words] = grounder.align(words)
            if done % PROGRESS_EVERY == 0:
                logger.info("grounded %d of %d distinct texts", done, len(distinct))
        del grounder  # before the collector wakes and walks through it
        return Grounding([alignments[words] for words in documents], lexicon)


class Grounder:
    def __init__(
        self, documents: Collection[Words], kb: ListedKB, lexicon: Lexicon, evidence: Evidence
    ) -> None:
        self._kb, self._lexicon, self._evidence = kb, lexicon, evidence
        counts = Counter(chain.from_iterable(documents))
        names = sorted(kb.tails.keys() | kb.facts_about.keys())
        lexicon.months = learn_months(names, documents)
        forms = {name: forms_of(name, lexicon.months, lexicon.decimal_comma) for name in names}
        labels = {relation: words_of(relation) for relation in kb.relations}
        kb_words = {word for written in forms.values() for form in written for word in form.words}
        kb_words.update(*labels.values())
        variants = find_variants(counts, kb_words) if evidence.variants else {}
        self._spotter = Spotter(forms, counts, len(documents), variants)
        self._sample = {words: self._spotter.read(words) for words in _sample_of(documents)}
        learner = Learner(list(self._sample.values()), kb, lexicon, evidence)
        self._model = learner.learn(label_rates(labels, variants), counts)

    def align(self, words: Words) -> Alignment:
        if len(words) > MOST_WORDS:
            pieces = _pieces(words)
            return joined([self.align(piece) for piece in pieces], [len(piece) for piece in pieces])
        return align(self.cover(words), self._lexicon, self._evidence.pronouns)

    def cover(self, words: Words) -> Cover:
        options = Options(self._sample.get(words) or self._spotter.read(words), self._kb, self._model)
        return choose(options, self._evidence.companions)


def _sample_of(documents: Collection[Words]) -> list[Words]:
    """Chosen by content, so that the order of the corpus plays no part."""
    pieces = {piece for words in documents for piece in _pieces(words)}
    ordered = sorted(pieces, key=lambda words: (zlib.crc32(" ".join(words).encode()), words))
    return ordered[: min(MOST_SAMPLE, max(LEAST_SAMPLE, len(ordered) // SAMPLED_SHARE))]


def _pieces(words: Words) -> list[Words]:
    """A long text in pieces that overlap by half, so that no cut parts a head from a tail near it."""
    step = MOST_WORDS // 2
    return [words[start : start + MOST_WORDS] for start in range(0, max(1, len(words) - step), step)]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Grounding keeps millions of small objects without cycles, which the collector would walk in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
