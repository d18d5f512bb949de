"""What a planned generator learns from: real texts, less what their triples do not state."""

import random
import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from fairseq_egd.describe.leftovers import Word, leftovers
from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.slots import fillable, marked_list, marked_text, marks_for, written_list
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention, Named, Part
from fairseq_egd.kb.triples import Pair, Triples, names_of
from fairseq_egd.pairing.pronouns import GENDERS, gendered_mentions
from fairseq_egd.text.english import article_for
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.sentences import full_stop_for, split_sentences
from fairseq_egd.text.values import kind_of
from fairseq_egd.training.reader_examples import ReaderCorpus

CACHED = 100_000  # texts
LEFT_OVER = 0.75  # scales an example's weight for each word that is still not accounted for
HIDDEN = 0.5, 1  # shares of an example's names: in use, some of a list's are new, or all
# Brackets, and what follows a comma: parts that a sentence can do without.
_ASIDE = re.compile(r" ?\([^()]*\)|(?:[,;]|\s(?:and|but|where|which)(?= ))[^,;()]*?(?=[.!]?$)|,[^,;()]*,")


class _Text(NamedTuple):
    triples: Triples  # in its order
    parts: list[Part]
    hideable: set[str]  # the names that it has only in slots
    weight: float


class PlannedExamples:
    def __init__(self, corpus: ReaderCorpus, style: Style) -> None:
        self.corpus, self.style = corpus, style
        self._labelled = {one.text: one for one in corpus.train}
        self._text = lru_cache(CACHED)(self._make_text)

    def with_names(self, pair: Pair, rng: random.Random) -> Pair:
        """Names are spelled alike on both sides. One relation's values are shuffled, for T5 to order."""
        triples, parts, _, weight = self._text(pair)
        written = self.style.written_apart(names_of(triples))
        named = (
            part._replace(words=written[part.entity]) if isinstance(part, Named) else part for part in parts
        )
        text = tidied(Labelled("", (), triples).reworded(named), self.style).text
        tails = defaultdict(list)
        for head, relation, tail in rng.sample(triples, len(triples)):
            tails[head, relation].append(tail)
        triples = tuple(triple._replace(tail=tails[triple[:2]].pop()) for triple in triples)
        return Pair(written_list(triples, self.style), text, weight)

    def with_slots(self, pair: Pair, hide_rate: float, rng: random.Random) -> Pair:
        """A name that is hidden cannot be what the wording is chosen by."""
        (triples, parts, hideable, weight), kb = self._text(pair), self.corpus.kb
        rate = rng.choice(HIDDEN) if rng.random() < hide_rate else 0
        shown = {tail for _, relation, tail in triples if kb.is_closed_value(relation, tail)}
        for name in names_of(triples):
            if kind_of(name) == "name" and (name not in hideable or rng.random() >= rate):
                shown.add(name)
        return Pair(marked_list(triples, self.style, shown), marked_text(parts, marks_for(triples)), weight)

    def _make_text(self, pair: Pair) -> _Text:
        names, known = set(names_of(pair.triples)), self._labelled.get(pair.text)
        if not known or not set(known.facts).issuperset(pair.triples):
            known = self.corpus.labeller.label_pair(pair)
        one = Labelled(pair.text, tuple(m for m in known.mentions if m.entity in names), pair.triples)
        if left := leftovers(one, self.corpus.lexicon):
            one = one.without(_unstated(one, left, self.style.language))
            left = leftovers(one, self.corpus.lexicon)
        slots: list[Mention] = []
        worded = set()
        for mention in one.mentions:
            if (slot := fillable(one, mention, self.style)) and not (slots and overlap(slot, slots[-1])):
                slots.append(slot)
            else:
                worded.add(mention.entity)
        guessed = self.style.english and not any(name.lower() in GENDERS for name in names)
        pronouns = dict(gendered_mentions(one)) if guessed else {}
        parts = _without_gender(one._replace(mentions=tuple(sorted([*slots, *pronouns]))), pronouns)
        parts.append(full_stop_for(one.text))
        return _Text(
            one.in_text_order(), parts, {slot.entity for slot in slots} - worded, LEFT_OVER ** len(left)
        )


def _without_gender(one: Labelled, pronouns: dict[Mention, bool]) -> list[Part]:
    """`He` becomes the name, but `and he` becomes `and`, and `made his debut` `made a debut`."""
    parts = one.parts()
    for at, mention in enumerate(one.mentions):
        if mention in pronouns:
            before, owns = str(parts[2 * at]), pronouns[mention]
            if (
                owns
                and at
                and one.mentions[at - 1].entity == mention.entity
                and re.fullmatch(r" \w+ ", before)
            ):
                parts[2 * at + 1] = article_for(one.text[mention.end + 1 :])
            elif owns:
                parts[2 * at + 2] = f"'s{parts[2 * at + 2]}"
            elif before.endswith(" and "):
                parts[2 * at : 2 * at + 2] = before[:-1], ""
    return parts


def _unstated(one: Labelled, left: list[Word], language: str) -> list[Span]:
    """The sentences and asides that have words left over, and hold no fact's value."""
    tails, cuts = {fact.tail for fact in one.facts}, list[Span]()
    if not tails <= {mention.entity for mention in one.mentions}:
        return []  # any of the words may be what implies a value
    for at, (start, end) in enumerate(split_sentences(one.text, language)):
        inner = [mention for mention in one.mentions if overlap(mention, (start, end))]
        if at and not any(mention.entity in tails or _is_first(mention, one) for mention in inner):
            cuts.append((start - (one.text[start - 1] == " "), end))
            continue
        asides = (aside.span() for aside in _ASIDE.finditer(one.text, start, end))
        cuts += [
            span
            for span in asides
            if any(overlap(span, word) for word in left) and not any(overlap(span, m) for m in inner)
        ]
    return cuts


def _is_first(mention: Mention, one: Labelled) -> bool:
    return next(other for other in one.mentions if other.entity == mention.entity) == mention
