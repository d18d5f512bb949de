"""The recipes: the settings of each stage, sized to the corpus.

Rates, batch sizes and the growth of the work with the corpus were chosen on WebNLG v2's dev split, and the
reader's also on Re-DocRED's and GenWiki's.
"""

import math
import shlex
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Stage:
    """One run of fairseq-train. Each field after `name` is the flag of that name, left out while unset."""

    name: Literal["reader", "pretrain", "dual"]
    task: Literal["pseudo-pretrain", "dual-egd"]
    arch: Literal["egd_tiny", "egd_small", "egd_base"]
    optimizer: Literal["adam", "muon"]
    max_tokens: int
    max_epoch: int = 1
    pass_size: int | None = None
    passes: int | None = None
    validate_interval: int | None = None
    lr: float | None = None
    extractor_lr: float | None = None
    weight_decay: float | None = None
    dropout: float | None = None
    swap_rate: float | None = None
    pairing: Literal["grounded", "pdg"] | None = None
    only: Literal["extract", "describe"] | None = None
    planned: bool = False
    stop_if_incomplete: bool = False
    extractor: Literal["reader"] | None = None
    encoder: str | None = None
    encoder_depth: float | None = None
    layers: int | None = None
    pretrained: str | None = None
    no_copy_head: bool = False
    arle_weight: float | None = None
    arlg_weight: float | None = None
    baseline: Literal["none"] | None = None

    @property
    def flags(self) -> str:
        words = []
        for field, value in list(asdict(self).items())[1:]:
            if value is not None and value is not False:
                words += [f"--{field.replace('_', '-')}", *[str(value)] * (value is not True)]
        return shlex.join(words)


class Growth(NamedTuple):
    """Examples to show: so many at so many texts, and a power of the texts elsewhere."""

    examples: int
    texts: int
    power: float

    def at(self, texts: int) -> float:
        return self.examples * (texts / self.texts) ** self.power


QUICK_WORK, BEST_WORK, T5_WORK = (
    Growth(52_000, 34_000, 0.4),
    Growth(340_000, 34_000, 0.7),
    Growth(2700, 1000, 0.3),
)
BEST_EFFORT, BEST_T5_PASSES = 4, 8  # times the work of `quick`, and passes, at the least
CPU_T5_EXAMPLES = 2800  # at most, so that it and the reader fit in half an hour on two cores
WITH_SLOTS = 1.4  # times the examples in the same time, as each is shorter
DUAL_SHARE = 1 / 24  # of the first stage's examples, in the dual round of `quick`
FEWEST_EPOCHS, LONGEST_EPOCH = 4, 70_000  # examples; an interruption loses at most one epoch
SWAP_RATE = 0.3
# Texts. Fewer than the first get smaller batches, and a T5 start (see docs/training.md); more than the
# others get the next larger model.
FEW_TEXTS, TOO_MANY_FOR_TINY, TOO_MANY_FOR_SMALL = 10_000, 200_000, 300_000
# The rates that suit new weights would wipe out what trained ones know.
KEPT_GENERATOR_LR, KEPT_READER_LR = 2e-3, 5e-4

READER_BYTES, AT_BYTES = 8_000_000, 4_000_000  # that the reader goes through in `quick`; more past this size
CPU_SHARES = {False: 0.6, True: 0.36}  # of that on a CPU, by whether the encoder is the larger one
SMALL_CORPUS = 750_000  # bytes
MOST_PASSES, FEW_PASSAGES = 20, 500  # the reader goes over so few this often, and over more less often
FEWEST_PASSES, SHALLOW_GAIN = 1.5, 1.35  # under the first, half of the layers make the second times as many
FEWEST_UPDATES, SMALLEST_BATCH = 600, 192  # a tiny corpus gets smaller batches, down to this many tokens
FEWEST_READ = 2000  # texts
BYTES_A_TOKEN = 3  # roughly, with the hard examples


def quick(texts: int, networks: int) -> list[Stage]:
    """Minutes on a laptop: a couple of passes over a corpus of WebNLG's size, and a short dual round.

    `networks` is how many Transformers share the batches of the first stage.
    """
    examples = max(texts, QUICK_WORK.at(texts))
    dual = Stage(
        "dual",
        "dual-egd",
        arch="egd_tiny" if texts < TOO_MANY_FOR_TINY else "egd_small",
        optimizer="muon",
        max_tokens=3072 if texts > FEW_TEXTS else 2048,
        pass_size=round(examples * DUAL_SHARE),
        lr=5e-4,
        swap_rate=SWAP_RATE,
    )
    shown = examples * (WITH_SLOTS if networks == 1 else 1)
    return [replace(_before(dual, shown, networks), lr=8e-3), dual]


