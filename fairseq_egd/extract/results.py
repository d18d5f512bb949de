"""What extracting gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fairseq_egd.formats.python_objects import as_frame, as_graph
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

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row a fact."""
        return as_frame(((*fact.triple, *fact[1:]) for fact in self.facts), Triple._fields + Fact._fields[1:])

    def to_graph(self) -> Any:
        """An rdflib Graph."""
        return as_graph(self.triples)


Extract = Callable[[Sequence[str]], list[list[Fact]]]  # from texts to their readable facts
