"""The file that the review page saves: rows of `egd grow`, each with a `decision`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.rows import as_triple, entry_from_row, load_json
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.mentions import Span

Verdict = Literal["accepted", "false", "unwanted"]

VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("accepted", "accept", "corrected"), "accepted"),
    "false": "false",
    # A rejection that gives no reason says nothing about the text, so nothing is learned from it.
    **dict.fromkeys(("unwanted", "rejected", "reject"), "unwanted"),
}


class Decision(NamedTuple):
    verdict: Verdict
    triple: Triple  # as the KB spells it, after any correction
    proposed: Triple  # before it
    id: Any
    text: str
    details: Mapping[str, Any]

    def span(self, end: str) -> Span | None:
        """Where the text has the `head` or the `tail`, if the row says so."""
        match self.details.get(f"{end}_span"):
            case [int(start), int(stop)] if 0 <= start < stop <= len(self.text):
                return start, stop
        return None


def read_decisions(*paths: str | Path) -> list[Decision]:
    """Of several about one proposal, the last. A row without a decision is passed over."""
    return list({one.proposed: one for path in paths for one in _in_file(Path(path))}.values())


def _in_file(path: Path) -> list[Decision]:
    decisions, rows = (
        list[Decision](),
        [row for row in Source.at(path, ReadOptions.encoding).lines() if row[1].strip()],
    )
    for number, line in rows:
        try:
            decisions += _decisions(load_json(line))
        except UserError as error:
            raise UserError(str(error), path, number) from None
    if rows and not decisions:
        raise UserError('no row has a "decision"; save them from the page of `egd grow --review`', path)
    return decisions


def _decisions(row: Any) -> Iterator[Decision]:
    entry = entry_from_row(row, "triples")
    if not isinstance(row, dict) or row.get("decision") in (None, ""):
        return
    if not (verdict := VERDICTS.get(str(row["decision"]).strip().lower())):
        raise UserError(f'"decision" must be accepted, false or unwanted, not {row["decision"]!r}')
    details = row["details"] if isinstance(row.get("details"), list) else []
    proposed = row.get("proposed")
    before = as_triple(proposed[0] if isinstance(proposed, list) and len(proposed) == 1 else proposed)
    for at, triple in enumerate(entry.triples):
        own = details[at] if at < len(details) and isinstance(details[at], dict) else {}
        yield Decision(verdict, triple, before or triple, entry.id, "".join(entry.texts[:1]), own)
