"""Faults of a draft that its words alone show. The reader looks for facts, and would miss these."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from fairseq_egd.describe.lead_words import is_misplaced, leads_in
from fairseq_egd.describe.leftovers import allowance, free_words, is_content, leftovers
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.pronouns import GENDERED, GENDERS
from fairseq_egd.text.english import FUNCTION_WORDS, lemmas
from fairseq_egd.text.values import is_value
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import is_unspaced, name_words, words_of

_STUTTER = re.compile(r"\b([^\W\d]+(?: [^\W\d]+){0,3}) \1\b")
_UNFINISHED = re.compile(
    r"\b(?:an?|the|and|is|was|are|were|has|by|which|who|whose|where|was born)[.,;](?:\s|$)|\b[Ii]t's "
)
_STOP = re.compile(r"[.!?] |。")
_RELATIVE = re.compile(r",? (?:which|who|whose) [^.]*")
_KIND = re.compile(
    r"\b(?:is|was) an? (?:□ )?([a-z]+(?: [a-z]+)??)"
    r"(?=[.,]|$| (?:in|from|found|with|which|that|and|by|\w+ed)\b)"
    r"|(?:^|\. )The ([a-z]+(?: [a-z]+)?) (?<! of )(?<! in )(?<! for )(?<! at )□"
    r"|(?:s|ed) □ (?!long|tall|high|wide)([a-z]+)(?=[.,]|$| and| wh)"
    r"|(?:started|began|stopped) ([a-z]+ing)"
)
_ROLE = re.compile(r" (?:is|was) (?:an?|the) (.+?) (?:of|to|for) (?:the )?")
_VERB = re.compile(r"\w+(?:s|ed)|are|were|ha[dv]e?|can|won|beg[au]n|became|took|made|wrote|left|fought|play")


def flaw_of(one: Labelled, lexicon: Lexicon, style: Style) -> str | None:
    words, ends = free_words(one), Counter(name for head, _, tail in one.facts for name in (head, tail))
    own = [mention for mention in one.mentions if mention.entity in ends]
    frame = _frame(one._replace(mentions=tuple(own)))
    if leftovers(one, lexicon):
        return "words are left over"
    if any(count > ends[name] for name, count in Counter(mention.entity for mention in own).items()):
        return "a name is repeated"
    allowed, content = (
        allowance(one.facts, lexicon),
        [w.folded for w in words if is_content(w.folded, lexicon)],
    )
    again = (n > max(1, allowed[word]) and not is_unspaced(word) for word, n in Counter(content).items())
    if any(again) or _STUTTER.search(frame):
        return "a word is repeated"
    if _names_twice(one, own):
        return "a name is repeated"
    breadths = [
        (style.breadth(a.entity), style.breadth(b.entity), one.text[a.end : b.start])
        for a, b in pairwise(own[1:])
    ]
    if any(gap in (", ", ", in ") and first >= len(style.broad) > second for first, second, gap in breadths):
        return "a country comes before a place in it"
    if any(_lists_unlike_values(one, first, second) for first, second in pairwise(own)):
        return "values of two relations are listed as one's"
    relations = {fact.relation for fact in one.facts}
    if any(
        len(relations.intersection(some)) <= len(some) / 2
        for word in content
        if (some := style.company.get(word))
    ):
        return "a word belongs to another kind of subject"
    if is_misplaced(one, style.leads):
        return "a value follows another relation's words"
    if not style.english:
        return None
    sentences = (re.findall(r"[a-z]+", sentence) for sentence in re.split(r"\. (?=[A-Z□])", frame))
    if _UNFINISHED.search(frame) or not all(any(map(_VERB.fullmatch, some)) for some in sentences):
        return "a sentence is not whole"
    if any(_is_reversed(one, first, second) for first, second in pairwise(own)):
        return "a relation is reversed"
    if any(_is_misattached(one, first, second) for first, second in pairwise(own)):
        return "a clause is about the wrong name"
    genders = {GENDERS.get(fact.tail.lower()) for fact in one.facts}
    used = {"She" if word.lower().startswith(("she", "her")) else "He" for word in GENDERED.findall(frame)}
    return None if used <= genders else "a gender is guessed"


def _frame(one: Labelled) -> str:
    """What the generator wrote itself, with a sign for each name."""
    return "".join(part if isinstance(part, str) else "□" for part in one.parts())


def _names_twice(one: Labelled, own: list[Mention]) -> bool:
    """A subject in one sentence, or any name twice running."""
    subjects = {fact.head for fact in one.facts} - {fact.tail for fact in one.facts}
    again = pairwise(
        sorted((mention for mention in own if mention.entity in subjects), key=lambda m: m.entity)
    )
    running = (a.entity == b.entity and b.start - a.end <= len(", in ") for a, b in pairwise(own))
    return any(running) or any(
        a.entity == b.entity and not _STOP.search(one.text, a.end - 1, b.start) for a, b in again
    )


def _lists_unlike_values(one: Labelled, first: Mention, second: Mention) -> bool:
    """`active in 1990 and 1996`, for a first year and a last."""
    relations = [{fact.relation for fact in one.facts if fact.tail == end.entity} for end in (first, second)]
    listed = one.text[first.end : second.start] == " and " and one.text[second.end : second.end + 1] in ".,"
    spanned = one.text.endswith("between ", 0, first.start)
    return (
        listed
        and not spanned
        and all(relations)
        and is_value(second.entity)
        and relations[0].isdisjoint(relations[1])
    )


def _is_reversed(one: Labelled, first: Mention, second: Mention) -> bool:
    """`X is the advisor of Y` makes X the advisor, which a reader that goes by the word may not see."""
    role = _ROLE.fullmatch(one.text, first.end, second.start)
    return role is not None and Triple(first.entity, role[1], second.entity) in one.facts


def _is_misattached(one: Labelled, first: Mention, second: Mention) -> bool:
    """`which` goes on about the name before it."""
    joined = any({first.entity, second.entity} == {fact.head, fact.tail} for fact in one.facts)
    return not joined and bool(_RELATIVE.fullmatch(one.text, first.end, second.start))


def names_a_kind(one: Labelled) -> bool:
    """`is a dish from X` and `performs X music` add what the texts' subjects were. A new one may not be."""
    given = [word for fact in one.facts for name in fact for word in name_words(name)]
    # Where the relation's own name leads up to the value, `at the recent census` is more than was given.
    named = (
        lead.words for lead in leads_in(one) if not lead.words.isdisjoint(name_words(lead.facts[0].relation))
    )
    further = (word for words in named for word in words.difference(given))
    return has_kind_word(_frame(one), given) or any(set(lemmas(word)) & {"ADJ"} for word in further)


def has_kind_word(frame: str, given: Sequence[str]) -> bool:
    """In English with `□` for each name: a noun for the subject or a value that is not `given`."""
    words = (word for found in _KIND.finditer(frame) for word in words_of("".join(found.groups(""))))
    return any(
        word not in FUNCTION_WORDS and not any(resembles(word, own) for own in given) for word in words
    )
