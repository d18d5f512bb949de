"""What describing gives back."""

from dataclasses import dataclass
from typing import Literal

from fairseq_egd.data.triples import Triples

Status = Literal["verified", "unverified", "fallback", "unchecked"]


@dataclass(frozen=True)
class Description:
    text: str
    triples: Triples  # as they were given
    statuses: tuple[Status, ...]  # one a triple
