"""The one exception that stands for a user's mistake."""

from os import PathLike


class UserError(ValueError):
    """Bad input or settings. Commands print it as one line and exit with status 2."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = "" if path is None else f"{path}: " if line is None else f"{path}:{line}: "
        super().__init__(place + cause)
