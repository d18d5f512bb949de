"""The tense of an English text follows its facts, not the habit of the texts that were learned from."""

import re
from collections.abc import Mapping

from fairseq_egd.kb.labelled import Labelled

_PAST, _PRESENT = {"is": "was", "are": "were", "has": "had"}, {"was": "is", "were": "are"}
# The dead are still known for something, and still buried.
_PASSING = re.compile(
    r"(?<= )(?:is|are)(?= (?!(?:\w+ )?(?:known|buried|interred|named)\b))|(?<= )has(?= an? | $)"
)
_LASTING = re.compile(r"resting|burial|(?:year|date) of ")
_ACTIVE = re.compile(r"(?<= )(?:is|are)(?= active )")
_STATE = re.compile(r"(?<= )(?:was|were)(?= (?:owned|operated|located|based|headquartered|situated) )")


def in_tense(one: Labelled, past: Mapping[str, bool]) -> Labelled:
    """`past` tells which subjects have died or ended."""
    ended = {past[fact.head] for fact in one.facts}
    if ended == {True} and not _LASTING.search(one.text):
        pattern, forms = _PASSING, _PAST
    elif any("end" in fact.relation.split() for fact in one.facts):
        pattern, forms = _ACTIVE, _PAST
    elif ended == {False} and not any(_is_bygone(fact.relation) for fact in one.facts):
        pattern, forms = _STATE, _PRESENT
    else:
        return one
    return one.reworded(
        pattern.sub(lambda verb: forms[verb[0]], part) if isinstance(part, str) else part
        for part in one.parts()
    )


def _is_bygone(relation: str) -> bool:
    return bool(re.search(r"\b(?:was|were|former|formerly|previous|past|original|first|clos\w+)\b", relation))
