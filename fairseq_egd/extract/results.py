"""What extracting gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.mentions import Span

MIN_CONFIDENCE = 0.5  # by default a triple is given if it is more likely right than wrong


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
