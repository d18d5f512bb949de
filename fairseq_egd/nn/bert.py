"""Loading a pretrained encoder of the BERT family."""

import json
import math
import re
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, cat

from fairseq_egd.errors import UserError
from fairseq_egd.nn.encoder import Encoder, EncoderShape
from fairseq_egd.nn.hub import ENGLISH, LARGER, MULTILINGUAL, model_files
from fairseq_egd.nn.tokenizer import Tokenizer
from fairseq_egd.text.languages import primary

FILES = ("config.json", "tokenizer.json", "model.safetensors")
SCRATCH = "scratch"  # in place of a name: random weights
SMALL_ENCODER = 1_000_000  # layers times the width squared; of a larger one the lowest third is frozen
LARGER_WIDTH = 768
RANK = 16  # of what each pretrained matrix learns
KINDS = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
# Our name for each part of a layer, and the names that BERT and DistilBERT have for it.
PARTS = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "mix": ("attention.output.dense", "attention.out_lin"),
    "first_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "widen": ("intermediate.dense", "ffn.lin1"),
    "narrow": ("output.dense", "ffn.lin2"),
    "second_norm": ("output.LayerNorm", "output_layer_norm"),
}


def default_encoder(language: str, larger: bool = False) -> str:
    return MULTILINGUAL if primary(language) != "en" else LARGER if larger else ENGLISH


def fetch_encoder(name_or_folder: str) -> dict[str, Path]:
    """Its files, once they are known to hold a model that we can load."""
    files = model_files(name_or_folder, FILES, "an encoder")
    config = json.loads(files["config.json"].read_bytes())
    if (
        config.get("model_type") not in KINDS
        or config.get("hidden_act", config.get("activation")) != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise UserError(
            f"--encoder takes a plain model of one of the types {', '.join(KINDS)}", name_or_folder
        )
    return files


def encoder_width(name_or_folder: str) -> int:
    config = json.loads(fetch_encoder(name_or_folder)["config.json"].read_bytes())
    return config.get("hidden_size") or config["dim"]


def load_encoder(name_or_folder: str, language: str, depth: float = 1.0) -> tuple[Encoder, Tokenizer]:
    """`depth` is the share of its layers to keep, from the lowest."""
    files = fetch_encoder(name_or_folder)
    config = json.loads(files["config.json"].read_bytes())
    weights = {_plain(name): weight for name, weight in load_file(files["model.safetensors"]).items()}
    words, places = (weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position"))
    if config["model_type"] not in ("bert", "distilbert"):
        places = places[config["pad_token_id"] + 1 :]  # RoBERTa counts positions from its padding's number
    if (segments := weights.get("embeddings.token_type_embeddings.weight")) is not None:
        places = places + segments[0]
    state = {"words": words, "places": places}
    layers = math.ceil(depth * (config.get("num_hidden_layers") or config["n_layers"]))
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for layer in range(layers):
            state |= {f"layers.{layer}.{part}.{kind}": w for part, w in _layer(weights, layer, kind).items()}
    heads = config.get("num_attention_heads") or config["n_heads"]
    hidden, epsilon = len(state["layers.0.widen.bias"]), config.get("layer_norm_eps", 1e-12)
    frozen = layers // 3 if layers * words.shape[1] ** 2 > SMALL_ENCODER else 0
    encoder = Encoder(
        EncoderShape(
            len(words), words.shape[1], layers, heads, hidden, len(places), epsilon, frozen=frozen, rank=RANK
        )
    )
    encoder.load_state_dict(encoder.state_dict() | state)
    return encoder, Tokenizer.pretrained(files["tokenizer.json"].read_text(encoding="utf-8"), language)


def _plain(name: str) -> str:
    """Without the prefixes, and the old words for a norm's weights, in which checkpoints differ."""
    name = re.sub(r"^(bert\.|distilbert\.|roberta\.)?(encoder\.|transformer\.)?", "", name)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _layer(weights: dict[str, Tensor], layer: int, kind: str) -> dict[str, Tensor]:
    found = {
        ours: weights[name]
        for ours, theirs in PARTS.items()
        for part in theirs
        if (name := f"layer.{layer}.{part}.{kind}") in weights
    }
    return {"attend": cat([found.pop(part) for part in ("query", "key", "value")]), **found}
