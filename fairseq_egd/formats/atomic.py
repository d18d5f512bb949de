"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairseq_egd.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Try a file beside it, before the work whose result would be lost."""
    if path.is_dir():
        raise UserError("is a folder; name a file to write", path)
    missing = [folder for folder in path.parents if not folder.exists()]
    try:
        with replacing(trial := path.with_name(f".{path.name}.trial")) as scratch:
            scratch.write_bytes(b"0")
        trial.unlink()
    except OSError as error:
        raise UserError(f"cannot be written ({error.strerror}); choose another place", path) from None
    for folder in missing:
        folder.rmdir()
