"""The `pseudo-pretrain` task."""

import logging
import sys
from dataclasses import dataclass, field

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks import register_task

from fairseq_egd.errors import UserError
from fairseq_egd.models.egd import EGDModel
from fairseq_egd.nn.checkpoint import KB2TXT
from fairseq_egd.pairing.pdg import ALPHA, INSERT, KEEP
from fairseq_egd.tasks.base import EGDTask, EGDTaskConfig
from fairseq_egd.tasks.defaults import DEFAULTS
from fairseq_egd.training.estimate import is_incomplete
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.pretraining import Pretraining
from fairseq_egd.training.reader_examples import ReaderCorpus

log = logging.getLogger(__name__)

EPOCHS = 4


@dataclass
class PseudoPretrainConfig(EGDTaskConfig):
    pairing: ChoiceEnum(["grounded", "pdg", "gold"]) = field(  # type: ignore[valid-type]
        default="grounded", metadata={"help": "where the pairs come from"}
    )
    stop_if_incomplete: bool = field(
        default=False,
        metadata={"help": "stop after one epoch if the reader finds that dual-egd would have facts to add"},
    )
    planned: bool = field(
        default=False,
        metadata={"help": "the generator gets triples in their text's order, and slots for names"},
    )
    no_rereading: bool = field(
        default=False,
        metadata={
            "help": "with --only describe and a sparse KB, learn none of the facts that the reader finds"
        },
    )
    gold_ratio: float = field(default=1.0, metadata={"help": "share of the true pairs that `gold` uses"})
    pdg_alpha: float = field(default=ALPHA, metadata={"help": "chance of a real word in a pseudo text"})
    pdg_keep: float = field(
        default=KEEP, metadata={"help": "chance that a pseudo KB keeps a word of the text"}
    )
    pdg_insert: float = field(default=INSERT, metadata={"help": "chance of a noise word in a pseudo KB"})


@register_task("pseudo-pretrain", dataclass=PseudoPretrainConfig)
class PseudoPretrainTask(EGDTask):
    """Train the generator and the extractor side by side on grounded, pseudo or true pairs."""

    defaults = DEFAULTS | {"optimization.lr": [2e-3], "optimization.max_epoch": EPOCHS}
    reader_rate = 1.5e-3

    def begin_epoch(self, epoch: int, model: EGDModel) -> None:
        # A reader that went on would learn by heart that the missing facts are not there.
        if self.cfg.stop_if_incomplete and epoch == 2 and is_incomplete(self.model.checkpoint.estimate):
            log.info("the KB and the texts each lack some of the other, so the dual loop takes over")
            sys.exit()
        super().begin_epoch(epoch, model)

    def build_schedule(self, pacing: Pacing, corpus: ReaderCorpus) -> Pretraining:
        cfg, pairing = self.cfg, str(self.cfg.pairing)
        if not 0 < cfg.gold_ratio <= 1 or (cfg.gold_ratio < 1 and pairing != "gold"):
            raise UserError("--gold-ratio needs --pairing gold and a share above 0, at most 1")
        self.model.checkpoint.grounded = pairing == "grounded"
        self.model.checkpoint.planned |= cfg.planned and KB2TXT in self.directions
        # Stopping after an epoch or two leaves the rate as it was, so that the run can be carried on.
        epochs = max(cfg.max_epoch, EPOCHS)
        rates = cfg.pdg_alpha, cfg.pdg_keep, cfg.pdg_insert
        return Pretraining(
            self.model.checkpoint,
            self.data,
            pacing,
            epochs,
            pairing,
            cfg.gold_ratio,
            rates,
            corpus,
            self.directions,
            not cfg.no_rereading,
        )
