"""Loading a pretrained model of the T5 family into our Transformer and vocabulary."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from safetensors.torch import load_file
from torch import Tensor

from fairseq_egd.errors import UserError
from fairseq_egd.nn.hub import model_files
from fairseq_egd.nn.subwords import MARKERS, Subwords
from fairseq_egd.nn.transformer import MAX_POSITIONS, Shape, Transformer

FILES = ("config.json", "spiece.model or tokenizer.json", "model.safetensors")
COMMON_PIECES = 12_000  # kept beside those the corpus uses; the output layer is a third of T5-small's work
USUAL_TOKENS = 1000  # the first of our vocabulary for it: bytes and the commonest words, always shortlisted
T5_PAD, T5_EOS, T5_UNK, SENTINELS = 0, 1, 2, 100
FARTHEST = 128  # the distance of the last bucket, where a config leaves it out


def fetch(name_or_folder: str) -> dict[str, Path]:
    return model_files(name_or_folder, FILES, "a T5 model")


def load_t5(
    name_or_folder: str, corpus: Iterable[str], copy_head: bool
) -> tuple[Transformer, Subwords, list[int]]:
    """The Transformer, a vocabulary that spells any text, and the T5 token behind each of its own."""
    files = fetch(name_or_folder)
    config = json.loads(files["config.json"].read_bytes())
    layers, activation = config.get("num_layers"), config.get("feed_forward_proj", "relu")
    if (
        config.get("model_type") != "t5"
        or config.get("num_decoder_layers", layers) != layers
        or activation not in ("relu", "gated-gelu")
    ):
        raise UserError(
            "only T5 and Flan-T5 models, with as many decoder as encoder layers, can be loaded",
            name_or_folder,
        )
    subwords, origins = _vocabulary(_pieces(files), corpus)
    weights = {name: weight.float() for name, weight in load_file(files["model.safetensors"]).items()}
    shape = Shape(
        len(subwords),
        config["d_model"],
        layers,
        config["num_heads"],
        copy_head,
        head_width=config["d_kv"],
        hidden=config["d_ff"],
        t5=True,
        gated=activation == "gated-gelu",
        tied=weights.get("lm_head.weight", weights["shared.weight"]).equal(weights["shared.weight"]),
    )
    transformer = Transformer(shape)
    transformer.load_state_dict(transformer.state_dict() | _renamed(weights, shape, origins, config))
    if copy_head:
        transformer.trust_vocabulary()
    return transformer, subwords, origins


def _pieces(files: dict[str, Path]) -> bytes:
    """T5's SentencePiece model. `save_pretrained` now keeps only its pieces, in the tokenizer's file."""
    from sentencepiece import sentencepiece_model_pb2 as proto

    if "spiece.model" in files:
        return files["spiece.model"].read_bytes()
    model = json.loads(files["tokenizer.json"].read_bytes())["model"]
    if model.get("type") != "Unigram":
        raise UserError("is not T5's kind of tokenizer", files["tokenizer.json"])
    kind = proto.ModelProto.SentencePiece  # type: ignore[attr-defined]
    special = {T5_PAD: kind.CONTROL, T5_EOS: kind.CONTROL, T5_UNK: kind.UNKNOWN}
    pieces = [
        kind(piece=piece, score=score, type=special.get(at, kind.NORMAL))
        for at, (piece, score) in enumerate(model["vocab"])
        if not piece.startswith("<extra_id_")
    ]
    return proto.ModelProto(pieces=pieces).SerializeToString()  # type: ignore[attr-defined]


def _vocabulary(model: bytes, corpus: Iterable[str]) -> tuple[Subwords, list[int]]:
    """T5's pieces behind our markers and 256 byte pieces, without the normalising that alters names."""
    from sentencepiece import sentencepiece_model_pb2 as proto

    pieces = sentencepiece.SentencePieceProcessor(model_proto=model)
    used = {token for text in corpus for token in pieces.encode(text)}
    spec = proto.ModelProto.FromString(model)  # type: ignore[attr-defined]
    kind = proto.ModelProto.SentencePiece  # type: ignore[attr-defined]
    normal = [at for at, piece in enumerate(spec.pieces) if piece.type == kind.NORMAL]
    kept = [at for at in normal if at < COMMON_PIECES or at in used or len(spec.pieces[at].piece) == 1]
    special = [kind(piece=name, type=kind.CONTROL) for name in ("<s>", "<pad>", "</s>")]
    special += [kind(piece="<unk>", type=kind.UNKNOWN)]
    special += [kind(piece=name, type=kind.CONTROL) for name in MARKERS.values()]
    special += [kind(piece=f"<0x{byte:02X}>", type=kind.BYTE) for byte in range(256)]

    # T5 starts decoding from its padding. Markers take its sentinels, which it knows as separators, and
    # bytes the embeddings of dropped pieces, which it can already tell apart and repeat.
    first_sentinel = len(spec.pieces) + SENTINELS - 1
    spare = sorted(set(normal) - set(kept)) + normal[::-1]
    origins = [T5_PAD, T5_PAD, T5_EOS, T5_UNK, *range(first_sentinel, first_sentinel - len(MARKERS), -1)]
    origins += [spare[byte % len(spare)] for byte in range(256)] + kept

    ours = proto.ModelProto(pieces=special + [spec.pieces[at] for at in kept])  # type: ignore[attr-defined]
    ours.trainer_spec.model_type, ours.trainer_spec.byte_fallback = spec.trainer_spec.model_type, True
    ours.normalizer_spec.name = "identity"
    return Subwords(ours.SerializeToString()), origins


