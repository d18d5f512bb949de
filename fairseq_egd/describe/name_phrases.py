"""A phrase made of a relation's own name, which says no more than the triple does.

Where English could read the name in two ways, the phrase is the neutral one.
"""

import re

from fairseq_egd.kb.vocabularies import TOOK_PLACE, is_opaque_name
from fairseq_egd.text import english
from fairseq_egd.text.dictionary import inflected, lemmas
from fairseq_egd.text.english import PREPOSITIONS, article_for, is_participle, is_plural, time_preposition
from fairseq_egd.text.units import unit_at
from fairseq_egd.text.values import is_value

SYMBOL = 2  # letters of a unit that ends a name, as `km`; a longer word may be anything
CODE = 3  # letters of a currency or an acronym, as `EUR` and `CEO`
KIND = 2  # words that may only tell what a value is; more say something of their own

YES, NO = ("yes", "true"), ("no", "false")
NOTHING = ("unknown", "none", "n/a", "null", "nan", "-", "?")  # values that no sentence can take for a name
_AUXILIARIES = ("is", "was", "are", "were")
_MODALS = ("can", "may", "might", "must", "should", "will")
_HAPPENING = re.compile(r"(\w+?) ?(?:date|year|place)|(?:date|year|place) of (\w+)")
_ORIGIN = re.compile(r"(?:.* of )?(origin|descent|ancestry)")
_BRACKETED = re.compile(r"(.+) \((?:in ([^()]+)|([a-z]{1,3}))\)")
_WORDS = re.compile(r"(?=.*[a-z])[a-z\d '()-]+")


def neutral_phrase(relation: str) -> str:
    """It needs the grammar of no language."""
    return f"{{head}}, {relation}: {{tail}}"


def phrase_from_name(relation: str, tail: str) -> str:
    """In English. The value tells `has 3 children` from `its children include`."""
    words, unit = _words_and_unit(relation)
    if not _WORDS.fullmatch(" ".join(words)) or is_opaque_name(relation) or tail.lower() in NOTHING:
        return neutral_phrase(relation)
    if tail.lower() in YES + NO:
        return _of_a_flag(words, tail.lower() in YES) or neutral_phrase(relation)
    span = re.fullmatch(r"(.+) (start|end)(?: year| date| time)?", " ".join(words))
    if span and (when := time_preposition(" ".join(words), tail)):
        if "active" in span[1].split():
            return (
                f"{{head}} {f'became active {when}' if span[2] == 'start' else 'was active until'} {{tail}}"
            )
        return f"The {span[1]} of {{head}} {'began' if span[2] == 'start' else 'ended'} {when} {{tail}}"
    if (origin := _ORIGIN.fullmatch(" ".join(words))) and english.is_demonym(tail):
        return f"{{head}} is of {{tail}} {origin[1]}"
    if words[-1] == "office" and english.is_ordinal(tail):
        return "{head} was {tail} in office"
    phrase = f"{{head}} {verb} {{tail}}" if (verb := _as_verb(words, tail)) else _as_noun(words, tail)
    return f"{phrase} {unit}".rstrip() if phrase else neutral_phrase(relation)


def noun_of(name: str) -> str:
    """The word that a noun phrase is about: `place` of both `resting place` and `place of birth`."""
    words = name.partition(" (")[0].split()
    return words[next((at for at, word in enumerate(words) if at and word in PREPOSITIONS), 0) - 1]


def _words_and_unit(relation: str) -> tuple[list[str], str]:
    parts = _BRACKETED.fullmatch(relation)
    name, unit = (parts[1], parts[2] or parts[3]) if parts else (relation, "")
    words = name.rpartition("/")[2].split()  # `PopulatedPlace/areaTotal`
    if len(words) > 1 and len(words[-1]) == SYMBOL and not lemmas(words[-1]) and unit_at(words[-1], 0, "en"):
        return words[: -1 - (words[-2] == "in" and len(words) > 2)], words[-1]
    return words, unit.upper() if len(unit) == CODE and not unit_at(unit, 0, "en") else unit


def _of_a_flag(words: list[str], holds: bool) -> str | None:
    first, rest, denial = words[0], " ".join(words[1:]), " not" * (not holds)
    if first in _AUXILIARIES + _MODALS and rest:
        return f"{{head}} {first}{denial} {rest}"
    if first == "has" and rest and "NOUN" in lemmas(words[-1]):
        article = "no " if not holds else "" if is_plural(words[-1]) else f"{article_for(rest)} "
        return f"{{head}} has {article}{rest}"
    if rest and _is_present(first):
        return f"{{head}} {first if holds else 'does not ' + lemmas(first)['VERB']} {rest}"
    adjective = "ADJ" in lemmas(words[-1]) and "NOUN" not in lemmas(words[-1]) or is_participle(words[-1])
    return f"{{head}} is{denial} {' '.join(words)}" if adjective and not is_plural(first) else None


