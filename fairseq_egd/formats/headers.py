"""Finding a table's header, and what each column is for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from fairseq_egd.formats.grids import Row
from fairseq_egd.formats.rows import PART_NAMES
from fairseq_egd.kb.triples import clean_relation

Columns = dict[str, int]  # the column of each role

PARTS = ("head", "relation", "tail")
ROWS_SEARCHED = 30  # for the delimiter and the header: more than any title or export details take
_LONGEST_HEADING = 60  # characters; a longer cell is data, and not worth taking apart

# These words make a row the header. Where two columns could have one role, the earlier word wins.
_ROLES = {
    **{name: part for part, names in zip(PARTS, PART_NAMES, strict=True) for name in names},
    **dict.fromkeys(("text", "texts", "sentence", "ref", "reference"), "text"),
    **{name: name for name in ("mr", "id", "name")},
}
# These count only together, as each is also an ordinary relation or value.
_OTHER_WORDS = {
    "head": "item, sub, src, start, h, node1, entity1, e1, arg1, subjekt, sujet, sujeto, sujeito, soggetto, "
    "onderwerp, субъект, 主语, 主語, 头实体, 实体1, 实体",
    "relation": "prop, edge, link, verb, interaction, r, label, type, prädikat, beziehung, eigenschaft, "
    "prédicat, propriété, predicado, relación, relação, propiedad, predicato, relazione, predicaat, relatie, "
    "предикат, отношение, 谓语, 述語, 关系, 関係, 属性",
    "tail": "val, dst, dest, destination, end, t, node2, entity2, e2, arg2, objekt, wert, objet, valeur, "
    "objeto, valor, oggetto, valore, waarde, объект, значение, 宾语, 目的語, 尾实体, 实体2, 值",
}
_PART_WORDS = {
    **{word: role for word, role in _ROLES.items() if role in PARTS},
    **{word: part for part, words in _OTHER_WORDS.items() for word in words.split(", ")},
}
_PART_RANKS = {word: rank for rank, word in enumerate(_PART_WORDS)}
_ENDINGS = ("", "name", "label", "type", "entity", "node", "uri", "iri", "id")  # as in `subject_label`
_CYPHER_TYPE = re.compile(r"type\(\w+\)")
# A first column under one of these is what each row is about.
_SUBJECT = re.compile(
    r"title|label|item|entity|subject|person|company|organi[sz]ation|product|nom|nombre|nome|naam|titel"
    r"|имя|название|名称|名前|이름|(?!(?:first|last|given|family|middle|file|user) )\w+ name"
)
_EDGE_ENDS = re.compile(r"source|from|src|start|node ?1")


def heading(cell: str) -> str:
    return cell.lower().strip("?#:* ")


def find_header(rows: Sequence[Row]) -> tuple[int, Columns]:
    """Where the header is and its columns, or -1. Only narrower rows, such as a title, may stand above."""
    widest = 0
    best: tuple[int, Columns] = -1, {}
    for at, row in enumerate(rows[:ROWS_SEARCHED]):
        if row.filled > widest or widest == 1:
            best = max(best, (at, columns_of(row.cells)), key=lambda header: len(header[1]))
        widest = max(widest, row.filled)
    return best


def columns_of(cells: Sequence[str]) -> Columns:
    """The column of each role, if these cells are a header. An edge list may lack its relation."""
    columns: Columns = {}
    words = [heading(cell) for cell in cells]
    for word in sorted(set(words) & _ROLES.keys(), key=list(_ROLES).index):
        columns.setdefault(_ROLES[word], words.index(word))
    filled = [at for at, cell in enumerate(cells) if cell]
    if columns.keys() >= set(PARTS):
        return columns
    others = {role: at for role, at in columns.items() if role not in PARTS}
    parts = {role: at for role, at in columns.items() if role in PARTS}
    spare = [at for at in filled if at not in parts.values()]
    named_edge = "name" in others and "from" not in words  # `name, from, to` is rather a span of time
    if len(parts) == 2 and len(spare) == 1 and ("relation" in parts or named_edge):
        return parts | {part: spare[0] for part in PARTS if part not in parts}  # it can only be the third
    first = next((at for at in filled if at != others.get("id")), 0)
    leads = bool(cells and part_named(cells[first]))
    is_record = others.get("name") == first or "mr" in others or not leads and subject_column(cells)
    if not is_record:  # in a record, `from` and `type` are relations like any other
        worded = _parts_in_other_words(cells)
        if len(worded) == len(PARTS) and leads and "name" not in others:
            return others | worded
        if parts.keys() == {"head", "tail"} and "text" not in others:
            if len(spare) == 1 and "id" not in others:
                return parts | {"relation": spare[0]}
            if "name" not in others:
                return parts
    is_fact = len(filled) == 3 and others == {"name": filled[1]}  # as in `Q1, name, Paris`
    return {} if is_fact or others.keys() == {"id"} else others


def _parts_in_other_words(cells: Sequence[str]) -> Columns:
    parts: Columns = {}
    for _, part, at in sorted((*found, at) for at, cell in enumerate(cells) if (found := part_named(cell))):
        parts.setdefault(part, at)
    return parts


def part_named(cell: str) -> tuple[tuple[int, int], str] | None:
    """The part of a triple that this heading may stand for, after a rank that is lower for surer ones."""
    return _part_named(cell) if len(cell) <= _LONGEST_HEADING else None


@lru_cache(maxsize=1 << 10)
def _part_named(cell: str) -> tuple[tuple[int, int], str] | None:
    joined = re.sub(r"[\s_.-]", "", _CYPHER_TYPE.sub("relation", heading(cell)))
    for rank, ending in enumerate(_ENDINGS):
        word = joined.removesuffix(ending)
        if (part := _PART_WORDS.get(word)) and (ending != "type" or part == "relation"):
            # A bare `type` or `label` yields to any heading that says more.
            return (len(_ENDINGS) if word in _ENDINGS else rank, _PART_RANKS[word]), part
    return None


def declares_relation(cell: str) -> bool:
    """A column under `type` or `label` may hold anything."""
    found = part_named(cell)
    return bool(found and found[1] == "relation" and heading(cell) not in ("type", "label", "link"))


def lacks_a_part(cells: Sequence[str]) -> bool:
    """Whether this header is just two of a triple's parts, such as `subject, relation`."""
    words = [heading(cell) for cell in cells if cell]
    return len(words) == len(PARTS) - 1 and all(_ROLES.get(word) in PARTS for word in words)


def subject_column(cells: Sequence[str]) -> Columns:
    """The columns of a record table whose first heading, ids aside, is another word for `name`."""
    words = [clean_relation(cell[:_LONGEST_HEADING].strip("?#:* ")) for cell in cells]
    first = next((at for at, word in enumerate(words) if word and word != "id"), 0)
    if not words or not _SUBJECT.fullmatch(words[first]) or lacks_a_part(cells):
        return {}
    return {"name": first} | ({"id": words.index("id")} if "id" in words else {})


def is_edge_list(header: Sequence[str], columns: Columns) -> bool:
    """Whether its ends may be the ids of nodes that another table names."""
    return bool(header and _EDGE_ENDS.match(heading(header[columns["head"]])))
