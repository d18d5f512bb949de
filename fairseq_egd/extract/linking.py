"""From a claim about spans to a triple in the KB's names and forms. The KB names things; it adds no fact."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from fairseq_egd.data.triples import Triple, clean_text
from fairseq_egd.extract.reading import Claim, Entity
from fairseq_egd.kb.index import KBIndex, as_amount, kind_of
from fairseq_egd.kb.value_forms import ValueForms
from fairseq_egd.nn.reader import Settings
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.grounding.variants import ending_of
from fairseq_egd.text.dates import whole_date
from fairseq_egd.text.mentions import Span, without_qualifier
from fairseq_egd.text.words import Words, is_number, name_words, words_of

# How surely words are a name. What is less sure needs more from the KB.
WHOLE = 3  # all of its words, inflected if the language does that
USUAL = 2  # it lacks only a bracket, or the texts often write it so: it must play that role in the KB
SHORTENED = 1  # what precedes its comma, or how one text wrote it: the KB must hold the very triple
STEM = 3  # letters that inflection leaves alone, at the least
MOST_CANDIDATES = 50


class Linked(NamedTuple):
    triple: Triple
    head_span: Span
    tail_span: Span | None


class Linker:
    def __init__(self, kb: KBIndex, lexicon: Lexicon, settings: Settings, language: str) -> None:
        self.kb, self.lexicon, self.settings = kb, lexicon, settings
        self._forms = ValueForms(kb, language, lexicon.decimal_comma)
        self._names_for = lru_cache(1 << 14)(self._look_up)

    def link(self, claim: Claim, entities: list[Entity], text: str) -> Linked:
        (relation, implied), tail_span = claim.label, whole_date(claim.tail_span, text)
        head, heads = self._entity(entities[claim.head], text)
        tails: dict[str, int] = {}
        if implied:
            tail = implied
        elif date := self._forms.date(clean_text(text[slice(*tail_span)]), relation, text):
            tail = date
        elif amount := self._forms.amount(tail_span, relation, text):
            relation, tail, tail_span = amount
        else:
            tail, tails = self._entity(entities[claim.tail], text)
        if not tails:
            tail = self._same_value(tail, heads, relation)
        held = [
            (heads[one] + tails.get(other, 0), one, other)
            for one, other in product(heads, tails or [tail])
            if self.kb.holds(Triple(one, relation, other))
        ]
        usage = self.kb.usage(relation)
        if held:
            _, head, tail = max(held)
        else:
            head, tail = _choose(head, heads, usage.heads), _choose(tail, tails, usage.tails)
        return Linked(Triple(head, relation, tail), claim.head_span, None if implied else tail_span)

    def _entity(self, entity: Entity, text: str) -> tuple[str, dict[str, int]]:
        """Its fullest mention, and the KB's names that it may be."""
        written = clean_text(text[slice(*entity.spans[0])])
        return written, self._names_for(written)

    def _same_value(self, value: str, heads: dict[str, int], relation: str) -> str:
        """The KB's own spelling, where it has this very amount for the head: `25` may be `25.0` there."""
        if amount := as_amount(value):
            for known in (tail for head in heads for tail in self.kb.tails_of(head, relation)):
                other = as_amount(known)
                if (
                    other
                    and words_of(other.number) == words_of(amount.number)
                    and amount.unit in (None, other.unit)
                ):
                    return known
        return value

    def _look_up(self, written: str) -> dict[str, int]:
        words = name_words(written)
        found = dict.fromkeys(self._shortened.get(words, ())[:MOST_CANDIDATES], SHORTENED)
        if self.settings.inflected and words:
            for name in self._by_stems.get(_stems(words), ())[:MOST_CANDIDATES]:
                if _inflects(own := words_of(without_qualifier(name)), words):
                    found[name] = WHOLE if own == words_of(name) else USUAL
        found |= dict.fromkeys(self._unqualified.get(words, ())[:MOST_CANDIDATES], USUAL)
        for name, uses in self.settings.aliases.get(" ".join(words), {}).items():
            found[name] = max(USUAL if uses > 1 else SHORTENED, found.get(name, 0))
        # Of names that differ only in case or signs, the one written so is surest.
        return found | {name: WHOLE + 1 + (name == written) for name in self.kb.named.get(words, ())}

    @cached_property
    def _unqualified(self) -> dict[Words, list[str]]:
        return _index((words_of(without_qualifier(n)), n) for n in self.kb.entities if n.endswith(")"))

    @cached_property
    def _shortened(self) -> dict[Words, list[str]]:
        parted = (
            name for name in self.kb.entities if ", " in name and not re.search(r", .* (or|and) ", name)
        )
        return _index((words_of(name.partition(", ")[0]), name) for name in parted)

    @cached_property
    def _by_stems(self) -> dict[Words, list[str]]:
        names = (name for name in self.kb.entities if kind_of(name) == "name")
        return _index((_stems(words_of(without_qualifier(name))), name) for name in names)


def _choose(written: str, candidates: dict[str, int], players: dict[str, int]) -> str:
    """`players` are the names that the KB has in this role."""
    fitting = [
        name for name, sure in candidates.items() if sure >= WHOLE or sure == USUAL and name in players
    ]
    return max(fitting, key=lambda name: (candidates[name], players.get(name, 0)), default=written)


def _index(pairs: Iterable[tuple[Words, str]]) -> dict[Words, list[str]]:
    index = defaultdict(list)
    for key, name in pairs:
        index[key].append(name)
    return dict(index)


def _stems(words: Words) -> Words:
    return tuple(sorted(word if is_number(word) else word[:STEM] for word in words))


def _inflects(own: Words, words: Words) -> bool:
    """Whether these are a name's words with other endings, in any order: KBs often put a surname first."""
    return all(
        one == other or ending_of(one, other) for one, other in zip(sorted(own), sorted(words), strict=True)
    )
