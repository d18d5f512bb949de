"""The words of a text that its triples do not account for."""

from collections import Counter
from typing import NamedTuple

from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triples, names_of
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.english import FUNCTION_WORDS
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.words import is_number, name_words, spans_of, words_of

CONTENT = 0.5  # from which a word says something


class Word(NamedTuple):
    start: int
    end: int
    folded: str


def is_content(word: str, lexicon: Lexicon) -> bool:
    """A word may be common and yet speak for one relation, as `born` does in a corpus of biographies."""
    return word not in FUNCTION_WORDS and (lexicon.content(word) >= CONTENT or word in lexicon.telling)


def free_words(one: Labelled) -> list[Word]:
    """Those outside the mentions of the facts' names."""
    names, taken = set(names_of(one.facts)), bytearray(len(one.text))
    for start, end, entity in one.mentions:
        if entity in names:
            taken[start:end] = b"\1" * (end - start)
    words = zip(spans_of(one.text), words_of(one.text), strict=True)
    return [Word(*span, word) for span, word in words if not taken[span[0]]]


def allowance(triples: Triples, lexicon: Lexicon) -> Counter[str]:
    """For each word, of how many heads' relations it may be a part of the statement."""
    uses = {(word, *triple[:2]) for triple in triples for word in lexicon.words_stating(triple)}
    return Counter(word for word, _, _ in uses)


def leftovers(one: Labelled, lexicon: Lexicon) -> list[Word]:
    allowed = allowance(one.facts, lexicon)
    given = {word for fact in one.facts for word in name_words(fact.relation)}
    worded = given.union(*(lexicon.words_for(relation, tail) for _, relation, tail in one.facts))

    def is_left(word: Word) -> bool:
        if is_number(word.folded):
            return word.folded not in given
        # With a capital, a part of a name is another name.
        fits = word.folded in (worded if one.text[word.start].isupper() else allowed)
        return not fits and is_content(word.folded, lexicon)

    return list(filter(is_left, free_words(one)))


def runs(words: list[Word], text: str) -> list[Span]:
    """Words that only spaces and hyphens part, as one span."""
    spans: list[Span] = []
    for start, end, _ in words:
        joins = spans and not text[spans[-1][1] : start].strip(" -")
        spans.append((spans.pop()[0] if joins else start, end))
    return spans
