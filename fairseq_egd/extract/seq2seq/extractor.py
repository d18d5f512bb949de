"""Extracting without a reader: the triples on the seq2seq beam, with their names tied to the text."""

import math
from collections import defaultdict
from collections.abc import Sequence

from fairseq_egd.extract.linking import Linker
from fairseq_egd.extract.reading import Claim, Entity
from fairseq_egd.extract.reading import Reading as Claims
from fairseq_egd.extract.results import Fact
from fairseq_egd.extract.seq2seq.beams import BeamReader, Reading
from fairseq_egd.extract.seq2seq.mentions import places_of
from fairseq_egd.extract.seq2seq.negation import is_denied
from fairseq_egd.extract.seq2seq.passages import passages
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, in_tail_order
from fairseq_egd.kb.triples import Triple, clean_text, names_of
from fairseq_egd.nn.reader import Settings
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.mentions import Span


class Seq2SeqExtractor:
    def __init__(
        self, beam_reader: BeamReader, kb: KBIndex, lexicon: Lexicon, language: str, size: int, words: float
    ) -> None:
        """`size` is the length of the longer lists in training, and `words` that of the average text."""
        self._beam_reader, self._kb, self._lexicon = beam_reader, kb, lexicon
        self._language, self._size, self._words = language, size, words
        aliases: dict[str, dict[str, int]] = {}
        for name, phrases in lexicon.aliases.items():
            for phrase in phrases:
                aliases.setdefault(phrase, {})[name] = 2  # grounding saw each in several texts
        self._linker = Linker(kb, lexicon, Settings(aliases=aliases), language)

    def extract(self, texts: Sequence[str], least: float = 0.0) -> list[list[Fact]]:
        """The readable triples that each text may state with the `least` confidence, in its order."""
        subwords = self._beam_reader.subwords
        spans = [passages(text, subwords, self._language, self._size, self._words) for text in texts]
        parts = [
            clean_text(text[start:end])
            for text, some in zip(texts, spans, strict=True)
            for start, end in some
        ]
        beams, found = iter(self._beam_reader.read(parts, all_of_them=True)), []
        for text, some in zip(texts, spans, strict=True):
            facts: dict[Triple, Fact] = {}
            subject = None
            for part in some:
                here = self._weighed(text, part, next(beams), subject)
                facts |= {f.triple: f for f in here if f.confidence > facts.get(f.triple, (0, 0))[1]}
                subject = max(here, key=lambda fact: fact.confidence).head_span if here else None
            sure = (fact for fact in facts.values() if fact.confidence >= least)
            found.append(sorted(sure, key=lambda fact: fact.tail_span or fact.head_span or ()))
        return found

    def weigh(self, texts: Sequence[Labelled]) -> list[dict[Triple, float]]:
        """The chance of writing each of a text's facts, and of what else it would write of their names."""
        lists = [in_tail_order(one.facts, one.starts()) for one in texts]
        plain = [clean_text(one.text) for one in texts]
        forced, weighed = self._beam_reader.read_back(plain, lists), []
        for one, given, beam in zip(texts, forced, self._beam_reader.read(plain), strict=True):
            names, best = set(names_of(one.facts)), beam[0].chances if beam else {}
            free = {triple: chance for triple, chance in best.items() if names.issuperset(triple[::2])}
            weighed.append({t: max(free.get(t, 0), given.chances.get(t, 0)) for t in free | given.chances})
        return weighed

    def extract_and_weigh(
        self, texts: Sequence[Labelled], least: float
    ) -> tuple[list[list[Fact]], list[dict[Triple, float]]]:
        return self.extract([one.text for one in texts], least), self.weigh(texts)

    def _weighed(self, text: str, part: Span, beam: list[Reading], subject: Span | None) -> list[Fact]:
        """A triple's confidence is the share of the beam's probability that gives it."""
        passage = text[slice(*part)]
        weights = [math.exp((one.score - beam[0].score) * beam[0].length) for one in beam]
        shares, facts = defaultdict[Triple, float](float), dict[Triple, Fact]()
        for reading, weight in zip(beam, weights, strict=True):
            places = places_of(names_of(reading.chances), passage, self._lexicon, self._language)
            tied = (self._tied(triple, places, passage, text, part[0], subject) for triple in reading.chances)
            for triple, fact in {fact.triple: fact for fact in tied if fact}.items():
                facts.setdefault(triple, fact)
                shares[triple] += weight / sum(weights)
        return [fact._replace(confidence=min(1.0, shares[triple])) for triple, fact in facts.items()]

    def _tied(
        self,
        triple: Triple,
        places: dict[str, Span],
        passage: str,
        text: str,
        offset: int,
        subject: Span | None,
    ) -> Fact | None:
        head, tail = (span and (span[0] + offset, span[1] + offset) for span in map(places.get, triple[::2]))
        head, relation = head or subject, triple.relation
        implied = (
            not tail
            and self._kb.is_closed_value(relation, triple.tail)
            and self._lexicon.wording(relation, passage) > 0
        )
        if not head or not (tail or implied) or head == tail or relation not in self._kb.usages:
            return None
        # An unnamed value, such as `no`, is one that a negation states.
        if tail and is_denied([places[name] for name in triple[::2] if name in places], passage):
            return None
        claim = Claim(0, (relation, triple.tail * implied), 1, 0.0, head, tail or head)
        entities = [Entity([head], 0.0), Entity([tail or head], 0.0)]
        (linked,) = self._linker.link(Claims(entities, [claim]), text)
        return Fact(linked.triple, 0.0, linked.head_span, linked.tail_span)
