"""What describing and extracting give back."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fairseq_egd.data.triples import Triple, Triples

Span = tuple[int, int]  # characters, as in `text[start:end]`
Status = Literal["verified", "unverified", "fallback", "unchecked"]

MIN_CONFIDENCE = 0.5  # by default a triple is given if it is more likely right than wrong


@dataclass(frozen=True)
class Description:
    text: str
    triples: Triples  # as they were given
    statuses: tuple[Status, ...]  # one a triple


class Fact(NamedTuple):
    triple: Triple
    confidence: float  # 0-1
    head_span: Span | None = None  # None where the text implies the name without stating it
    tail_span: Span | None = None
    known: bool = False  # whether the KB holds the triple


@dataclass(frozen=True)
class Extraction:
    text: str
    facts: tuple[Fact, ...]

    @property
    def triples(self) -> list[Triple]:
        """Spelled as the KB spells them."""
        return [fact.triple for fact in self.facts]
