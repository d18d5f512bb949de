"""Making one English sentence of two about the same subject."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.text.english import is_demonym, is_participle

REACH = 4  # sentences back, so that time is linear in a long paragraph
LONG = 3  # names, after which a sentence takes no `and`

VERB = re.compile(r" (?:is|was|has|had|are|were|took|became|[a-z]+ed|[a-z]+s) ")
# These are matched with `□` for each name.
_LIST = r"(?:the )?□(?:(?:,|,? and) (?:the )?□)*"
_COMPOUND = re.compile(r" and (?!(?:the |an? )?□)| (?:which|who|whose|where|while|when|that) |[.;] ")
_IS_A = re.compile(rf" (?:is|was) an? (?:□ )?{_LIST}(?P<placed>(?: located| based)? (?:in|from|by) {_LIST})?")
_IS_IN = re.compile(r" is (?:(?:located |based )?in|from|by|of) .*")
_PARTICIPLES = {" stars ": " starring ", " dates from ": " from ", " took place ": " that took place "}
_BORN = " was born "
_PASSIVE = re.compile(
    r" (?P<tense>is|was) (?:[a-z]+(?:,| and) )*(?P<verb>[a-z]+) (?P<link>by|in|on|at) (?P<rest>.*)"
)
_ALIAS = re.compile(rf" is also known as {_LIST}")


class _Sentence(NamedTuple):
    subject: list[Part]  # with its article, and any bracket after it
    predicate: list[Part]  # without the full stop

    @property
    def frame(self) -> str:
        return "".join(part if isinstance(part, str) else "□" for part in self.predicate)

    def without(self, words: str) -> list[Part]:
        return [str(self.predicate[0]).removeprefix(words), *self.predicate[1:]]


_Way = Callable[[_Sentence, _Sentence], list[Part] | None]


def joined(pieces: Iterable[Labelled], style: Style) -> list[Labelled]:
    """In the closest ways first."""
    left = list(pieces)
    for way in _as_adjective, _as_alias, _as_life, _as_modifier, _with_and:
        left = _joined_by(way, left, style)
    return left


def _joined_by(way: _Way, pieces: list[Labelled], style: Style) -> list[Labelled]:
    """A piece goes to the place of the earlier one that it joins."""
    done: list[Labelled] = []
    places: dict[str, list[int]] = defaultdict(list)  # in `done`, by subject
    for piece in pieces:
        later, own = _parsed(piece), places[piece.facts[0].head]
        for at in own[-REACH:]:
            if not later or not (earlier := _parsed(done[at])):
                continue
            if parts := way(earlier, later) or way is not _with_and and way(later, earlier):
                done[at] = tidied(Labelled("", (), done[at].facts + piece.facts).reworded(parts), style)
                break
        else:
            own += [len(done)] if later else []
            done.append(piece)
    return done


def _parsed(one: Labelled) -> _Sentence | None:
    """If it opens with the head of all its facts as the subject of a verb."""
    heads, parts = {fact.head for fact in one.facts}, one.parts()
    if not one.mentions or heads != {one.mentions[0].entity} or parts[0] not in ("", "The "):
        return None
    parts[-1] = str(parts[-1]).removesuffix(".")
    aside = str(parts[2]).startswith((" (", ", also known as "))
    for at in range(4, len(parts), 2) if aside else [2]:
        words = str(parts[at])
        closing = words[:1] if aside and words.startswith((")", ",")) else ""
        if bool(closing) == aside and VERB.match(words, len(closing)):
            return _Sentence(parts[:at] + [closing] * aside, [words.removeprefix(closing), *parts[at + 1 :]])
    return None


def _is_bare(one: _Sentence) -> bool:
    """Whether its subject is only a name, so that nothing is lost with it."""
    return isinstance(one.subject[-1], Named)


def _as_adjective(main: _Sentence, other: _Sentence) -> list[Part] | None:
    """`X is an Italian label`."""
    if other.frame != " is □" or not _is_bare(other) or not re.match(r" (?:is|was) an? □(?! □)", main.frame):
        return None
    adjective, noun = other.predicate[1], main.predicate[1]
    assert isinstance(adjective, Named) and isinstance(noun, Named)
    if not is_demonym(adjective.entity) or is_demonym(noun.words.split()[0]):
        return None
    return [*main.subject, main.predicate[0], adjective, " ", *main.predicate[1:]]


def _as_alias(main: _Sentence, other: _Sentence) -> list[Part] | None:
    """`X, also known as Y, is a mill`."""
    if not _ALIAS.fullmatch(other.frame) or not _is_bare(other):
        return None
    aside = other.without(" is")
    if _is_bare(main):
        return [*main.subject, ",", *aside, ",", *main.predicate]
    closed = main.subject[-1] == ")" and not any(" also known " in f" {part}" for part in main.subject)
    return [*main.subject[:-1], ";", *aside, ")", *main.predicate] if closed else None


def _as_life(birth: _Sentence, death: _Sentence) -> list[Part] | None:
    """`X was born in 1921 and died in 1990`, before anything comes between the two."""
    if not birth.frame.startswith(_BORN) or not death.frame.startswith(" died ") or not _is_bare(death):
        return None
    if _COMPOUND.search(birth.frame) or _COMPOUND.search(death.frame):
        return None
    values = (part.entity for part in birth.predicate[-2:] if isinstance(part, Named))
    comma = "," * (birth.frame.endswith((", □", "and □")) or any(", " in name for name in values))
    return [*birth.subject, *birth.predicate, f"{comma} and", *death.predicate]


def _as_modifier(main: _Sentence, other: _Sentence) -> list[Part] | None:
    """`X is a mill in Kelby`, and `X is a mill founded in 1921`."""
    kind, passive = _IS_A.fullmatch(main.frame), _PASSIVE.fullmatch(other.frame)
    if not kind or not _is_bare(other):
        return None
    if other.frame.startswith(_BORN) and " and died " in other.frame and not kind["placed"]:
        return [*main.subject, *main.predicate, " who", *other.predicate]
    if _COMPOUND.search((passive["rest"] if passive else other.frame).partition(". Its ")[0]):
        return None
    if _IS_IN.fullmatch(other.frame):
        return None if kind["placed"] else [*main.subject, *main.predicate, *other.without(" is")]
    for verb, words in _PARTICIPLES.items():
        if other.frame.startswith(verb) and not kind["placed"]:
            return [*main.subject, *main.predicate, words, *other.without(verb)]
    if passive and (is_participle(passive["verb"]) or passive["verb"] == "born"):
        comma = "," * bool(kind["placed"] or passive["verb"] == "born")
        return [*main.subject, *main.predicate, comma, *other.without(f" {passive['tense']}")]
    return None


def _with_and(first: _Sentence, second: _Sentence) -> list[Part] | None:
    if _is_bare(first):
        first, second = first._replace(subject=second.subject), second._replace(subject=first.subject)
    if not _is_bare(second) or _COMPOUND.search(first.frame) or _COMPOUND.search(second.frame):
        return None
    if (_IS_A.fullmatch(second.frame) or second.frame == " is □") and not _IS_A.match(first.frame):
        first, second = second._replace(subject=first.subject), first  # what it is comes first
    if first.frame.count("□") >= LONG:
        return None
    one, other = _PASSIVE.fullmatch(first.frame), _PASSIVE.fullmatch(second.frame)
    shared = one and other and one["tense"] == other["tense"] and one["link"] == other["link"] == "by"
    # A comma ends a list, or a name like `Kelby, Ohio`.
    values = (part.entity for part in first.predicate if isinstance(part, Named))
    comma = "," * (" and " in first.frame or "□, " in first.frame or any(", " in name for name in values))
    kinds = _IS_A.fullmatch(first.frame) and _IS_A.fullmatch(second.frame)
    rest = second.without(f" {second.frame.split()[0]}" if shared or kinds else "")
    return [*first.subject, *first.predicate, f"{comma} and", *rest]
