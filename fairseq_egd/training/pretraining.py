"""Stage 1: both networks learn from pairs that were made without a model."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.triples import Pair
from fairseq_egd.nn.batching import Example, Packed
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.pairing.pdg import ALPHA, INSERT, KEEP, PseudoData
from fairseq_egd.training.ahead import Ahead
from fairseq_egd.training.estimate import missing_share
from fairseq_egd.training.passes import LARGEST_PASS, Objective, Pacing, PassSchedule, rise_and_fall
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rereading import reread
from fairseq_egd.training.shortlist import shortlist_for
from fairseq_egd.training.style import learn_style

SMALLEST_PASS = 8_000  # a small corpus is repeated within an epoch, so that a few epochs are enough
LOSS_NAMES = {KB2TXT: "generator", TXT2KB: "extractor"}
EPOCHS_AHEAD = 2  # a GPU may learn from a pass faster than one core makes it


class _Pass(NamedTuple):
    batches: list[Any]
    words: Sequence[int] = ()  # for the generator's shortlist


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
        rereading: bool = True,
    ) -> None:
        super().__init__(model, data, pacing, corpus)
        self.directions = directions
        self.epochs, self.pairing, self.pdg_rates = epochs, pairing, pdg_rates
        if pairing == "gold":
            gold = data.gold()
            pairs = self.rng("gold").sample(gold, max(1, round(gold_ratio * len(gold)))) + data.given()
        elif pairing == "pdg":
            pairs = data.given()
        else:
            pairs = self.grounded_and_given
            if rereading and TXT2KB not in directions and missing_share(model.estimate):
                pairs = self._reread(pairs)
        self.pairs = {direction: self.usable(pairs, direction) for direction in DIRECTIONS}
        if (
            pairing == "grounded"
            and not self.pairs[KB2TXT]
            and not (model.reader and KB2TXT not in directions)
        ):
            raise UserError("no text is grounded in the KB; use --pairing pdg", data.folder)
        available = len(self.pairs[KB2TXT]) + (len(self.texts) if pairing == "pdg" else 0)
        self.size = pacing.pass_size or min(max(available, SMALLEST_PASS), LARGEST_PASS)
        self._epoch, self._passes = 0, list[_Pass]()

    @cached_property
    def batches(self) -> int:
        return self.batches_for(self.size, self.directions)

    def objectives(self, epoch: int, batch: int) -> list[Objective]:
        if epoch != self._epoch:
            self._epoch, self._passes = epoch, self._passes_of(epoch)
            self.note_words([word for one in self._passes for word in one.words])
        return [
            Objective(LOSS_NAMES[direction], direction, one.batches[batch])
            for direction, one in zip(self.directions, self._passes, strict=True)
        ]

    def rate_factor(self, epoch: int, batch: int) -> float:
        return rise_and_fall(min(1.0, (epoch - 1 + (batch + 1) / self.batches) / self.epochs))

    def _reread(self, pairs: list[Pair]) -> list[Pair]:
        """The style and the planned examples take the reader's facts too."""
        if not ((reader := self.model.reader) and (corpus := self.corpus)):
            return pairs
        completed, pairs = reread(reader, corpus, pairs)
        self.model.style_json = learn_style(
            corpus.train, corpus.lexicon, corpus.language, completed
        ).to_json()
        corpus.train = completed
        return pairs

    def _passes_of(self, epoch: int) -> list[_Pass]:
        if not self.on_gpu:  # whose cores have enough to do
            return [self._pass(epoch, direction) for direction in self.directions]
        later = range(epoch + 1, min(self.epochs, epoch + EPOCHS_AHEAD) + 1)
        return self._ahead.take(*(list(product(some, self.directions)) for some in ([epoch], later)))

    @cached_property
    def _ahead(self) -> Ahead:
        return Ahead(self._pass)

    def _pass(self, epoch: int, direction: str) -> _Pass:
        rng, pairs = self.rng("pass", epoch, direction), self.pairs[direction]
        if direction == TXT2KB and self.corpus and self.pairing == "grounded":
            lessons = self.lessons(self.passages(self.size, epoch - 1), rng)
            return _Pass(self.split(lessons, self.batches, rng))
        count = (
            self.size * len(pairs) // (len(pairs) + len(self.texts)) if self.pairing == "pdg" else self.size
        )
        drawn: list[Pair] = self.draw(pairs, count, epoch - 1, direction) if count else []
        examples = self.examples(drawn, direction, rng, vary=self.pairing == "grounded")
        if self.pairing == "pdg":
            examples += self._pseudo_examples(self.size - count, epoch, direction)
        batches: list[Any] = self.split(examples, self.batches, rng)
        if self.on_gpu and direction in self.model.transformers:
            batches = [batch and Packed(batch) for batch in batches]
        return _Pass(batches, shortlist_for(examples) if direction == KB2TXT else ())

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