def _as_verb(words: list[str], tail: str) -> str | None:
    """The words between head and tail, if the name reads as a verb."""
    when = time_preposition(" ".join(words), tail)
    words = _without_kind(words)
    name, first, last = " ".join(words), words[0], words[-1]
    if (event := _HAPPENING.fullmatch(name)) and (happened := english.HAPPENINGS.get(event[1] or event[2])):
        return f"{happened} {when or 'in'}"
    if name in english.AGENTS and not is_value(tail):
        return f"{english.AGENTS[name]} by"
    if first == "associated" and len(words) > 1 and PREPOSITIONS.isdisjoint(words):
        return "is associated with"
    if last == "office" and not english.OFFICES.isdisjoint(tail.lower().split()):
        return "served as"
    if name == TOOK_PLACE:
        return f"{name} {when or 'in'}"
    if name in ("born", "died"):
        return f"{'was ' * (name == 'born')}{name} {when or 'in'}"
    if first in _MODALS and len(words) > 1 and "VERB" in lemmas(words[1]):
        return name
    if first in _AUXILIARIES and len(words) > 1:
        return f"{first} {_with_article(words[1:])}"
    if first == "has":
        return name if len(words) > 1 and (last in PREPOSITIONS or words[1] in PREPOSITIONS) else None
    if name in PREPOSITIONS:
        return f"is {name}"
    if name in ("alias", "aka", "also known as", "other name", "alternative name", "alternate name"):
        return "is also known as"
    if name == "type" and tail[0].islower() and not is_plural(tail.split()[-1]):
        return "is a"
    if len(words) == 1 and name.endswith("by") and is_participle(name[:-2]):
        return f"was {name[:-2]} by"
    if name.endswith(" as of"):
        return None
    verb = lemmas(first).get("VERB", "")
    if last not in PREPOSITIONS and len(words) > 1:
        if when and is_participle(first) and words[1] in PREPOSITIONS:
            return f"was {name} {when}"  # added to the register
        return f"{first} the {' '.join(words[1:])}" if _is_present(first) and len(words) == 2 else None
    if _is_present(first) or len(words) > 1 and verb and first == inflected(verb, "VBZ"):
        return name  # knows, works for
    if verb in english.HOLDING and first.endswith("ing") and len(words) == 1:
        return inflected(verb, "VBZ")
    if (
        first == "born"
        or verb
        and first != verb
        and first in (inflected(verb, "VBD"), inflected(verb, "VBN"))
    ):
        return _in_the_past(words, verb, when)
    adjective = len(words) > 1 and (is_participle(words[-2]) or set(lemmas(words[-2])) != {"NOUN"})
    return f"is {_with_article(words)}" if adjective or len(words) > 1 and last == "of" else None


def _in_the_past(words: list[str], verb: str, when: str) -> str | None:
    name, active = " ".join(words), verb in english.INTRANSITIVE and words[-1] != "by"
    if len(words) == 1:  # `founded` may take what was founded, or where
        return f"{'was ' * (not active)}{name} {when}" if when else None if verb in english.PLACED else name
    return name if active else f"{'was' if verb in english.DONE_ONCE or words[0] == 'born' else 'is'} {name}"


def _as_noun(words: list[str], tail: str) -> str | None:
    words = words[1:] if words[0] == "has" and len(words) > 1 else words
    words = ["total", *words[:-1]] if words[-1] == "total" else words
    name = " ".join(word.upper() if _is_acronym(word) else word for word in words)
    counted, noun = name.removeprefix("number of "), noun_of(name)
    if not PREPOSITIONS.isdisjoint((words[0], words[-1])) or len(words) == 1 and is_participle(name):
        return None
    plural = is_plural(noun)
    if re.fullmatch(r"[\d,]+", tail) and tail != "1" and (counted != name or plural and noun == words[-1]):
        return f"{{head}} has {{tail}} {counted}"
    if plural and len(words) == 1 and noun.endswith("s") and "VERB" in lemmas(noun):
        return None  # `blocks` may be what X does to Y
    owned = f"{{head}}'s {name}" if " of " in name else f"The {name} of {{head}}"
    return f"{owned} {'include' if plural else 'is'} {{tail}}"


def _is_present(word: str) -> bool:
    """Whether it is surely a verb like `knows`."""
    verb = lemmas(word).get("VERB", word)
    return (
        word != verb
        and word == inflected(verb, "VBZ")
        and ("NOUN" not in lemmas(word) or verb in english.RELATING)
    )


def _is_acronym(word: str) -> bool:
    return (
        len(word) <= CODE
        and word.isalpha()
        and word not in english.FUNCTION_WORDS | PREPOSITIONS
        and not lemmas(word)
    )


def _without_kind(words: list[str]) -> list[str]:
    """The `area` of `located in area` only tells what the value is. `selected by NASA` says more."""
    links = [at for at, word in enumerate(words) if word in PREPOSITIONS]
    if len(links) != 1 or not (words[0] == "is" or is_participle(words[0])):
        return words
    rest = words[links[0] + 1 :]
    kind = 0 < len(rest) <= KIND and "NOUN" in lemmas(rest[-1]) and rest[0] not in ("the", "its", "a")
    return words[: links[0] + 1] if kind else words


def _with_article(words: list[str]) -> str:
    """`member of` needs one; `part of`, `made of` and `north of` do not."""
    kinds = lemmas(words[-2]) if len(words) > 1 and words[-1] == "of" else {}
    bare = "NOUN" not in kinds or "ADV" in kinds or words[0] in ("a", "an", "the", "part")
    singular = [*words[:-2], kinds.get("NOUN", ""), "of"]
    return " ".join(words if bare else [article_for(words[0]), *singular])
