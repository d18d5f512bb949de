"""The whole model as a checkpoint holds it: two Transformers, the vocabulary and what is known of the KB."""

import io
import json
import pickle
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from fairseq_egd.data.atomic import replacing
from fairseq_egd.data.subwords import Subwords
from fairseq_egd.errors import UserError
from fairseq_egd.nn.transformer import Shape, Transformer

FORMAT_VERSION = 1
KB2TXT, TXT2KB = DIRECTIONS = ("kb2txt", "txt2kb")


@dataclass
class Checkpoint:
    transformers: dict[str, Transformer]  # by direction: the generator, then the extractor
    subwords: Subwords
    names_json: str = ""  # kept unparsed, as training only passes them on
    lexicon_json: str = ""
    corpus: dict[str, Any] = field(default_factory=dict)  # the prepared data's description of itself
    history: list[dict[str, Any]] = field(default_factory=list)  # one row a validation
    grounded: bool = False  # whether training began from grounded pairs

    @property
    def shape(self) -> Shape:
        return self.transformers[KB2TXT].shape

    def state_dict(self) -> dict[str, Any]:
        """The `model` entry of a fairseq checkpoint: tensors, strings and numbers only."""
        state: dict[str, Any] = {
            "egd.format": FORMAT_VERSION,
            "egd.subwords": torch.frombuffer(bytearray(self.subwords.model), dtype=torch.uint8),
            "egd.names": self.names_json,
            "egd.lexicon": self.lexicon_json,
            "egd.shape": json.dumps(asdict(self.shape)),
            "egd.training": json.dumps(
                {"corpus": self.corpus, "history": self.history, "grounded": self.grounded}
            ),
        }
        for direction, transformer in self.transformers.items():
            state.update(transformer.state_dict(prefix=f"{direction}."))
        return state

    @classmethod
    def from_state_dict(cls, state: Mapping[str, Any]) -> "Checkpoint":
        shape = Shape(**json.loads(state["egd.shape"]))
        transformers = {direction: Transformer(shape) for direction in DIRECTIONS}
        for direction, transformer in transformers.items():
            transformer.load_state_dict(
                {name: state[f"{direction}.{name}"] for name in transformer.state_dict()}
            )
        subwords = Subwords(state["egd.subwords"].cpu().numpy().tobytes())
        return cls(
            transformers,
            subwords,
            state["egd.names"],
            state["egd.lexicon"],
            **json.loads(state["egd.training"]),
        )

    @classmethod
    def load(cls, path: str | Path) -> "Checkpoint":
        return cls.from_state_dict(read_checkpoint(path)["model"])


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """Open a fairseq checkpoint of ours. Nothing in the file is run."""
    with open(path, "rb") as file:
        try:
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, ValueError, LookupError) as error:
            raise UserError("not a fairseq-egd model, or a damaged one", path) from error
    model = contents.get("model") if isinstance(contents, dict) else None
    if not isinstance(model, dict) or "egd.format" not in model:
        raise UserError("a checkpoint, but not of a fairseq-egd model", path)
    if (version := model["egd.format"]) > FORMAT_VERSION:
        raise UserError(
            f"model format {version} is newer than this release's {FORMAT_VERSION}; upgrade fairseq-egd", path
        )
    return contents


def export_model(trained: Path, out: Path) -> None:
    """Copy a checkpoint without what only resuming needs. It stays an ordinary fairseq checkpoint."""
    contents = read_checkpoint(trained)
    contents.pop("last_optimizer_state", None)
    contents["extra_state"] = {"train_iterator": contents["extra_state"]["train_iterator"]}
    # A model gets passed around; the folders it was trained in are nobody else's business.
    for section, setting in (
        ("common", "user_dir"),
        ("task", "data"),
        ("task", "save_dir"),
        ("checkpoint", "save_dir"),
    ):
        contents["cfg"][section][setting] = ""
    for section in ("checkpoint", "task"):
        contents["cfg"][section]["finetune_from_model"] = None
    packed = io.BytesIO()  # written by torch itself, a full disk would come out as an internal error
    torch.save(contents, packed)
    with replacing(out) as scratch:
        scratch.write_bytes(packed.getbuffer())
