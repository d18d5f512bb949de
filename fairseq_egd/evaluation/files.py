"""Reading any system's output file and its references for `egd score`."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.file_reader import SUFFIX_FORMATS
from fairseq_egd.formats.list_lines import JSON_START, parse_list
from fairseq_egd.formats.reading import ReadOptions, read_entries
from fairseq_egd.formats.rows import as_triple, entry_from_row, load_json
from fairseq_egd.formats.streams import Source, file_at, is_collection
from fairseq_egd.kb.triples import Entry, Triple, Triples, clean_text, readable, with_bracketed_iris


def read_hypotheses(
    path: Path, options: ReadOptions, typed_triples: bool, labels: dict[str, str]
) -> list[Entry]:
    """One entry an output. A malformed triple is the system's mistake, so it is kept, to count as wrong."""
    kind = _format(path, options)
    if kind not in ("lines", "jsonl"):
        return [_cleaned(entry, labels) for entry in read_entries(path, options)]
    entries = []
    for number, line in enumerate(_lines(path, options), 1):
        try:
            if kind == "lines" and not (typed_triples and JSON_START.match(line)):
                entries.append(Entry(_typed_list(line)) if typed_triples else Entry(texts=(line,)))
            elif line:
                entries.append(_row(load_json(line)))
        except UserError as error:
            raise UserError(str(error), path, number) from None
    return [_cleaned(entry, labels) for entry in entries]


def read_references(paths: Sequence[Path], options: ReadOptions, typed_triples: bool) -> list[Entry]:
    """Several plain files hold one reference a line each; other files follow one another."""
    if typed_triples or any(_format(path, options) != "lines" for path in paths):
        entries = (read_entries(path, options, "triples" if typed_triples else "any") for path in paths)
        return [_cleaned(entry, {}) for entry in chain.from_iterable(entries)]
    files = [_lines(path, options) for path in paths]
    for path, lines in zip(paths, files, strict=True):
        if len(lines) != len(files[0]):
            raise UserError(f"has {len(lines)} lines, but {paths[0]} has {len(files[0])}", path)
    groups = _groups(files[0]) if len(files) == 1 else zip(*files, strict=True)
    return [_cleaned(Entry(texts=tuple(group)), {}) for group in groups]


def _format(path: Path, options: ReadOptions) -> str:
    if is_collection(path):
        return "collection"
    return SUFFIX_FORMATS.get(Source.at(path, options.encoding).suffix, options.format or "lines")


def _lines(path: Path, options: ReadOptions) -> list[str]:
    source = Source.at(file_at(path), options.encoding)
    return [line.strip() for _, line in source.lines()]


def _groups(lines: list[str]) -> Iterator[list[str]]:
    """Blank lines separate groups; a file without any has one reference a line."""
    text = "\n".join(lines).rstrip("\n")
    lines = text.split("\n") if text else []
    if all(lines):
        yield from ([line] for line in lines)
        return
    group: list[str] = []
    for line in [*lines, ""]:
        if line:
            group.append(line)
        else:
            yield group
            group = []


def _cleaned(entry: Entry, labels: dict[str, str]) -> Entry:
    named = ChainMap(dict(entry.labels), labels)
    triples = tuple(readable(with_bracketed_iris(triple), named) for triple in entry.triples)
    return replace(entry, triples=triples, texts=tuple(filter(None, map(clean_text, entry.texts))))


def _malformed(written: object) -> Triple:
    """No reference has an empty relation, so this matches none."""
    return Triple(" ".join(map(str, written if isinstance(written, list) else [written])), "", "")


def _typed_list(line: str) -> Triples:
    with suppress(UserError):
        return parse_list(line)
    triples: list[Triple] = []
    for written in line.split(" ; " if " ; " in line else ";"):
        try:
            triples += parse_list(written)
        except UserError:
            triples.append(_malformed(written.split("|")))
    return tuple(triples)


def _row(row: Any) -> Entry:
    if isinstance(row, list) and not as_triple(row):
        row = {"triples": row}
    if not isinstance(row, dict) or not isinstance(row.get("triples"), list):
        return entry_from_row(row, "any")
    triples = tuple(as_triple(written) or _malformed(written) for written in row["triples"])
    return replace(entry_from_row(row | {"triples": []}, "any"), triples=triples)
