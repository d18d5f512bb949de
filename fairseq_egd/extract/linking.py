"""From a claim about spans to a triple in the KB's names and forms. The KB names things; it adds no fact."""

from collections import Counter
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from fairseq_egd.extract.reading import Claim, Entity, Reading
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import Triple, clean_text
from fairseq_egd.kb.value_forms import ValueForms
from fairseq_egd.nn.reader import Settings
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.dates import whole_date
from fairseq_egd.text.mentions import Likeness, Span, likeness, without_qualifier
from fairseq_egd.text.variants import inflects, stems
from fairseq_egd.text.words import name_words, words_of

# How surely words are a name. What is less sure needs more from the KB.
WHOLE = 3  # all of its words, inflected if the language does that
USUAL = 2  # it lacks only a bracket, or the texts often write it so: it must play that role in the KB
SHORTENED = 1  # a part of it, or how one text wrote it: the KB must hold the very triple
MOST_CANDIDATES = 50  # names of each kind for one mention; more would only cost time


class Linked(NamedTuple):
    triple: Triple
    head_span: Span
    tail_span: Span | None


class _End(NamedTuple):
    written: str  # an entity's fullest mention, or a value
    names: dict[str, int]  # the KB's names that it may be, and how surely


class Linker:
    def __init__(self, kb: KBIndex, lexicon: Lexicon, settings: Settings, language: str) -> None:
        self.kb, self.lexicon, self.settings = kb, lexicon, settings
        self._forms = ValueForms(kb, language, lexicon.decimal_comma)
        self._names_for = lru_cache(1 << 14)(self._look_up)

    def link(self, reading: Reading, text: str) -> list[Linked]:
        """One for each claim."""
        ends = [self._end(entity, text) for entity in reading.entities]
        drafts = [self._draft(claim, ends, text) for claim in reading.claims]
        votes: Counter[tuple[str, str]] = Counter()  # by a mention and a name: the KB's facts that fit both
        for claim, (head, relation, tail, _) in zip(reading.claims, drafts, strict=True):
            if claim.odds > 0:
                held = self._held(head, relation, tail)
                votes.update({(head.written, one) for one, _ in held})
                votes.update({(tail.written, one) for _, one in held})
        words = set(words_of(text)) if votes else set()
        narrowed, linked = {end.written: _among_namesakes(end, votes, words) for end in ends}, []
        for claim, (head, relation, tail, tail_span) in zip(reading.claims, drafts, strict=True):
            head, tail = narrowed[head.written], narrowed[tail.written] if tail.names else tail
            if held := self._held(head, relation, tail):
                names = max(held, key=lambda pair: head.names[pair[0]] + tail.names.get(pair[1], 0))
            else:
                usage = self.kb.usage(relation)
                names = _choose(head, usage.heads), _choose(tail, usage.tails)
            linked.append(Linked(Triple(names[0], relation, names[1]), claim.head_span, tail_span))
        return linked

    def _end(self, entity: Entity, text: str) -> _End:
        written, *others = (clean_text(text[start:end]) for start, end in entity.spans)
        acronyms = (
            name for short in others if short.isupper() for name in self.kb.named.get(words_of(short), ())
        )
        return _End(written, dict.fromkeys(acronyms, SHORTENED) | self._names_for(written))

    def _draft(self, claim: Claim, ends: list[_End], text: str) -> tuple[_End, str, _End, Span | None]:
        """With its value in the KB's form, and its names still open."""
        (relation, implied), head, span = claim.label, ends[claim.head], whole_date(claim.tail_span, text)
        if implied:
            return head, relation, _End(implied, {}), None
        if date := self._forms.date(clean_text(text[slice(*span)]), relation, text):
            return head, relation, _End(date, {}), span
        if amount := self._forms.amount(span, relation, text):
            relation, value, span = amount
            return head, relation, _End(value, {}), span
        return head, relation, ends[claim.tail], span

    def _held(self, head: _End, relation: str, tail: _End) -> list[tuple[str, str]]:
        """The names, of those that the two ends may have, between which the KB holds the relation."""
        tails = list(tail.names) or self._forms.spellings(tail.written, head.names, relation)
        return [
            pair for pair in product(head.names, tails) if self.kb.holds(Triple(pair[0], relation, pair[1]))
        ]

    def _look_up(self, written: str) -> dict[str, int]:
        words = name_words(written)
        found = dict.fromkeys(self.kb.named_before_comma.get(words, ())[:MOST_CANDIDATES], SHORTENED)
        if len(words) > 1 and words not in self.kb.named:
            # `Tarvo Works` may be `Tarvo Clock Works`, but `York` is not `New York`.
            by_two = self.kb.named_by_two_words
            alike = by_two.get(words[:2], []) + by_two.get((words[0], words[-1]), [])
            longer = (name for name in alike[:MOST_CANDIDATES] if likeness(written, name) == Likeness.PART)
            # Nor is `Hong Kong` all of `Hong Kong or Macau`.
            lacking = {"and", "or"} - set(words)
            found |= {name: SHORTENED for name in longer if lacking.isdisjoint(name_words(name))}
        if self.settings.inflected and words:
            for name in self.kb.named_by_stems.get(stems(words), ())[:MOST_CANDIDATES]:
                if inflects(own := words_of(without_qualifier(name)), words):
                    found[name] = WHOLE if own == words_of(name) else USUAL
        found |= dict.fromkeys(self.kb.named_without_bracket.get(words, ())[:MOST_CANDIDATES], USUAL)
        for name, uses in self.settings.aliases.get(" ".join(words), {}).items():
            found[name] = max(USUAL if uses > 1 else SHORTENED, found.get(name, 0))
        # Of names that differ only in case or signs, the one written so is surest.
        return found | {name: WHOLE + 1 + (name == written) for name in self.kb.named.get(words, ())}


def _among_namesakes(end: _End, votes: Counter[tuple[str, str]], words: set[str]) -> _End:
    """Of `Albany, Georgia` and `Albany, Oregon`, one serves all of a text: the one that fits most of it."""

    def fit(name: str) -> tuple[int, bool]:
        return votes[end.written, name], words.issuperset(words_of(name))

    own = name_words(end.written)
    namesakes = [name for name in end.names if words_of(name)[: len(own)] == own]
    if not any(votes[end.written, name] for name in namesakes):
        return end
    best = max(map(fit, namesakes))
    names = {name: sure for name, sure in end.names.items() if name not in namesakes or fit(name) == best}
    if len(fitting := [name for name in namesakes if name in names]) == 1:
        names[fitting[0]] = max(WHOLE, names[fitting[0]])
    return end._replace(names=names)


def _choose(end: _End, players: dict[str, int]) -> str:
    """`players` are the names that the KB has in this role."""
    fitting = [name for name, sure in end.names.items() if sure >= WHOLE or sure == USUAL and name in players]
    return max(fitting, key=lambda name: (end.names[name], players.get(name, 0)), default=end.written)
