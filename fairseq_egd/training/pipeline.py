"""From the user's files to a model: prepare, run a recipe's stages, and export."""

import fcntl
import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import check_writable
from fairseq_egd.formats.prepared import META, Prepared
from fairseq_egd.nn.checkpoint import read_checkpoint
from fairseq_egd.nn.export import export_model
from fairseq_egd.nn.hardware import best_device
from fairseq_egd.training.corpora import Sources
from fairseq_egd.training.estimate import is_incomplete, report
from fairseq_egd.training.initialisation import Start
from fairseq_egd.training.phrase_model import write_phrase_model
from fairseq_egd.training.preparation import prepare
from fairseq_egd.training.recipes import Stage, completing
from fairseq_egd.training.stages import run_stage

log = logging.getLogger(__name__)

OWN_FOLDER = re.compile(r"(data|reader|pretrain|dual)-[0-9a-f]{12}")
LOCK = ".egd-lock"


def train(
    sources: Sources,
    out: Path,
    recipe: str | None = None,
    work: Path | None = None,
    start: Start = Start(),  # noqa: B008 (immutable)
    extra_flags: Mapping[str, str] | None = None,
) -> None:
    """Train and write `out`. `extra_flags` are for fairseq-train, by the name of the stage.

    Each folder of `work` is named by a hash of all that went into it, so a second call resumes the same
    job and never reuses another's. A `work` that the caller names is kept, and may be shared by many jobs.
    """
    _check_destination(sources, out)
    if not (sources.text or sources.webnlg or sources.pairs):
        if recipe or start != Start() or sources.decisions:
            raise UserError("without --text no network is trained; add it, or leave out the training options")
        write_phrase_model(sources, out)
        return
    recipe = recipe or ("best" if best_device().type == "cuda" else "quick")
    start.check(recipe)
    if sources.decisions and not start.reads(recipe):
        raise UserError("only a reader learns from --decisions; leave out --extractor and --recipe")
    folder, key = work or out.with_name(f".{out.name}.work"), sources.fingerprint()
    with _locked(folder):
        data = folder / f"data-{key[:12]}"
        if (data / META).exists():
            log.info(f"Resuming in {folder}")
        else:
            if not work:
                _clear(folder)
            prepare(sources, data)
        if checkpoint := start.model:
            with checkpoint.open("rb") as file:
                key += hashlib.file_digest(file, "sha256").hexdigest()
        stages = start.stages(recipe, Prepared(data))
        log.info(f"Training by the {recipe} recipe")
        for at, stage in enumerate(stages):
            flags = (extra_flags or {}).get(stage.name, "")
            key = hashlib.sha256(repr((key, stage, flags)).encode()).hexdigest()
            checkpoint = run_stage(
                stage, flags, data, folder / f"{stage.name}-{key[:12]}", checkpoint, sources.seed
            )
            if stage.stop_if_incomplete and (stopped := _if_stopped(stage, checkpoint)):
                stages.insert(at + 1, completing(stopped))
        assert checkpoint
        export_model(checkpoint, out, _described(recipe, stages, bool(start.model), extra_flags or {}))
        if not work:
            _clear(folder)
            (folder / LOCK).unlink()
            folder.rmdir()
    log.info(f"Wrote {out}")
    if estimate := _estimate(read_checkpoint(out)):
        log.info(report(estimate))


def _if_stopped(stage: Stage, checkpoint: Path) -> Stage | None:
    """The stage at the size that the user's flags gave it, if it left its other epochs to the dual loop."""
    contents = read_checkpoint(checkpoint)
    cfg, next_epoch = contents["cfg"], contents["extra_state"]["train_iterator"]["epoch"]
    if next_epoch == 2 <= (epochs := cfg["optimization"]["max_epoch"]) and is_incomplete(_estimate(contents)):
        return replace(stage, max_epoch=epochs, pass_size=cfg["task"]["pass_size"])
    return None


def _estimate(contents: Mapping[str, Any]) -> dict[str, Any]:
    return json.loads(contents["model"]["egd.training"])["estimate"]


def _described(name: str, stages: list[Stage], continued: bool, extra: Mapping[str, str]) -> dict[str, Any]:
    """What the model keeps of how it was made. It names no folder, as the user's own flags might."""

    def public(start: str | None) -> str | None:
        return "FOLDER" if start and Path(start).exists() else start

    flags = {
        stage.name: replace(stage, encoder=public(stage.encoder), pretrained=public(stage.pretrained)).flags
        + " ..." * bool(extra.get(stage.name, "").strip())
        for stage in stages
    }
    return {"name": name, "from_a_model": continued, "stages": flags}


def _check_destination(sources: Sources, out: Path) -> None:
    if any(out.exists() and out.samefile(path) for paths in sources.inputs().values() for path in paths):
        raise UserError("is one of the inputs; choose another --out", out)
    check_writable(out)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError("another `egd train` is working here", folder) from None
        try:
            yield
        except (UserError, OSError):
            if os.listdir(folder) == [LOCK]:  # refused before any work, so leave no trace
                shutil.rmtree(folder)
            raise


def _clear(folder: Path) -> None:
    for child in folder.iterdir():
        if OWN_FOLDER.fullmatch(child.name):
            shutil.rmtree(child)
