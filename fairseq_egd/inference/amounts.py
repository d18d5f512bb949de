"""Finding where a draft has changed what a number measures."""

import re
from collections.abc import Iterable, Iterator

from fairseq_egd.data.triples import Triples, clean_relation
from fairseq_egd.inference.passage import Passage, similarity
from fairseq_egd.kb.index import AMOUNT
from fairseq_egd.text.words import name_words

SAME_WORD = 0.8  # the similarity of `meters` to `metres`, which `millimetres` does not reach
_LETTERS = r"[^\W\d_]+"
_UNIT = re.compile(rf"\s*\(?(?P<longer>(?P<unit>{_LETTERS}(?:(?: ?/ ?| per ){_LETTERS})?)(?: {_LETTERS})?)")


def wrong_units(triples: Triples, passage: Passage) -> Iterator[tuple[int, int, str]]:
    """Where a draft gives a new number the relation's usual unit and not its own, with what belongs there."""
    knowledge = passage.knowledge
    for triple in triples:
        amount = AMOUNT.fullmatch(triple.tail)
        if not amount or knowledge.kb.holds(triple):
            continue
        own = amount["unit"]
        shared = sum(name_words(other.tail)[:1] == name_words(triple.tail)[:1] for other in triples) > 1
        if not shared and (own or any(one.unit for one in knowledge.kb.usage(triple.relation).amounts)):
            for mention in passage.mentions(amount["number"]):
                written = _written_unit(passage, mention.end, [own, *knowledge.units])
                if written and written[0] != own:
                    end = written[1] + passage.text.startswith(")", written[1])
                    yield mention.end, end, f" {clean_relation(own)}" if own else ""


def _following(passage: Passage, end: int) -> re.Match[str] | None:
    """The words after a number, unless they begin with one like `in` or `is`."""
    found = _UNIT.match(passage.text, end)
    return found if found and (len(found["unit"]) > 3 or passage.lexicon.content(found["unit"]) > 0) else None


def _written_unit(passage: Passage, end: int, units: Iterable[str | None]) -> tuple[str, int] | None:
    """The first of these units that the text has after a number, and where its words end."""
    if following := _following(passage, end):
        for unit in filter(None, units):
            own = _unit_words(unit)
            for part in "longer", "unit":
                words = _unit_words(following[part])
                if len(own) == len(words) and all(map(_stands_for, words, own, range(len(own)))):
                    return unit, following.end(part)
    return None


def _unit_words(unit: str) -> list[str]:
    return clean_relation(unit.replace("/", " per ")).split()


def _stands_for(word: str, full: str, place: int) -> bool:
    """`km` may be kilometres, but `m` and `mi` may be other things than millimetres."""
    if similarity(word, full) >= SAME_WORD:
        return True
    short = word.removesuffix("s") if len(word) > 2 else word
    if full.startswith(short):
        return len(short) > 2 or place > 0 or len(short) == 2 and len(full) < 7
    return len(short) <= 3 and bool(re.match(".*".join(short), full))
