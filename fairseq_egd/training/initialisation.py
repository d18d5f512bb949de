"""Which weights training starts from, and so which form of its recipe it follows."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.nn.bert import LARGER_WIDTH, SCRATCH, default_encoder, encoder_width, fetch_encoder
from fairseq_egd.nn.checkpoint import Checkpoint
from fairseq_egd.nn.hardware import best_device
from fairseq_egd.nn.hub import T5_SMALL
from fairseq_egd.nn.t5 import fetch
from fairseq_egd.text.languages import primary
from fairseq_egd.training.recipes import (
    FEW_TEXTS,
    KEPT_GENERATOR_LR,
    KEPT_READER_LR,
    RECIPES,
    Stage,
    affords_larger_encoder,
    fine_tuning,
    reader,
)

log = logging.getLogger(__name__)

ASCII_SHARE = 0.95  # of the letters of English texts, whatever --language was left at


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
        if recipe == "paper" and (self.pretrained or self.model or self.reads(recipe) or self.only_extract):
            raise UserError("the paper recipe has its own start and extractor; choose another --recipe")
        if self.scratch and self.pretrained:
            raise UserError("--from-scratch downloads nothing; leave it out, or --pretrained")
        if self.encoder and (self.scratch or not self.reads(recipe)):
            raise UserError(
                "--encoder starts a reader; it goes with neither --from-scratch nor a seq2seq extractor"
            )
        if self.pretrained and self.only_extract and self.reads(recipe):
            raise UserError("--pretrained starts the generator, which --only extract skips; use --encoder")
        if self._old and not self._old.networks:
            raise UserError("has only phrases, and no network to start from; leave out --from", self.model)
        if self._old and self._old.reader and (self.encoder or not self.reads(recipe)):
            raise UserError("has a reader, which is kept; leave out --encoder and --extractor", self.model)
        if self.pretrained:
            log.info(f"Starting from {self.pretrained}, which is downloaded once unless it is a folder")
            fetch(self.pretrained)
        if self.encoder:
            fetch_encoder(self.encoder)

    def stages(self, recipe: str, data: Prepared) -> list[Stage]:
        if not self.reads(recipe):
            stages = self._transformer_stages(recipe, data, 1 if self.only_extract else 2)
            return [replace(stages[0], only="extract")] if self.only_extract else stages
        first = self._reader_stage(recipe, data)
        if self.only_extract:
            return [first]
        # A dual round after the generator changes no score of a reader's model, so there is none.
        return [first, replace(self._transformer_stages(recipe, data, 1)[0], only="describe", planned=True)]

    def _reader_stage(self, recipe: str, data: Prepared) -> Stage:
        counts = data.meta["counts"]
        sized = partial(reader, counts, recipe, gpu=_on_gpu())
        if kept := self._old and self._old.reader:
            shape = kept.encoder.shape
            stage = sized(not shape.pretrained, shape.width >= LARGER_WIDTH, halving=False)
            return replace(stage, extractor_lr=KEPT_READER_LR)
        if self.scratch:
            return replace(sized(scratch=True, larger=False, halving=False), encoder=SCRATCH)
        language = data.meta["source"]["language"]
        encoder = self.encoder or default_encoder(language, affords_larger_encoder(counts["bytes"], recipe))
        log.info(f"The reader starts from {encoder}, which is downloaded once unless it is a folder")
        larger = encoder_width(encoder) >= LARGER_WIDTH
        return replace(sized(scratch=False, larger=larger, halving=not self.encoder), encoder=encoder)

    @cached_property
    def _old(self) -> Checkpoint | None:
        return Checkpoint.load(self.model) if self.model else None

    def reads(self, recipe: str) -> bool:
        return self.extractor == "reader" if self.extractor else recipe != "paper"

    def _transformer_stages(self, recipe: str, data: Prepared, networks: int) -> list[Stage]:
        texts, shape = data.meta["counts"]["texts"], self._old and self._old.shape
        if shape and shape.t5:
            return fine_tuning(texts, networks, recipe, _on_gpu())
        if shape:
            return _with_first(RECIPES[recipe](texts, networks), lr=KEPT_GENERATOR_LR)
        pretrained = self.pretrained or (None if self.scratch or recipe == "paper" else _chosen_by(data))
        if not pretrained:
            return RECIPES[recipe](texts, networks)
        return _with_first(fine_tuning(texts, networks, recipe, _on_gpu()), pretrained=pretrained)


def _on_gpu() -> bool:
    return best_device().type == "cuda"


def _with_first(stages: list[Stage], **settings: Any) -> list[Stage]:
    return [replace(stages[0], **settings), *stages[1:]]


def _chosen_by(data: Prepared) -> str | None:
    texts = data.meta["counts"]["texts"]
    if texts >= FEW_TEXTS:
        log.info(f"The generator starts from scratch: {texts:,} texts are enough")
        return None
    letters = [letter.isascii() for text in data.texts("train") for letter in text if letter.isalpha()]
    if primary(data.meta["source"]["language"]) != "en" or sum(letters) < ASCII_SHARE * len(letters):
        log.info(
            f"The generator starts from scratch: {T5_SMALL} would help with so few texts only in English"
        )
        return None
    log.info(f"Starting from {T5_SMALL} (240 MB, downloaded once): {texts:,} texts are too few without it")
    fetch(T5_SMALL)
    return T5_SMALL
