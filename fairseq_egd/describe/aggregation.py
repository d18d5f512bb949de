"""From phrases to sentences: values in a list, and statements about one subject together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from babel.lists import format_list

from fairseq_egd.describe.kind_phrases import BELONGS
from fairseq_egd.describe.name_phrases import noun_of
from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.places import in_a_run, size_named, tiers
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.kb.triples import Triple, names_of
from fairseq_egd.kb.vocabularies import TOOK_PLACE
from fairseq_egd.text.dictionary import inflected, lemmas
from fairseq_egd.text.english import RANKS, time_preposition
from fairseq_egd.text.languages import locale_of

POSSESSIVES = {"It": "Its", "He": "His", "She": "Her"}
_PLACE = re.compile(r"(\{head\}|\{tail\})")
_OWNED = re.compile(
    r"(?:The (?P<noun>[^{}]+) of \{head\}|\{head\}'s (?P<own>[^{}]+)) (?P<verb>is|was|are|include) "
    r"(?P<rest>\{tail\}[^{}]*)"
)
_DOING = re.compile(r"\{head\}( [a-z][^{}]*(?:\{tail\}[^{}]*)?)")
_IS_IN = re.compile(r"\{head\} is (?:located )?in \{tail\}")
_SPAN = re.compile(r"(The [^{}]+ of \{head\}) (?:began|ended) [io]n \{tail\}")
_BY = re.compile(r"\{head\} (?P<tense>is|was) (?P<verbs>[a-z]+(?:(?:,| and) [a-z]+)*) by \{tail\}")
_FROM_TO = "{head} was active from {tail}", " to {tail}"
# Two phrases, and the two parts of the one sentence that they make.
_CHAINED = {
    ("{head} became active in {tail}", "{head} was active until {tail}"): _FROM_TO,
    ("{head} became active on {tail}", "{head} was active until {tail}"): _FROM_TO,
    ("{head} was {tail} in office", "{head} served as {tail}"): ("{head} served as the {tail}", " {tail}"),
}
_SHARED_VERB = re.compile(r"( .+) (?:in|on|at) \{tail\}")
_PLURAL_VERBS = {"is": "are", "was": "were"}
_ONCE = re.compile(r"\b(?:born|died) [io]n $")  # two dates for it are two opinions
_DETERMINED = re.compile(r"(?:\b(?:[Tt]he|[Aa]n?)|'s|:|^) $")


class Statement(NamedTuple):
    """The triples of one head that have the same phrase."""

    phrase: str
    triples: list[Triple]


def sentence_for(triple: Triple, phrase: str, style: Style) -> Labelled:
    return _sentence([Statement(phrase, [triple])], style, style.written_apart(names_of([triple])))


def sentences_for(
    phrases: Mapping[Triple, str], style: Style, written: Mapping[str, str], pronouns: Mapping[str, str]
) -> Iterator[Labelled]:
    """In the order of the heads. `pronouns` has `It`, `He` or `She` for those whose gender is known."""
    by_head: dict[str, dict[tuple[str, object], list[Triple]]] = defaultdict(lambda: defaultdict(list))
    placings: dict[str, str] = {}  # by head: `is in` or `is located in`, whichever came first
    for triple, phrase in phrases.items():
        if _IS_IN.fullmatch(phrase) and style.is_placing(triple.relation):
            phrase = placings.setdefault(triple.head, phrase)
        timed = _is_time(Statement(phrase, [triple])) and phrase.endswith(" in {tail}")  # `in 1921 in Kelby`
        alone = re.search(r"\{tail\}.*\{head\}", phrase) and triple.tail  # its verb is in the singular
        by_head[triple.head][phrase, alone or timed].append(triple)
    if style.english:
        _gather_heads(by_head)
    for head, by_phrase in by_head.items():
        statements = _with_shared_values([Statement(phrase, some) for (phrase, _), some in by_phrase.items()])
        groups = _paired(statements, pronouns.get(head)) if style.english else [[one] for one in statements]
        yield from (_sentence(group, style, written) for group in groups)


def _gather_heads(by_head: dict[str, dict[tuple[str, object], list[Triple]]]) -> None:
    """`The owner of X, Y and Z is Bo`, where nothing else is said of them."""
    firsts: dict[tuple[str, str], list[Triple]] = {}
    for head, by_phrase in list(by_head.items()):
        ((phrase, _), triples), *others = by_phrase.items()
        alone = len(triples) == 1 and not others and phrase.startswith("The ") and _OWNED.fullmatch(phrase)
        if alone and (first := firsts.setdefault((phrase, triples[0].tail), triples)) is not triples:
            first += triples
            del by_head[head]


def _with_shared_values(statements: list[Statement]) -> list[Statement]:
    """`The mayor and owner of X is Y`, and `X was written and directed by Y`."""
    merged: dict[object, Statement] = {}
    for one in statements:
        owned, tails = _OWNED.fullmatch(one.phrase), tuple(triple.tail for triple in one.triples)
        key: object = (
            (tails, owned["verb"], owned["rest"]) if owned and len(tails) == 1 else (one.phrase, tails)
        )
        if passive := _BY.fullmatch(one.phrase):
            key = (tails, passive["tense"], "by")
        earlier = merged.get(key)
        if passive and earlier and (first := _BY.fullmatch(earlier.phrase)):
            said = [*re.split(", | and ", first["verbs"]), passive["verbs"]]
            *others, last = sorted(dict.fromkeys(said), key=lambda verb: verb != "written")
            verbs = f"{', '.join(others)} and {last}".removeprefix(" and ")
            one = Statement(f"{{head}} {passive['tense']} {verbs} by {{tail}}", earlier.triples + one.triples)
        if owned and earlier and (first := _OWNED.fullmatch(earlier.phrase)):
            nouns = f"{_noun(first).replace(' and ', ', ')} and {_noun(owned)}"
            one = Statement(
                f"The {nouns} of {{head}} {owned['verb']} {owned['rest']}", earlier.triples + one.triples
            )
        merged[key] = one
    return list(merged.values())


def _paired(statements: list[Statement], pronoun: str | None) -> list[list[Statement]]:
    """Two alike to a sentence. The later one's phrase becomes the words that carry the sentence on."""
    groups: list[list[Statement]] = []
    by_verb: dict[str, list[Statement]] = {}  # `was born on` and `was born in` share theirs
    spans: dict[str, list[Statement]] = {}  # `The term of X began in` and `ended in` share their subject
    for one, *rest in _chains(statements):
        if rest:
            groups.append([one, *rest])
            continue
        doing, span = _DOING.fullmatch(one.phrase), _SPAN.fullmatch(one.phrase)
        verb = shared[1] if doing and (shared := _SHARED_VERB.fullmatch(doing[1])) else ""
        if (group := by_verb.pop(verb, None)) and _is_time(group[0]) != _is_time(one):
            first, second = sorted((group[0], one), key=_is_time, reverse=True)
            group[:] = first, second._replace(phrase=second.phrase.removeprefix(f"{{head}}{verb}"))
        elif span and (group := spans.pop(span[1], None)):
            first, second = sorted((group[0], one), key=lambda end: " ended " in end.phrase)
            group[:] = first, second._replace(phrase=f" and{second.phrase.removeprefix(span[1])}")
        else:
            groups.append([_in_number(one)])
            spans |= {span[1]: groups[-1]} if span else {}
            by_verb |= {verb: groups[-1]} if verb else {}
    paired: list[list[Statement]] = []
    unpaired: list[Statement] = []  # `The noun of X is Y`; describe/joining.py joins the others
    for first, *rest in groups:
        owned = _OWNED.fullmatch(first.phrase)
        if owned and unpaired:
            whose = POSSESSIVES[pronoun].lower() if pronoun in POSSESSIVES else "the"
            words = f", and {whose} {_noun(owned)} {owned['verb']} {owned['rest']}"
            unpaired.append(first._replace(phrase=words))
            unpaired = []
        else:
            paired.append([first, *rest])
            unpaired = paired[-1] if owned else unpaired
    return paired


