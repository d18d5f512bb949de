"""The results of SPARQL queries, in CSV, TSV or JSON, as tables with their labels set aside."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.grids import Exact, Grid, Row, check_width, filled_cells, mostly, padded
from fairseq_egd.formats.headers import PARTS, columns_of, declares_relation, lacks_a_part, part_named
from fairseq_egd.formats.layouts import SAMPLED, holds_relations
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.rdf_tables import resource_in
from fairseq_egd.kb.labels import text_of
from fairseq_egd.kb.terms import iri, literal, literal_parts, suffix_for, term_name
from fairseq_egd.kb.wikibase import ITEM
from fairseq_egd.text.column_dates import without_padding

_NUMERAL = re.compile(r"[-+]?\d*\.\d+")
_SITE = re.compile(r"<(https?://[^/]+/)")
_VARIABLE = re.compile(r"[\w ]*")
_LABEL_COLUMN = re.compile(r"(.+?)[_ ]?label", re.IGNORECASE)  # as Wikidata's label service names them


def results_grid(document: Any, name: str) -> Grid | None:
    """The table in a JSON document: SPARQL's results, or the plain rows that Wikidata's service saves."""
    if isinstance(document, dict) and isinstance(document.get("head"), dict) and "results" in document:
        try:
            variables = [str(variable) for variable in document["head"]["vars"]]
            rows = [[_term(row.get(v)) for v in variables] for row in document["results"]["bindings"]]
        except (KeyError, TypeError, AttributeError):
            raise UserError("expected SPARQL results, with head.vars and results.bindings", name) from None
    elif isinstance(document, list) and all(isinstance(row, dict) for row in document):
        variables = list(dict.fromkeys(key for row in document for key in row))
        if not any(key.endswith("Label") for key in variables) or {"triples", "text", "texts"} & {*variables}:
            return None
        rows = [[str(row.get(variable, "")) for variable in variables] for row in document]
    else:
        return None
    numbered = [Row(number, cells) for number, cells in enumerate([variables, *rows]) if any(cells)]
    return Grid(name, numbered, query=True)


def _term(bound: Any) -> str:
    if bound is None:
        return ""
    value, language, datatype = str(bound["value"]), bound.get("xml:lang"), bound.get("datatype")
    if bound["type"] in ("uri", "bnode"):
        return iri(value) if bound["type"] == "uri" else f"_:{value}"
    return literal(value, suffix_for(language, datatype and iri(datatype)))


def as_plain_table(
    grid: Grid, options: ReadOptions, labels: dict[str, str], skipped: Counter[str]
) -> Grid | None:
    """A query's columns under a header that says what they are. None for triples without label columns."""
    start = next((at for at, row in enumerate(grid.rows) if row.filled > 1), 0)
    line, header = grid.rows[start]
    variables = [cell.lstrip("?") for cell in header]
    stems = {at: stem[1] for at, name in enumerate(variables) if (stem := _LABEL_COLUMN.fullmatch(name))}
    places = {name.lower(): at for at, name in enumerate(variables)}
    labelled = {at: places[stem.lower()] for at, stem in stems.items() if stem.lower() in places}
    if not _is_results(grid, start, variables, stems, labelled):
        return None

    aliases = [at for at, stem in stems.items() if stem.endswith("Alt")]
    kept = [at for at in range(len(header)) if at not in labelled and at not in aliases]
    subject = next((at for at in kept if header[at]), 0)
    rows = [Row(line, _headings([stems.get(at, variables[at]) for at in kept], kept.index(subject)))]
    for row in grid.rows_below(start):
        check_width(row, len(header), grid.name)
        written = padded(row, len(header))
        cells = [_value(cell, grid.query) for cell in written]
        for at in {subject, *labelled.values()}:
            cells[at] = resource_in(cells[at]) or cells[at]
        if subject in stems or ITEM.fullmatch(cells[subject]):
            cells = list(map(without_padding, cells))
        # CSV writes a thing's IRI and a web page's address alike, but things share their subject's site.
        if site := _SITE.match(cells[subject]):
            cells = [resource_in(cell) or cell if cell.startswith(site[1]) else cell for cell in cells]
        for at, own in labelled.items():
            if not resource_in(cells[own]):
                cells[own] = cells[at] or cells[own]
            elif cells[at] not in ("", term_name(cells[own]), written[own]):  # the service repeats a bare id
                language = text_of(written[at])[1]
                labels[cells[own]] = str(
                    cells[at] if options.speaks(language) else labels.get(cells[own], cells[at])
                )
        skipped.update("other names" for at in aliases if cells[at])
        rows.append(Row(row.line, [cells[at] for at in kept]))
    skipped.update(["title rows"] * start)
    return Grid(grid.name, rows)


def _is_results(
    grid: Grid, start: int, variables: list[str], stems: dict[int, str], labelled: dict[int, int]
) -> bool:
    if not all(map(_VARIABLE.fullmatch, variables)) or not any(variables):
        return False
    below = grid.rows[start + 1 : start + SAMPLED]
    first = next(at for at, variable in enumerate(variables) if variable)
    roles = columns_of(variables).keys() - {"id"}
    if any(_holds_resources(below, own) for own in labelled.values()):
        return "text" not in roles
    if first in stems and roles <= {*PARTS} and variables[first].isalnum():
        return True
    if roles or lacks_a_part(variables) or not (grid.query or _holds_resources(below, first)):
        return False
    return len(variables) != len(PARTS) or not holds_relations(below, 1)  # or triples under other variables


def _holds_resources(rows: Sequence[Row], at: int) -> bool:
    return mostly(resource_in, filled_cells(rows, at))


def _value(cell: str, query: bool) -> str:
    """A cell without RDF's quotes, languages and datatypes."""
    parts = literal_parts(cell) if query else None
    value = parts[0].strip() if parts else cell
    return Exact(value) if _NUMERAL.fullmatch(value) else value  # results are never in a local format


def _headings(variables: list[str], subject: int) -> list[str]:
    """The first variable is the subject. The others are a relation and its value, or each a relation."""
    about = ["subject" if at == subject else variable for at, variable in enumerate(variables)]
    for headings in variables, about:
        columns = columns_of(headings)
        named = all(part in columns and part_named(headings[columns[part]]) for part in PARTS)
        if named and declares_relation(headings[columns["relation"]]):
            return headings
    own = re.compile(rf"^{re.escape(variables[subject])}(?=[A-Z])")  # as in `itemDescription`
    return ["name" if at == subject else own.sub("", variable) for at, variable in enumerate(variables)]
