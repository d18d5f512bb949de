"""Changes to a fairseq process that keep checkpoints whole and mistakes readable."""

import shutil
import sys
from pathlib import Path
from types import TracebackType

from fairseq.file_io import PathManager

from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import replacing

DIVERGED = "the loss is no longer finite; the last checkpoint is intact. Lower --lr, or the ARL weights"


def install() -> None:
    # fairseq writes the numbered checkpoint safely, then copies it straight over checkpoint_last.pt.
    PathManager.copy = staticmethod(_copy_whole)
    sys.excepthook = _one_line


def _copy_whole(source: str, destination: str, overwrite: bool = False) -> bool:
    with replacing(Path(destination)) as scratch:
        shutil.copyfile(source, scratch)
    return True


def _one_line(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    cause: BaseException | None = error
    # fairseq and torch wrap what goes wrong in errors of their own.
    while cause and not isinstance(cause, UserError | OSError | FloatingPointError | KeyboardInterrupt):
        cause = cause.__context__
    if cause is None:
        return sys.__excepthook__(kind, error, trace)
    if isinstance(cause, KeyboardInterrupt):
        sys.exit(130)
    print(f"egd: {DIVERGED if isinstance(cause, FloatingPointError) else cause}", file=sys.stderr)
    sys.exit(2)
