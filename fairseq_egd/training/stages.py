"""Running one stage of a recipe as a fairseq-train process, and showing its progress."""

import json
import logging
import shlex
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from fairseq_egd.errors import UserError
from fairseq_egd.nn.process import end_with_parent
from fairseq_egd.training.recipes import Stage

log = logging.getLogger(__name__)

TERMINAL_SECONDS, LOG_SECONDS = 0.5, 30  # between two showings of the progress
SCORES = {
    "held_out_f1": "F1 {:.2f} on hidden facts",
    "round_trip_f1": "F1 {:.2f} on round trips",
    "round_trip_bleu": "BLEU {:.1f} on round trips",
}


def run_stage(stage: Stage, flags: str, data: Path, folder: Path, start: Path | None, seed: int) -> Path:
    """Train into `folder` with further `flags`, from the checkpoint `start` or where it last stopped."""
    arguments = [str(data), "--user-dir", str(Path(__file__).parents[1]), "--criterion", "arl"]
    arguments += [*shlex.split(f"{stage.flags} {flags}"), "--seed", str(seed)]
    arguments += ["--finetune-from-model", str(start)] if start else []
    arguments += ["--save-dir", str(folder), "--no-epoch-checkpoints", "--distributed-world-size", "1"]
    arguments += ["--log-format", "json", "--log-interval", "10"]
    log.info(f"\n$ fairseq-train {shlex.join(arguments)}")
    folder.mkdir(parents=True, exist_ok=True)
    record, line = folder / "train.log", ""
    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with (
        Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "fairseq_cli.train", *arguments],
            stdout=PIPE,
            stderr=STDOUT,
            encoding="utf-8",
            errors="replace",
            preexec_fn=end_with_parent,
        ) as process,
        record.open("a", encoding="utf-8", buffering=1) as full_log,
        tqdm(
            total=stage.max_epoch, desc=stage.name, bar_format=shape, mininterval=_pause(), miniters=0
        ) as bar,
        logging_redirect_tqdm([logging.getLogger("fairseq_egd")]),
    ):
        try:
            for line in process.stdout or ():
                full_log.write(line)
                _show(line, bar)
        except BaseException:
            process.kill()
            raise
        if process.wait():
            cause = line.strip().removeprefix("egd: ") if process.returncode > 0 else "it was killed"
            raise UserError(
                f"the {stage.name} stage stopped: {cause} (see {record}; the same command resumes)"
            )
        bar.update(stage.max_epoch - bar.n)
    return folder / "checkpoint_last.pt"


def _pause() -> float:
    return TERMINAL_SECONDS if sys.stderr.isatty() else LOG_SECONDS


def _show(line: str, bar: tqdm) -> None:
    _, _, source, message = [*line.rstrip().split(" | ", 3), "", "", ""][:4]
    if source == "train_inner":
        stats = json.loads(message)
        bar.set_postfix_str(f"loss {float(stats['loss']):.2f}", refresh=False)
        bar.update(min(stats["update"], bar.total) - bar.n)
    elif source == "valid":
        stats = json.loads(message)
        scores = {name: float(stats[key]) for name in SCORES if (key := f"valid_{name}") in stats}
        said = (SCORES[name].format(score) for name, score in scores.items())
        log.info(f"epoch {stats['epoch']}, on held-out data: {', '.join(said)}")
    elif source.startswith("fairseq_egd"):
        log.info(message)
