"""Reading knowledge bases, texts and model inputs from whatever the user has."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents import PLAIN_SUFFIXES, RICH_SUFFIXES, sentences_of
from fairseq_egd.formats.file_reader import SUFFIX_FORMATS, FileReader, check_length
from fairseq_egd.formats.grids import UnknownLayout
from fairseq_egd.formats.options import Expect, ReadOptions
from fairseq_egd.formats.streams import Source, check_holds, file_at, is_collection, members
from fairseq_egd.formats.webnlg import is_release, read_files, split_files
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.triples import Entry, Triple, clean_entity, with_bracketed_iris

__all__ = ["KnowledgeBase", "ReadOptions", "by_document", "read_entries", "read_kb", "read_texts"]

log = logging.getLogger(__name__)

_DOCUMENT_SUFFIXES = PLAIN_SUFFIXES + RICH_SUFFIXES
_TABLE_SUFFIXES = [suffix for suffix, kind in SUFFIX_FORMATS.items() if kind in ("csv", "tsv", "workbook")]
_DEFAULTS = ReadOptions()


def _sentences(document: Source, language: str) -> Iterator[Entry]:
    whole, name = object(), document.place if document.place.name else Path(document.name).name
    for number, sentence in enumerate(sentences_of(document, language), 1):
        yield Entry(texts=(sentence.text,), id=f"{name}#{number}", document=whole)


def is_document(source: Source, options: ReadOptions, expect: Expect = "text") -> bool:
    """Of a file given by itself. A `.txt` file is then one text a line."""
    plain = source.suffix in PLAIN_SUFFIXES and source.suffix != ".txt" and not options.format
    return (source.suffix in RICH_SUFFIXES and expect != "triples") or (plain and expect == "text")


def _file(source: Source, reader: FileReader) -> Iterator[Entry | Triple]:
    whole = is_document(source, reader.options, reader.expect)
    return _sentences(source, reader.options.language) if whole else reader.read(source)


def _member(file: Source, reader: FileReader) -> Iterator[Entry | Triple]:
    try:
        yield from reader.read(file)
    except UnknownLayout as error:
        if SUFFIX_FORMATS[file.suffix] != "workbook":
            raise
        log.warning("skipped the sheet %s", error)  # as it would be beside others in one workbook


def _collection(path: Path, reader: FileReader, split: str) -> Iterator[Entry | Triple]:
    options = reader.options
    with members(path, options.encoding) as files:
        if is_release(files):
            splits = split_files(files, path, options)
            if split not in splits and "" not in splits:
                raise UserError(f"has no {split} split, only {', '.join(splits)}; choose with --split", path)
            yield from read_files(splits.get(split) or splits[""], options, reader.expect)
            return
        documents = () if reader.expect == "triples" else _DOCUMENT_SUFFIXES
        known = [*documents, *((".jsonl", ".ndjson") if reader.expect == "text" else SUFFIX_FORMATS)]
        if reader.expect == "text" and not any(file.suffix in known for file in files):
            known += _TABLE_SUFFIXES  # beside documents, a table is more likely about them than one of them
        check_holds(path, files, known)
        for file in files:
            if file.suffix in documents:
                try:
                    yield from _sentences(file, options.language)
                except UserError as error:
                    log.warning("skipped %s", error)
                    reader.skipped["unreadable documents"] += 1
            elif file.suffix in known:
                yield from _member(file, reader)
            else:
                reader.skipped[f"files of another kind ({file.suffix or 'no ending'})"] += 1


def _records(path: str | Path | None, reader: FileReader, split: str) -> Iterator[Entry | Triple]:
    file = file_at(path)
    source = Source.at(file, reader.options.encoding)
    for record in _collection(file, reader, split) if file and is_collection(file) else _file(source, reader):
        if isinstance(record, Triple):
            yield with_bracketed_iris(record)
        else:
            triples = tuple(map(with_bracketed_iris, check_length(record, source.name).triples))
            yield record if triples == record.triples else replace(record, triples=triples)


def _report(skipped: Counter[str], path: str | Path | None) -> None:
    for reason, count in skipped.items():
        log.warning("%s: skipped %s: %d", path or "standard input", reason, count)


def read_kb(paths: Iterable[str | Path], options: ReadOptions = _DEFAULTS) -> KnowledgeBase:
    """The triples of all these files, without any texts. Of a WebNLG release, those of its train split."""
    kb, reader, paths = KnowledgeBase(), FileReader(options, "triples"), list(paths)
    for path in paths:
        for record in _records(path, reader, "train"):
            if isinstance(record, Triple):
                kb.flat.append(record)
            elif record.triples:
                kb.lists.append(record.triples)
                kb.labels.update(record.labels)
            else:
                kb.skipped["empty lists"] += 1
    reader.add_graph_to(kb)
    distinct = list(dict.fromkeys(kb.flat))
    kb.skipped += Counter({"repeated triples": len(kb.flat) - len(distinct)})
    kb.flat = distinct
    if not kb.lists and not kb.flat:
        reasons = "".join(f"; skipped {reason}: {count}" for reason, count in kb.skipped.items())
        raise UserError(f"no triples{reasons}", ", ".join(map(str, paths)))
    return kb


def read_texts(paths: Iterable[str | Path], options: ReadOptions = _DEFAULTS) -> Iterator[Entry]:
    """One entry a text, blank ones too, without any triples. Of a WebNLG release, its train split."""
    for path in paths:
        reader = FileReader(options, "text")
        for record in _records(path, reader, "train"):
            if isinstance(record, Entry):
                yield from (Entry((), (text,), record.id, document=record.document) for text in record.texts)
        _report(reader.skipped, path)


def by_document(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """The sentences of each document together, and any other entry by itself, as soon as it is read."""
    for document, some in groupby(entries, key=lambda entry: entry.document):
        runs = ([entry] for entry in some)
        yield from [[entry for (entry,) in runs]] if document else runs


def read_lists_and_graph(
    paths: Sequence[str | Path | None], options: ReadOptions, expect: Expect, blank_nodes: bool = False
) -> Iterator[Entry | KnowledgeBase]:
    """Each entry as soon as it is read, empty ones too. Then one graph of all the triples in no list."""
    graph, reader = KnowledgeBase(), FileReader(options, expect)
    for path in paths:
        for record in _records(path, reader, options.split):
            if isinstance(record, Triple):
                graph.flat.append(record)
            else:
                yield record
    reader.add_graph_to(graph, blank_nodes)
    _report(graph.skipped, ", ".join(str(path or "standard input") for path in paths))
    yield from [graph] * bool(graph.flat)


def read_entries(
    path: str | Path | None, options: ReadOptions = _DEFAULTS, expect: Expect = "any"
) -> Iterator[Entry]:
    """One entry an input, empty ones too, as soon as each is read. A flat graph gives one a subject."""
    for one in read_lists_and_graph([path], options, expect):
        yield from [one] if isinstance(one, Entry) else _by_subject(one, str(path or "standard input"))


def subject_of(triple: Triple) -> str:
    """Two IRIs are two subjects whatever their labels; other names are one however they are spelled."""
    return triple.head if triple.head.startswith(("<", "_:")) else clean_entity(triple.head)


def _by_subject(graph: KnowledgeBase, name: str) -> list[Entry]:
    subjects: dict[str, list[Triple]] = {}
    for triple in dict.fromkeys(graph.flat):
        subjects.setdefault(subject_of(triple), []).append(triple)
    entries = []
    for triples in subjects.values():
        labels = {term: graph.labels[term] for triple in triples for term in triple if term in graph.labels}
        entries.append(check_length(Entry(tuple(triples), (), triples[0].head, labels), name))
    return entries