def _chains(statements: list[Statement]) -> list[list[Statement]]:
    """Most stand alone. Not so the ranks of a taxon, and the pairs in `_CHAINED`."""
    ranks = [
        one
        for rank in RANKS
        for one in statements
        if one.phrase.startswith(BELONGS) and one.triples[0].relation == rank
    ]
    chains = {one.phrase: [_rank(one, at, len(ranks)) for at, one in enumerate(ranks)] for one in ranks[:1]}
    taken, single = ranks[1:], {one.phrase: one for one in statements if len(one.triples) == 1}
    for (first, second), (opening, rest) in _CHAINED.items():
        if first in single and second in single and single[second] not in taken:
            chains[first] = [single[first]._replace(phrase=opening), single[second]._replace(phrase=rest)]
            taken.append(single[second])
    return [chains.pop(one.phrase, [one]) for one in statements if one not in taken]


def _rank(one: Statement, at: int, count: int) -> Statement:
    words = one.phrase.removeprefix(BELONGS)
    if len(one.triples) > 1:
        words = words.replace(rank := one.triples[0].relation, inflected(rank, "NNS"))
    return one._replace(phrase=(BELONGS if not at else " and" if at == count - 1 else ",") + words)


def _noun(owned: re.Match[str]) -> str:
    return owned["noun"] or owned["own"]


