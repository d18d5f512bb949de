"""Triples and texts as a Python program hands them over, and as DataFrames and Graphs."""

import datetime
import math
import reprlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from fairseq_egd.errors import UserError
from fairseq_egd.formats.file_reader import check_length
from fairseq_egd.formats.rows import as_triple
from fairseq_egd.formats.writing import rdf_terms
from fairseq_egd.kb.triples import Entry, Triple

TripleList = Iterable[Sequence[Any]] | Entry


def given_entry(triples: TripleList) -> Entry:
    if isinstance(triples, Entry):
        return triples
    if is_graph(triples) or is_frame(triples):
        raise UserError("expected one list of (head, relation, tail) here, not a whole Graph or DataFrame")
    if isinstance(triples, str | Mapping) or not isinstance(triples, Iterable):
        raise UserError(f"expected a list of (head, relation, tail), not {reprlib.repr(triples)}")
    return check_length(Entry(tuple(map(given_triple, triples))))


def given_pair(given: Any) -> tuple[str, Entry]:
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise UserError(f"expected a text and its triples, not {reprlib.repr(given)}")
    return given_text(given[0]), given_entry(given[1])


def given_triple(given: Any) -> Triple:
    names = list(map(as_name, given)) if isinstance(given, tuple | list | np.ndarray) else given
    if isinstance(given, Mapping):
        names = {key: as_name(value) for key, value in given.items()}
    if not (triple := as_triple(names)):
        advice = "; put a single triple in a list" * isinstance(given, str)
        raise UserError(
            f"expected (head, relation, tail), none empty or NaN, not {reprlib.repr(given)}{advice}"
        )
    return Triple(*map(given_text, triple))


def given_text(text: Any) -> str:
    if not isinstance(text, str):
        raise UserError(f"expected a text, not {reprlib.repr(text)}")
    try:
        text.encode()
    except UnicodeError:
        raise UserError(f"{ascii(text[:60])} holds half of a surrogate pair") from None
    return text


def as_name(value: Any) -> Any:
    """A number or a date as a file would have it, and None for a missing one."""
    if isinstance(value, float | np.floating | Decimal):
        return str(value) if math.isfinite(value) else None
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")  # finer ones come out as a number
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, datetime.date):
        return value
    if value != value:  # pandas's NaT
        return None
    whole_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return (value.date() if whole_day else value).isoformat()  # type: ignore[attr-defined]


def is_frame(given: Any) -> bool:
    return "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame)


def is_graph(given: Any) -> bool:
    return "rdflib" in sys.modules and isinstance(given, sys.modules["rdflib"].Graph)


def as_frame(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> Any:
    try:
        import pandas
    except ImportError:
        raise UserError("a DataFrame needs pandas; run pip install pandas") from None
    return pandas.DataFrame(list(map(tuple, rows)), columns=list(columns))


def as_graph(triples: Iterable[Triple]) -> Any:
    import rdflib

    return rdflib.Graph().parse(data="".join(" ".join(rdf_terms(t)) + " .\n" for t in triples), format="nt")
