"""Faults of a draft that its words alone show. The reader looks for facts, and would miss these."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from fairseq_egd.describe.excess import frame_of
from fairseq_egd.describe.leftovers import allowance, free_words, is_content
from fairseq_egd.describe.name_phrases import noun_of
from fairseq_egd.describe.places import Size, size_of
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.subjects import Kind
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.pronouns import GENDERED, GENDERS
from fairseq_egd.text.english import SORTS, is_ordinal
from fairseq_egd.text.values import is_value
from fairseq_egd.text.words import is_unspaced

_STUTTER = re.compile(r"\b([^\W\d]+(?: [^\W\d]+){0,3}) \1\b")
_UNFINISHED = re.compile(
    r"\b(?:an?|the|and|is|was|are|were|has|by|which|who|whose|where|was born(?: and died)?)[.,;](?:\s|$)"
    r"|\b[Ii]t's |\) \("
)
_LIST_GOES_ON = re.compile(r"(?:, (?:an? |the )?□)*,? and (?:an? |the )?□")
_STOP = re.compile(r"[.!?] |。")
_RELATIVE = re.compile(r",? (?:which|who|whose) [^.]*")
_SAID_TO_BE = re.compile(r" (?:is|was) an? □(?:(?:,? and|,)? □)*$")
_ROLE = re.compile(r" (?:is|was) (?:an?|the) (.+?)(?:,| of| to| for| in| by) (?:the )?$")
_BRACKET = re.compile(r"\([^()]*\)")
_IS_IN = re.compile(r" (?:is|was|located|situated) in (?:the )?$")
_FORMED = re.compile(r" (?:formed|founded|established|disbanded) [io]n $")
_LIST = re.compile(r"□(?:, (?:the )?□)*,? and (?:the )?□(?=\.|$)")
_VERB = re.compile(
    r"(?!as$)\w+(?:s|ed)|are|were|ha[dv]e?|can|won|beg[au]n|became|took|made|wrote|left|fought|play"
)


def flaw_of(one: Labelled, lexicon: Lexicon, style: Style, kinds: Mapping[str, Kind]) -> str | None:
    """Of a draft that has all of its names, and no word in excess. `kinds` are those of its whole list."""
    ends = Counter(name for head, _, tail in one.facts for name in (head, tail))
    one = one._replace(mentions=tuple(mention for mention in one.mentions if mention.entity in ends))
    frame, pairs = frame_of(one), list(pairwise(one.mentions))
    if Counter(mention.entity for mention in one.mentions) - ends or _names_twice(one):
        return "a name is repeated"
    if _repeats_a_word(one, lexicon) or _STUTTER.search(frame) or _echoes_a_name(one):
        return "a word is repeated"
    if any(_is_country_first(one, *pair, style) for pair in pairs[1:]):
        return "a country comes before a place in it"
    if any(_lists_unlike_values(one, *pair) for pair in pairs):
        return "values of two relations are listed as one's"
    if "\ufffd" in frame or style.english and any(is_unspaced(word.folded) for word in free_words(one)):
        return "a name is garbled"
    if not style.english:
        return None
    if any(re.match(r"[A-Za-z]{2}", one.text[end - 1 : end + 1]) for _, end, _ in one.mentions):
        return "a name runs into a word"
    sentences = (
        re.findall(r"[a-z]+", sentence) for sentence in re.split(r"\. (?=[A-Z□])", _BRACKET.sub("", frame))
    )
    if _UNFINISHED.search(frame) or not all(any(map(_VERB.fullmatch, some)) for some in sentences):
        return "a sentence is not whole"
    if any(_is_lone_ordinal(one, mention) for mention in one.mentions):
        return "an ordinal has no noun"
    if any(_is_no_modifier(one, *pair, style) for pair in pairs):
        return "a name stands as an adjective"
    if _suits_another_subject(one, kinds, style):
        return "the words suit another kind of subject"
    if _lacks_and(one, style):
        return "a list has no end"
    if any(_is_reversed(one, *pair) for pair in pairs):
        return "a relation is reversed"
    if any(_lists_a_subject(one, *pair) or _nests_equals(one, *pair) for pair in pairs):
        return "two names are joined as no triple joins them"
    if _lists_unlike_names(one, style) or any(_nests_unlike_places(one, *pair, style) for pair in pairs):
        return "values of two relations are listed as one's"
    if any(_is_misattached(one, *pair) for pair in pairs):
        return "a clause is about the wrong name"
    genders = {GENDERS.get(fact.tail.lower()) for fact in one.facts}
    used = {"She" if word.lower().startswith(("she", "her")) else "He" for word in GENDERED.findall(frame)}
    return None if used <= genders else "a gender is guessed"


def _repeats_a_word(one: Labelled, lexicon: Lexicon) -> bool:
    allowed = allowance(one.facts, lexicon)
    counts = Counter(word.folded for word in free_words(one) if is_content(word.folded, lexicon))
    return any(n > max(1, allowed[word]) and not is_unspaced(word) for word, n in counts.items())


def _echoes_a_name(one: Labelled) -> bool:
    """`rock music music`."""
    endings = ((mention.end, one.written(mention).rpartition(" ")[2]) for mention in one.mentions)
    return any(re.match(rf" {re.escape(word)}\b", one.text[end:]) for end, word in endings if word.islower())


def _is_country_first(one: Labelled, first: Mention, second: Mention, style: Style) -> bool:
    listed = one.text[first.end : second.start] in (", ", ", in ")
    inner, outer = (
        style.is_country(end.entity) or any(style.gives_country(f) for f in one.facts if f.tail == end.entity)
        for end in (first, second)
    )
    return listed and inner and not outer


def _is_lone_ordinal(one: Labelled, mention: Mention) -> bool:
    """`served as 13th.`, but not `finished 13th.`"""
    alone = re.match(r"[.,]| (?:and|from|in|of) ", one.text[mention.end :])
    return (
        bool(alone)
        and is_ordinal(mention.entity)
        and one.text.endswith((" as ", " as the "), 0, mention.start)
    )


def _is_no_modifier(one: Labelled, first: Mention, second: Mention, style: Style) -> bool:
    """`a Sami people teacher`, where texts have `a Swedish teacher`."""
    modifies = second.start == first.end + 1 and one.text.endswith((" a ", " an "), 0, first.start)
    adjectival = any(style.takes_adjectives(f.relation) for f in one.facts if f.tail == first.entity)
    words = one.written(first)
    return modifies and adjectival and words[0].isupper() and words.split()[-1].islower()


def _suits_another_subject(one: Labelled, kinds: Mapping[str, Kind], style: Style) -> bool:
    """A person is not located in a place, nor formed in a year as a band is. Nor is one in a genre."""
    for start, end, name in one.mentions:
        for head, relation, _ in (fact for fact in one.facts if fact.tail == name):
            kind = kinds[head]
            maybe_person = kind.person or not kind.thing and "active" in relation.split()
            sort = noun_of(relation) in SORTS and one.text.startswith(".", end)
            nowhere = sort or style.is_placing(relation) and (kind.person or name.isdecimal())
            if nowhere and _IS_IN.search(one.text, 0, start):
                return True
            if maybe_person and is_value(name) and _FORMED.search(one.text, 0, start):
                return True
    return False


def _lists_unlike_names(one: Labelled, style: Style) -> bool:
    """`was born in Kelby, Tarvo and Marwick`, where the last two are places of work."""
    for found in _LIST.finditer(frame := frame_of(one)):
        at = frame.count("□", 0, found.start())
        names = [mention.entity for mention in one.mentions[at : at + found[0].count("□")]]
        roles = [{fact.relation for fact in one.facts if fact.tail == name} for name in names]
        worded = [some for some in roles if not any(map(style.is_placing, some))]
        if worded and not set.intersection(*worded) and not _SAID_TO_BE.search(frame, 0, found.start() + 1):
            return True
    return False


def _nests_unlike_places(one: Labelled, first: Mention, second: Mention, style: Style) -> bool:
    """`born in Kelby, Norway`, where Kelby is only a place of work."""
    if one.text[first.end : second.start] != ", " or not one.text.endswith(" in ", 0, first.start):
        return False
    inner, outer = ({f.relation for f in one.facts if f.tail == end.entity} for end in (first, second))
    related = inner & outer or one.facts_between(first.entity, second.entity) or is_value(first.entity)
    worded = not any(map(style.is_placing, inner | outer))
    return not related and worded and any(style.habit(relation).nested for relation in outer)


def _names_twice(one: Labelled) -> bool:
    """A subject in one sentence, or any name twice running."""
    own, subjects = one.mentions, {fact.head for fact in one.facts} - {fact.tail for fact in one.facts}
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


def _lacks_and(one: Labelled, style: Style) -> bool:
    """`is a singer, actor.`, or two places that read as an address: `in Kelby, Marwick.`"""
    for first, second in pairwise(one.mentions):
        if one.text[first.end : second.start] == ", " and not _LIST_GOES_ON.match(
            frame_of(one.without([(0, second.end)]))
        ):
            inner, outer = (
                max(
                    (size_of(fact, style) for fact in one.facts if fact.tail == end.entity), default=Size.TOWN
                )
                for end in (first, second)
            )
            within = (
                outer == Size.COUNTRY
                or inner < outer
                and (outer == Size.REGION or inner <= Size.TOWN)
                or any(fact[::2] == (first.entity, second.entity) for fact in one.facts)
            )
            if not within and one.shared_roles(first.entity, second.entity):
                return True
    return False


def _is_reversed(one: Labelled, first: Mention, second: Mention) -> bool:
    """`X is the advisor of Y` makes X the advisor, which a reader that goes by the word may not see."""
    role = _ROLE.search(one.text, first.end, second.start)
    relations = (fact.relation for fact in one.facts if fact.tail == second.entity)
    return role is not None and any(f" {relation}".endswith(f" {role[1]}") for relation in relations)


def _lists_a_subject(one: Labelled, first: Mention, second: Mention) -> bool:
    """`born in Kelby, Ada Lind.`: a subject among another's values, of which nothing is then said."""
    heads, tails = ({fact[end] for fact in one.facts} for end in (0, 2))
    listed = one.text[first.end : second.start] in (", ", " and ", ", and ")
    unsaid = one.text.startswith((".", " and ", ", and ", " from "), second.end)
    return listed and unsaid and first.entity in tails - heads and second.entity in heads - tails


def _nests_equals(one: Labelled, first: Mention, second: Mention) -> bool:
    """`in Kelby of Marwick`, for two values of one relation."""
    joined = one.facts_between(first.entity, second.entity)
    return (
        one.text[first.end : second.start] in (" of ", " of the ")
        and not joined
        and bool(one.shared_roles(first.entity, second.entity))
    )


def _is_misattached(one: Labelled, first: Mention, second: Mention) -> bool:
    """`which` goes on about the name before it, but `is a singer who` about the subject."""
    up_to = frame_of(one.without([(first.end, len(one.text))]))
    if _SAID_TO_BE.search(up_to) and one.text.startswith(" who ", first.end):
        return False
    joined = one.facts_between(first.entity, second.entity)
    return not joined and bool(_RELATIVE.fullmatch(one.text, first.end, second.start))
