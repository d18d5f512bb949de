"""Where a text has the names of the triples that it should state. A near miss is no mention."""

from collections import Counter
from collections.abc import Sequence

import regex

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import clean_relation, names_of
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.text.mentions import Likeness, likeness, overlap
from fairseq_egd.text.numbers import find_numbers, is_below_zero
from fairseq_egd.text.units import unit_at
from fairseq_egd.text.values import AMOUNT, value_of
from fairseq_egd.text.words import is_number, name_words

LONGEST_WORD = 40  # characters, so that a search need not cover the whole text
_GOES_ON = regex.compile(r" (\p{Lu}\p{L}+)")
_BEGAN = regex.compile(r"(?<=[\p{L},] )(\p{Lu}\p{L}+) $")


def located(one: Labelled, labeller: Labeller) -> Labelled:
    """With every mention. Those that it has already are trusted."""
    names = set(names_of(one.facts))
    found = [
        mention
        for mention in labeller.mentions(one.text, one.facts, loosely=False)
        if not any(overlap(mention, known) for known in one.mentions)
    ]
    named = [*one.mentions, *(mention for mention in found if mention.entity in names)]
    if lacking := (names - {mention.entity for mention in named}) & labeller.kb.entities.keys():
        short = [
            mention
            for mention in labeller.mentions(one.text, one.facts)
            if mention.entity in lacking
            and _is_short_form(one.written(mention), mention.entity)
            and not any(overlap(mention, other) for other in named)
        ]
        found = short + [mention for mention in found if not any(overlap(mention, other) for other in short)]
    own = [*one.mentions, *(mention for mention in found if mention.entity in names)]
    kept = [m for m in found if m.entity not in names or not _runs_on(m, one.text, own)]
    mentions = sorted([*one.mentions, *kept])
    mentions = [m for m in mentions if _has_its_value(m, one, labeller)]
    limits = [mention.start for mention in mentions[1:]] + [len(one.text)]
    return one._replace(
        mentions=tuple(
            _with_unit(m, limit, one.text, labeller.language)
            for m, limit in zip(mentions, limits, strict=False)
        )
    )


def with_exact_names(draft: Labelled, style: Style) -> Labelled:
    """Marks the names that only accents or capitals tell apart, as their folded words are the same."""
    written = style.written_apart(names_of(draft.facts))
    uses = Counter(map(name_words, written.values()))
    twins = {words: name for name, words in written.items() if uses[name_words(words)] > 1}
    if draft.mentions or not twins:
        return draft
    others = sorted(written.values(), key=len, reverse=True)  # a longer name may hold a twin
    found = regex.finditer(rf"(?<!\w)(?:{'|'.join(map(regex.escape, others))})(?!\w)", draft.text)
    return draft._replace(
        mentions=tuple(Mention(at.start(), at.end(), twins[at[0]]) for at in found if at[0] in twins)
    )


def _with_unit(mention: Mention, limit: int, text: str, language: str) -> Mention:
    amount = AMOUNT.fullmatch(mention.entity)
    unit = unit_at(text, mention.end, language) if amount and amount["unit"] else None
    return mention._replace(end=unit.end) if unit and unit.end <= limit else mention


def _is_short_form(written: str, name: str) -> bool:
    """Of a KB name: its acronym, or several of its words with all of its numbers."""
    words, own = name_words(written), name_words(name)
    part = len(words) > 1 and set(filter(is_number, own)) <= set(words) <= set(own)
    return part or likeness(written, name) == Likeness.ACRONYM


def _runs_on(mention: Mention, text: str, others: Sequence[Mention]) -> bool:
    """`Kelby United` is not `Kelby`, nor `New York` `York`. Two words may have a title before them."""
    words = text[mention.start : mention.end]
    if not words[0].isupper() or words.endswith("."):
        return False
    beside = [_GOES_ON.match(text, mention.end)]
    if " " not in words and words == mention.entity:
        beside.append(_BEGAN.search(text, max(0, mention.start - LONGEST_WORD), mention.start))
    own = name_words(mention.entity)
    return any(
        word and word[1].lower() not in own and not any(overlap(word.span(1), other) for other in others)
        for word in beside
    )


def _has_its_value(mention: Mention, one: Labelled, labeller: Labeller) -> bool:
    """The same digits may have another sign, scale or unit."""
    amount, text, language = AMOUNT.fullmatch(mention.entity), one.text, labeller.language
    numbers = find_numbers(text, language, labeller.lexicon.decimal_comma) if amount else ()
    number = next((number for number in numbers if overlap(number, mention)), None)
    if not amount or not number or amount["number"].count(".") > 1:
        return True
    unit, given = unit_at(text, number.end, language), value_of(mention.entity)
    value = -abs(number.value) if is_below_zero(text, (unit or number).end) else number.value
    if len(name_words(amount["number"])) == 1 and given not in (None, value):
        return False
    if not unit:
        return True
    if amount["unit"]:
        own = unit_at(clean_relation(amount["unit"]), 0, language)
        return not own or own.key == unit.key
    # Where a KB gives units, a bare number has none that a text could know.
    relations = [relation for _, relation, tail in one.facts if tail == mention.entity]
    return not any(known.unit for relation in relations for known in labeller.kb.usage(relation).amounts)
