"""The words that lead up to a fact's value, and how usual they are for its relation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fairseq_egd.describe.style import TYPICAL, Style
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple, names_of
from fairseq_egd.text.english import FUNCTION_WORDS, is_demonym
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import name_words, words_of

REACH = 60  # characters before a value
RARE = 0.004  # the share of a relation's statements under which a lead is not its own
SELDOM = 0.1  # and under which `is a` is not, as it claims so much
FOREIGN = 20  # a word is another relation's if that has it this many times as often
ADJECTIVAL = 2  # values are adjectives if a noun follows them this many times as often as not
ALIKE = 0.5  # the share of their statements that two relations must lead up to alike, to pass for each other
_BOUNDS = frozenset(("start", "end"))
_LISTING = re.compile(r",? (?:and )?(?:the )?")
_CLAUSE_END = re.compile(r".*(?:[.;]|,? (?:and|which|who|where)) ", re.DOTALL)
_LAST = re.compile(r"(\w+|\S)?(?: the)?\s*$")


class Lead(NamedTuple):
    facts: list[Triple]  # that have this value
    last: str  # `^` and the word or sign just before the value; `^a+` where a noun follows it
    words: frozenset[str]  # those with content, since the clause began or the name before
    after_agent: bool  # whether the words are those of a `by X` just before


def leads_in(one: Labelled) -> Iterator[Lead]:
    """For each mention of a value that follows its head, until it is taken up as a head itself."""
    names, heads = set(names_of(one.facts)), {fact.head for fact in one.facts}
    seen: set[str] = set()
    end, previous, carried, agent = 0, "", frozenset[str](), False
    for start, stop, name in (mention for mention in one.mentions if mention.entity in names):
        gap = one.text[max(end, start - REACH) : start]
        facts = [fact for fact in one.facts if fact.tail == name and fact.head in seen]
        opening, own = _CLAUSE_END.match(gap), any(fact.head == previous for fact in facts)
        words = frozenset(words_of(gap[opening.end() if opening else 0 :])) - FUNCTION_WORDS
        if not (words or opening) or not own and _LISTING.fullmatch(gap):
            words = carried  # `The capital of X is Y`, `born in X on Y`, and `born in X and Y`
        last = re.sub("^an$", "a", next(iter(_LAST.findall(gap.lower())), ""))
        following = re.match(r" (\w+)", one.text[stop : stop + REACH])
        before_noun = last == "a" and bool(following and following[1] not in FUNCTION_WORDS)
        if facts and not (name in seen and name in heads):
            yield Lead(facts, f"^{last}{'+' * before_noun}", words, agent and words is carried)
        seen.add(name)
        end, previous, carried, agent = stop, name, words, last == "by"


def learn_leads(corpus: Iterable[Labelled]) -> dict[str, dict[str, float]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for one in corpus:
        for facts, last, words, _ in leads_in(one):
            totals.update(fact.relation for fact in facts)
            for fact in facts:
                counts[fact.relation].update([last, *(sorted(words) or [""])])
    return {
        relation: {
            key: round(n / totals[relation], 3) for key, n in some.items() if n >= RARE * totals[relation]
        }
        for relation, some in counts.items()
    }


def misplaced(one: Labelled, style: Style) -> list[Triple]:
    """The reader knows what kind of value a relation takes, and may find it whatever words lead up to it."""
    return [fact for lead in leads_in(one) if _is_misplaced(lead, one, style) for fact in lead.facts]


def _is_misplaced(lead: Lead, one: Labelled, style: Style) -> bool:
    leads, value = style.leads, lead.facts[0].tail
    if not any(_is_usual(lead.last, leads.get(fact.relation)) for fact in lead.facts):
        return True
    if lead.last in ("^in", "^from", "^,") and all(_is_adjective(fact, style) for fact in lead.facts):
        return True
    if lead.last in ("^in", "^on") and all(_lacks_its_bound(fact, lead) for fact in lead.facts):
        return True
    if lead.after_agent and lead.last == "^in" and all(style.is_placing(f.relation) for f in lead.facts):
        return False  # `published by X in Y` only places its subject
    mine = [other.relation for other in one.facts if value in other[::2]]
    for word in lead.words.difference(*map(name_words, mine)):
        share = max(RARE, *(leads.get(relation, {}).get(word, 0) for relation in mine))
        if any(leads.get(other.relation, {}).get(word, 0) > FOREIGN * share for other in one.facts):
            return True
        if share == RARE and any(shares.get(word, 0) >= TYPICAL for shares in leads.values()):
            return True
    return False


def _is_adjective(fact: Triple, style: Style) -> bool:
    """One may write in German, but not be an engineer in German."""
    modifies = "^a+" in style.leads.get(fact.relation, ()) and "language" not in fact.relation
    return style.gives_adjective(fact) or modifies and style.english and is_demonym(fact.tail)


def _lacks_its_bound(fact: Triple, lead: Lead) -> bool:
    """`was active in 1995` does not say that this was the first year."""
    name = set(name_words(fact.relation))
    return bool(name & _BOUNDS) and bool(lead.words) and lead.words <= name - _BOUNDS


def _is_usual(last: str, shares: Mapping[str, float] | None) -> bool:
    if not shares or not (last[1:2].isalpha() or last == "^–") or last in ("^and", "^a+"):
        return True
    dangling = last == "^a" and shares.get("^a+", 0) > ADJECTIVAL * shares.get(last, 0)  # `is a Swedish.`
    return shares.get(last, 0) > (SELDOM if last == "^a" else 0) and not dangling


def lead_by_name(fact: Triple, one: Labelled) -> Lead | None:
    """The one that has all that the relation's name says: `operated by` for `operator`."""
    name = set(name_words(fact.relation)) - FUNCTION_WORDS
    for lead in leads_in(one) if name else ():
        if fact in lead.facts and all(any(resembles(own, word) for word in lead.words) for own in name):
            return lead
    return None


def are_alike(relation: str, other: str, style: Style) -> bool:
    """Whether texts state two relations in the same words, as they may a `city` and a `county`."""
    if style.is_placing(relation) and style.is_placing(other):
        return True
    first, second = style.leads.get(relation, {}), style.leads.get(other, {})
    shared = {key: min(share, second.get(key, 0)) for key, share in first.items()}
    lasts = sum(share for key, share in shared.items() if key.startswith("^"))
    return min(lasts, sum(shared.values()) - lasts) >= ALIKE
