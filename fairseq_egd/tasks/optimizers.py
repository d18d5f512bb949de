"""`--optimizer muon`, and a faster `--optimizer adam`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import Adam
from omegaconf import II
from torch import Tensor

from fairseq_egd.nn.muon import Muon


@dataclass
class MuonConfig(FairseqDataclass):
    weight_decay: float = field(default=0.0, metadata={"help": "decoupled, as in AdamW"})
    lr: list[float] = II("optimization.lr")


@register_optimizer("muon", dataclass=MuonConfig)
class FairseqMuon(FairseqOptimizer):
    def __init__(self, cfg: MuonConfig, params: Iterable[Tensor]) -> None:
        super().__init__(cfg)
        self._optimizer = Muon(params, **self.optimizer_config)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {"lr": self.cfg.lr[0], "weight_decay": self.cfg.weight_decay}


def fuse_adam(optimizer: FairseqOptimizer) -> None:
    """Put torch's one-pass AdamW in place of fairseq's Adam, which is the same rule in eight passes."""
    plain = optimizer.optimizer
    if isinstance(plain, Adam):
        settings = {name: plain.param_groups[0][name] for name in ("lr", "betas", "eps", "weight_decay")}
        optimizer.optimizer = torch.optim.AdamW(optimizer.params, fused=True, **settings)
        optimizer.optimizer.state.update(plain.state)  # a resumed run's, which the fused one saved
