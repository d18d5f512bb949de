"""Dialogue acts and training examples from the user's files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.file_reader import SUFFIX_FORMATS
from fairseq_egd.formats.list_lines import JSON_START, parse_list
from fairseq_egd.formats.reading import ReadOptions, read_entries
from fairseq_egd.formats.rows import entry_from_row, load_json
from fairseq_egd.formats.slots import BagelRecord, parse_slots, read_bagel
from fairseq_egd.formats.streams import Source, file_at, is_collection
from fairseq_egd.kb.triples import Entry, Triple, clean_entity, clean_relation, clean_text, readable
from fairseq_egd.planner.trees import Act, Item
from fairseq_egd.planner.words import placeholder

NAME = "name"  # the slot of the first subject
MAX_ITEMS = 50

ActLike = str | Mapping[str, str] | Iterable[Sequence[str]]
_DEFAULTS = ReadOptions()


class Example(NamedTuple):
    act: Act
    text: str


class Input(NamedTuple):
    act: Act
    place: str  # for messages
    id: Any = None


def as_act(given: ActLike) -> Act:
    """Read `inform(food=Thai)`, `food[Thai]`, a typed triple list, a dict, (slot, value) pairs or triples."""
    if isinstance(given, str):
        given = (
            parse_list(given) if "|" in given and not given.rstrip().endswith(("]", ")")) else _slots(given)
        )
    rows = [tuple(row) for row in (given.items() if isinstance(given, Mapping) else given)]
    if rows and all(len(row) == 3 for row in rows):
        return _entry_act(Entry(tuple(Triple(*row) for row in rows)))
    if any(len(row) != 2 for row in rows):
        raise UserError("an act is a list of (slot, value) pairs or of (head, relation, tail) triples")
    for slot, value in rows:
        if not value.strip():
            raise UserError(f"the slot {slot!r} has no value")
    return _checked([Item(clean_relation(slot), clean_text(value)) for slot, value in rows])


def _slots(record: str) -> list[tuple[str, str]]:
    """An act's type, unless it is the usual one, is one more thing to say."""
    kind = re.match(r"\s*(?!inform\()(\w+)\(", record)
    return [*([("act", kind[1])] if kind else []), *parse_slots(record)]


def _entry_act(entry: Entry) -> Act:
    """Facts about the first subject are its slots; those about a value are named by their path."""
    triples = [readable(triple, entry.labels) for triple in entry.triples]
    tails = {triple.tail: triple.relation for triple in triples if triple.tail != triple.head}
    subjects = list(dict.fromkeys(triple.head for triple in triples if triple.head not in tails))
    subjects = subjects or [triple.head for triple in triples[:1]]
    names = {head: f"{NAME} {at + 1}" if at else NAME for at, head in enumerate(subjects)}
    items = [Item(slot, head) for head, slot in names.items()]
    for head, relation, tail in triples:
        slot = relation if head == subjects[0] else f"{names.get(head) or tails[head]} {relation}"
        if (slot, tail) != (NAME, head):
            items.append(Item(slot, tail))
    return _checked(items)


def _checked(items: Sequence[Item]) -> Act:
    if len(items) > MAX_ITEMS:
        raise UserError(f"an act of {len(items):,} items is over the planner's limit of {MAX_ITEMS}")
    return tuple(items)


def abstract_act(given: ActLike) -> Act:
    """BAGEL's X1, X2, ... become the placeholders of their slots."""
    act = as_act(given)
    return tuple(
        Item(slot, placeholder(slot) if re.fullmatch(r"X\d+", value) else value) for slot, value in act
    )


def _bagel_example(record: BagelRecord) -> Example:
    """Of the manual alignments only this is used: which slot each X stands for."""
    marked = re.sub(
        r"\[(\w+)\+X\]([^\[]*)",
        lambda mark: re.sub(r"\bX\b", placeholder(clean_relation(mark[1])), mark[2]),
        record.aligned,
    )
    text = record._replace(aligned=marked).text
    return Example(abstract_act(record.abstract_act), text if text.endswith((".", "?", "!")) else text + ".")


def _format(path: str | Path | None, options: ReadOptions) -> tuple[Source, str]:
    """BAGEL and lines of acts are read here, as triples cannot hold all they say; the rest is "other"."""
    file = file_at(path)
    source = Source.at(file, options.encoding)
    if (file and is_collection(file)) or source.suffix in SUFFIX_FORMATS:
        return source, "other"
    return source, options.format or ("bagel" if source.opening().startswith("FULL_DA") else "lines")


def _numbered(path: str | Path | None, entries: Iterable[Entry]) -> Iterator[tuple[Input, Entry]]:
    for number, entry in enumerate(entries, 1):
        place = f"{path or 'standard input'}: entry {number}"
        try:
            yield Input(_entry_act(entry), place, entry.id), entry
        except UserError as error:
            raise UserError(str(error), place) from None


def read_examples(path: str | Path, options: ReadOptions = _DEFAULTS) -> list[Example]:
    """One example a text, from BAGEL, an E2E table or any file of triples with texts."""
    source, kind = _format(path, options)
    if kind == "bagel":
        examples = list(map(_bagel_example, read_bagel(source)))
    else:
        entries = _numbered(path, read_entries(path, options))
        examples = [
            Example(one.act, clean_text(text)) for one, entry in entries for text in entry.texts or [""]
        ]
    if not any(act and text for act, text in examples):
        raise UserError("no act comes with a text; expected BAGEL, an E2E table or JSON Lines pairs", path)
    return examples


def read_marks(path: str | Path, options: ReadOptions = _DEFAULTS) -> Iterator[tuple[str, Item]]:
    """The phrases that BAGEL's authors aligned with values, for scoring only. Other files have none."""
    source, kind = _format(path, options)
    for record in read_bagel(source) if kind == "bagel" else ():
        for slot, value, phrase in re.findall(r"\[(\w+)\+(?!X\])([^\]]+)\]([^\[]*)", record.aligned):
            yield phrase, Item(clean_relation(slot), clean_entity(value))


def read_inputs(path: str | Path | None, options: ReadOptions = _DEFAULTS) -> Iterator[Input]:
    """One input an act, each as soon as it is read. None is standard input."""
    source, kind = _format(path, options)
    if kind != "lines":
        yield from (one for one, _ in _numbered(path, read_entries(path, options, "triples")))
        return
    for number, line in source.lines():
        try:
            entry = entry_from_row(load_json(line), "triples") if JSON_START.match(line) else None
            act = _entry_act(entry) if entry else as_act(line)
        except UserError as error:
            raise UserError(str(error), source.name, number) from None
        yield Input(act, f"{source.name}:{number}", entry.id if entry else None)
