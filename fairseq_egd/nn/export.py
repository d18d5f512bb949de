"""From a checkpoint of training to the model that users pass around."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from fairseq_egd.nn.checkpoint import Checkpoint, read_checkpoint, save_model
from fairseq_egd.nn.engines import encoder_on_runtime

# fairseq's settings that name a file or a folder, which are private.
_PLACES = re.compile(r"data|path|encoder|pretrained|.*(dir|file|_path|from_model|init_method)")
LARGE = 1 << 18  # elements, from which a matrix is stored in fp16


def export_model(trained: Path, out: Path, recipe: Mapping[str, Any] | None = None) -> None:
    """Leave out what only resuming needs, and add the graphs. It stays an ordinary fairseq checkpoint."""
    contents = read_checkpoint(trained)
    contents.pop("last_optimizer_state", None)
    contents["extra_state"] = {"train_iterator": contents["extra_state"]["train_iterator"]}
    contents["cfg"].pop("job_logging_cfg", None)
    for section in (section for section in contents["cfg"].values() if isinstance(section, dict)):
        section |= {
            name: "" for name, value in section.items() if _PLACES.fullmatch(name) and isinstance(value, str)
        }
    model = Checkpoint.apart(lambda: contents["model"])
    model.recipe, model.graphs = dict(recipe or {}), {}
    for direction in model.transformers:
        model.translator(direction)
    if model.reader:
        encoder_on_runtime(model.reader.encoder, model.graphs)
    contents["model"] = {
        name: value.half() if _is_halved(name, value) else value for name, value in model.state_dict().items()
    }
    save_model(contents, out)


def _is_halved(name: str, value: Any) -> bool:
    return (
        name.endswith(".weight")
        and value.numel() >= LARGE
        and value.abs().max() < torch.finfo(torch.float16).max
    )