def _is_time(statement: Statement) -> bool:
    return all(time_preposition(relation, tail) for _, relation, tail in statement.triples)


def _in_number(statement: Statement) -> Statement:
    """`The genres of X are` for several values."""
    owned = _OWNED.fullmatch(statement.phrase)
    if len({t.tail for t in statement.triples}) == 1 or not owned or owned["verb"] not in _PLURAL_VERBS:
        return statement
    name = _noun(owned)
    noun = noun_of(name)
    if "NOUN" not in lemmas(noun) and lemmas(noun):
        return statement
    name = re.sub(rf"\b{re.escape(noun)}\b", inflected(noun, "NNS"), name, count=1)
    return statement._replace(phrase=f"The {name} of {{head}} {_PLURAL_VERBS[owned['verb']]} {owned['rest']}")


def _sentence(statements: Sequence[Statement], style: Style, written: Mapping[str, str]) -> Labelled:
    parts: list[Part] = []
    for phrase, triples in statements:
        pieces = _PLACE.split(phrase)
        parts.append(pieces[0])
        for before, place, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            names = list(dict.fromkeys(t.head if place == "{head}" else t.tail for t in triples))
            joints, nested = _joints(names, written, style), False
            if place == "{tail}" and _is_time(Statement(phrase, triples)):
                joints = [" or "] * len(names) if _ONCE.search(before) else joints
            elif place == "{tail}" and before.endswith((" in ", " from ")) and _are_nested(triples, style):
                conjunction = _joints(names[:2], written, style)[-1]
                (names, joints), nested = in_a_run(tiers(triples, style), conjunction), True
            for at, name in enumerate(names):
                within = nested and at and joints[at - 1] == ", "
                bare = within or _DETERMINED.search(before)
                article = "the " if style.takes_article(name) and not bare else ""
                words, noun = written[name], noun_of(triples[0].relation)
                if place == "{tail}" and f" {noun}" in phrase and noun.islower():
                    words = words.removesuffix(f" {noun}")  # `Its language is Dutch`
                parts += joints[at - 1] if at else "", article, Named(words, name)
            parts.append(after)
    facts = tuple(triple for _, triples in statements for triple in triples)
    one = Labelled("", (), facts).reworded(parts)
    return tidied(one._replace(text=re.sub("^the ", "The ", one.text)), style)


def _are_nested(triples: list[Triple], style: Style) -> bool:
    relations = {triple.relation for triple in triples}
    several = len(relations) > 1 and all(style.is_placing(r) or size_named(r) is not None for r in relations)
    return several or TOOK_PLACE in relations or any(style.habit(r).nested for r in relations)


def _joints(names: list[str], written: Mapping[str, str], style: Style) -> list[str]:
    """What stands between the items of a list in this language."""
    locale = locale_of(style.language)
    if (
        len(names) > 2
        and any(", " in written[name] for name in names)
        or not style.language.startswith(locale.language)
    ):
        return ["; "] * len(names)
    last = format_list(["\0", "\0"], locale=locale).strip("\0")
    return [format_list(["\0"] * 4, locale=locale).split("\0")[2]] * (len(names) - 2) + [last]
