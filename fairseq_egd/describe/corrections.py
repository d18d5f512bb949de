"""English wording that a generator has by habit, put in words that claim no more than the triples."""

import re
from difflib import SequenceMatcher

from fairseq_egd.describe.style import TYPICAL, Style
from fairseq_egd.kb.labelled import Labelled, Named
from fairseq_egd.text.english import names_its_kind, never_takes_article
from fairseq_egd.text.words import name_words

RESPELLED = 0.85  # the share of letters in common from which two names are spellings of one
_WANTS_A_NOUN = re.compile(r" (?:in|of|from|by|to|at|for|is|was|attended) $")
_CLOSES = re.compile(r"[.,;]|$| (?:and|in|on|from) ")
_A_SPOT = re.compile(r".+ (?:Stadium|Arena)|\d+ .+ (?:Street|Avenue|Road|Lane|Drive|Boulevard)\b.*")
_NAMED_AS = re.compile(r" \(([A-Za-z]+ed) as ")


def with_plain_aliases(one: Labelled, style: Style) -> Labelled:
    """`(Romanized as Y)` and the like may be said of another spelling, but not of just any other name."""
    parts = one.parts()
    for at in range(2, len(parts) - 1, 2):
        name, words, other = parts[at - 1 : at + 2]
        assert isinstance(name, Named) and isinstance(words, str) and isinstance(other, Named)
        if found := _NAMED_AS.fullmatch(words):
            verb, relations = found[1].lower(), [f.relation for f in one.facts if f.tail == other.entity]
            own = any(verb in r or style.leads.get(r, {}).get(verb, 0) >= TYPICAL for r in relations)
            mine, its = ("".join(name_words(end.words)) for end in (name, other))
            if not own and SequenceMatcher(None, mine, its).ratio() < RESPELLED:
                parts[at] = " (also known as "
    return one.reworded(parts)


def without_stray_articles(one: Labelled, style: Style) -> Labelled:
    """`The Mount Kelby is`. A generator cannot know which new names take one."""
    heads, cuts = {fact.head for fact in one.facts}, []
    for start, end, name in one.mentions:
        if name in heads and name[0].isupper() and one.text.endswith("The ", 0, start):
            subject = re.match(r" (?:\(|is |was |has )", one.text[end:])
            if subject and never_takes_article(name) and not style.takes_article(name):
                cuts.append((start - len("The "), start))
    return one.without(cuts)


def with_articles(one: Labelled, style: Style) -> Labelled:
    """`in the Canton of Uri`, unless the texts write that name without. And `at` a ground or an address."""
    parts = one.parts()
    for at, (_, end, name) in enumerate(one.mentions):
        if _A_SPOT.fullmatch(name):
            parts[2 * at] = re.sub(r" in (?=(?:the )?$)", " at ", str(parts[2 * at]))
        whole = _WANTS_A_NOUN.search(str(parts[2 * at])) and _CLOSES.match(one.text, end)
        if whole and names_its_kind(name) and style.articles.get(name, True):
            parts[2 * at] = f"{parts[2 * at]}the "
    return one.reworded(parts)
