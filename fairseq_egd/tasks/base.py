"""What the two tasks share: settings, the training step, validation and generation."""

import json
from abc import abstractmethod
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Optional

import torch
from fairseq.dataclass import ChoiceEnum, FairseqDataclass
from fairseq.logging import metrics
from fairseq.tasks import FairseqTask
from omegaconf import II, MISSING

from fairseq_egd.criterions.arl import ARLCriterion, summable
from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.models.egd import EGDModel
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, read_checkpoint
from fairseq_egd.nn.process import release_holes, tune_for_training
from fairseq_egd.nn.search import Search
from fairseq_egd.tasks import guards
from fairseq_egd.tasks.batches import Inputs, Slots, in_order
from fairseq_egd.tasks.defaults import SCORES, complete
from fairseq_egd.tasks.generation import Generator, Side
from fairseq_egd.tasks.head_start import HeadStart
from fairseq_egd.tasks.optimizers import fuse_adam
from fairseq_egd.training.estimate import calibrate_and_estimate
from fairseq_egd.training.passes import Objective, Pacing, PassSchedule
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.style import learn_style
from fairseq_egd.training.validation import round_trips

EXTRACTORS = ["seq2seq", "reader"]
TRAINED = {"both": DIRECTIONS, "extract": (TXT2KB,), "describe": (KB2TXT,)}
KEPT_OPTIONS = ("language", "halves", "max_texts", "seed")  # of `egd prepare`; no file's name
RELEASE_EVERY = 64  # batches; faulting the pages in again costs a part of one
DECODED_TOGETHER = 8192  # the search sorts and batches these itself


@dataclass
class EGDTaskConfig(FairseqDataclass):
    data: str = field(default=MISSING, metadata={"help": "the folder written by `egd prepare`"})
    direction: ChoiceEnum(DIRECTIONS) = field(default=KB2TXT, metadata={"help": "to generate in"})  # type: ignore[valid-type]
    exact: bool = field(default=False, metadata={"help": "generate in fp32 and prune no hypothesis"})
    pass_size: int = field(default=0, metadata={"help": "examples in a pass (default: fits the corpus)"})
    swap_rate: float = field(
        default=0.5, metadata={"help": "share of grounded pairs whose names are swapped"}
    )
    extractor: ChoiceEnum(EXTRACTORS) = field(  # type: ignore[valid-type]
        default="seq2seq", metadata={"help": "the paper's, which writes triples, or one that points at spans"}
    )
    only: ChoiceEnum(list(TRAINED)) = field(  # type: ignore[valid-type]
        default="both", metadata={"help": "train only the extractor, or only the generator"}
    )
    extractor_lr: float = field(
        default=0.0, metadata={"help": "the extractor's rate (default: --lr, or the reader's own)"}
    )

    seed: int = II("common.seed")
    fp16: bool = II("common.fp16")
    bf16: bool = II("common.bf16")
    amp: bool = II("common.amp")
    path: Optional[str] = II("common_eval.path")
    max_tokens: Optional[int] = II("dataset.max_tokens")
    batch_size: Optional[int] = II("dataset.batch_size")
    train_subset: str = II("dataset.train_subset")
    max_epoch: int = II("optimization.max_epoch")
    update_freq: list[int] = II("optimization.update_freq")
    save_dir: str = II("checkpoint.save_dir")
    best_checkpoint_metric: str = II("checkpoint.best_checkpoint_metric")
    finetune_from_model: Optional[str] = II("checkpoint.finetune_from_model")
    ddp_backend: str = II("distributed_training.ddp_backend")


