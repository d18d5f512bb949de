"""What describing and checking give back."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.text.mentions import Span

Status = Literal["verified", "fallback", "unchecked"]


@dataclass(frozen=True)
class Description:
    text: str
    triples: Triples  # as they were given
    statuses: tuple[Status, ...]  # one a triple


class Unsupported(NamedTuple):
    """Something that a text says and its triples do not."""

    text: str
    span: Span
    triple: Triple | None = None  # if the model can read it as one


@dataclass(frozen=True)
class Check:
    text: str
    triples: Triples  # as they were given
    statuses: tuple[Literal["verified", "missing"], ...]  # one a triple
    unsupported: tuple[Unsupported, ...]
