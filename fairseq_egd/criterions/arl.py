"""The `arl` criterion: label-smoothed cross-entropy plus the two policy-gradient terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import ChoiceEnum, FairseqDataclass
from fairseq.logging import metrics

from fairseq_egd.models.egd import EGDModel
from fairseq_egd.nn.batching import target_tokens
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB
from fairseq_egd.nn.gradients import Term, accumulate_gradients
from fairseq_egd.training.passes import Objective


@dataclass
class ARLConfig(FairseqDataclass):
    label_smoothing: float = field(default=0.1, metadata={"help": "of the cross-entropy"})
    ce_weight: float = field(default=1.0, metadata={"help": "weight of the cross-entropy"})
    arle_weight: float = field(default=0.1, metadata={"help": "weight of the extractor's rewards (paper: 1)"})
    arlg_weight: float = field(default=0.1, metadata={"help": "weight of the generator's rewards (paper: 1)"})
    baseline: ChoiceEnum(["mean", "none"]) = field(  # type: ignore[valid-type]
        default="mean", metadata={"help": "subtracted from the rewards (paper: none)"}
    )


@register_criterion("arl", dataclass=ARLConfig)
class ARLCriterion(FairseqCriterion):
    def __init__(self, cfg: ARLConfig, task: Any) -> None:
        super().__init__(task)
        self.smoothing, self.ce_weight, self.baseline = (
            cfg.label_smoothing,
            cfg.ce_weight,
            cfg.baseline == "mean",
        )
        self.reward_weights = {KB2TXT: cfg.arlg_weight, TXT2KB: cfg.arle_weight}

    def forward(
        self, model: EGDModel, objectives: Sequence[Objective], seed: int = 0
    ) -> tuple[Any, int, dict]:
        """Add the gradient of the summed loss to the model: forward and backward are one step.

        Each term is a mean over its own tokens, times the token count that fairseq divides by.
        """
        sizes = [target_tokens(objective.examples) for objective in objectives]
        real = [at for at, objective in enumerate(objectives) if objective.mean_reward is None]
        tokens, sentences = sum(sizes[at] for at in real), sum(len(objectives[at].examples) for at in real)
        terms = {
            at: self._term(model, objectives[at], tokens / size) for at, size in enumerate(sizes) if size
        }
        losses = dict(
            zip(terms, accumulate_gradients(list(terms.values()), model.dropout, seed), strict=True)
        )
        total = sum(terms[at].scale * loss for at, loss in losses.items())
        logged = {"ntokens": tokens, "nsentences": sentences, **summable("loss", total, tokens)}
        for at, (objective, size) in enumerate(zip(objectives, sizes, strict=True)):
            logged |= summable(f"{objective.name}_loss", losses.get(at, 0 * total), size)
            if objective.mean_reward is not None:
                logged |= summable(f"{objective.name}_reward", objective.mean_reward * size, size)
        return total, tokens, logged

    def _term(self, model: EGDModel, objective: Objective, per_token: float) -> Term:
        learner, examples = model.learners[objective.direction], objective.examples
        if objective.mean_reward is None:
            return Term(learner, examples, self.smoothing, self.ce_weight)
        if self.baseline:
            examples = [one.less(objective.mean_reward) for one in examples]
        return Term(
            learner, examples, 0.0, self.reward_weights[objective.direction] * per_token, rewarded=True
        )

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        for name in (key for key in logging_outputs[0] if f"{key} count" in logging_outputs[0]):
            total, count = (
                float(sum(one[key] for one in logging_outputs)) for key in (name, f"{name} count")
            )
            metrics.log_scalar(name, total / max(1, count), count, round=4)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


def summable(name: str, total: Any, count: int) -> dict[str, Any]:
    """A mean to log, in a form that ranks can add up."""
    return {name: total, f"{name} count": count}