class EGDTask(FairseqTask):
    cfg: Any
    model: EGDModel
    criterion: ARLCriterion
    defaults: dict[str, Any]  # for fairseq's own settings
    reader_rate: float
    _objectives: list[Objective]  # of the last batch

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        if parser.get_default("save_dir") is None or parser.get_default("max_epoch") is None:
            parser.set_defaults(max_len_a=Search.length_ratio, max_len_b=Search.length_extra)
            return
        defaults = {place.partition(".")[2]: value for place, value in cls.defaults.items()}
        parser.add_argument("--adam-betas")  # added later, Adam's own default would win
        parser.set_defaults(criterion="arl", optimizer="adam", **defaults)

    @classmethod
    def setup_task(cls, cfg: Any, **kwargs: Any) -> "EGDTask":
        guards.install()
        if cfg.fp16 or cfg.bf16 or cfg.amp:
            raise UserError("leave out --fp16, --bf16 and --amp: bf16 is used wherever the hardware has it")
        if not cfg.path:  # it is training
            complete(cfg._get_parent(), cls.defaults)
            # A dead unit's momentum decays into denormal numbers, on which Intel's CPUs crawl. Set this
            # before any thread starts, as each inherits it.
            torch.set_flush_denormal(True)
        for path in filter(None, [*(cfg.path or "").split(":"), cfg.finetune_from_model]):
            read_checkpoint(path)  # fairseq would answer a stranger's file with a traceback
        return cls(cfg)

    @abstractmethod
    def build_schedule(self, pacing: Pacing, corpus: ReaderCorpus) -> PassSchedule: ...

    @property
    def directions(self) -> tuple[str, ...]:
        """Those that learn."""
        return TRAINED[str(self.cfg.only)]

    @cached_property
    def data(self) -> Prepared:
        return Prepared(self.cfg.data)

    @cached_property
    def corpus(self) -> ReaderCorpus:
        return ReaderCorpus(self.data)

    @cached_property
    def schedule(self) -> PassSchedule:
        """Built on first use, which is after a checkpoint has brought its vocabulary."""
        cfg, model = self.cfg, self.model.checkpoint
        if len(set(cfg.update_freq)) > 1:
            raise UserError("--update-freq takes one number")
        if self.ranks > 1 and cfg.ddp_backend not in ("legacy_ddp", "no_c10d"):
            raise UserError("several ranks need --ddp-backend legacy_ddp")
        has = {
            "held_out_f1": model.reader and TXT2KB in self.directions,
            "round_trip_": len(model.networks) > 1,
        }
        if any(cfg.best_checkpoint_metric.startswith(score) and not there for score, there in has.items()):
            raise UserError(
                f"this run gives no {cfg.best_checkpoint_metric}; change --best-checkpoint-metric"
            )
        model.names_json, model.lexicon_json = self.data.names_json(), self.data.lexicon_json()
        corpus, source = self.corpus, self.data.meta["source"]
        described = {"source": {key: source[key] for key in KEPT_OPTIONS}, "counts": self.data.meta["counts"]}
        if described != model.corpus or not model.style_json:  # a later stage keeps the first one's
            model.style_json = learn_style(corpus.train, corpus.lexicon, corpus.language).to_json()
        model.corpus = described
        return self.build_schedule(
            Pacing(
                cfg.seed,
                cfg.max_tokens,
                cfg.batch_size,
                cfg.update_freq[0],
                self.ranks,
                cfg.pass_size,
                cfg.swap_rate,
            ),
            corpus,
        )

    @property
    def ranks(self) -> int:
        return torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1

    @property
    def rank(self) -> int:
        return torch.distributed.get_rank() if torch.distributed.is_initialized() else 0

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> EGDModel:
        if not cfg._name.startswith("egd"):
            raise UserError("this task needs --arch egd_tiny, egd_small or egd_base")
        self.model = super().build_model(cfg, from_checkpoint)
        if not from_checkpoint:
            self.model.after_loading = partial(self._complete, cfg)
            if self.cfg.finetune_from_model:  # fairseq loads it only later, and would have us build in vain
                self.model.load_state_dict(read_checkpoint(self.cfg.finetune_from_model)["model"])
            else:
                self._complete(cfg)
        return self.model

    def _complete(self, cfg: Any) -> None:
        """Give the model what this run trains, and its reader this data's relations and names."""
        self.model.fill_in(cfg, self.data, self.directions, self.cfg.extractor == "reader")
        model = self.model.checkpoint
        if model.reader:
            model.reader = model.reader.with_settings(self.corpus.settings_for(model.reader))
            self.model.adopt(model)

    def build_criterion(self, cfg: Any, from_checkpoint: bool = False) -> ARLCriterion:
        if cfg._name != "arl":
            raise UserError("this task needs --criterion arl")
        self.criterion = super().build_criterion(cfg, from_checkpoint)
        return self.criterion

    def load_dataset(self, split: str, combine: bool = False, task_cfg: Any = None, **kwargs: Any) -> None:
        if task_cfg is not None:  # only fairseq-generate passes it
            self.datasets[split] = Inputs(self._sources(split))
        elif split in ("train", "valid"):
            self.datasets[split] = Slots(self.schedule.batches // self.ranks if split == "train" else 1)
        else:
            raise UserError(f"training reads the unaligned `train` and `valid` only, not `{split}`")

    def get_batch_iterator(self, dataset: Slots | Inputs, **settings: Any) -> Any:
        if isinstance(dataset, Slots):
            return in_order(dataset, 1, settings["epoch"])  # every rank gets every slot, and takes its share
        size = settings.get("max_sentences") or DECODED_TOGETHER
        return in_order(dataset, size, 1, settings.get("num_shards", 1), settings.get("shard_id", 0))

    def begin_epoch(self, epoch: int, model: EGDModel) -> None:
        tune_for_training()
        self.epoch = epoch

    def train_step(
        self, sample: dict[str, int], model: Any, criterion: ARLCriterion, *args: Any, **kwargs: Any
    ) -> Any:
        self._slot = slot = sample["slot"]
        self._last_batch = (slot + 1) * self.ranks - 1  # the same on every rank
        if slot % RELEASE_EVERY == 0 and not self.schedule.on_gpu:
            release_holes()
        self._objectives, result = self._head_start.take((self.epoch, slot)) or self._learn(slot)
        return result

    def _learn(self, slot: int) -> tuple[list[Objective], Any]:
        batch = slot * self.ranks + self.rank
        objectives = self.schedule.objectives(self.epoch, batch)
        seed = hash((self.cfg.seed, self.epoch, batch))
        return objectives, self.criterion(self.model, objectives, seed=seed)

    @cached_property
    def _head_start(self) -> HeadStart:
        return HeadStart([learner.vector for learner in self.model.learners.values()])

    def optimizer_step(self, optimizer: Any, model: Any, update_num: int) -> None:
        """One step for each network that learns, at its own rate."""
        fuse_adam(optimizer)
        scheduled, learners = optimizer.get_lr(), self.model.learners
        # A frozen network gets none: all-reduce fills in zeros, with which Adam's momentum would move it.
        gradients = {
            objective.direction: learners[objective.direction].vector.grad for objective in self._objectives
        }
        for direction, gradient in gradients.items():
            for name, learner in learners.items():
                learner.vector.grad = gradient if name == direction else None
            usual = self.reader_rate if self.model.checkpoint.reader else scheduled
            peak = self.cfg.extractor_lr or usual if direction == TXT2KB else scheduled
            rate = peak * self.schedule.rate_factor(self.epoch, self._last_batch)
            metrics.log_scalar("rate", rate, weight=0, priority=301)
            optimizer.set_lr(rate)
            optimizer.step()
        optimizer.set_lr(scheduled)
        if self.schedule.on_gpu and self._last_batch + 1 < self.schedule.batches:
            self._head_start.begin((self.epoch, self._slot + 1), partial(self._learn, self._slot + 1))

    def get_checkpoint_dict(self) -> dict[str, Any]:
        return {type(self).__name__: self.schedule.saved()}

    def set_checkpoint_dict(self, saved: dict[str, Any]) -> None:
        self.schedule.restore(saved)

    def valid_step(self, sample: dict[str, int], model: Any, criterion: ARLCriterion) -> Any:
        release_holes()
        checkpoint, scores = self.model.checkpoint, {"loss": 0.0, "round_trip": 0.0}
        if checkpoint.reader and TXT2KB in self.directions:
            checkpoint.estimate = calibrate_and_estimate(
                checkpoint.reader, self.corpus, self.schedule.completeness
            )
            f1 = checkpoint.estimate["f1"]
            scores = {"loss": 1 - f1, "round_trip": f1, "held_out_f1": f1}
        if len(checkpoint.networks) == len(DIRECTIONS):
            lists, texts = self.data.lists("valid"), self.data.texts("valid")
            generator, extractor = map(self.schedule.snapshot, DIRECTIONS)
            scores |= round_trips(generator, extractor, checkpoint.subwords, lists, texts)
        logged: dict[str, Any] = {"ntokens": 0, "nsentences": 0}
        for name, score in scores.items():
            logged |= summable(name, score, 1)
        return scores["loss"], 1, logged

    def post_validate(self, model: EGDModel, stats: dict[str, Any], aggregate: Any) -> None:
        if self._last_batch < self.schedule.batches - 1:
            return  # a save within the epoch
        row = {"task": self.cfg._name, "round": self.epoch, "updates": stats["num_updates"]}
        history = self.model.checkpoint.history
        history.append(row | {name: stats[name] for name in SCORES if name in stats})
        if self.rank == 0:
            with replacing(Path(self.cfg.save_dir, "rounds.jsonl")) as scratch:
                scratch.write_text("".join(json.dumps(row) + "\n" for row in history))

    @cached_property
    def source_dictionary(self) -> Side:
        return Side(self, of_triples=self.cfg.direction == KB2TXT)

    @cached_property
    def target_dictionary(self) -> Side:
        return Side(self, of_triples=self.cfg.direction == TXT2KB)

    def build_generator(self, models: list[EGDModel], args: Any, **kwargs: Any) -> Generator:
        return Generator(models, str(self.cfg.direction), args, self.cfg.exact)

    def inference_step(self, generator: Generator, models: Any, sample: dict[str, Any], **kwargs: Any) -> Any:
        return generator.generate(sample)

    def get_interactive_tokens_and_lengths(
        self, lines: list[str], encode_fn: Callable
    ) -> tuple[list, list[int]]:
        side = self.source_dictionary
        sources = (
            side.encode_lists(list(map(parse_list, lines))) if side.of_triples else side.encode_texts(lines)
        )
        return sources, list(map(len, sources))

    def build_dataset_for_inference(self, src_tokens: list, src_lengths: list[int], **kwargs: Any) -> Inputs:
        return Inputs(src_tokens)

    def _sources(self, split: str) -> list[list[int]]:
        if split in ("train", "valid"):
            lists, texts = self.data.lists(split), self.data.texts(split)
        else:
            entries = self.data.entries(split) if split in ("dev", "test") else []
            lists, texts = [entry.triples for entry in entries], [t for entry in entries for t in entry.texts]
        side = self.source_dictionary
        if sources := side.encode_lists(lists) if side.of_triples else side.encode_texts(texts):
            return sources
        raise UserError(
            f"has no `{split}` examples; try --gen-subset valid, or `egd describe`", self.cfg.data
        )
