"""The recipes: the fairseq-train flags of each stage, sized to the corpus."""

import math
from collections.abc import Callable
from typing import NamedTuple

WEBNLG_TEXTS = 34_000  # the size at which the recipes were tuned
PRETRAINED = "google-t5/t5-small"
PRETRAINED_BELOW = 10_000  # texts; see "Small corpora" in docs/results.md


class Stage(NamedTuple):
    name: str
    epochs: int
    flags: str


def quick(texts: int) -> list[Stage]:
    """Minutes on a laptop: a couple of passes over a corpus of WebNLG's size, and a short dual round."""
    examples = max(texts, 52_000 * (texts / WEBNLG_TEXTS) ** 0.4)
    tokens = 3072 if texts > 10_000 else 2048
    model = f"--arch {'egd_tiny' if texts < 200_000 else 'egd_small'} --optimizer muon --max-tokens {tokens}"
    return [
        _pretrain(examples, f"{model} --pairing grounded --lr 8e-3 --swap-rate 0.3"),
        Stage(
            "dual", 1, f"--task dual-egd {model} --pass-size {round(examples / 24)} --lr 5e-4 --swap-rate 0.3"
        ),
    ]


def best(texts: int) -> list[Stage]:
    """Ten passes over a corpus of WebNLG's size with a larger model, and two whole dual rounds."""
    examples = max(4 * texts, 340_000 * (texts / WEBNLG_TEXTS) ** 0.7)
    tokens = 8192 if texts > 10_000 else 2048
    model = f"--arch {'egd_small' if texts < 300_000 else 'egd_base'} --optimizer muon --max-tokens {tokens}"
    return [
        _pretrain(examples, f"{model} --pairing grounded --lr 4e-3 --weight-decay 0.05"),
        Stage("dual", 2, f"--task dual-egd {model} --lr 5e-4"),
    ]


def paper(texts: int) -> list[Stage]:
    """The published EGD system: no grounding, copy head or name swapping, and the rewards as published."""
    model = "--arch egd_small --no-copy-head --optimizer adam --max-tokens 8192"
    return [
        Stage("pretrain", 12, f"--task pseudo-pretrain {model} --pairing pdg --lr 1e-3"),
        Stage(
            "dual",
            4,
            f"--task dual-egd {model} --passes 2 --lr 5e-4 --extractor-lr 2e-4 "
            "--arle-weight 1 --arlg-weight 1 --baseline none",
        ),
    ]


def fine_tuning(texts: int, recipe: str) -> list[Stage]:
    """What `quick` and `best` become for a T5 start: a few gentle passes, as every example costs far more."""
    examples = 2700 * (texts / 1000) ** 0.3 if recipe == "quick" else 8 * max(texts, 1000)
    model = "--arch egd_small --optimizer adam --max-tokens 1024 --dropout 0.05"
    stages = [_pretrain(examples, f"{model} --pairing grounded --lr 1e-3")]
    return stages if recipe == "quick" else [*stages, Stage("dual", 1, f"--task dual-egd {model} --lr 1e-4")]


RECIPES: dict[str, Callable[[int], list[Stage]]] = {"quick": quick, "best": best, "paper": paper}


def _pretrain(examples: float, flags: str) -> Stage:
    """Show each model `examples` pairs, in epochs short enough that an interruption costs little."""
    epochs = max(4, math.ceil(examples / 70_000))
    return Stage("pretrain", epochs, f"--task pseudo-pretrain {flags} --pass-size {round(examples / epochs)}")
