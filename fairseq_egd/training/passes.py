"""What both stages share: the description of an update, and how a pass is drawn and cut into batches."""

import logging
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from fairseq_egd.describe.style import Style
from fairseq_egd.describe.writer import Writer
from fairseq_egd.errors import UserError
from fairseq_egd.extract.as_translator import ReaderAsTranslator
from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Pair
from fairseq_egd.nn.batching import Example, Tokens, split_evenly
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.reader_loss import Lesson
from fairseq_egd.nn.transformer import MAX_POSITIONS
from fairseq_egd.pairing.name_swapping import NameSwapper
from fairseq_egd.training.decoding import Snapshot, frozen
from fairseq_egd.training.planned_examples import PlannedExamples
from fairseq_egd.training.reader_examples import GROWTH, ReaderCorpus

log = logging.getLogger(__name__)

LARGEST_PASS = 100_000
PLANNED = 0.9  # of the examples of a planned generator; rewards are reckoned on plain text
EMPTY_SHARE = 0.05  # of the extractor's examples at most: an ungrounded text may yet state a new fact
MEASURED = 2000  # examples, of which a quarter for the reader's slower tokenizer, give the mean length
WARM_UP, LAST_RATE = 0.08, 0.02  # of a stretch of training, and of the peak


class Objective(NamedTuple):
    """A batch for one network. `name` is what its loss is logged as."""

    name: str
    direction: str
    examples: Any  # as a Term takes them
    mean_reward: float | None = None  # if set, the examples are samples and their weights are rewards


@dataclass(frozen=True)
class Pacing:
    seed: int = 1
    max_tokens: int | None = 2048  # target tokens in a batch, on average
    batch_size: int | None = None
    update_freq: int = 1
    ranks: int = 1
    pass_size: int = 0  # 0 leaves it to the stage
    swap_rate: float = 0.0


