"""Our data and weights in the forms that stock fairseq reads, and fairseq's commands as timed processes."""

import os
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import torch

import fairseq_egd
from fairseq_egd.nn import process
from fairseq_egd.nn.transformer import MAX_POSITIONS, Transformer

PLUGIN = Path(fairseq_egd.__file__).parent
GPU = torch.cuda.is_available()
QUIET = "--disable-validation --log-format json --log-interval 100000 --distributed-world-size 1"

# Both sides start this way, with our settings for `malloc` and cuDNN, which help stock fairseq as much.
# They are read by path, as fairseq would skip a plugin that is already imported.
LAUNCHER = """
import argparse, runpy, torch
runpy.run_path({settings!r})["tune_for_training"]()
torch.serialization.add_safe_globals([argparse.Namespace])
from fairseq_cli.{command} import cli_main
for _ in range({repeats}):
    cli_main()
"""


def fairseq(command: str, flags: str, repeats: int = 1) -> list[tuple[float, str]]:
    """Each line that `fairseq-COMMAND` prints, with the seconds since it was started."""
    began = time.perf_counter()
    launcher = LAUNCHER.format(settings=process.__file__, command=command, repeats=repeats)
    line = [sys.executable, "-u", "-c", launcher, *flags.split()]
    environment = os.environ | {"LOGLEVEL": "INFO"}
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as run:
        lines = [(time.perf_counter() - began, text.rstrip("\n")) for text in run.stdout]
    if run.returncode:
        raise RuntimeError("\n".join(text[:300] for _, text in lines[-20:]))
    return [*lines, (time.perf_counter() - began, "")]


def stock_flags(width: int, layers: int, heads: int, dropout: float) -> str:
    """Stock fairseq's Transformer in our shape."""
    sides = " ".join(
        f"--{side}-layers {layers} --{side}-embed-dim {width} --{side}-ffn-embed-dim {4 * width} "
        f"--{side}-attention-heads {heads} --{side}-normalize-before --{side}-learned-pos"
        for side in ("encoder", "decoder")
    )
    return (
        f"--arch transformer {sides} --share-all-embeddings --dropout {dropout} "
        "--optimizer adam --clip-norm 1 "
        f"--criterion label_smoothed_cross_entropy --label-smoothing 0.1 --lr 5e-4 --num-workers {2 * GPU}"
    )


def write_stock_data(folder: Path, vocabulary: int, **splits: Sequence[tuple[list[int], list[int]]]) -> str:
    """Token ids as words, each its own number in the dictionary. Returns the flags to read them."""
    folder.mkdir(exist_ok=True)
    for at, side in enumerate(("src", "tgt")):
        (folder / f"dict.{side}.txt").write_text("".join(f"{token} 1\n" for token in range(4, vocabulary)))
        for split, pairs in splits.items():
            lines = (" ".join(map(str, pair[at][:-1])) + "\n" for pair in pairs)
            (folder / f"{split}.src-tgt.{side}").write_text("".join(lines))
    return f"{folder} -s src -t tgt --dataset-impl raw --required-batch-size-multiple 1" + " --fp16" * GPU


def give_stock_our_weights(ours: Transformer, checkpoint: Path) -> None:
    """Overwrite a stock checkpoint's weights, so that every decoder runs the same model."""
    with torch.serialization.safe_globals([Namespace]):
        contents = torch.load(checkpoint)
    state = {
        name: torch.zeros_like(value) if name.endswith("bias") else value
        for name, value in contents["model"].items()
    }
    # Stock scales embeddings by half as much as we do; the last norm makes up for the doubled output layer.
    embedding = 2 * ours.output.weight
    state["decoder.output_projection.weight"] = embedding

    def put_norm(name: str, norm: torch.nn.Module, scale: float = 1.0) -> None:
        state[f"{name}.weight"], state[f"{name}.bias"] = norm.weight * scale, norm.bias * scale

    for stack, norm, scale in ("encoder", ours.encoder_norm, 1.0), ("decoder", ours.decoder_norm, 0.5):
        state[f"{stack}.embed_tokens.weight"] = embedding
        state[f"{stack}.embed_positions.weight"] = torch.cat(
            [ours.sinusoids[:2] * 0, ours.sinusoids[:MAX_POSITIONS]]
        )
        put_norm(f"{stack}.layer_norm", norm, scale)
        for at, layer in enumerate(getattr(ours, stack)):
            prefix = f"{stack}.layers.{at}."
            attentions = {"self_attn": (layer.own, layer.own.inward.weight)}
            if stack == "decoder":
                fused = torch.cat([layer.source.inward.weight, layer.source_keys_values.weight])
                attentions["encoder_attn"] = layer.source, fused
            for name, (sublayer, fused) in attentions.items():
                put_norm(f"{prefix}{name}_layer_norm", sublayer.norm)
                for part, weight in zip(
                    ("q", "k", "v", "out"), (*fused.chunk(3), sublayer.outward.weight), strict=True
                ):
                    state[f"{prefix}{name}.{part}_proj.weight"] = weight
            put_norm(f"{prefix}final_layer_norm", layer.feed_forward.norm)
            state[f"{prefix}fc1.weight"] = layer.feed_forward.inward.weight
            state[f"{prefix}fc2.weight"] = layer.feed_forward.outward.weight
    # Stock starts decoding from EOS where we start from BOS, so the first position carries the difference.
    first = state["decoder.embed_positions.weight"][2]
    first += (embedding[0] - embedding[2]).detach() * ours.shape.width**0.5
    contents["model"] = {name: value.detach().float().cpu() for name, value in state.items()}
    torch.save(contents, checkpoint)
