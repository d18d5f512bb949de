"""Extracting without a reader: the triples on the seq2seq beam, with their names tied to the text."""

import math
from collections import defaultdict
from collections.abc import Sequence

from fairseq_egd.extract.linking import Linker
from fairseq_egd.extract.reading import Claim, Entity
from fairseq_egd.extract.reading import Reading as Claims
from fairseq_egd.extract.results import Fact
from fairseq_egd.extract.seq2seq.beams import Reading, Translators
from fairseq_egd.extract.seq2seq.knowledge import Knowledge
from fairseq_egd.extract.seq2seq.negation import is_denied
from fairseq_egd.extract.seq2seq.passage import Passage
from fairseq_egd.extract.seq2seq.passages import passages
from fairseq_egd.extract.seq2seq.values import dates_and_numbers, name_runs, nearest_span
from fairseq_egd.kb.index import kind_of
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple, Triples, clean_text, names_of
from fairseq_egd.nn.reader import Settings
from fairseq_egd.text.mentions import Span, overlap


class Seq2SeqExtractor:
    def __init__(
        self, translators: Translators, knowledge: Knowledge, language: str, size: int, words: float
    ) -> None:
        """`size` is the length of the longer lists in training, and `words` that of the average text."""
        self._translators, self._knowledge = translators, knowledge
        self._language, self._size, self._words = language, size, words
        aliases: dict[str, dict[str, int]] = {}
        for name, phrases in knowledge.lexicon.aliases.items():
            for phrase in phrases:
                aliases.setdefault(phrase, {})[name] = 2  # grounding saw each in several texts
        self._linker = Linker(knowledge.kb, knowledge.lexicon, Settings(aliases=aliases), language)

    def extract(self, texts: Sequence[str]) -> list[list[Fact]]:
        """The readable triples that each text may state, in its order."""
        subwords = self._translators.subwords
        spans = [passages(text, subwords, self._language, self._size, self._words) for text in texts]
        parts = [
            clean_text(text[start:end])
            for text, some in zip(texts, spans, strict=True)
            for start, end in some
        ]
        beams, found = iter(self._translators.read(parts, all_of_them=True)), []
        for text, some in zip(texts, spans, strict=True):
            facts: dict[Triple, Fact] = {}
            subject = None
            for part in some:
                here = self._weighed(text, part, next(beams), subject)
                facts |= {f.triple: f for f in here if f.confidence > facts.get(f.triple, (0, 0))[1]}
                subject = max(here, key=lambda fact: fact.confidence).head_span if here else None
            found.append(sorted(facts.values(), key=lambda fact: fact.tail_span or fact.head_span or ()))
        return found

    def weigh(self, texts: Sequence[Labelled]) -> list[dict[Triple, float]]:
        """The chance of writing each of a text's facts, and of what else it would write of their names."""

        def in_order(one: Labelled) -> Triples:
            starts = {mention.entity: mention.start for mention in reversed(one.mentions)}
            return tuple(sorted(one.facts, key=lambda fact: starts.get(fact.tail, len(one.text))))

        plain = [clean_text(one.text) for one in texts]
        forced, weighed = self._translators.read_back(plain, list(map(in_order, texts))), []
        for one, given, beam in zip(texts, forced, self._translators.read(plain), strict=True):
            names, best = set(names_of(one.facts)), beam[0].chances if beam else {}
            free = {triple: chance for triple, chance in best.items() if names.issuperset(triple[::2])}
            weighed.append({t: max(free.get(t, 0), given.chances.get(t, 0)) for t in free | given.chances})
        return weighed

    def _weighed(self, text: str, part: Span, beam: list[Reading], subject: Span | None) -> list[Fact]:
        """A triple's confidence is the share of the beam's probability that gives it."""
        passage = Passage(text[slice(*part)], self._knowledge)
        weights = [math.exp((one.score - beam[0].score) * beam[0].length) for one in beam]
        shares, facts = defaultdict[Triple, float](float), dict[Triple, Fact]()
        for reading, weight in zip(beam, weights, strict=True):
            places = _places(list(reading.chances), passage)
            tied = (self._tied(triple, places, passage, text, part[0], subject) for triple in reading.chances)
            for triple, fact in {fact.triple: fact for fact in tied if fact}.items():
                facts.setdefault(triple, fact)
                shares[triple] += weight / sum(weights)
        return [fact._replace(confidence=min(1.0, shares[triple])) for triple, fact in facts.items()]

    def _tied(
        self,
        triple: Triple,
        places: dict[str, Span],
        passage: Passage,
        text: str,
        offset: int,
        subject: Span | None,
    ) -> Fact | None:
        head, tail = (span and (span[0] + offset, span[1] + offset) for span in map(places.get, triple[::2]))
        head, relation, knowledge = head or subject, triple.relation, self._knowledge
        implied = (
            not tail
            and knowledge.kb.is_closed_value(relation, triple.tail)
            and passage.cue(relation) is not None
        )
        if not head or not (tail or implied) or head == tail or relation not in knowledge.kb.usages:
            return None
        # An unnamed value, such as `no`, is one that a negation states.
        if tail and is_denied([places[name] for name in triple[::2] if name in places], passage.text):
            return None
        claim = Claim(0, (relation, triple.tail * implied), 1, 0.0, head, tail or head)
        entities = [Entity([head], 0.0), Entity([tail or head], 0.0)]
        (linked,) = self._linker.link(Claims(entities, [claim]), text)
        return Fact(linked.triple, 0.0, linked.head_span, linked.tail_span)


def _places(triples: list[Triple], passage: Passage) -> dict[str, Span]:
    """Where the text has each name of a list: whole, nearly, or as the one value of its kind that is left."""
    names = names_of(triples)
    found = {name: passage.own_mentions(name, names) for name in names}
    places = {name: max(some, key=lambda one: one.score)[:2] for name, some in found.items() if some}
    for name in (name for name in names if name not in places):
        taken = list(places.values())
        if kind_of(name) == "name":
            near = list(filter(None, [nearest_span(name, passage, taken)]))
        else:
            values = (value for value in dates_and_numbers(passage) if value.kind == kind_of(name))
            near = [value for value in values if not any(overlap(value, span) for span in taken)]
        places |= {name: near[0][:2]} if len(near) == 1 else {}
    # A new name is often copied only in part.
    for start, end, _, _ in name_runs(passage):
        inner = [name for name, span in places.items() if overlap(span, (start, end))]
        if len(inner) == 1 and kind_of(inner[0]) == "name":
            places[inner[0]] = min(start, places[inner[0]][0]), max(end, places[inner[0]][1])
    return places
