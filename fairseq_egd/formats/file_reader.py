"""Telling a file's format, and reading it with that format's reader."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats import workbooks
from fairseq_egd.formats.delimited import read_grid
from fairseq_egd.formats.documents import RICH_SUFFIXES
from fairseq_egd.formats.gathered import Gathered
from fairseq_egd.formats.list_lines import JSON_START, parse_list
from fairseq_egd.formats.neo4j import Neo4jReader, is_neo4j_item, neo4j_items
from fairseq_egd.formats.options import MAX_LIST_TRIPLES, Expect, ReadOptions
from fairseq_egd.formats.query_results import results_grid
from fairseq_egd.formats.rows import as_triple, entry_from_row, load_json
from fairseq_egd.formats.safe_xml import elements, root_tag, xml_content
from fairseq_egd.formats.slots import bagel_entries, parse_slots, slot_triples
from fairseq_egd.formats.streams import Source
from fairseq_egd.formats.tables import TableReader
from fairseq_egd.formats.webnlg import read_webnlg
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.triples import Entry, Triple

if TYPE_CHECKING:
    from fairseq_egd.formats.rdf import RdfReader

SUFFIX_FORMATS = {
    **{f".{name}": name for name in ("jsonl", "json", "csv", "tsv", "nt", "nq", "ttl", "trig", "xml")},
    **dict.fromkeys(workbooks.SUFFIXES, "workbook"),
    ".srj": "json",
    **{".ndjson": "jsonl", ".jsonld": "json", ".tab": "tsv", ".turtle": "ttl", ".rdf": "xml", ".owl": "xml"},
}
_UNREAD = {
    ".numbers": "export it as .xlsx",
    ".srx": "save the results as JSON, TSV or CSV",
    **dict.fromkeys((".doc", ".odt"), "save it as .docx"),
    **dict.fromkeys((".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz"), "unpack it first"),
    ".n3": "export the graph as N-Triples or Turtle",
}
_SLOT_RECORD = re.compile(r"[\w ]+\[[^|]*\]|\w+\(\w+=[^|]*\)")


def check_length(entry: Entry, name: str | None = None) -> Entry:
    if len(entry.triples) > MAX_LIST_TRIPLES:
        about = entry.triples[0].head[:60]
        raise UserError(f"the list about {about} is over the limit of {MAX_LIST_TRIPLES:,} triples", name)
    return entry


def _line_entry(line: str, expect: Expect) -> Entry:
    if JSON_START.match(line) and (expect != "text" or line.lstrip().startswith("{")):
        return entry_from_row(load_json(line), expect)
    if expect == "triples":
        is_record = _SLOT_RECORD.fullmatch(line.strip())
        return Entry(slot_triples(parse_slots(line)) if is_record else parse_list(line))
    if expect == "any":
        with suppress(UserError):
            return _line_entry(line, "triples")
    return Entry(texts=(line,))


class FileReader:
    """Reads files into entries and into triples that are in no list."""

    def __init__(self, options: ReadOptions, expect: Expect) -> None:
        self.options, self.expect = options, expect
        self.skipped: Counter[str] = Counter()
        self._gathered = Gathered(options)
        self._tables = TableReader(options, expect, self.skipped, self._gathered)
        self._neo4j = Neo4jReader(self._gathered.graph, options, self.skipped)

    def _graph(self, source: Source) -> "RdfReader":
        if self.expect == "text":
            raise UserError("expected texts, but this is an RDF graph", source.name)
        return self._gathered.rdf

    def add_graph_to(self, kb: KnowledgeBase, blank_nodes: bool = False) -> None:
        """Add what the graphs held, which is known only once all their labels and nodes are read."""
        self._gathered.add_to(kb, blank_nodes)
        kb.skipped += self.skipped

    def _format(self, source: Source) -> str:
        if source.suffix in RICH_SUFFIXES:
            raise UserError("expected triples, but this is a document", source.name)
        if source.suffix in _UNREAD:
            raise UserError(f"{source.suffix} files are not read; {_UNREAD[source.suffix]}", source.name)
        if named := SUFFIX_FORMATS.get(source.suffix, self.options.format):
            return named
        opening = source.opening()
        if opening.startswith("FULL_DA"):
            return "bagel"
        if opening.startswith(("<?xml", "<benchmark")):
            return "xml"
        tabbed = (
            len(opening.split("\t")) >= len(Triple._fields)
            and " | " not in opening
            and not JSON_START.match(opening)
        )
        return "tsv" if tabbed and self.expect == "triples" else "lines"

    def read(self, source: Source) -> Iterator[Entry | Triple]:
        match self._format(source):
            case "lines":
                yield from self._lines(source, json_only=False)
            case "jsonl":
                yield from self._lines(source, json_only=True)
            case "json":
                yield from self._json(source)
            case "csv" | "tsv" as table:
                yield from self._tables.read(read_grid(source, "," if table == "csv" else "\t"))
            case "workbook":
                yield from self._tables.read_sheets(workbooks.read_sheets(source, self.skipped))
            case "bagel":
                yield from bagel_entries(source)
            case "nt":
                self._graph(source).read_ntriples(source)
            case "nq":
                self._graph(source).read_nquads(source)
            case "trig":
                self._graph(source).read_document(source.text(), source.name, "trig")
            case "ttl":
                self._graph(source).read_document(source.text(), source.name, "turtle")
            case "xml":
                yield from self._xml(source)
            case unknown:
                raise UserError(f"unknown format {unknown!r}", source.name)

    def _row(self, row: Any) -> Entry | Triple:
        entry = entry_from_row(row, self.expect)
        return entry if entry.texts or entry.id is not None else as_triple(row) or entry

    def _lines(self, source: Source, json_only: bool) -> Iterator[Entry | Triple]:
        exported = []  # Neo4j's nodes and relationships, which make sense only together
        for number, line in source.lines():
            if json_only and not line.strip():
                continue
            line = line.rstrip("\r\n")
            try:
                row = load_json(line) if json_only else None
                if self.expect != "text" and is_neo4j_item(row):
                    exported.append((number, row))
                    continue
                record = self._row(row) if json_only else _line_entry(line, self.expect)
                yield check_length(record) if isinstance(record, Entry) else record
            except UserError as error:
                unread = number == 1 and not json_only and "|" not in line and not JSON_START.match(line)
                advice = "; name any other format with --input-format" * (unread and self.expect == "triples")
                raise UserError(f"{error}{advice}", source.name, number) from None
        self._neo4j.read_items(exported, source.name)

    def _json(self, source: Source) -> Iterator[Entry | Triple]:
        text = source.text()
        try:
            document = load_json(text)
        except UserError as error:
            if "Extra data" not in str(error) or not source.rereadable:
                raise UserError(str(error), source.name) from None
            yield from self._lines(source, json_only=True)  # JSON Lines is often saved as .json
            return
        rows = document if isinstance(document, list) else [document]
        if any(key.startswith("@") for row in rows if isinstance(row, dict) for key in row):
            self._graph(source).read_document(text, source.name, "json-ld")
            return
        if grid := results_grid(document, source.name):
            yield from self._tables.read(grid)
            return
        if self.expect != "text" and (exported := neo4j_items(document)):
            self._neo4j.read_items(enumerate(exported, 1), source.name)
            return
        for number, row in enumerate(rows, 1):
            try:
                yield self._row(row)
            except UserError as error:
                raise UserError(f"item {number}: {error}", source.name) from None

    def _xml(self, source: Source) -> Iterator[Entry]:
        content = xml_content(source)
        root = root_tag(content, source.name)
        if root in ("benchmark", "entries", "entry"):
            yield from read_webnlg(content, source.name, self.options, self.expect)
        elif root.rpartition(":")[2] == "RDF" or source.suffix in (".rdf", ".owl"):
            for _ in elements(content, source.name, None):
                pass  # the limits are checked before rdflib sees the file
            self._graph(source).read_document(content, source.name, "xml")
        else:
            raise UserError(f"expected WebNLG's <benchmark> or <rdf:RDF>, not <{root}>", source.name)
