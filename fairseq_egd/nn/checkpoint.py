"""The whole model as a checkpoint holds it: two networks, the vocabulary and what is known of the KB."""

import io
import json
import pickle
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from fairseq_egd.errors import UserError, existing_model
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.nn.graphs import Graphs
from fairseq_egd.nn.hardware import run_apart
from fairseq_egd.nn.reader import Reader
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.transformer import Shape, Transformer
from fairseq_egd.nn.translator import Translator

FORMAT_VERSION = 2  # version 1 always has two Transformers, and stores everything under `model`
KB2TXT, TXT2KB = DIRECTIONS = ("kb2txt", "txt2kb")
_TRAINING = ("corpus", "history", "grounded", "estimate", "planned", "recipe", "shortlist")
_OURS = "egd."  # opens the name of each entry that is no weight


@dataclass
class Checkpoint:
    transformers: dict[str, Transformer]  # by direction: the generator, and a seq2seq extractor
    subwords: Subwords
    names_json: str = ""  # kept unparsed, as training only passes them on
    lexicon_json: str = ""
    corpus: dict[str, Any] = field(default_factory=dict)  # the prepared data's description of itself
    history: list[dict[str, Any]] = field(default_factory=list)  # one row a validation
    grounded: bool = False  # whether training began from grounded pairs
    estimate: dict[str, Any] = field(default_factory=dict)  # how the reader does on held-out texts
    reader: Reader | None = None  # the extractor, in place of a Transformer
    style_json: str = ""  # how the texts write; see describe/style.py
    planned: bool = False  # how the generator is given its input; see describe/writer.py
    recipe: dict[str, Any] = field(default_factory=dict)  # its name and stages, if `egd train` made it
    shortlist: list[int] = field(default_factory=list)  # what the generator writes without being given it
    graphs: Graphs = field(default_factory=dict)  # traced when the model was written, to save time on loading

    @property
    def shape(self) -> Shape | None:
        """That of the Transformers, if it has any."""
        return next((transformer.shape for transformer in self.transformers.values()), None)

    @property
    def networks(self) -> dict[str, Transformer | Reader]:
        """By direction. One may be missing."""
        return {**self.transformers, **({TXT2KB: self.reader} if self.reader else {})}

    def translator(self, direction: str, exact: bool = False) -> Translator:
        shortlist = self.shortlist if direction == KB2TXT else ()
        return Translator(self.transformers[direction], exact, shortlist, self.graphs)

    def state_dict(self) -> dict[str, Any]:
        """Tensors, strings and numbers only. A file has them in two entries: see `as_stored`."""
        training = {name: getattr(self, name) for name in _TRAINING}
        state: dict[str, Any] = {
            "egd.format": FORMAT_VERSION,
            "egd.subwords": _as_tensor(self.subwords.model),
            "egd.graphs": {key: _as_tensor(graph) for key, graph in self.graphs.items()},
            "egd.names": self.names_json,
            "egd.lexicon": self.lexicon_json,
            "egd.style": self.style_json,
            "egd.shape": json.dumps(self.shape and asdict(self.shape)),
            "egd.training": json.dumps(training),
            **(self.reader.stored() if self.reader else {}),
        }
        for direction, network in self.networks.items():
            state.update(network.state_dict(prefix=f"{direction}."))
        return state

    @classmethod
    def from_state_dict(cls, state: Mapping[str, Any]) -> "Checkpoint":
        with _Uninitialised():
            reader = Reader.from_stored(state) if "egd.reader" in state else None
            stored = {name.partition(".")[0] for name in state} - ({TXT2KB} if reader else set())
            shape = json.loads(state["egd.shape"])
            transformers = {one: Transformer(Shape(**shape)) for one in DIRECTIONS if one in stored}
        checkpoint = cls(
            transformers,
            Subwords(_as_bytes(state["egd.subwords"])),
            state["egd.names"],
            state["egd.lexicon"],
            reader=reader,
            style_json=state.get("egd.style", ""),
            graphs={key: _as_bytes(graph) for key, graph in state.get("egd.graphs", {}).items()},
            **json.loads(state["egd.training"]),
        )
        for direction, network in checkpoint.networks.items():
            network.load_state_dict({name: state[f"{direction}.{name}"] for name in network.state_dict()})
        return checkpoint

    @classmethod
    def load(cls, path: str | Path) -> "Checkpoint":
        return cls.apart(lambda: read_checkpoint(path)["model"])

    @classmethod
    def apart(cls, read: Callable[[], Mapping[str, Any]]) -> "Checkpoint":
        """From the state that `read` gives, leaving the caller's thread and random numbers as they were."""
        with torch.random.fork_rng(devices=[]):  # networks are built with random weights
            return run_apart(lambda: cls.from_state_dict(read()))


class _Uninitialised(TorchFunctionMode):
    """Spares drawing the random weights that loading overwrites."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__module__", None) == "torch.nn.init":
            return kwargs["tensor"]
        return func(*args, **kwargs or {})


def _as_tensor(stored: bytes) -> Tensor:
    return torch.frombuffer(bytearray(stored), dtype=torch.uint8)


def _as_bytes(stored: Tensor) -> bytes:
    return stored.cpu().numpy().tobytes()


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """Open a fairseq checkpoint of ours. Nothing in the file is run."""
    with open(existing_model(path), "rb") as file:
        try:
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, ValueError, LookupError) as error:
            raise UserError("not a fairseq-egd model, or a damaged one", path) from error
    model = contents.get("model") if isinstance(contents, dict) else None
    if not isinstance(model, dict) or "egd.format" not in model:
        raise UserError("a checkpoint, but not of a fairseq-egd model", path)
    if (version := int(model["egd.format"])) > FORMAT_VERSION:
        raise UserError(
            f"model format {version} is newer than this release's {FORMAT_VERSION}; upgrade fairseq-egd", path
        )
    return as_loaded(contents)


def as_stored(contents: dict[str, Any]) -> dict[str, Any]:
    """With only tensors under `model`, which fairseq's script for averaging checkpoints relies on."""
    ours = {name: value for name, value in contents["model"].items() if name.startswith(_OURS)}
    weights = {name: value for name, value in contents["model"].items() if name not in ours}
    return contents | {
        "model": weights | {"egd.format": torch.tensor(int(ours.pop("egd.format")))},
        "egd": ours,
    }


def as_loaded(contents: dict[str, Any]) -> dict[str, Any]:
    contents["model"] = {**contents["model"], **contents.pop("egd", {})}
    return contents


def save_model(contents: dict[str, Any], out: Path) -> None:
    packed = io.BytesIO()  # written by torch itself, a full disk would come out as an internal error
    torch.save(as_stored(contents), packed)
    with replacing(out) as scratch:
        scratch.write_bytes(packed.getbuffer())
