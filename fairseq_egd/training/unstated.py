"""Examples of the relations that the KB has and the texts hardly state, made by wording their facts."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fairseq_egd.describe.aggregation import sentence_for
from fairseq_egd.describe.name_phrases import phrase_from_name
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.clauses import clauses_of
from fairseq_egd.text.dictionary import inflected, verb_of_agent
from fairseq_egd.text.mentions import without_qualifier
from fairseq_egd.text.values import is_value
from fairseq_egd.training.reader_examples import SHORT, ReaderCorpus

BY_ANALOGY = 0.6  # of the examples, where the corpus has a pattern for them; the others are phrases
SAME_HEAD = 0.5  # of the analogies, where a pattern has the fact's own head


class _Pattern(NamedTuple):
    """A real text that states a fact by its relation's own name, as in `whose leader is`."""

    text: Labelled
    fact: Triple
    form: str  # a key of `_forms`


class Wordings:
    def __init__(self, corpus: ReaderCorpus, style: Style) -> None:
        self.corpus, self.style, self.facts = corpus, style, corpus.unstated
        self._patterns: dict[tuple, list[_Pattern]] = defaultdict(list)
        for one in corpus.train if self.facts else ():
            for pattern in _patterns_in(one):
                for head in None, pattern.fact.head:
                    self._patterns[pattern.form, is_value(pattern.fact.tail), head].append(pattern)

    def examples(self, count: int, rng: random.Random) -> list[Labelled]:
        weights = [len(some) ** 0.5 for some in self.facts.values()]
        drawn = rng.choices(list(self.facts.values()), weights, k=count) if weights else ()
        return [one for facts in drawn if (one := self._example(rng.choice(facts), rng))]

    def _example(self, fact: Triple, rng: random.Random) -> Labelled | None:
        forms = _forms(fact.relation, is_value(fact.tail))
        own, others = (
            [some for form in forms if (some := self._patterns.get((form, is_value(fact.tail), head)))]
            for head in (fact.head, None)
        )
        if others and rng.random() < BY_ANALOGY:
            return _by_analogy(
                rng.choice(rng.choice(own if own and rng.random() < SAME_HEAD else others)), fact
            )
        if not self.style.english:
            return None
        phrases = [phrase_from_name(fact.relation, fact.tail)]
        if "VBN" in forms:
            phrases += [f"{{head}} {be} {forms['VBN']} by {{tail}}" for be in ("is", "was")]
            phrases += [f"{{tail}} {forms[tag]} {{head}}" for tag in ("VBZ", "VBN")]
        said = sentence_for(fact, rng.choice(phrases), self.style)._replace(complete=True)
        clause = next(clauses_of(said), None)
        return self.corpus.hard.make(rng, clause) if clause else said


@cache
def _forms(relation: str, of_a_value: bool) -> dict[str, str]:
    """A name that is a noun, and the verb of one who does something: `manager`, `managed`, `manages`."""
    verb = None if of_a_value else verb_of_agent(relation)
    if verb:
        return {"NN": relation} | {tag: inflected(verb, tag) for tag in ("VBN", "VBZ")}
    return {"NN": relation} if phrase_from_name(relation, "X").startswith(("The ", "{head}'s")) else {}


def _patterns_in(one: Labelled) -> Iterator[_Pattern]:
    if len(one.text) > SHORT:
        return
    between = " | ".join(part for part in one.parts() if isinstance(part, str)).lower()
    uses = Counter(name for fact in one.facts for name in fact) + Counter(m.entity for m in one.mentions)
    for fact in one.facts:
        if uses[fact.relation] == 1 and uses[fact.tail] == 2:  # the tail has one fact and one mention
            for form, words in _forms(fact.relation, is_value(fact.tail)).items():
                if words in between and len(_whole(words).findall(between)) == 1:
                    yield _Pattern(one, fact, form)


def _by_analogy(pattern: _Pattern, fact: Triple) -> Labelled:
    """The same text with the other relation's word and value. Its head and its other facts stay."""
    one, old, form = pattern
    before, after = (_forms(triple.relation, is_value(triple.tail))[form] for triple in (old, fact))
    tail = Named(without_qualifier(fact.tail), f"\0{fact.tail}")

    def changed(part: Part) -> Part:
        if isinstance(part, str):
            return _whole(before).sub(lambda found: after.capitalize() if found[0].istitle() else after, part)
        return tail if part.entity == old.tail else part

    new = Triple(old.head, fact.relation, tail.entity)
    one = one._replace(facts=tuple(new if triple == old else triple for triple in one.facts))
    return one.reworded(map(changed, one.parts()))


@cache
def _whole(words: str) -> re.Pattern:
    return re.compile(rf"\b{re.escape(words)}\b", re.IGNORECASE)
