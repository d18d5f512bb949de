"""The words of a draft that say more than its triples do, and the draft without them."""

import re
from collections.abc import Collection, Sequence

from fairseq_egd.describe.lead_words import leads_in
from fairseq_egd.describe.leftovers import Word, free_words, is_content, leftovers
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.dictionary import lemmas
from fairseq_egd.text.english import FUNCTION_WORDS, HEDGES
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import name_words, words_of

_KIND = re.compile(
    r"\b(?:is|was) an? (?:□ )?([a-z]+(?: [a-z]+)??)"
    r"(?=[.,]|$| (?:in|from|found|with|which|that|and|by|\w+ed)\b)"
    r"|(?:^|\. )The ([a-z]+(?: [a-z]+)?) (?<! of )(?<! in )(?<! for )(?<! at )□"
    r"|(?:s|ed) □ (?!long|tall|high|wide)([a-z]+)(?=[.,]|$| and| wh)"
    r"|(?:started|began|stopped) ([a-z]+ing)"
)
# An English sentence stays whole without these: `At the census, `, `(Romanized as `, and `is best known`.
_OPENER = re.compile(r"(?<=\. )(?:At|In|As of|According to) [a-z ]+, (?=its [a-z]+ (?:is|was) )")
_ITS = re.compile(r"(?<=\. )its ([a-z]+) (?:is|was) ")
_IN_BRACKET = re.compile(r"(?<=\()\w+ as ")
_ADVERB = re.compile(r"(?:(?<= is )|(?<= was ))([a-z]+) (?=[a-z]+(?:ed|wn) )")


def excess_words(one: Labelled, lexicon: Lexicon, style: Style, new_subject: bool) -> list[Word]:
    """Those left over, and those that are true only of another kind of subject."""
    relations, left = {fact.relation for fact in one.facts}, leftovers(one, lexicon)
    kinds = _kind_words(one) if new_subject and style.english else set()

    def lacks_company(word: str) -> bool:
        usual = style.company.get(word, ())
        return bool(usual) and is_content(word, lexicon) and 2 * len(relations & set(usual)) <= len(usual)

    return [w for w in free_words(one) if w in left or w.folded in kinds or lacks_company(w.folded)]


def trimmed(one: Labelled, excess: Sequence[Word]) -> Labelled:
    """Without those of the words that English can spare."""
    if any(word.folded in HEDGES for word in excess):
        return one
    adverbs = (found for found in _ADVERB.finditer(one.text) if "ADV" in lemmas(found[1]))
    spare: list[Span] = sorted(
        found.span()
        for found in (*_OPENER.finditer(one.text), *_IN_BRACKET.finditer(one.text), *adverbs)
        if any(overlap(found.span(), word) for word in excess)
        and not any(overlap(found.span(), mention) for mention in one.mentions)
    )
    short = one.without(spare)
    # The past tense went with the time that an opener gave.
    return short.reworded(_ITS.sub(r"Its \1 is ", p) if isinstance(p, str) else p for p in short.parts())


def frame_of(one: Labelled) -> str:
    """What the generator wrote itself, with `□` for each name."""
    return "".join(part if isinstance(part, str) else "□" for part in one.parts())


def nouns_of_kind(frame: str, given: Collection[str]) -> set[str]:
    """In an English frame: the nouns for the subject or a value that are not `given`."""
    words = (word for found in _KIND.finditer(frame) for word in words_of("".join(found.groups(""))))
    return {w for w in words if w not in FUNCTION_WORDS and not any(resembles(w, own) for own in given)}


def _kind_words(one: Labelled) -> set[str]:
    """`is a dish from X` and `performs X music` add what the texts' subjects were. A new one may not be."""
    given = {word for fact in one.facts for name in fact for word in name_words(name)}
    # Where the relation's own name leads up to the value, `at the recent census` is more than was given.
    named = (
        lead.words for lead in leads_in(one) if not lead.words.isdisjoint(name_words(lead.facts[0].relation))
    )
    adjectives = {word for words in named for word in words - given if "ADJ" in lemmas(word)}
    return adjectives | nouns_of_kind(frame_of(one), given)
