"""A phrase for every relation: the user's, else one from the texts, else one from its name."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from fairseq_egd.describe.aggregation import sentence_for, sentences_for
from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.excess import nouns_of_kind
from fairseq_egd.describe.joining import joined
from fairseq_egd.describe.name_phrases import NO, NOTHING, YES, neutral_phrase, noun_of, phrase_from_name
from fairseq_egd.describe.style import TYPICAL, Style
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple, names_of
from fairseq_egd.kb.vocabularies import IS_A, WAS_A
from fairseq_egd.text.english import FUNCTION_WORDS
from fairseq_egd.text.units import unit_at
from fairseq_egd.text.values import as_amount, is_value
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import name_words, words_of

TRIALS = 3  # sentences that are read for each phrase, of which most must pass
VALUE_SIGN = " = "  # in a key, before the one value that a phrase is for
_PASSIVE = re.compile(r"\{head\} (?:is|was) (\w+ed) (?:by|in|at|on) \{tail\}")


class Phrasebook:
    def __init__(self, style: Style, kb: KBIndex, checker: Checker | None, given: Mapping[str, str]) -> None:
        self._style, self._kb, self._checker, self._given = style, kb, checker, given
        self._confirmed: dict[str, str | None] = {}

    def given(self, triple: Triple) -> str | None:
        for_value = self._given.get(f"{triple.relation}{VALUE_SIGN}{triple.tail.lower()}")
        return for_value or self._given.get(triple.relation)

    def phrase(self, triple: Triple, foreign: bool = False) -> str:
        """The texts' wording may be false of a `foreign` subject."""
        if given := self.given(triple):
            return given
        if self._style.gives_adjective(triple):
            return "{head} is {tail}"
        self.confirm([triple])
        learned, named = self._learned(triple), self._from_name(triple)
        if learned and (not foreign or _is_portable(learned, triple)):
            return learned
        # The reader cannot confirm `is in` for a county, as texts say the same of a state.
        placed = not foreign and self._style.gives_place(triple) and not named.startswith("{head}")
        return "{head} is in {tail}" if placed else named

    def said_in(self, one: Labelled, triples: Sequence[Triple]) -> set[Triple]:
        """Those whose phrases, joined or apart, are whole sentences of the text. That needs no reader."""
        phrases = {triple: self.given(triple) or self._from_name(triple) for triple in triples}
        written = self._style.written_apart(names_of(one.facts))
        apart = (sentence_for(triple, phrase, self._style) for triple, phrase in phrases.items())
        listed = list(sentences_for(phrases, self._style, written, {}))
        return {
            triple
            for said in (*joined(listed, self._style), *listed, *apart)
            if re.search(rf"(?:^|[.!?]\s+){re.escape(said.text)}(?:\s|$)", one.text)
            for triple in said.facts
        }

    def table(self) -> dict[str, str]:
        """For each of the KB's relations, or each value of one that is a yes or a no."""
        rows = {}
        for relation, usage in sorted(self._kb.usages.items()):
            flag = all(tail.lower() in YES + NO for tail in usage.tails)
            for tail in sorted(usage.tails) if flag else usage.typical[:1]:
                rows[relation + f"{VALUE_SIGN}{tail.lower()}" * flag] = Triple("", relation, tail)
        self.confirm(rows.values())
        return {key: self.phrase(triple) for key, triple in rows.items()} | dict(self._given)

    def _from_name(self, triple: Triple) -> str:
        _, relation, tail = triple
        if relation in (IS_A, WAS_A):
            return f"{{head}} {relation} {{tail}}" if self._style.english else "{head}: {tail}"
        return phrase_from_name(relation, tail) if self._style.english else neutral_phrase(relation)

    def _learned(self, triple: Triple) -> str | None:
        """It suits only a value of the kind that the texts had."""
        if not (phrase := self._confirmed.get(triple.relation)) or triple.tail.lower() in NOTHING:
            return None
        if (
            triple.head not in self._kb.entities
            and self._style.english
            and nouns_of_kind(re.sub(r"\{\w+\}", "□", phrase), name_words(triple.relation))
        ):
            return None
        amount, usage = as_amount(triple.tail), self._kb.usage(triple.relation)
        if triple.head not in self._kb.entities and not self._is_typical(phrase, triple.relation):
            return None
        if " a {tail}" in phrase and not noun_of(triple.tail).islower() and triple.tail not in usage.tails:
            return None
        has_unit = unit_at(phrase, phrase.index("{tail}") + len("{tail}"), self._style.language)
        if has_unit and (not amount or amount.unit or any(known.unit for known in usage.amounts)):
            return None
        return phrase if is_value(triple.tail) in map(is_value, usage.typical) else None

    def _is_typical(self, phrase: str, relation: str) -> bool:
        """`was held in` may be the commonest phrase for a city, and yet be said of few of its subjects."""
        shares, own = self._style.leads.get(relation, {}), name_words(relation)
        words = set(words_of(phrase.partition("{tail}")[0].replace("{head}", " "))) - FUNCTION_WORDS
        return all(
            shares.get(word, 0) >= TYPICAL or any(resembles(word, one) for one in own) for word in words
        )

    def confirm(self, triples: Iterable[Triple]) -> None:
        """Keep the first of the texts' phrases that the extractor reads as the relation, and no more."""
        relations = {triple.relation for triple in triples if not self.given(triple)}
        waiting = {r: self._style.phrases.get(r, []) for r in sorted(relations) if r not in self._confirmed}
        self._confirmed |= dict.fromkeys(waiting)
        while self._checker and (waiting := {relation: some for relation, some in waiting.items() if some}):
            trials = {relation: list(self._trials(relation, some[0])) for relation, some in waiting.items()}
            verdicts = iter(self._checker.judge([one for some in trials.values() for one in some]))
            for relation, some in trials.items():
                if 2 * sum(next(verdicts).passed for _ in some) > len(some):
                    self._confirmed[relation], waiting[relation] = waiting[relation][0], []
                waiting[relation] = waiting[relation][1:]

    def _trials(self, relation: str, phrase: str) -> Iterator[Labelled]:
        """Heads and tails are mixed, so that the extractor cannot go by a fact that it remembers."""
        usage = self._kb.usage(relation)
        tails = usage.typical[::-1] * TRIALS
        for head, tail in zip(islice([*islice(usage.heads, TRIALS)] * TRIALS, TRIALS), tails, strict=False):
            yield sentence_for(Triple(head, relation, tail), phrase, self._style)


def _is_portable(phrase: str, triple: Triple) -> bool:
    """Whether it is true of any subject: `is a`, or no more than the relation's name as a verb."""
    if verb := _PASSIVE.fullmatch(phrase):
        return any(resembles(verb[1], word) for word in name_words(triple.relation))
    return phrase == "{head} is a {tail}" and noun_of(triple.tail).islower()
