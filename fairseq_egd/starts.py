"""Which weights training starts from, and so which form of its recipe it follows."""

import logging
import shlex
from dataclasses import dataclass
from pathlib import Path

from fairseq_egd.data.prepared import Prepared
from fairseq_egd.errors import UserError
from fairseq_egd.nn.checkpoint import Checkpoint, read_checkpoint
from fairseq_egd.nn.t5 import fetch
from fairseq_egd.recipes import PRETRAINED, PRETRAINED_BELOW, RECIPES, Stage, fine_tuning

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Start:
    """At most one is set. With none, the corpus decides."""

    scratch: bool = False
    pretrained: str | None = None
    model: Path | None = None

    def check(self, recipe: str) -> None:
        """Refuse now what would otherwise fail after preparing the data."""
        if recipe == "paper" and (self.pretrained or self.model):
            raise UserError("the paper recipe starts from scratch; leave out --pretrained and --from")
        if self.model:
            read_checkpoint(self.model)
        if self.pretrained:
            log.info(f"Starting from {self.pretrained}, which is downloaded once unless it is a folder")
            fetch(self.pretrained)

    def stages(self, recipe: str, data: Prepared) -> list[Stage]:
        texts = data.meta["counts"]["texts"]
        if self.model and Checkpoint.load(self.model).shape.t5:
            return fine_tuning(texts, recipe)
        if self.model:  # the rate that suits random weights would wipe out what these know
            return _with_first_flags(RECIPES[recipe](texts), "--lr 2e-3")
        pretrained = self.pretrained or (None if self.scratch or recipe == "paper" else _chosen_by(data))
        if not pretrained:
            return RECIPES[recipe](texts)
        return _with_first_flags(fine_tuning(texts, recipe), f"--pretrained {shlex.quote(pretrained)}")


def _with_first_flags(stages: list[Stage], flags: str) -> list[Stage]:
    return [stages[0]._replace(flags=f"{stages[0].flags} {flags}"), *stages[1:]]


def _chosen_by(data: Prepared) -> str | None:
    texts = data.meta["counts"]["texts"]
    if texts >= PRETRAINED_BELOW:
        log.info(f"Starting from scratch: {texts:,} texts are enough")
        return None
    letters = [letter.isascii() for text in data.texts("train") for letter in text if letter.isalpha()]
    if not data.meta["source"]["language"].lower().startswith("en") or sum(letters) < 0.95 * len(letters):
        log.info(f"Starting from scratch: {PRETRAINED} would help with so few texts only in English")
        return None
    log.info(f"Starting from {PRETRAINED} (240 MB, downloaded once): {texts:,} texts are too few without it")
    try:
        fetch(PRETRAINED)
    except UserError as error:
        raise UserError(f"{error}; or train with --from-scratch anyway") from None
    return PRETRAINED
