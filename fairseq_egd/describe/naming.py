"""A phrase made of a relation's own name, which says no more than the triple does."""

import re

from fairseq_egd.kb.index import kind_of
from fairseq_egd.kb.vocabularies import is_opaque_name
from fairseq_egd.text.english import inflected, lemmas

YES, NO = ("yes", "true"), ("no", "false")
_AUXILIARIES = ("is", "was", "are", "were", "can", "will")
_PREPOSITIONS = frozenset(
    """of by in to at for from with on as into after before near under over within about against between
    through""".split()  # noqa: SIM905
)
# Verbs whose past with a preposition is not passive: `died in`, unlike `founded in`.
_INTRANSITIVE = frozenset(
    """die live work act appear play graduate study serve compete participate belong reside occur happen
    originate come go move perform star teach fight retire collaborate contribute return emigrate travel
    vote speak arrive lie flow depend consist result succeed invest specialise specialize""".split()  # noqa: SIM905
)
_HOLDING = ("star", "feature", "contain", "include")  # `starring` is a verb, where `editing` is a noun
_LIFE = {"birth": "was born", "death": "died"}  # nouns whose verbs no rule could find
_IN_UNITS = re.compile(r"(.+) \(in ([^()]+)\)")


def neutral_phrase(relation: str) -> str:
    """It needs the grammar of no language."""
    return f"{{head}}, {relation}: {{tail}}"


def phrase_from_name(relation: str, tail: str) -> str:
    """In English. The value tells `founded` a company from `founded` in a year."""
    name, unit = parts.groups() if (parts := _IN_UNITS.fullmatch(relation)) else (relation, "")
    words = name.rpartition("/")[2].split()  # `PopulatedPlace/areaTotal`
    if (
        not words
        or is_opaque_name(relation)
        or not re.fullmatch(r"[a-z\d '()-]*[a-z][a-z\d '()-]*", " ".join(words))
    ):
        return neutral_phrase(relation)
    if tail.lower() in YES + NO:
        return _of_a_flag(words, tail.lower() in YES) or neutral_phrase(relation)
    verbal = _as_verb(words, tail)
    return (f"{{head}} {verbal} {{tail}}" if verbal else _as_noun(words, tail)) + f" {unit}".rstrip()


def _of_a_flag(words: list[str], holds: bool) -> str | None:
    first, rest = words[0], " ".join(words[1:])
    if first in _AUXILIARIES and rest:
        return f"{{head}} {first}{' not' * (not holds)} {rest}"
    if first == "has" and rest:
        return f"{{head}} has{' no' * (not holds)} {rest}" if not holds or rest.endswith("s") else None
    if "ADJ" in lemmas(words[-1]) and "NOUN" not in lemmas(words[-1]) or _is_participle(words[-1]):
        return f"{{head}} is{' not' * (not holds)} {' '.join(words)}"
    return None


def _as_verb(words: list[str], tail: str) -> str | None:
    """The words between head and tail, if the name reads as a verb."""
    links = [at for at, word in enumerate(words[:-1]) if word in _PREPOSITIONS and at]
    if links and words[-1] not in _PREPOSITIONS and (words[0] == "is" or _is_participle(words[0])):
        words = words[: links[0] + 1] if len(links) == 1 and _names_a_kind(words[links[0] + 1 :]) else words
    name, first, last = " ".join(words), words[0], words[-1]
    dated = kind_of(tail) == "date" or bool(re.search(r"\b\d{4}$", tail))
    when = "on" if kind_of(tail) == "date" or len(re.findall(r"\d+", tail)) == 2 and dated else "in"
    if life := re.fullmatch(r"(birth|death) ?(date|year|place)|(date|year|place) of (birth|death)", name):
        return f"{_LIFE[life[1] or life[4]]} {when if dated else 'in'}"
    if first in _AUXILIARIES and len(words) > 1:
        return f"{first} {_counted(words[1:])}" if last == "of" else name
    if first == "has":
        return name if len(words) > 1 and (last in _PREPOSITIONS or words[1] in _PREPOSITIONS) else None
    if name in _PREPOSITIONS:
        return f"is {name}"
    if len(words) == 1 and name.endswith("edby"):
        return f"was {name[:-2]} by"
    if links and dated and last not in _PREPOSITIONS and _is_participle(first):
        return f"was {name} {when}"  # added to the register
    if len(words) > 1 and last not in _PREPOSITIONS or name.endswith(" as of"):
        return None
    verb, noun = lemmas(first).get("VERB"), lemmas(first).get("NOUN")
    if verb and first != verb and first == inflected(verb, "VBZ") and (len(words) > 1 or not noun):
        return name  # knows, works for
    if verb in _HOLDING and first.endswith("ing") and len(words) == 1:
        return inflected(verb, "VBZ")
    past = verb and first != verb and first in (inflected(verb, "VBD"), inflected(verb, "VBN"))
    if past or first == "born":
        active = verb in _INTRANSITIVE and last != "by"
        if len(words) == 1:
            return f"{'' if active else 'was '}{name} {when}" if dated else name
        stative = verb in ("know", "locate", "base", "situate", "relate", "associate", "own", "operate")
        return name if active else f"{'is' if stative else 'was'} {name}"
    if len(words) == 1:
        return None
    return f"is {_counted(words)}" if _is_participle(words[-2]) or last == "of" or not noun else None


def _names_a_kind(words: list[str]) -> bool:
    """The `area` of `located in area` only tells what the value is. `selected by NASA` says more."""
    return len(words) <= 2 and "NOUN" in lemmas(words[-1]) and words[0] not in ("the", "its", "a")


def _counted(words: list[str]) -> str:
    """`member of` needs an article; `part of`, `made of` and `north of` do not."""
    kinds = lemmas(words[-2]) if len(words) > 1 else {}
    bare = (
        words[-1] != "of" or words[0] in ("a", "an", "the", "part") or "NOUN" not in kinds or "ADV" in kinds
    )
    return " ".join(words if bare else ["a", *words])


def _is_participle(word: str) -> bool:
    verb = lemmas(word).get("VERB")
    return bool(verb) and word != verb and word == inflected(verb, "VBN")


def _as_noun(words: list[str], tail: str) -> str:
    words = words[1:] if words[0] == "has" and len(words) > 1 else words
    words = ["total", *words[:-1]] if words[-1] == "total" else words
    name = " ".join(words)
    if words[-1] in _PREPOSITIONS:
        return neutral_phrase(name)
    counted, noun = name.removeprefix("number of "), noun_of(name)
    plural = (noun.endswith("s") or noun.endswith("en")) and lemmas(noun).get("NOUN", noun) != noun
    if re.fullmatch(r"[\d,]+", tail) and tail != "1" and (counted != name or plural and noun == words[-1]):
        return f"{{head}} has {{tail}} {counted}"
    owned = f"{{head}}'s {name}" if " of " in name else f"The {name} of {{head}}"
    return f"{owned} {'include' if plural else 'is'} {{tail}}"


def noun_of(name: str) -> str:
    """The word that a noun phrase is about: `place` of both `resting place` and `place of birth`."""
    words = name.partition(" (")[0].split()
    return words[next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), 0) - 1]
