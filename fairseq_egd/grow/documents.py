"""The documents to read, from files, folders and texts. One that cannot be read stops no other."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents import PLAIN_SUFFIXES, RICH_SUFFIXES, Sentence, sentences_of
from fairseq_egd.formats.file_reader import FileReader
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.reading import is_document
from fairseq_egd.formats.streams import Source, check_holds, file_at, is_collection, members
from fairseq_egd.kb.triples import Entry, clean_text
from fairseq_egd.text.sentences import split_sentences

log = logging.getLogger(__name__)

ROW_SUFFIXES = (".jsonl", ".ndjson")


class Document(NamedTuple):
    file: str
    sentences: list[Sentence]


class Text(NamedTuple):
    """A document that is in memory."""

    name: str
    text: str


class Documents:
    def __init__(
        self, inputs: Iterable[Path | Text], options: ReadOptions, shard: tuple[int, int] = (0, 1)
    ) -> None:
        """Of the files and texts, the `shard` (n, count) has the nth and every `count`th after it."""
        if not 0 <= shard[0] < shard[1]:
            raise UserError(f"a shard is (n, count), with n from 0 to count - 1, not {shard}")
        self._turns = cycle(at == shard[0] for at in range(shard[1]))
        self._inputs, self._options = inputs, options
        self.unreadable: list[str] = []  # each file with the cause
        self.read = 0

    def __iter__(self) -> Iterator[Document]:
        for given in self._inputs:
            some = (
                self._of_path(given)
                if isinstance(given, Path)
                else [self._of_text(*given)] * next(self._turns)
            )
            for document in some:
                self.read += 1
                yield document

    def _of_text(self, name: str, text: str, line: int | None = None) -> Document:
        spans = split_sentences(text, self._options.language)
        return Document(name, [Sentence(clean_text(text[start:end]), None, line) for start, end in spans])

    def _of_path(self, path: Path) -> Iterator[Document]:
        if not is_collection(path):
            source = Source.at(file_at(path), self._options.encoding)
            yield from self._of_file(source, is_document(source, self._options))
            return
        known, others = PLAIN_SUFFIXES + RICH_SUFFIXES + ROW_SUFFIXES, Counter[str]()
        with members(path, self._options.encoding) as files:
            check_holds(path, files, known)
            for file in files:
                if file.suffix in known:
                    yield from self._of_file(file, whole=file.suffix not in ROW_SUFFIXES)
                else:
                    others[file.suffix or "no ending"] += 1
        for suffix, count in others.items():
            log.warning(f"{path}: skipped files of another kind ({suffix}): {count:,}")

    def _of_file(self, file: Source, whole: bool) -> Iterator[Document]:
        """One document, or one for each line or row."""
        if not next(self._turns):
            return
        try:
            if whole:
                yield Document(file.name, sentences_of(file, self._options.language))
                return
            for number, row in enumerate(FileReader(self._options, "text").read(file), 1):
                for text in row.texts if isinstance(row, Entry) else ():
                    named = isinstance(row, Entry) and row.id is not None
                    yield self._of_text(f"{file.name}#{row.id}" if named else file.name, text, number)  # type: ignore[union-attr]
        except (UserError, OSError) as error:
            cause = f"{file.name}: {error.strerror}" if isinstance(error, OSError) else str(error)
            self.unreadable.append(cause)
            log.warning(f"skipped {cause}")
