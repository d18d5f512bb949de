"""The JSON row that serves in and out: `{"id": ..., "triples": [[head, relation, tail]], "text": ...}`."""

import json
import re
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import Expect
from fairseq_egd.kb.triples import Entry, Triple

# What people call the parts of a triple, in JSON keys and in table headers.
PART_NAMES = (
    ("head", "subject", "subj", "s", "source", "entity", "from"),
    ("relation", "predicate", "pred", "p", "property", "attribute", "relationship", "rel"),
    ("tail", "object", "obj", "o", "target", "value", "to"),
)


class _Fraction(float):
    """A number that remembers how it was written, so that 1.50 stays 1.50 as a name."""

    def __init__(self, written: str) -> None:
        self.written = written


def load_json(text: str) -> Any:
    try:
        value = json.loads(text, parse_float=_Fraction)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError:
        raise UserError("a JSON string holds half of a surrogate pair") from None
    except RecursionError:
        raise UserError("JSON nested too deeply") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise UserError(f"broken JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except ValueError:
        raise UserError("a JSON number has too many digits") from None
    return value


def _lower_keys(row: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in row.items()}


def as_triple(value: Any) -> Triple | None:
    """The triple in `[head, relation, tail]` or in an object with such keys, if `value` is one."""
    if isinstance(value, dict):
        if "triples" in (row := _lower_keys(value)):
            return None
        value = [next((row[name] for name in names if name in row), None) for names in PART_NAMES]
    if not isinstance(value, list) or len(value) != 3:
        return None
    names: list[Any] = [
        json.dumps(name) if isinstance(name, int) else getattr(name, "written", name) for name in value
    ]
    return Triple(*names) if all(isinstance(name, str) and name.strip() for name in names) else None


def entry_from_row(row: Any, expect: Expect) -> Entry:
    """Read a row, or a shorthand for one: a list of triples, one triple or one string."""
    if lone := as_triple(row):
        row = {**(row if isinstance(row, dict) else {}), "triples": [list(lone)]}
    elif isinstance(row, list | str):
        row = {"triples" if isinstance(row, list) else "text": row}
    if not isinstance(row, dict):
        raise UserError('expected a JSON object with "triples" or "text"')
    row = _lower_keys(row)
    keys = {"triples": ["triples"], "text": ["text", "texts"], "any": ["triples", "text", "texts"]}[expect]
    if not any(key in row for key in keys):
        raise UserError(f'the row has no "{keys[0]}" key (it has: {", ".join(row)[:80] or "none"})')

    listed = row.get("triples") or []
    triples = []
    for value in listed if isinstance(listed, list) else [listed]:
        if not (triple := as_triple(value)):
            shown = json.dumps(value, ensure_ascii=False)[:80]
            raise UserError(f'"triples" must be a list of [head, relation, tail], none empty; found {shown}')
        triples.append(triple)

    texts = row.get("texts", row.get("text"))
    if texts is None:
        texts = [""] * (expect == "text")
    texts = texts if isinstance(texts, list) else [texts]
    if not all(isinstance(text, str) for text in texts):
        raise UserError('"text" must be a string, and "texts" a list of strings')
    labels = row.get("labels")
    if not isinstance(labels, dict) or not all(isinstance(label, str) for label in labels.values()):
        labels = {}  # other tools use this key for other things
    return Entry(tuple(triples), tuple(texts), row.get("id"), labels)