def best(texts: int, networks: int) -> list[Stage]:
    """Ten passes over a corpus of WebNLG's size with a larger model, and two whole dual rounds."""
    dual = Stage(
        "dual",
        "dual-egd",
        arch="egd_small" if texts < TOO_MANY_FOR_SMALL else "egd_base",
        optimizer="muon",
        max_tokens=8192 if texts > FEW_TEXTS else 2048,
        max_epoch=2,
        lr=5e-4,
    )
    examples = max(BEST_EFFORT * texts, BEST_WORK.at(texts))
    return [replace(_before(dual, examples, networks), lr=4e-3, weight_decay=0.05), dual]


def paper(texts: int, networks: int) -> list[Stage]:
    """The published EGD system: no grounding, copy head or name swapping, and the rewards as published."""
    both = Stage("dual", "dual-egd", arch="egd_small", optimizer="adam", max_tokens=8192, no_copy_head=True)
    return [
        replace(both, name="pretrain", task="pseudo-pretrain", max_epoch=12, pairing="pdg", lr=1e-3),
        replace(
            both,
            max_epoch=4,
            passes=2,
            lr=5e-4,
            extractor_lr=2e-4,
            arle_weight=1,
            arlg_weight=1,
            baseline="none",
        ),
    ]


RECIPES: dict[str, Callable[[int, int], list[Stage]]] = {"quick": quick, "best": best, "paper": paper}


def fine_tuning(texts: int, networks: int, recipe: str, gpu: bool) -> list[Stage]:
    """What `quick` and `best` become for a T5 start: a few gentle passes, as every example costs far more."""
    dual = Stage(
        "dual", "dual-egd", arch="egd_small", optimizer="adam", max_tokens=1024, lr=1e-4, dropout=0.05
    )
    examples = T5_WORK.at(texts) if recipe == "quick" else BEST_T5_PASSES * max(texts, T5_WORK.texts)
    if recipe == "quick" and not gpu and texts < FEW_TEXTS:
        examples = min(examples, CPU_T5_EXAMPLES)
    first = _before(dual, examples, networks)
    first = replace(first, lr=1e-3, validate_interval=first.max_epoch)  # T5's round trips are slow
    return [first] if recipe == "quick" else [first, dual]


def reader(
    counts: Mapping[str, int], recipe: str, scratch: bool, larger: bool, gpu: bool, halving: bool
) -> Stage:
    """The stage that trains the reader alone, for prepared data's counts.

    With `halving`, a corpus too large for the time is read more often by the encoder's lower half.
    """
    texts, passages, size = counts["texts"], counts["passages"], counts["bytes"]
    seen = READER_BYTES * (1 if gpu else CPU_SHARES[larger]) * math.sqrt(max(1, size / AT_BYTES))
    effort = (1 if recipe == "quick" else BEST_EFFORT) * (2 if scratch else 1)
    enough = MOST_PASSES * math.sqrt(min(1, effort * FEW_PASSAGES / passages))
    passes = max(1, min(enough, effort * seen / size))
    shallow = halving and recipe == "quick" and passes < FEWEST_PASSES
    passes = max(1, effort * seen / size * SHALLOW_GAIN) if shallow else passes
    stage = Stage(
        "reader",
        "pseudo-pretrain",
        arch="egd_tiny",
        optimizer="muon",
        max_tokens=2048 if recipe == "best" and size > SMALL_CORPUS else 1024 if scratch or shallow else 640,
        extractor_lr=4e-3 if scratch else 2.5e-3,
        swap_rate=SWAP_RATE,
        only="extract",
        extractor="reader",
        encoder_depth=0.5 if shallow else None,
        layers=3 if scratch else None,
        stop_if_incomplete=True,
    )
    tokens = min(stage.max_tokens, max(SMALLEST_BATCH, round(passes * size / BYTES_A_TOKEN / FEWEST_UPDATES)))
    return _showing(replace(stage, max_tokens=tokens), max(passes * texts, FEWEST_READ))


def completing(stopped: Stage) -> Stage:
    """The dual loop for a reader alone, in place of the epochs that its first stage left."""
    return replace(
        stopped,
        name="dual",
        task="dual-egd",
        max_epoch=stopped.max_epoch - 1,
        pairing=None,
        stop_if_incomplete=False,
    )


def affords_larger_encoder(size: int, recipe: str) -> bool:
    """It learns more from a text in over twice the time, which pays where the texts are few."""
    return recipe == "best" or size <= SMALL_CORPUS


def _before(dual: Stage, examples: float, networks: int) -> Stage:
    """The first stage of the same model. Each of its networks gets half of the dual stage's batch."""
    first = replace(dual, name="pretrain", task="pseudo-pretrain", max_tokens=dual.max_tokens * networks // 2)
    return _showing(first, examples)


def _showing(stage: Stage, examples: float) -> Stage:
    epochs = max(FEWEST_EPOCHS, math.ceil(examples / LONGEST_EPOCH))
    return replace(stage, pairing="grounded", max_epoch=epochs, pass_size=round(examples / epochs))