def _renamed(
    weights: dict[str, Tensor], shape: Shape, origins: list[int], config: dict[str, Any]
) -> dict[str, Tensor]:
    """T5's weights under our names, with the constant factors in which the two differ folded in."""
    embedding = weights["shared.weight"][origins] / shape.embedding_scale
    state = {
        f"{stack}_norm.weight": weights[f"{stack}.final_layer_norm.weight"]
        for stack in ("encoder", "decoder")
    }
    # Newer configs say that every model is tied, and keep what that once meant under a key of its own.
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        state["decoder_norm.weight"] = state["decoder_norm.weight"] * shape.width**-0.5
    if shape.tied:
        state["output.weight"] = embedding
        state["decoder_norm.weight"] = state["decoder_norm.weight"] * shape.embedding_scale
    else:
        state |= {"embedding": embedding, "output.weight": weights["lm_head.weight"][origins]}
    for stack, parts in ("encoder", ["own", "feed_forward"]), ("decoder", ["own", "source", "feed_forward"]):
        buckets = weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        farthest = config.get("relative_attention_max_distance", FARTHEST)
        state[f"{stack}_bias"] = buckets[_buckets(len(buckets), farthest, both_ways=stack == "encoder")].T
        for layer in range(shape.layers):
            for at, part in enumerate(parts):
                theirs, ours = f"{stack}.block.{layer}.layer.{at}.", f"{stack}.{layer}.{part}"
                found = {
                    name.split(".")[-2]: weight for name, weight in weights.items() if name.startswith(theirs)
                }
                if "q" in found:
                    found["q"] = found["q"] * shape.head_width**0.5  # T5 does not scale attention scores
                inward = {"own": ["q", "k", "v"], "source": ["q"], "feed_forward": ["wi", "wi_0", "wi_1"]}[
                    part
                ]
                state[f"{ours}.norm.weight"] = found["layer_norm"]
                state[f"{ours}.inward.weight"] = torch.cat([found[name] for name in inward if name in found])
                state[f"{ours}.outward.weight"] = found["o" if "o" in found else "wo"]
                if part == "source":
                    state[f"{ours}_keys_values.weight"] = torch.cat([found["k"], found["v"]])
    return state


def _buckets(count: int, farthest: int, both_ways: bool) -> Tensor:
    """T5's bucket for each offset of a key from its query: exact when near, logarithmic when far."""
    offsets = torch.arange(-MAX_POSITIONS, MAX_POSITIONS)
    count = count // 2 if both_ways else count
    distances, exact = offsets.abs() if both_ways else (-offsets).clamp(min=0), count // 2
    far = (
        exact + ((distances.clamp(min=1) / exact).log() / math.log(farthest / exact) * (count - exact)).long()
    )
    return (
        torch.where(distances < exact, distances, far.clamp(max=count - 1))
        + (offsets > 0) * count * both_ways
    )
