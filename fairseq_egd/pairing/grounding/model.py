"""What is believed about the corpora, and a text as grounding reads it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fairseq_egd.pairing.grounding.spotting import Spot
from fairseq_egd.pairing.grounding.words import Words


@dataclass(frozen=True)
class Evidence:
    """The kinds of evidence to use. Switching one off measures what it is worth."""

    variants: bool = True  # inflected, misspelt and rounded words
    aliases: bool = True  # learned from co-occurrence
    wording: bool = True  # learned for each relation, beyond its own name
    companions: bool = True  # which facts share a list
    whole_lists: bool = True  # a list as one candidate
    unnamed: bool = True  # facts with an end that the text does not name


class Reading(NamedTuple):
    words: Words
    places: dict[str, int]
    spots: dict[str, Spot]


class Wording(NamedTuple):
    runs: dict[str, int]  # each word's evidence for the relation
    cost: float  # nats lost when none of them is there


@dataclass
class Model:
    worth: dict[str, bytes]  # each word's evidence for a name that holds it
    wordings: dict[str, Wording]
    aliases: dict[Words, dict[str, float]] = field(default_factory=dict)  # phrase -> name -> cost
    unspoken: dict[str, float] = field(default_factory=dict)  # value that texts seldom name -> cost
    list_trust: float = 0.0  # how usual it is for a text to state exactly one list, 0-1
