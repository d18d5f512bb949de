"""Changes to a fairseq process that keep checkpoints whole and mistakes readable."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path
from types import TracebackType
from typing import Any

from fairseq import checkpoint_utils, scoring
from fairseq.checkpoint_utils import load_checkpoint_to_cpu, torch_persistent_save
from fairseq.file_io import PathManager

from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.nn.checkpoint import as_loaded, as_stored
from fairseq_egd.nn.process import tune_process

DIVERGED = "the loss is no longer finite; the last checkpoint is intact. Lower --lr, or the ARL weights"


def install() -> None:
    # fairseq writes the numbered checkpoint safely, then copies it straight over checkpoint_last.pt.
    PathManager.copy = staticmethod(_copy_whole)
    checkpoint_utils.torch_persistent_save, checkpoint_utils.load_checkpoint_to_cpu = _save, _load
    scoring.build_scorer = lambda *_: None  # we give it no references, and it would need compiled code
    sys.excepthook = _one_line
    tune_process()


def _save(contents: dict[str, Any], *args: Any, **kwargs: Any) -> None:
    # An optimizer or scheduler of fairseq's older kind keeps the whole command line as an object, and a
    # file that holds one cannot be opened safely. A resumed run takes its settings from its own flags.
    cfg = {
        name: {"_name": one._name} if isinstance(one, Namespace) else one
        for name, one in contents["cfg"].items()
    }
    torch_persistent_save(as_stored(contents | {"cfg": cfg}), *args, **kwargs)


def _load(*args: Any, **kwargs: Any) -> dict[str, Any]:
    return as_loaded(load_checkpoint_to_cpu(*args, **kwargs))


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
