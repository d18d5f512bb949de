"""The `dual-egd` task."""

from dataclasses import dataclass, field

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks import register_task

from fairseq_egd.errors import UserError
from fairseq_egd.tasks.base import EGDTask, EGDTaskConfig
from fairseq_egd.tasks.defaults import DEFAULTS
from fairseq_egd.training.dual import DualLoop, Reinforcement
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rewards import REWARDS


@dataclass
class DualConfig(EGDTaskConfig):
    passes: int = field(default=1, metadata={"help": "passes in each phase of a round (paper: 5)"})
    dual_pairs: ChoiceEnum(["auto", "plain", "repaired"]) = field(  # type: ignore[valid-type]
        default="auto",
        metadata={
            "help": "the paper's loop, or one that mends grounded pairs (auto: after a grounded start)"
        },
    )
    reward: ChoiceEnum(list(REWARDS)) = field(  # type: ignore[valid-type]
        default=Reinforcement.reward, metadata={"help": "one reward a triple, or one a sequence"}
    )
    arl_temperature: float = field(
        default=Reinforcement.temperature, metadata={"help": "of sampling; 0 is greedy"}
    )
    arl_share: float = field(
        default=Reinforcement.share, metadata={"help": "inputs sampled from, per example"}
    )
    arl_refresh: int = field(default=Reinforcement.refresh, metadata={"help": "updates between samplings"})


@register_task("dual-egd", dataclass=DualConfig)
class DualTask(EGDTask):
    """Let the generator and the extractor teach each other. An epoch is a round."""

    defaults = DEFAULTS | {"optimization.lr": [5e-4], "optimization.max_epoch": 2}
    reader_rate = 1e-4

    def build_schedule(self, pacing: Pacing, corpus: ReaderCorpus) -> DualLoop:
        cfg, model = self.cfg, self.model.checkpoint
        if min(cfg.passes, cfg.arl_refresh, cfg.arl_share) <= 0 or cfg.arl_temperature < 0:
            raise UserError("--passes, --arl-refresh, --arl-share and --arl-temperature must be positive")
        repairing = model.grounded if cfg.dual_pairs == "auto" else cfg.dual_pairs == "repaired"
        rewarded = tuple(direction for direction, weight in self.criterion.reward_weights.items() if weight)
        rl = Reinforcement(rewarded, str(cfg.reward), cfg.arl_temperature, cfg.arl_share, cfg.arl_refresh)
        return DualLoop(model, self.data, pacing, cfg.passes, repairing, rl, corpus)
