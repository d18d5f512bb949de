"""Paths, triples, DataFrames and Graphs as files, so that they are read exactly as the commands read them."""

import errno
import os
import reprlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.python_objects import (
    as_name,
    given_entry,
    given_text,
    given_triple,
    is_frame,
    is_graph,
)
from fairseq_egd.formats.writing import json_line
from fairseq_egd.kb.triples import Entry

TEXT_COLUMNS = ("text", "texts", "sentence")


def as_paths(given: Any) -> list[Path] | None:
    """A lone string is a path. The strings of a list are paths only if they all exist."""
    if isinstance(given, str | os.PathLike):
        if str(given) != "-" and not os.path.exists(given):
            raise FileNotFoundError(
                errno.ENOENT, "no such file; put a single text in a list", str(given)[:200]
            )
        return [Path(given)]
    if isinstance(given, list | tuple) and given and all(isinstance(one, str | os.PathLike) for one in given):
        there = [isinstance(one, os.PathLike) or os.path.exists(one) for one in given]
        # One misspelt name must not turn all the paths into texts.
        if (
            all(there)
            or any(there)
            and not any(" " in one for one in given if isinstance(one, str) and not os.path.exists(one))
        ):
            return [path for one in given for path in as_paths(one) or ()]
    return None


def is_whole_kb(given: Any) -> bool:
    """As opposed to triples that are given one by one."""
    named = isinstance(given, os.PathLike) or isinstance(given, str) and os.path.exists(given)
    return named or is_frame(given) or is_graph(given)


def kb_files(kb: Any, folder: Path) -> list[Path]:
    """Where it is no file already, one is written in `folder`."""
    if is_graph(kb):
        # A Dataset's own `triples` gives only its default graph.
        triples = (quad[:3] for quad in kb.quads()) if hasattr(kb, "quads") else kb
        plain = sys.modules["rdflib"].Graph()
        plain += triples
        lines = sorted(plain.serialize(format="nt").split("\n"))
        return _written(folder / "graph.nt", lines)
    if is_frame(kb):
        table = (
            (kb.reset_index() if any(kb.index.names) else kb)
            .convert_dtypes()
            .map(as_name, na_action="ignore")
        )
        named = any(isinstance(column, str) for column in table.columns)
        return _written(folder / "DataFrame.csv", [table.to_csv(index=False, header=named)])
    if paths := as_paths(kb):
        return paths
    return _written(folder / "triples.jsonl", map(_kb_row, _iterable(kb, "triples")))


def named_texts(texts: Any) -> Iterator[tuple[str, str]]:
    """From strings, a mapping of names to them, or a DataFrame's `text` column with its `id` or index."""
    if is_frame(texts):
        columns = {str(column).lower(): column for column in texts.columns}
        if not (column := next((columns[name] for name in TEXT_COLUMNS if name in columns), None)):
            raise UserError(f"the DataFrame needs a `text` column; it has {', '.join(columns)}")
        pairs = zip(
            texts[columns["id"]] if "id" in columns else texts.index, texts[column].fillna(""), strict=True
        )
    else:
        pairs = texts.items() if isinstance(texts, Mapping) else enumerate(_iterable(texts, "texts"), 1)  # type: ignore[assignment]
    return ((str(name), given_text(text)) for name, text in pairs)


def text_files(texts: Any, folder: Path) -> list[Path]:
    rows = (
        (json_line({"text": text}) for _, text in named_texts(texts))
        if not (paths := as_paths(texts))
        else ()
    )
    return paths or _written(folder / "texts.jsonl", rows)


def _kb_row(given: Any) -> str:
    """A triple of a flat graph, or a list."""
    if isinstance(given, Entry):
        return json_line({"triples": given.triples, "labels": dict(given.labels)})
    is_list = isinstance(given, list | tuple) and all(
        isinstance(one, list | tuple | Mapping) for one in given
    )
    return json_line({"triples": given_entry(given).triples} if is_list else given_triple(given)._asdict())


def _iterable(given: Any, what: str) -> Iterable[Any]:
    if not isinstance(given, Iterable) or is_graph(given):
        raise UserError(f"expected {what}, paths or a DataFrame, not {reprlib.repr(given)}")
    return given


def _written(path: Path, lines: Iterable[str]) -> list[Path]:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(line + "\n" for line in lines)
    return [path]
