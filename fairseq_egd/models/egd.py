"""The generator and the extractor as one fairseq model."""

import logging
from argparse import Namespace
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model, register_model_architecture
from torch import nn

from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.nn.bert import SCRATCH, default_encoder, load_encoder
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.encoder import Encoder, EncoderShape
from fairseq_egd.nn.gradients import Learner
from fairseq_egd.nn.reader import Reader, Settings
from fairseq_egd.nn.subwords import EOS, Subwords
from fairseq_egd.nn.t5 import USUAL_TOKENS, load_t5
from fairseq_egd.nn.tokenizer import Tokenizer
from fairseq_egd.nn.transformer import Shape, Transformer

log = logging.getLogger(__name__)

ARCHITECTURES = {
    "egd_tiny": {"width": 128, "layers": 2, "heads": 4, "dropout": 0.0},
    "egd_small": {"width": 256, "layers": 3, "heads": 4, "dropout": 0.1},
    "egd_base": {"width": 512, "layers": 6, "heads": 8, "dropout": 0.2},
}


@dataclass
class EGDConfig(FairseqDataclass):
    width: int = field(default=256, metadata={"help": "of embeddings and states"})
    layers: int = field(default=3, metadata={"help": "in each encoder and each decoder"})
    heads: int = field(default=4, metadata={"help": "attention heads"})
    dropout: float = field(default=0.1, metadata={"help": "on embeddings and on each sublayer's output"})
    pretrained: str = field(
        default="", metadata={"help": "start from this T5 model (a name or a folder), in its shape"}
    )
    no_copy_head: bool = field(default=False, metadata={"help": "write every token from the vocabulary"})
    encoder: str = field(
        default="",
        metadata={"help": f"the reader's: a name, a folder or `{SCRATCH}` (default: by the data's language)"},
    )
    encoder_depth: float = field(
        default=1.0, metadata={"help": "the share of a pretrained encoder's layers to keep, from the lowest"}
    )


@register_model("egd", dataclass=EGDConfig)
class EGDModel(BaseFairseqModel):
    """fairseq sees two parameters, one vector for each network; checkpoints name every weight.

    Loading replaces the shape and the vocabulary too, whatever the command line and the data say.
    """

    checkpoint: Checkpoint

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.after_loading: Callable[[], None] = lambda: None
        self.learners = {direction: Learner() for direction in DIRECTIONS}
        self.vectors = nn.ParameterDict({name: learner.vector for name, learner in self.learners.items()})

    @classmethod
    def build_model(cls, cfg: EGDConfig, task: Any) -> "EGDModel":
        if (
            cfg.layers < 1
            or cfg.heads < 1
            or cfg.width < 8
            or cfg.width % (8 * cfg.heads)
            or not 0 <= cfg.dropout <= 0.9
        ):
            raise UserError(
                "--width must be a multiple of 8 times --heads, --layers at least 1 and --dropout 0 to 0.9"
            )
        return cls(cfg.dropout)

    def fill_in(self, cfg: EGDConfig, data: Prepared, directions: Sequence[str], reader: bool) -> None:
        """Make those of the networks that the model lacks. A reader takes a seq2seq extractor's place."""
        checkpoint = getattr(self, "checkpoint", None) or Checkpoint({}, Subwords(data.subwords_model()))
        if reader and TXT2KB in directions and not checkpoint.reader:
            checkpoint.transformers.pop(TXT2KB, None)
            checkpoint.reader = _new_reader(cfg, data)
        missing = [direction for direction in directions if direction not in checkpoint.networks]
        if missing and cfg.pretrained and not checkpoint.shape:
            names = {name for triples in data.lists("train") for triple in triples for name in triple}
            corpus = [*data.texts("train"), *names]
            first, checkpoint.subwords, _ = load_t5(cfg.pretrained, corpus, not cfg.no_copy_head)
            checkpoint.transformers |= {
                one: first if one == missing[0] else deepcopy(first) for one in missing
            }
        elif missing:
            if not checkpoint.shape:
                checkpoint.subwords = Subwords(data.subwords_model())
            own = Shape(len(checkpoint.subwords), cfg.width, cfg.layers, cfg.heads, not cfg.no_copy_head)
            shape = checkpoint.shape or own
            checkpoint.transformers |= {direction: Transformer(shape) for direction in missing}
        if KB2TXT in missing:
            checkpoint.shortlist = list(range(USUAL_TOKENS)) if cfg.pretrained else [EOS]
        self.adopt(checkpoint)

    def adopt(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        for direction, network in checkpoint.networks.items():
            self.learners[direction].adopt(network)

    def state_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return self.checkpoint.state_dict()

    def load_state_dict(self, state_dict: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        loaded = Checkpoint.from_state_dict(state_dict)
        if hasattr(self, "checkpoint") and loaded.shape not in (None, self.checkpoint.shape):
            log.info(f"taking the checkpoint's own shape and vocabulary: {loaded.shape}")
        self.adopt(loaded)
        self.after_loading()

    def _apply(self, fn: Callable, recurse: bool = True) -> "EGDModel":
        # Moving a vector to another device leaves its views behind.
        super()._apply(fn, recurse)
        if hasattr(self, "checkpoint"):
            self.adopt(self.checkpoint)
        return self


def _new_reader(cfg: EGDConfig, data: Prepared) -> Reader:
    language = data.meta["source"]["language"]
    if cfg.encoder != SCRATCH:
        if not 0 < cfg.encoder_depth <= 1:
            raise UserError("--encoder-depth takes a share above 0, at most 1")
        name = cfg.encoder or default_encoder(language)
        return Reader(*load_encoder(name, language, cfg.encoder_depth), Settings())
    tokenizer = Tokenizer.learned(data.texts("train"), language)
    shape = EncoderShape(len(tokenizer), cfg.width, cfg.layers, cfg.heads, 4 * cfg.width, pretrained=False)
    return Reader(Encoder(shape), tokenizer, Settings())


def _register(name: str, settings: dict[str, float]) -> None:
    @register_model_architecture("egd", name)
    def fill_in(args: Namespace) -> None:
        for setting, value in settings.items():
            if getattr(args, setting, None) is None:
                setattr(args, setting, value)


for _name, _settings in ARCHITECTURES.items():
    _register(_name, _settings)
