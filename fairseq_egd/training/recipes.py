"""The recipes: the fairseq-train flags of each stage, sized to the corpus."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

WEBNLG_TEXTS, WEBNLG_BYTES = 34_000, 4_000_000  # the size at which the recipes were tuned
PRETRAINED = "google-t5/t5-small"
PRETRAINED_BELOW = 10_000  # texts; see "Small corpora" in docs/results.md
READER_BYTES = 8_000_000  # of text that the reader goes through in `quick`
SLOW_SHARES = {False: 0.6, True: 0.36}  # of that without bf16, by whether the encoder is the larger one
SMALL_CORPUS = 750_000  # bytes
MOST_PASSES, FEW_PASSAGES = 20, 500  # the reader goes over so few this often, and over more less often
FEWEST_PASSES, SHALLOW_GAIN = 1.5, 1.35  # under the first, half of the layers make the second times as many
FEWEST_UPDATES, SMALLEST_BATCH = 600, 192  # a tiny corpus gets smaller batches, down to this many tokens
BYTES_A_TOKEN = 3  # roughly, with the hard examples


class Stage(NamedTuple):
    name: str
    epochs: int
    flags: str


def quick(texts: int, networks: int) -> list[Stage]:
    """Minutes on a laptop: a couple of passes over a corpus of WebNLG's size, and a short dual round.

    `networks` is how many Transformers share the batches of the first stage.
    """
    examples = max(texts, 52_000 * (texts / WEBNLG_TEXTS) ** 0.4)
    shown = examples * (1.4 if networks == 1 else 1)  # with slots, an example is shorter
    tokens = 3072 if texts > 10_000 else 2048
    model = f"--arch {'egd_tiny' if texts < 200_000 else 'egd_small'} --optimizer muon --swap-rate 0.3"
    return [
        _pretrain(shown, f"{model} --max-tokens {tokens * networks // 2} --pairing grounded --lr 8e-3"),
        Stage(
            "dual",
            1,
            f"--task dual-egd {model} --max-tokens {tokens} --pass-size {round(examples / 24)} --lr 5e-4",
        ),
    ]


def best(texts: int, networks: int) -> list[Stage]:
    """Ten passes over a corpus of WebNLG's size with a larger model, and two whole dual rounds."""
    examples = max(4 * texts, 340_000 * (texts / WEBNLG_TEXTS) ** 0.7)
    tokens = 8192 if texts > 10_000 else 2048
    model = f"--arch {'egd_small' if texts < 300_000 else 'egd_base'} --optimizer muon"
    first = f"{model} --max-tokens {tokens * networks // 2} --pairing grounded --lr 4e-3 --weight-decay 0.05"
    return [
        _pretrain(examples, first),
        Stage("dual", 2, f"--task dual-egd {model} --max-tokens {tokens} --lr 5e-4"),
    ]


def paper(texts: int, networks: int) -> list[Stage]:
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


def fine_tuning(texts: int, networks: int, recipe: str) -> list[Stage]:
    """What `quick` and `best` become for a T5 start: a few gentle passes, as every example costs far more."""
    examples = 2700 * (texts / 1000) ** 0.3 if recipe == "quick" else 8 * max(texts, 1000)
    model = "--arch egd_small --optimizer adam --dropout 0.05"
    first = _pretrain(examples, f"{model} --max-tokens {512 * networks} --pairing grounded --lr 1e-3")
    return (
        [first]
        if recipe == "quick"
        else [first, Stage("dual", 1, f"--task dual-egd {model} --max-tokens 1024 --lr 1e-4")]
    )


def reader(
    counts: Mapping[str, int], recipe: str, scratch: bool, larger: bool, fast: bool, halving: bool
) -> Stage:
    """The stage that trains the reader alone, for prepared data's counts. `fast` hardware has bf16.

    With `halving`, a corpus too large for the time is read more often by the encoder's lower half.
    """
    texts, passages, size = counts["texts"], counts["passages"], counts["bytes"]
    seen = READER_BYTES * (1 if fast else SLOW_SHARES[larger]) * max(1, size / WEBNLG_BYTES) ** 0.5
    effort = (1 if recipe == "quick" else 4) * (2 if scratch else 1)
    enough = MOST_PASSES * min(1, effort * FEW_PASSAGES / passages) ** 0.5
    passes = max(1, min(enough, effort * seen / size))
    shallow = halving and recipe == "quick" and passes < FEWEST_PASSES
    passes = max(1, effort * seen / size * SHALLOW_GAIN) if shallow else passes
    tokens = 2048 if recipe == "best" and size > SMALL_CORPUS else 1024 if scratch or shallow else 640
    tokens = min(tokens, max(SMALLEST_BATCH, round(passes * size / BYTES_A_TOKEN / FEWEST_UPDATES)))
    model = "--optimizer muon " + ("--layers 3 --extractor-lr 4e-3" if scratch else "--extractor-lr 2.5e-3")
    model += " --encoder-depth 0.5" * shallow
    flags = f"--extractor reader --only extract --arch egd_tiny {model} --max-tokens {tokens} --swap-rate 0.3"
    return _pretrain(max(passes * texts, 2000), f"{flags} --pairing grounded")._replace(name="reader")


def affords_larger_encoder(size: int, recipe: str) -> bool:
    """It learns more from a text in over twice the time, which pays where the texts are few."""
    return recipe == "best" or size <= SMALL_CORPUS


RECIPES: dict[str, Callable[[int, int], list[Stage]]] = {"quick": quick, "best": best, "paper": paper}


def _pretrain(examples: float, flags: str) -> Stage:
    """Show each model `examples` pairs, in epochs short enough that an interruption costs little."""
    epochs = max(4, math.ceil(examples / 70_000))
    return Stage("pretrain", epochs, f"--task pseudo-pretrain {flags} --pass-size {round(examples / epochs)}")