class PassSchedule(ABC):
    """Every batch of a stage, as a function of the seed, the epoch and the batch's number.

    Nothing depends on what was asked before, which is what lets a run resume exactly and ranks agree.
    """

    def __init__(
        self, model: Checkpoint, data: Prepared, pacing: Pacing, corpus: ReaderCorpus | None
    ) -> None:
        """`corpus` is needed by a reader, and by a planned generator."""
        self.model, self.data, self.pacing = model, data, pacing
        self._labelled, self.corpus = corpus, corpus if model.reader else None
        self.texts, self.lists = data.texts("train"), data.lists("train")
        if not (self.texts and self.lists):
            raise UserError("holds no training examples", data.folder)

    @property
    @abstractmethod
    def batches(self) -> int:
        """How many there are in an epoch, over all ranks."""

    @abstractmethod
    def objectives(self, epoch: int, batch: int) -> list[Objective]: ...

    @abstractmethod
    def rate_factor(self, epoch: int, batch: int) -> float:
        """The share of the peak learning rate to use."""

    @property
    def completeness(self) -> float | None:
        """The KB's, if this stage has settled it."""
        return None

    def saved(self) -> dict[str, Any]:
        """What a resumed run could not work out again, because the weights that made it have moved on."""
        return {}

    def restore(self, saved: dict[str, Any]) -> None:  # noqa: B027 (a stage need not save anything)
        pass

    def snapshot(self, direction: str, policy: bool = False) -> Snapshot:
        """A `policy` gives the very tokens that the network wrote, so that they can be rewarded."""
        if direction == KB2TXT and self.model.planned and not policy:
            translator, examples = frozen(self.model.transformers[direction]), self._planned_examples
            return Snapshot(Writer(translator, self.model.subwords, examples.style, examples.corpus.kb, True))
        if direction in self.model.transformers:
            return Snapshot(self.model.transformers[direction])
        return Snapshot(ReaderAsTranslator(self.extractor, self.model.subwords))

    @cached_property
    def extractor(self) -> ReaderExtractor:
        assert self.model.reader and self.corpus
        # Validation calibrates it, and what is learned must not depend on how often that runs.
        return ReaderExtractor(self.model.reader, self.corpus.kb, self.corpus.lexicon, calibrated=False)

    def rng(self, *purpose: object) -> random.Random:
        return random.Random(repr((self.pacing.seed, *purpose)))

    def draw[Item](self, items: Sequence[Item], count: int, turn: int, purpose: str) -> list[Item]:
        """The `turn`th `count` items of endless shuffles, so that passes of any size cover all evenly."""
        first, skip = divmod(turn * count, len(items))
        drawn: list[Item] = []
        while len(drawn) < skip + count:
            drawn += self.rng(purpose, first + len(drawn) // len(items)).sample(items, len(items))
        return drawn[skip : skip + count]

    def batches_for(self, count: int, directions: Sequence[str]) -> int:
        """The batches that `count` examples in each direction fill, in whole updates."""
        pacing, tokens = self.pacing, count * sum(self._mean_target[direction] for direction in directions)
        needed = max(
            tokens / (pacing.max_tokens or math.inf),
            count * len(directions) / (pacing.batch_size or math.inf),
        )
        update = pacing.update_freq * pacing.ranks
        return max(1, math.ceil(needed / update)) * update

    def split(self, examples: Sequence[Any], count: int, rng: random.Random) -> list[list[Any]]:
        fitting = [one for one in examples if max(len(one.source), len(one.target)) <= MAX_POSITIONS]
        if len(fitting) < len(examples):
            log.warning(f"left out {len(examples) - len(fitting):,} examples of over {MAX_POSITIONS} tokens")
        # A GPU packs a Transformer's rows, so its batches can be as mixed as the data.
        alike = not self.on_gpu or any(isinstance(one, Lesson) for one in fitting[:1])
        return split_evenly(fitting, count, alike, rng)

    @property
    def on_gpu(self) -> bool:
        return all(network.device.type != "cpu" for network in self.model.networks.values())

    def note_words(self, words: Sequence[int]) -> None:
        """Lengthen the shortlist. A generator that has none may have learned any word, and stays so."""
        if self.model.shortlist:
            self.model.shortlist = sorted({*self.model.shortlist, *words})

    def lessons(
        self, texts: Sequence[Labelled], rng: random.Random, vary: bool = True, trust: float = 1.0
    ) -> list[Lesson]:
        assert self.model.reader and self.corpus
        texts = self.corpus.varied(texts, self.pacing.swap_rate, rng) if vary else texts
        return [
            lesson for one in texts for lesson in self.corpus.lessons(self.model.reader, one, trust=trust)
        ]

    def passages(self, count: int, turn: int) -> list[Labelled]:
        """The reader's part of a pass over `count` texts, of which a passage may hold many."""
        assert self.corpus
        share = min(1, len(self.corpus.train) / len(self.texts))
        return (
            self.draw(self.corpus.balanced, math.ceil(count * share), turn, "passages") + self.corpus.decided
        )

    def usable(self, pairs: Sequence[Pair], direction: str) -> list[Pair]:
        """A text that states no known fact teaches the extractor silence, and the generator nothing."""
        stating = [pair for pair in pairs if pair.triples]
        silent = [] if direction == KB2TXT else [pair for pair in pairs if not pair.triples]
        return stating + silent[: int(EMPTY_SHARE * len(stating))]

    def examples(
        self, pairs: Sequence[Pair], direction: str, rng: random.Random, vary: bool = True
    ) -> list[Any]:
        """Encode pairs. With `vary`, names are swapped and the generator's triples come in any order."""
        if direction == TXT2KB and self.corpus:
            return self.lessons(list(map(self.corpus.labeller.label_pair, pairs)), rng, vary)
        planned: list[Pair] = []
        if direction == KB2TXT and self.model.planned:
            pairs, count = rng.sample(pairs, len(pairs)), round(PLANNED * len(pairs))
            pairs, planned = pairs[count:], [self._planned(pair, rng) for pair in pairs[:count]]
        if vary and (rate := self.pacing.swap_rate):
            pairs = [self._swapper.swap(pair, rng) if rng.random() < rate else pair for pair in pairs]
        lists = [pair.triples for pair in pairs]
        if vary and direction == KB2TXT:
            lists = [
                tuple(rng.sample(triples, len(triples))) if len(triples) > 1 else triples for triples in lists
            ]
        pairs, lists = [*pairs, *planned], lists + [pair.triples for pair in planned]
        texts: Sequence[Tokens] = self.model.subwords.encode_texts([pair.text for pair in pairs])
        encoded = self.model.subwords.encode_lists(lists)
        if direction != KB2TXT:
            return list(map(Example, texts, encoded))
        # What the triples leave unexplained would teach the generator to invent.
        mean = sum(pair.weight**2 for pair in pairs) / max(1, len(pairs)) or 1.0
        return list(map(Example, encoded, texts, [pair.weight**2 / mean for pair in pairs]))

    def _planned(self, pair: Pair, rng: random.Random) -> Pair:
        if not self.model.transformers[KB2TXT].shape.t5:
            return self._planned_examples.with_slots(pair, self.pacing.swap_rate, rng)
        pair = self._planned_examples.with_names(pair, rng)
        return self._swapper.swap(pair, rng) if rng.random() < self.pacing.swap_rate else pair

    @cached_property
    def grounded_and_given(self) -> list[Pair]:
        given = self.data.given()
        known = {pair.text for pair in given}
        return [pair for pair in self.data.grounded() if pair.text not in known] + given

    @cached_property
    def _planned_examples(self) -> PlannedExamples:
        assert self._labelled
        return PlannedExamples(
            self._labelled, Style.from_json(self.model.style_json, self._labelled.language)
        )

    @cached_property
    def kb(self) -> KBIndex:
        return self._labelled.kb if self._labelled else Names.from_json(self.data.names_json()).index

    @cached_property
    def _swapper(self) -> NameSwapper:
        return NameSwapper(self.kb)

    @cached_property
    def _mean_target(self) -> dict[str, float]:
        subwords = self.model.subwords
        sides = subwords.encode_texts(self.texts[:MEASURED]), subwords.encode_lists(self.lists[:MEASURED])
        means = {
            direction: sum(map(len, side)) / len(side)
            for direction, side in zip(DIRECTIONS, sides, strict=True)
        }
        if reader := self.model.reader:  # whose targets are the tokens of the texts
            means[TXT2KB] = GROWTH * fmean(
                len(reader.tokenizer.cut(text).tokens) for text in self.texts[: MEASURED // 4]
            )
        return means


def rise_and_fall(progress: float) -> float:
    """A learning rate that climbs at first and then falls to nearly 0."""
    return min(progress / WARM_UP, (1 + LAST_RATE - progress) / (1 + LAST_RATE - WARM_UP))
