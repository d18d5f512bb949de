"""Sharing out a document's facts among its sentences."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from fairseq_egd.extract.results import Fact
from fairseq_egd.kb.triples import Triple


def by_sentence(
    facts: Sequence[Fact], starts: Sequence[int], sentences: Sequence[tuple[Any, str]]
) -> list[list[tuple[Triple, dict[str, Any]]]]:
    """Each fact with its details, on the sentence that completes it. A sentence is its id and its text."""
    rows: list[list[tuple[Triple, dict[str, Any]]]] = [[] for _ in starts]
    for fact in facts:
        spans = {"head": fact.head_span, "tail": fact.tail_span}
        homes = {end: bisect_right(starts, span[0]) - 1 for end, span in spans.items() if span}
        row = max(homes.values(), default=0)
        details: dict[str, Any] = {
            "confidence": fact.confidence,
            "head_span": None,
            "tail_span": None,
            "known": fact.known,
        }
        for end, home in homes.items():
            name, text = sentences[home]
            span = [min(len(text), at - starts[home]) for at in spans[end] or ()]
            details |= (
                {f"{end}_span": span} if home == row else {f"{end}_elsewhere": {"id": name, "span": span}}
            )
        rows[row].append((fact.triple, details))
    return rows
