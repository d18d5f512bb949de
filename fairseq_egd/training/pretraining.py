"""Stage 1: both networks learn from pairs that were made without a model."""

from collections.abc import Sequence
from functools import cached_property

from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.triples import Pair
from fairseq_egd.nn.batching import Example
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.pairing.pdg import ALPHA, INSERT, KEEP, PseudoData
from fairseq_egd.training.passes import LARGEST_PASS, Objective, Pacing, PassSchedule, rise_and_fall
from fairseq_egd.training.reader_examples import ReaderCorpus

SMALLEST_PASS = 8_000  # a small corpus is repeated within an epoch, so that a few epochs are enough
LOSS_NAMES = {KB2TXT: "generator", TXT2KB: "extractor"}


class Pretraining(PassSchedule):
    def __init__(
        self,
        model: Checkpoint,
        data: Prepared,
        pacing: Pacing,
        epochs: int,
        pairing: str,
        gold_ratio: float = 1.0,
        pdg_rates: tuple[float, float, float] = (ALPHA, KEEP, INSERT),
        corpus: ReaderCorpus | None = None,
        directions: Sequence[str] = DIRECTIONS,
    ) -> None:
        super().__init__(model, data, pacing, corpus)
        self.directions = directions
        self.epochs, self.pairing, self.pdg_rates = epochs, pairing, pdg_rates
        if pairing == "gold":
            gold = data.gold()
            pairs = self.rng("gold").sample(gold, max(1, round(gold_ratio * len(gold)))) + data.given()
        else:
            pairs = self.grounded_and_given if pairing == "grounded" else data.given()
        self.pairs = {direction: self.usable(pairs, direction) for direction in DIRECTIONS}
        if (
            pairing == "grounded"
            and not self.pairs[KB2TXT]
            and not (model.reader and KB2TXT not in directions)
        ):
            raise UserError("no text is grounded in the KB; use --pairing pdg", data.folder)
        available = len(self.pairs[KB2TXT]) + (len(self.texts) if pairing == "pdg" else 0)
        self.size = pacing.pass_size or min(max(available, SMALLEST_PASS), LARGEST_PASS)
        self._epoch, self._batches = 0, dict[str, list[list[Example]]]()

    @cached_property
    def batches(self) -> int:
        return self.batches_for(self.size, self.directions)

    def objectives(self, epoch: int, batch: int) -> list[Objective]:
        if epoch != self._epoch:
            self._epoch, self._batches = (
                epoch,
                {direction: self._pass(epoch, direction) for direction in self.directions},
            )
        return [
            Objective(LOSS_NAMES[direction], direction, self._batches[direction][batch])
            for direction in self.directions
        ]

    def rate_factor(self, epoch: int, batch: int) -> float:
        return rise_and_fall(min(1.0, (epoch - 1 + (batch + 1) / self.batches) / self.epochs))

    def _pass(self, epoch: int, direction: str) -> list[list[Example]]:
        rng, pairs = self.rng("pass", epoch, direction), self.pairs[direction]
        if direction == TXT2KB and self.corpus and self.pairing == "grounded":
            return self.split(self.lessons(self.passages(self.size, epoch - 1), rng), self.batches, rng)
        count = (
            self.size * len(pairs) // (len(pairs) + len(self.texts)) if self.pairing == "pdg" else self.size
        )
        drawn: list[Pair] = self.draw(pairs, count, epoch - 1, direction) if count else []
        examples = self.examples(drawn, direction, rng, vary=self.pairing == "grounded")
        if self.pairing == "pdg":
            examples += self._pseudo_examples(self.size - count, epoch, direction)
        self.note_words(examples, direction)
        return self.split(examples, self.batches, rng)

    def _pseudo_examples(self, count: int, epoch: int, direction: str) -> list[Example]:
        subwords, rng = self.model.subwords, self.rng("noise", epoch, direction)
        if direction == KB2TXT:
            texts = self.draw(self.texts, count, epoch - 1, "texts")
            sources, targets = [self._noise.kb_for(text, rng) for text in texts], subwords.encode_texts(texts)
        else:
            lists = self.draw(self.lists, count, epoch - 1, "lists")
            sources, targets = [self._noise.text_for(one, rng) for one in lists], subwords.encode_lists(lists)
            if self.corpus:
                return self.examples(list(map(Pair, lists, sources)), direction, rng, vary=False)
        return list(map(Example, subwords.encode_texts(sources), targets))

    @cached_property
    def _noise(self) -> PseudoData:
        return PseudoData(self.texts, *self.pdg_rates)
