"""Saved outputs: what a system said, with its inputs and references, so that scoring needs no model."""

import gzip
import json
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.evaluation.system import Answer
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.kb.triples import Entry, Triple, Triples

MARK, VERSION = "egd_outputs", 1
_DAMAGED_GZIP = (gzip.BadGzipFile, EOFError, zlib.error)


class Outputs(NamedTuple):
    data: str
    split: str
    history: Sequence[dict[str, Any]]  # a row for each round of training
    answers: Sequence[Answer]

    @property
    def paired(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.paired]


def save_outputs(outputs: Outputs, path: Path) -> None:
    """JSON Lines: a header, then one row an entry."""
    data, split, history, answers = outputs
    rows = [{MARK: VERSION, "data": data, "split": split, "entries": len(answers), "history": history}]
    rows += [
        {"id": entry.id, "triples": entry.triples, "texts": entry.texts}
        | {"description": description, "extractions": extractions, "retold": retold}
        for entry, description, extractions, retold in answers
    ]
    content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def holds_outputs(path: Path) -> bool:
    if not path.is_file():  # looking into a pipe would use it up
        return False
    try:
        with _open(path) as file:
            return file.read(64).startswith(f'{{"{MARK}"'.encode())
    except _DAMAGED_GZIP as error:
        raise UserError(f"damaged gzip file ({error})", path) from error


def load_outputs(path: Path) -> Outputs:
    line, answers = 1, []
    try:
        with _open(path) as file:
            header = json.loads(file.readline())
            if header[MARK] != VERSION:
                raise ValueError(f"format {header[MARK]}, where this version reads {VERSION}")
            for row in file:
                line += 1
                answers.append(_answer(json.loads(row)))
        if len(answers) != header["entries"]:
            raise ValueError(f"{len(answers)} of {header['entries']} entries")
        return Outputs(header["data"], header["split"], header["history"], answers)
    except (ValueError, KeyError, TypeError, *_DAMAGED_GZIP) as error:
        cause = f"no key {error}" if isinstance(error, KeyError) else error
        raise UserError(f"not outputs as `egd evaluate --outputs` saves them: {cause}", path, line) from error


def check_comparable(systems: dict[str, Outputs]) -> None:
    """Side by side, systems must have answered the same entries in the same order."""
    asked = {
        name: [(answer.entry.triples, answer.entry.texts) for answer in outputs.answers]
        for name, outputs in systems.items()
    }
    first, *others = asked
    for name in others:
        if asked[name] != asked[first]:
            raise UserError(f"{name} and {first} were run on different data; evaluate them separately")


def _open(path: Path) -> Any:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _answer(row: dict[str, Any]) -> Answer:
    entry = Entry(_triples(row["triples"]), _strings(row["texts"]), row["id"])
    (description,) = _strings([row["description"]])
    answer = Answer(entry, description, tuple(map(_triples, row["extractions"])), _strings(row["retold"]))
    texts = len(entry.texts)
    if texts and (len(answer.extractions), len(answer.retold)) != (texts, 0 if entry.triples else texts):
        raise ValueError(f"the answers do not fit the entry's {texts} texts")
    return answer


def _triples(rows: Iterable[list[str]]) -> Triples:
    return tuple(Triple._make(_strings(row)) for row in rows)


def _strings(values: list[str]) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"expected strings, found {json.dumps(values)[:60]}")
    return tuple(values)
