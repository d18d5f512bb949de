"""The errors that stand for a user's mistake."""

import errno
from os import PathLike
from pathlib import Path


class UserError(ValueError):
    """Bad input or settings. Commands print it as one line and exit with status 2."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + cause)


def existing_model(path: str | Path) -> Path:
    if not Path(path).exists():
        advice = (
            "no such model; make one with `egd train --kb FILE --text FILE --out MODEL.pt`, or `make demo`"
        )
        raise FileNotFoundError(errno.ENOENT, advice, str(path))
    return Path(path)
