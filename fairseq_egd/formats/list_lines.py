"""A triple list on one line: `head | relation | tail ; head | relation | tail`, or JSON."""

import json
import re
from contextlib import suppress
from itertools import batched

from fairseq_egd.errors import UserError
from fairseq_egd.formats.rows import entry_from_row, load_json
from fairseq_egd.kb.triples import Triple, Triples

JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*(\[\s*"|\{\s*"|"|\]\s*$))')


def _split(line: str, bar: str) -> Triples | None:
    fields = line.split(bar)
    if len(fields) < 3 or len(fields) % 2 == 0:
        return None
    names = fields[:2]
    for joint, relation in zip(fields[2:-1:2], fields[3::2], strict=True):
        tail_and_head = joint.split(" ; " if " ; " in joint else ";")
        if len(tail_and_head) != 2:
            return None
        names += (*tail_and_head, relation)
    names.append(fields[-1])
    if not all(name.strip() and " ; " not in name for name in names):
        return None
    return tuple(Triple(*map(str.strip, three)) for three in batched(names, 3))


def parse_list(line: str) -> Triples:
    """Read a typed list. Separators with spaces around them win, so `AC|DC | genre | rock` is one triple."""
    if JSON_START.match(line):
        return entry_from_row(load_json(line), "triples").triples
    typed = line.strip().removesuffix(";")
    if not typed:
        return ()
    if triples := _split(typed, " | ") or _split(typed, "|"):
        return triples
    raise UserError(f"expected 'head | relation | tail ; ...' or a JSON row, not {line.strip()[:60]!r}")


def format_list(triples: Triples) -> str:
    """The line that `parse_list` reads back exactly: JSON if a name would be taken for a separator."""
    line = " ; ".join(" | ".join(triple) for triple in triples)
    with suppress(UserError):
        if len(line.splitlines()) <= 1 and "\t" not in line and parse_list(line) == tuple(triples):
            return line
    line = json.dumps({"triples": triples}, ensure_ascii=False)
    return line if len(line.splitlines()) == 1 else json.dumps({"triples": triples})
