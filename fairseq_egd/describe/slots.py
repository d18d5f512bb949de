"""Slots: one-token marks that stand for a list's names in the generator's text.

A name that is put in afterwards cannot be garbled, and a generator that has to look up each mark in its
input cannot give roles by habit.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention, Named, Part
from fairseq_egd.kb.triples import Triple, Triples, clean_relation, names_of
from fairseq_egd.text.english import FUNCTION_WORDS
from fairseq_egd.text.mentions import Likeness, likeness
from fairseq_egd.text.units import unit_at
from fairseq_egd.text.values import AMOUNT, is_value, kind_of
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import name_words, spans_of, words_of

# Control characters, for which every vocabulary has a token and no text has a use.
MARKS = "".join(map(chr, [*range(1, 9), *range(14, 27)]))
GLUE = "\x1b"  # before a mark that no space precedes, as spelling out the usual space would cost a token
ABBREVIATION = 3  # letters, as `sq` and `kms`
UNIT_STEM = 5  # letters that spellings of a unit share, as `kilometers` and `kilometres`
_MARK = re.compile(f"({GLUE}?)([{MARKS}])")
_UNIT_WORD = re.compile(r"(?:\.? |/)?\(?([^\W\d_]+)[23]?")


def marks_for(triples: Triples) -> dict[str, str]:
    return dict(zip(names_of(triples), MARKS, strict=False))


def marked_list(triples: Triples, style: Style, shown: Collection[str]) -> Triples:
    """Each name as its mark, followed by the name if it is `shown`, or else by a hint at its grammar."""
    marked = {
        name: f"{mark} {name if name in shown else _hint(name, style)}".strip()
        for name, mark in marks_for(triples).items()
    }
    return tuple(Triple(marked.get(h, h), relation, marked.get(t, t)) for h, relation, t in triples)


def written_list(triples: Triples, style: Style) -> Triples:
    written = style.written_apart(names_of(triples))
    return tuple(Triple(written[head], relation, written[tail]) for head, relation, tail in triples)


def marked_text(parts: Iterable[Part], marks: Mapping[str, str]) -> str:
    text = ""
    for part in parts:
        if isinstance(part, str) or part.entity not in marks:
            text += part if isinstance(part, str) else part.words
        else:
            text = (text[:-1] if text.endswith(" ") else text + GLUE * bool(text)) + marks[part.entity]
    return text


def filled(draft: str, triples: Triples, style: Style) -> Labelled | None:
    """The text with its names, and where they are. None if it has a mark that the list lacks."""
    names = {mark: name for name, mark in marks_for(triples).items()}
    written, pieces = style.written_apart(list(names.values())), _MARK.split(draft)
    parts: list[Part] = [pieces[0]]
    for glued, mark, words in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if mark not in names:
            return None
        if (amount := AMOUNT.fullmatch(names[mark])) and amount["unit"]:  # which comes with the number
            words = words[_end_of_unit(words, 0, amount["unit"], style.language) :]
        parts += (
            " " * (not glued and parts != [""] and not str(parts[-1]).endswith(" ")),
            Named(written[names[mark]], names[mark]),
            words,
        )
    return None if GLUE in "".join(pieces[::3]) else Labelled("", (), triples).reworded(parts)


def fillable(one: Labelled, mention: Mention, style: Style) -> Mention | None:
    """The words that the name's usual spelling could replace. None for `Italian` as a mention of `Italy`."""
    name, written = mention.entity, one.written(mention)
    if amount := AMOUNT.fullmatch(name):
        if not amount["unit"]:
            return mention
        return mention._replace(end=_end_of_unit(one.text, mention.end, amount["unit"], style.language))
    if kind_of(name) == "date":
        return mention
    if name.endswith(".") and re.match(r"\.(?:,| [a-z])", one.text[mention.end :]):
        mention = mention._replace(end=mention.end + 1)
    usual = style.written(name)
    own, words = name_words(usual), words_of(written)
    if len(words) > len(own) and words[: len(own)] == own and ", " not in name and " (" not in name:
        return mention._replace(end=mention.start + spans_of(written)[len(own) - 1][1])  # `English language`
    return mention if likeness(written, name) in (Likeness.SAME, Likeness.PART) else None


def _end_of_unit(text: str, at: int, unit: str, language: str) -> int:
    """Past the words for a unit, which may be abbreviations that no library knows: `sq. km`."""
    if own := re.compile(rf" ?\(?{re.escape(unit)}\b\)?", re.I).match(text, at):
        return own.end()
    found, end, full = unit_at(text, at, language), at, [*clean_relation(unit).split(), "per"]
    while (word := _UNIT_WORD.match(text, end)) and any(_abbreviates(word[1].lower(), one) for one in full):
        end = word.end()
    end = max(end, found.end if found else at)
    return end + ("(" in text[at:end] and text.startswith(")", end))


def _abbreviates(word: str, full: str) -> bool:
    short = len(word) <= ABBREVIATION and word not in FUNCTION_WORDS and bool(re.match(".*".join(word), full))
    return short or resembles(word, full) or word[:UNIT_STEM] == full[:UNIT_STEM]


def _hint(name: str, style: Style) -> str:
    if kind_of(name) == "date":
        return "0-0"
    if amount := AMOUNT.fullmatch(name):
        return "0 0" if amount["unit"] else "0"
    if is_value(name):
        return "0 a"
    return "the" if style.takes_article(name) else "a" if style.written(name).islower() else ""
