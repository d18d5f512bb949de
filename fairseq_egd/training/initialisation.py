"""Which weights training starts from, and so which form of its recipe it follows."""

import logging
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.nn.bert import LARGER_WIDTH, SCRATCH, default_encoder, encoder_width, fetch_encoder
from fairseq_egd.nn.checkpoint import Checkpoint
from fairseq_egd.nn.hardware import best_device, has_bf16
from fairseq_egd.nn.t5 import fetch
from fairseq_egd.training.recipes import (
    PRETRAINED,
    PRETRAINED_BELOW,
    RECIPES,
    Stage,
    affords_larger_encoder,
    fine_tuning,
    reader,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Start:
    """With `model`, the rest is about the networks that it lacks. What is not set, the corpus decides."""

    scratch: bool = False
    pretrained: str | None = None
    model: Path | None = None
    extractor: str | None = None  # by default the recipe's
    encoder: str | None = None
    only_extract: bool = False

    def check(self, recipe: str) -> None:
        """Refuse now what would otherwise fail after preparing the data."""
        if recipe == "paper" and (self.pretrained or self.model or self._reads(recipe) or self.only_extract):
            raise UserError("the paper recipe has its own start and extractor; choose another --recipe")
        if self.scratch and self.pretrained:
            raise UserError("--from-scratch downloads nothing; leave it out, or --pretrained")
        if self.encoder and (self.scratch or not self._reads(recipe)):
            raise UserError(
                "--encoder starts a reader; it goes with neither --from-scratch nor a seq2seq extractor"
            )
        if self.pretrained and self.only_extract and self._reads(recipe):
            raise UserError("--pretrained starts the generator, which --only extract skips; use --encoder")
        if self._old and not self._old.networks:
            raise UserError("has only phrases, and no network to start from; leave out --from", self.model)
        if self._old and self._old.reader and (self.encoder or not self._reads(recipe)):
            raise UserError("has a reader, which is kept; leave out --encoder and --extractor", self.model)
        if self.pretrained:
            log.info(f"Starting from {self.pretrained}, which is downloaded once unless it is a folder")
            fetch(self.pretrained)
        if self.encoder:
            fetch_encoder(self.encoder)

    def stages(self, recipe: str, data: Prepared) -> list[Stage]:
        if not self._reads(recipe):
            stages = self._transformer_stages(recipe, data, 1 if self.only_extract else 2)
            return _with_first_flags(stages[:1], "--only extract") if self.only_extract else stages
        counts = data.meta["counts"]
        if kept := self._old and self._old.reader:
            # The rate that suits new weights would wipe out what these know.
            scratch, larger = not kept.encoder.shape.pretrained, kept.encoder.shape.width >= LARGER_WIDTH
            flags = "--extractor-lr 5e-4"
        elif self.scratch:
            scratch, larger, flags = True, False, f"--encoder {SCRATCH}"
        else:
            language = data.meta["source"]["language"]
            encoder = self.encoder or default_encoder(
                language, affords_larger_encoder(counts["bytes"], recipe)
            )
            log.info(f"The reader starts from {encoder}, which is downloaded once unless it is a folder")
            scratch, larger = False, encoder_width(encoder) >= LARGER_WIDTH
            flags = f"--encoder {shlex.quote(encoder)}"
        stage = reader(
            counts,
            recipe,
            scratch,
            larger,
            has_bf16(best_device()),
            halving=not (kept or scratch or self.encoder),
        )
        first = _with_first_flags([stage], flags)
        if self.only_extract:
            return first
        return first + _with_first_flags(
            self._transformer_stages(recipe, data, 1), "--only describe --planned"
        )

    @cached_property
    def _old(self) -> Checkpoint | None:
        return Checkpoint.load(self.model) if self.model else None

    def _reads(self, recipe: str) -> bool:
        return self.extractor == "reader" if self.extractor else recipe != "paper"

    def _transformer_stages(self, recipe: str, data: Prepared, networks: int) -> list[Stage]:
        texts, shape = data.meta["counts"]["texts"], self._old and self._old.shape
        if shape and shape.t5:
            return fine_tuning(texts, networks, recipe)
        if shape:  # the rate that suits random weights would wipe out what these know
            return _with_first_flags(RECIPES[recipe](texts, networks), "--lr 2e-3")
        pretrained = self.pretrained or (None if self.scratch or recipe == "paper" else _chosen_by(data))
        if not pretrained:
            return RECIPES[recipe](texts, networks)
        return _with_first_flags(
            fine_tuning(texts, networks, recipe), f"--pretrained {shlex.quote(pretrained)}"
        )


def _with_first_flags(stages: list[Stage], flags: str) -> list[Stage]:
    return [stages[0]._replace(flags=f"{stages[0].flags} {flags}"), *stages[1:]]


def _chosen_by(data: Prepared) -> str | None:
    texts = data.meta["counts"]["texts"]
    if texts >= PRETRAINED_BELOW:
        log.info(f"The generator starts from scratch: {texts:,} texts are enough")
        return None
    letters = [letter.isascii() for text in data.texts("train") for letter in text if letter.isalpha()]
    if not data.meta["source"]["language"].lower().startswith("en") or sum(letters) < 0.95 * len(letters):
        log.info(
            f"The generator starts from scratch: {PRETRAINED} would help with so few texts only in English"
        )
        return None
    log.info(f"Starting from {PRETRAINED} (240 MB, downloaded once): {texts:,} texts are too few without it")
    fetch(PRETRAINED)
    return PRETRAINED
