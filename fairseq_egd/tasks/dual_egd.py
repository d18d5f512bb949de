"""The `dual-egd` task."""

from dataclasses import dataclass, field

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks import register_task

from fairseq_egd.errors import UserError
from fairseq_egd.nn.checkpoint import DIRECTIONS
from fairseq_egd.tasks.base import EGDTask, EGDTaskConfig
from fairseq_egd.tasks.defaults import DEFAULTS
from fairseq_egd.training.completion import Completing
from fairseq_egd.training.dual import DualLoop, Reinforcement
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rewards import REWARDS, SIEVES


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
    proposals: float = field(
        default=Completing.proposals,
        metadata={"help": "share of the facts that the KB seems to lack which a reader's proposals make up"},
    )
    proposal_reward: ChoiceEnum(["none", *SIEVES]) = field(  # type: ignore[valid-type]
        default=Completing.reward, metadata={"help": "by which the generator sifts those proposals"}
    )
    worded: float = field(
        default=Completing.worded,
        metadata={"help": "a reader's examples of relations that no text states, at most, for each text"},
    )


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
        if min(cfg.proposals, cfg.worded) < 0:
            raise UserError("--proposals and --worded cannot be negative")
        if cfg.proposal_reward != "none" and not cfg.proposals:
            raise UserError("--proposal-reward has nothing to sift; give --proposals, such as 0.4")
        both = len(model.networks) == len(DIRECTIONS)
        if not both and not (model.reader and repairing and cfg.proposal_reward == "none"):
            raise UserError("with --only, this loop needs the other network too; give --finetune-from-model")
        rewarded = tuple(one for one in self.directions if both and self.criterion.reward_weights[one])
        rl = Reinforcement(rewarded, str(cfg.reward), cfg.arl_temperature, cfg.arl_share, cfg.arl_refresh)
        completing = Completing(cfg.proposals, str(cfg.proposal_reward), cfg.worded, max(1, cfg.max_epoch))
        return DualLoop(
            model, self.data, pacing, cfg.passes, repairing, rl, corpus, self.directions, completing
        )
