"""The simplest statements of a corpus: two mentions, and a few words that relate them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.kb.triples import Triple, Triples

REACH = 80  # characters, more than an opening or a closing has; a document's gaps may be far longer
_OPENING = re.compile(r"(?:^|(?<=[.!?] ))(?P<words>(?:[^\W\d]+ ){0,5})$")
_MIDDLE = re.compile(r"(?:['’]s)?(?: [^\W\d]+){1,7} |\w{1,12}")
_CLOSING = re.compile(r"(?P<words>(?: ?(?!and\b)[^\W\d]+){0,4}?)(?:[.,;!。]| and\b|$)")


class Clause(NamedTuple):
    """`The leader of` `Oslo` ` is ` `Ada Lind`, and nothing after."""

    before: str
    first: Named
    middle: str
    second: Named
    after: str
    facts: Triples

    def parts(self) -> list[Part]:
        return list(self[:5])  # type: ignore[arg-type]

    def role(self, named: Named) -> tuple[str, bool]:
        return self.facts[0].relation, self.facts[0].head == named.entity

    def facts_with(self, old: Named, new: Named) -> Triples:
        return tuple(
            Triple(*(new.entity if name == old.entity else name for name in fact)) for fact in self.facts
        )


def clauses_of(one: Labelled) -> Iterator[Clause]:
    """Those that open a sentence."""
    parts = one.parts()
    for at in range(1, len(parts) - 3, 2):
        before, first, middle, second, after = parts[at - 1 : at + 4]
        assert isinstance(before, str) and isinstance(middle, str) and isinstance(after, str)
        assert isinstance(first, Named) and isinstance(second, Named)
        opening, closing = _OPENING.search(before[-REACH:]), _CLOSING.match(after[:REACH])
        if opening and (at == 1 or opening.start()) and _MIDDLE.fullmatch(middle) and " and " not in middle:
            facts = one.facts_between(first.entity, second.entity)
            last = at + 4 == len(parts)
            if facts and first.entity != second.entity and (last or after.strip()):
                # Words that lead on to a third mention are no part of this statement.
                ends = closing and (last or closing.end("words") < len(after.rstrip()))
                yield Clause(
                    opening["words"],
                    first,
                    middle,
                    second,
                    closing["words"] if closing and ends else "",
                    facts,
                )
