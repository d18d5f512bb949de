"""Our defaults for fairseq's own training settings, on the command line and under Hydra."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from fairseq_egd.errors import UserError

# By a setting's place in fairseq's config. Its flag is the last part.
DEFAULTS = {
    "dataset.max_tokens": 2048,
    "optimization.clip_norm": 1.0,
    "optimizer.adam_betas": "(0.9, 0.98)",
    "checkpoint.best_checkpoint_metric": "round_trip",
    "checkpoint.load_checkpoint_on_all_dp_ranks": True,
    "distributed_training.ddp_backend": "legacy_ddp",
}
SCORES = ("held_out_f1", "round_trip_f1", "round_trip_bleu")
HIGHER_IS_BETTER = {"loss": False, "round_trip": True} | dict.fromkeys(SCORES, True)


def complete(config: DictConfig, defaults: Mapping[str, Any]) -> None:
    """Hydra composes a config before it imports a plugin, so there our defaults go in afterwards."""
    if HydraConfig.initialized():
        given = _given_to_hydra()
        for place, value in defaults.items():
            section, name = place.split(".")
            if name in (config[section] or ()) and name not in given.get(section, ()):
                config[section][name] = value
    metric = config.checkpoint.best_checkpoint_metric
    if metric not in HIGHER_IS_BETTER:
        raise UserError(f"--best-checkpoint-metric takes one of {', '.join(HIGHER_IS_BETTER)}")
    config.checkpoint.maximize_best_checkpoint_metric = HIGHER_IS_BETTER[metric]


def _given_to_hydra() -> dict[str, set[str]]:
    """The settings of each section that the user's config file or command line names."""
    run, given = HydraConfig.get(), dict[str, set[str]]()
    for source in run.runtime.config_sources:
        file = Path(source.path, f"{(run.job.config_name or '').removesuffix('.yaml')}.yaml")
        if source.provider != "main" and source.schema == "file" and file.is_file():
            sections = OmegaConf.load(file).items_ex(resolve=False)  # type: ignore[union-attr]
            given |= {str(name): set(map(str, one)) for name, one in sections if isinstance(one, DictConfig)}
    for override in run.overrides.task:
        section, _, name = override.lstrip("+").partition("=")[0].partition(".")
        given.setdefault(section, set()).add(name)
    return given
