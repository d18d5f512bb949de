"""Slot-value records, such as E2E's meaning representations and BAGEL's dialogue acts."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.triples import Entry, Triple, Triples, clean_text

Slots = tuple[tuple[str, str], ...]  # (slot, value) in the record's order; a slot may repeat

_BRACKETED = re.compile(r"([^\[\],]+)\[([^\[\]]*)\]\s*(?:,|$)")
_ACT = re.compile(r"\w+\((.*)\)")
_ASSIGNED = re.compile(r'\s*(\w+)\s*=\s*+(?:"([^"]*)"\s*|([^,"]*))(?:,|$)')
_BAGEL_LINE = re.compile(r'(FULL_DA|ABSTRACT_DA)\s*=\s*(.*)|->\s*"(.*)"\s*;?')


class BagelRecord(NamedTuple):
    full: Slots
    abstract: Slots  # names replaced by X1, X2, ...
    abstract_act: str  # as the file spells it
    aligned: str  # the sentence with its marks, as in `[near]close to [near+X]X`

    @property
    def text(self) -> str:
        """The sentence with X for each name."""
        return clean_text(re.sub(r"\[[^\]]*\]", "", self.aligned))

    @property
    def named_text(self) -> str:
        """The sentence with names in place of X; a slot's values are taken in the act's order."""
        names: dict[str, list[str]] = {}
        for (slot, value), (_, placeholder) in zip(self.full, self.abstract, strict=False):
            if re.fullmatch(r"X\d*", placeholder):
                names.setdefault(slot, []).append(value)

        def fill(mark: re.Match[str]) -> str:
            values = names.get(mark[1], ["X"])
            value = values.pop(0) if len(values) > 1 else values[0]
            return re.sub(r"\bX\b", lambda _: value, mark[2])

        return self._replace(aligned=re.sub(r"\[(\w+)\+X\]([^\[]*)", fill, self.aligned)).text


def parse_slots(record: str) -> Slots:
    """Read `name[Aromi], food[Thai]` or `inform(name="Aromi",food=Thai)`."""
    act = _ACT.fullmatch(record.strip())
    body, pattern = (act[1], _ASSIGNED) if act else (record.strip(), _BRACKETED)
    slots, at = [], 0
    while at < len(body):
        if not (slot := pattern.match(body, at)):
            raise UserError(f"expected 'slot[value], ...' or 'act(slot=value,...)', not {record[:60]!r}")
        slots.append((slot[1].strip(), slot[slot.lastindex or 0].strip()))
        at = slot.end()
    return tuple(slots)


def slot_triples(slots: Iterable[tuple[str, str]]) -> Triples:
    """A record's filled slots as triples about its name. A name alone states itself."""
    filled = [(slot, value) for slot, value in slots if slot and value]
    if not filled:
        return ()
    naming = next((pair for pair in filled if pair[0].lower() == "name"), None)
    if naming is None:
        raise UserError("the record has no name, so its facts have no subject")
    facts = [pair for pair in filled if pair != naming] or [naming]
    return tuple(Triple(naming[1], slot, value) for slot, value in facts)


def read_bagel(source: Source) -> Iterator[BagelRecord]:
    """One record a sentence, in the file's order."""
    acts: dict[str, tuple[Slots, str]] = {}
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            parts = _BAGEL_LINE.fullmatch(line.strip())
            if not parts or (not parts[1] and len(acts) < 2):
                raise UserError('expected FULL_DA = ..., ABSTRACT_DA = ... and -> "sentence"; in turn')
            if parts[1] == "FULL_DA":
                acts.clear()
            if parts[1]:
                acts[parts[1]] = parse_slots(parts[2]), parts[2]
            else:
                yield BagelRecord(acts["FULL_DA"][0], *acts["ABSTRACT_DA"], parts[3])
        except UserError as error:
            raise UserError(str(error), source.name, number) from None


def bagel_entries(source: Source) -> Iterator[Entry]:
    """One entry a distinct act, with all of its sentences."""
    texts: dict[Slots, list[str]] = {}
    for record in read_bagel(source):
        texts.setdefault(record.full, []).append(record.named_text)
    return (Entry(slot_triples(slots), tuple(sentences)) for slots, sentences in texts.items())
