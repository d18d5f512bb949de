"""The folder that `egd prepare` writes and the fairseq tasks read."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.writing import json_line
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Entry, Pair, Triple, Triples

FORMAT = "fairseq-egd prepared data"
FORMAT_VERSION = 2  # version 1 lacks the labelled passages, which training then makes of the grounded texts
META = "meta.json"
SUBWORDS = "subwords.model"
NAMES = "names.json"
LEXICON = "lexicon.json"
GROUNDED = "train.grounded.jsonl"
GIVEN = "train.given.jsonl"
DECIDED = "train.decided.jsonl"
GOLD = "train.gold.jsonl"
SCRATCH = ".egd-partial"


class Prepared:
    """Reads a prepared folder. Each method opens its own file only, when it is called."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        meta = _read_meta(self.folder)
        if meta is None:
            unfinished = (self.folder / SCRATCH).exists()
            cause = "its preparation was interrupted" if unfinished else "not a folder of prepared data"
            raise UserError(f"{cause}; write it with `egd prepare`", self.folder)
        if meta.get("version") not in range(1, FORMAT_VERSION + 1):
            raise UserError(
                f"prepared data of format version {meta.get('version')}, "
                "but this fairseq-egd reads up to version "
                f"{FORMAT_VERSION}; upgrade fairseq-egd or run `egd prepare` again",
                self.folder,
            )
        self.meta: dict[str, Any] = meta

    def subwords_model(self) -> bytes:
        return (self.folder / SUBWORDS).read_bytes()

    def names_json(self) -> str:
        return (self.folder / NAMES).read_text(encoding="utf-8")

    def lexicon_json(self) -> str:
        return (self.folder / LEXICON).read_text(encoding="utf-8")

    def lists(self, split: str) -> list[Triples]:
        """The readable triple lists of `train` or `valid`."""
        return [_triples(row) for row in self._rows(f"{split}.lists.jsonl")]

    def texts(self, split: str) -> list[str]:
        """The texts of `train` or `valid`, in an order unrelated to the lists'."""
        return [row["text"] for row in self._rows(f"{split}.texts.jsonl")]

    def grounded(self) -> list[Pair]:
        """One pair for each training text, in order. A text that states no known fact has no triples."""
        return self._pairs(GROUNDED)

    def labelled(self, split: str) -> list[Labelled]:
        """The passages of `train` or `valid`, with their mentions and facts."""
        return list(map(Labelled.from_row, self._rows(f"{split}.labelled.jsonl")))

    def decided(self) -> list[Labelled]:
        """The passages whose facts a reviewer accepted or found false. Older folders have none."""
        return list(map(Labelled.from_row, self._rows(DECIDED))) if (self.folder / DECIDED).exists() else []

    def given(self) -> list[Pair]:
        """The true pairs that the user chose to add with --pairs."""
        return self._pairs(GIVEN)

    def gold(self) -> list[Pair]:
        """A benchmark's true training pairs, for supervised baselines and diagnostics only."""
        pairs = self._pairs(GOLD) if (self.folder / GOLD).exists() else []
        if not pairs:
            raise UserError("holds no true training pairs; `egd prepare --webnlg` writes them", self.folder)
        return pairs

    def entries(self, split: str) -> list[Entry]:
        """The paired, spelled entries of `dev` or `test`; none if the source has no such split."""
        rows = self._rows(f"{split}.jsonl")
        return [Entry(_triples(row), tuple(row["texts"]), row["id"], row["labels"]) for row in rows]

    def _pairs(self, name: str) -> list[Pair]:
        return [Pair(_triples(row), row["text"], row["weight"]) for row in self._rows(name)]

    def _rows(self, name: str) -> Iterator[dict[str, Any]]:
        with (self.folder / name).open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    yield json.loads(line)
                except ValueError:
                    raise UserError("damaged; run `egd prepare` again", self.folder / name, number) from None


def json_lines(rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    return (f"{json_line(row)}\n".encode() for row in rows)


def check_writable(folder: Path) -> None:
    """Refuse a place that holds anything but earlier prepared data."""
    if not folder.exists() or (folder / SCRATCH).is_dir() or _read_meta(folder):
        return
    if not folder.is_dir() or any(folder.iterdir()):
        raise UserError("exists and is not prepared data, so it is left alone; choose another --out", folder)


def write_prepared(folder: Path, files: Mapping[str, Iterable[bytes]], meta: Mapping[str, Any]) -> None:
    """Write `files`, then the meta file that makes the folder valid. Other files in it are kept.

    Earlier data stays valid until all the new files are on disk.
    """
    check_writable(folder)
    described = json.dumps({"format": FORMAT, "version": FORMAT_VERSION, **meta}, indent=1)
    files = {**files, META: [described.encode(), b"\n"]}
    scratch = folder / SCRATCH
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        for name, chunks in files.items():
            with (scratch / name).open("wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        for name in files:  # give a full disk its space back; the empty scratch folder marks this one as ours
            (scratch / name).unlink(missing_ok=True)
        raise
    (folder / META).unlink(missing_ok=True)
    for name in files:
        (scratch / name).replace(folder / name)
    shutil.rmtree(scratch)


def _read_meta(folder: Path) -> dict[str, Any] | None:
    try:
        meta = json.loads((folder / META).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return meta if isinstance(meta, dict) and meta.get("format") == FORMAT else None


def _triples(row: Mapping[str, Any]) -> Triples:
    return tuple(Triple(*triple) for triple in row["triples"])
