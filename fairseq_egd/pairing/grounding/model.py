"""What is believed about the corpora, and a text as grounding reads it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fairseq_egd.text.words import Words

UNSEEN = 0.5  # added to a count, so that what was never seen is rare and not impossible


@dataclass(frozen=True)
class Evidence:
    """The kinds of evidence to use. Switching one off measures what it is worth."""

    variants: bool = True  # inflected, misspelt and rounded words
    aliases: bool = True  # learned from co-occurrence
    wording: bool = True  # learned for each relation, beyond its own name
    companions: bool = True  # which facts share a list
    whole_lists: bool = True  # a list as one candidate
    flags: bool = True  # values such as yes and no, which texts word but never name
    pronouns: bool = True  # texts that never name their subject


class Spot(NamedTuple):
    """Where a text may name an entity."""

    firm: int  # the places where the name stands
    loose: int  # those of its words that stand alone elsewhere
    cost: float  # nats, for what is missing or changed
    whole: bool  # every word of one of its forms, in order


class Reading(NamedTuple):
    words: Words
    places: dict[str, int]  # by word
    spots: dict[str, Spot]  # by name
    named: int  # the places of whole names


class Wording(NamedTuple):
    runs: dict[str, int]  # each word's evidence for the relation
    absent: float  # nats lost when none of them is there: the number of them that a text is due to hold


@dataclass
class Flags:
    """Facts such as `family friendly | yes`. Each value has a wording of its own instead of a name."""

    cues: dict[str, Words] = field(default_factory=dict)  # relation -> the words that bring it up
    facts: dict[str, list[int]] = field(default_factory=dict)  # by head


@dataclass
class Model:
    worth: dict[str, bytes]  # each word's evidence for a name that holds it
    wordings: dict[str, Wording]  # by topic: a relation, or a flag's relation and value
    flags: Flags
    texts: int  # how many it was learned from
    aliases: dict[Words, dict[str, float]] = field(default_factory=dict)  # phrase -> name -> cost
    list_trust: float = 0.0  # how usual it is for a text to state exactly one list, 0-1
