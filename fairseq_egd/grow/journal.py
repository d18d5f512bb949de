"""What has been read so far, kept beside the output so that a killed run goes on where it stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from fairseq_egd.errors import UserError
from fairseq_egd.extract.results import Extract
from fairseq_egd.grow.documents import Document
from fairseq_egd.grow.sightings import Evidence, Sighting, sightings_in
from fairseq_egd.kb.triples import Triple


class Journal:
    """Sightings by a digest of the document and the `job`, so that nothing stale is ever reused."""

    def __init__(self, store: sqlite3.Connection, job: str) -> None:
        self._store, self._job, self.reused = store, job, 0
        store.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, sightings TEXT)")

    def sightings_in(self, documents: Sequence[Document], extract: Extract) -> list[list[Sighting]]:
        keys = [hashlib.sha256(json.dumps([self._job, one]).encode()).digest() for one in documents]
        stored = [
            self._store.execute("SELECT sightings FROM done WHERE key = ?", [key]).fetchone() for key in keys
        ]
        found = {
            key: list(map(_sighting, json.loads(row[0])))
            for key, row in zip(keys, stored, strict=True)
            if row
        }
        self.reused += sum(map(bool, stored))
        new = {key: one for key, one in zip(keys, documents, strict=True) if key not in found}
        found |= zip(new, sightings_in(list(new.values()), extract), strict=True)
        with self._store:
            self._store.executemany(
                "INSERT INTO done VALUES (?, ?)", [(key, json.dumps(found[key])) for key in new]
            )
        return [found[key] for key in keys]


@contextmanager
def journal_beside(out: Path, job: str) -> Iterator[Journal]:
    """It is removed if the block succeeds."""
    path = out.with_name(f".{out.name}.work")
    out.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)  # it holds the documents' sentences
    try:
        with closing(sqlite3.connect(path, timeout=0)) as store:
            store.execute("PRAGMA locking_mode = EXCLUSIVE")
            store.execute("BEGIN EXCLUSIVE")
            store.commit()
            yield Journal(store, job)
    except sqlite3.DatabaseError as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise UserError(
            "another `egd grow` is working here" if busy else f"{error}; delete it to start afresh", path
        ) from None
    except UserError:
        if not _holds_work(path):
            path.unlink()
        raise
    path.unlink()


def _holds_work(path: Path) -> bool:
    with closing(sqlite3.connect(path)) as store:
        return bool(store.execute("SELECT 1 FROM done LIMIT 1").fetchone())


def _sighting(row: list) -> Sighting:
    triple, (file, page, line, text, head, tail, confidence) = row
    return Sighting(
        Triple(*triple),
        Evidence(file, page, line, text, head and tuple(head), tail and tuple(tail), confidence),
    )
