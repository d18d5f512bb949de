"""What a model learns from: the inputs and options, their fingerprint, and the two corpora read from them."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fairseq_egd import __version__
from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import FORMAT_VERSION
from fairseq_egd.formats.reading import (
    KnowledgeBase,
    ReadOptions,
    by_document,
    read_entries,
    read_kb,
    read_texts,
)
from fairseq_egd.formats.webnlg import read_release
from fairseq_egd.kb.triples import Entry, clean_text

NEEDED = "give either --webnlg, or both --kb and --text"


@dataclass(frozen=True)
class Sources:
    """Either a WebNLG release or the user's own files, with the options of `egd prepare`."""

    webnlg: Path | None = None
    kb: tuple[Path, ...] = ()
    text: tuple[Path, ...] = ()
    pairs: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    halves: bool = False
    categories: tuple[str, ...] = ()
    max_texts: int | None = None
    vocab_size: int | None = None
    seed: int = 1
    allow_ungrounded: bool = False
    decisions: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if (self.kb or self.text) if self.webnlg else not self.kb:
            raise UserError(NEEDED)
        if (self.halves or self.categories) and not self.webnlg:
            raise UserError("--halves and --categories need --webnlg")
        for flag, value in ("--max-texts", self.max_texts), ("--vocab-size", self.vocab_size):
            if value is not None and value < 1:
                raise UserError(f"{flag} must be at least 1")

    def inputs(self) -> dict[str, list[Path]]:
        given = {
            "webnlg": [self.webnlg],
            "kb": self.kb,
            "text": self.text,
            "pairs": [self.pairs],
            "decisions": self.decisions,
        }
        return {role: [Path(path) for path in paths if path] for role, paths in given.items() if any(paths)}

    def fingerprint(self) -> str:
        """A hash of the inputs' contents, the options and our version. Moving the files keeps it."""
        contents = {
            role: sorted(digest for path in paths for digest in _digests(path))
            for role, paths in self.inputs().items()
        }
        settings = {name: value for name, value in vars(self).items() if name not in contents}
        del settings["allow_ungrounded"]  # it changes whether we go on, never what is written
        return hashlib.sha256(repr((__version__, FORMAT_VERSION, contents, settings)).encode()).hexdigest()

    def rng(self, purpose: str) -> random.Random:
        """A separate stream for each purpose, so that the two corpora are shuffled independently."""
        return random.Random(f"{purpose} {self.seed}")


def _digests(path: Path) -> Iterator[tuple[str, str]]:
    """Each file's hash, with the parts of its name that decide how it is read."""
    if path.is_dir():
        files = [(str(file.relative_to(path)), file) for file in path.rglob("*") if file.is_file()]
    elif path.exists() and not path.is_file():
        raise UserError("is a pipe or a device, but inputs are read twice; save it as a file", path)
    else:
        files = [("".join(path.suffixes), path)]
    for name, file in files:
        if path is file or not any(part.startswith(".") for part in Path(name).parts):
            with file.open("rb") as contents:
                yield name, hashlib.file_digest(contents, "sha256").hexdigest()


@dataclass
class Corpora:
    """The KB and the texts, each sorted, so that no trace of the inputs' order is left."""

    kb: KnowledgeBase
    texts: list[str]
    documents: list[tuple[str, ...]]  # those of the texts that are sentences of one document, in its order
    given: list[Entry]
    benchmark: dict[str, list[Entry]]  # WebNLG's paired splits; nothing is learned from them
    skipped: Counter[str]


def read_corpora(sources: Sources) -> Corpora:
    if not sources.webnlg and not sources.text:
        raise UserError(NEEDED)
    benchmark: dict[str, list[Entry]] = {}
    documents = []
    if sources.webnlg:
        benchmark = _of_categories(read_release(sources.webnlg, sources.options), sources)
        kb_side = text_side = sorted(
            benchmark.get("train", []), key=lambda entry: (entry.triples, entry.texts)
        )
        if sources.halves:
            mixed = sources.rng("halves").sample(kb_side, len(kb_side))
            kb_side, text_side = mixed[::2], mixed[1::2]
        benchmark["train"] = text_side
        uses = Counter(pair for entry in kb_side for pair in entry.labels.items())
        labels = dict(pair for pair, _ in reversed(uses.most_common()))  # of several, the commonest
        kb = KnowledgeBase(lists=[entry.triples for entry in kb_side], labels=labels)
        texts = [clean_text(text) for entry in text_side for text in entry.texts]
    else:
        kb = read_kb(sources.inputs()["kb"], sources.options)
        groups = by_document(read_texts(sources.inputs()["text"], sources.options))
        runs = [tuple(clean_text(text) for entry in group for text in entry.texts) for group in groups]
        texts, documents = [text for run in runs for text in run], sorted(run for run in runs if len(run) > 1)
    skipped = kb.skipped + Counter({"empty texts": texts.count(""), "empty lists": kb.lists.count(())})
    kb = replace(kb, lists=sorted(filter(None, kb.lists)), flat=sorted(kb.flat))
    texts = sorted(filter(None, texts))
    if not kb.lists and not kb.flat:
        raise UserError("no triples to learn from", sources.webnlg or sources.kb[0])
    if not texts:
        raise UserError("no texts to learn from", sources.webnlg or next(iter(sources.text), None))
    return Corpora(kb, texts, documents, _read_given(sources, skipped), benchmark, skipped)


def _of_categories(splits: dict[str, list[Entry]], sources: Sources) -> dict[str, list[Entry]]:
    def category(entry: Entry) -> str:
        """The capitalised word of the file's name, in an id like `3triples/3triples_Airport_dev/Id7`."""
        return next((word for word in entry.id.split("/")[-2].split("_") if word[:1].isupper()), "")

    if not sources.categories:
        return splits
    known = {category(entry) for entry in splits.get("train", [])}
    wanted = {name.lower() for name in sources.categories}
    if unknown := wanted - {name.lower() for name in known}:
        raise UserError(f"has no category {min(unknown)!r}, only {', '.join(sorted(known))}", sources.webnlg)
    return {
        split: [entry for entry in entries if category(entry).lower() in wanted]
        for split, entries in splits.items()
    }


def _read_given(sources: Sources, skipped: Counter[str]) -> list[Entry]:
    if not sources.pairs:
        return []
    entries = list(read_entries(Path(sources.pairs), sources.options, expect="any"))
    paired = [entry for entry in entries if entry.triples and any(map(clean_text, entry.texts))]
    if not paired:
        raise UserError(
            "--pairs needs rows with both triples and a text, and this file has none", sources.pairs
        )
    skipped += Counter({"rows of --pairs without triples or without a text": len(entries) - len(paired)})
    return sorted(paired, key=lambda entry: (entry.triples, entry.texts))
