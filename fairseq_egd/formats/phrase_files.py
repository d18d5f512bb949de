"""The table of relations and phrases that `egd phrases` writes and `--phrases` reads."""

import csv
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

from fairseq_egd.errors import UserError
from fairseq_egd.formats.grids import plain_cell
from fairseq_egd.formats.streams import Source
from fairseq_egd.formats.writing import safe_cell

HEADER = "relation", "phrase"
_PLACE = re.compile(r"\{\s*(head|tail)\s*\}", re.I)


def write_phrases(phrases: Mapping[str, str], stream: TextIO) -> None:
    rows = (map(safe_cell, row) for row in phrases.items())
    csv.writer(stream, dialect="excel-tab", lineterminator="\n").writerows([HEADER, *rows])


def read_phrases(path: Path, encoding: str) -> dict[str, str]:
    """A spreadsheet may have saved it with commas or semicolons, and a title above it."""
    lines = [(number, line.strip("\r\n")) for number, line in Source.at(path, encoding).lines()]
    first = next((line for _, line in lines if _PLACE.search(line)), None)
    if first is None:
        raise UserError("has no phrase; expected rows like 'birth place<TAB>{head} was born in {tail}'", path)
    delimiter = "\t" if "\t" in first else next(iter(re.findall("[;,]", re.sub('^"[^"]*"', "", first))), "\t")
    phrases: dict[str, str] = {}
    for number, line in lines:
        cells = list(filter(None, map(plain_cell, next(csv.reader([line], delimiter=delimiter), []))))
        if (
            not cells
            or not phrases
            and not _PLACE.search(line)
            and (len(cells) < 2 or cells[0].lower() == HEADER[0])
        ):
            continue
        try:
            if len(cells) != 2:
                raise UserError(f"expected a relation and a phrase, not {len(cells)} cells")
            if phrases.setdefault(cells[0], phrase := checked_phrase(*cells)) != phrase:
                raise UserError(f"a second phrase for {cells[0]!r}")
        except UserError as error:
            raise UserError(str(error), path, number) from None
    return phrases


def checked_phrase(relation: str, phrase: str) -> str:
    """Without a final stop. Only the phrase for one value, as in `retired = no`, may lack `{tail}`."""
    phrase = _PLACE.sub(lambda place: f"{{{place[1].lower()}}}", " ".join(phrase.split()))
    if "{head}" not in phrase or "{tail}" not in phrase and "=" not in relation:
        raise UserError(f"the phrase for {relation!r} needs both {{head}} and {{tail}}: {phrase[:60]!r}")
    return re.sub(r"(?<!\.\w)\.$", "", phrase)
