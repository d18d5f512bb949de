"""Stage 2: the dual loop. In a round the generator learns (txt2txt), and then the extractor (kb2kb)."""

import json
import logging
import math
import operator
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fairseq_egd.extract.as_translator import as_labelled, draw_facts
from fairseq_egd.formats.list_lines import format_list
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Pair, Triple, Triples
from fairseq_egd.nn.batching import Example
from fairseq_egd.nn.checkpoint import DIRECTIONS, KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.search import MARGIN
from fairseq_egd.nn.transformer import MAX_POSITIONS
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.training.completion import Completing, Completion
from fairseq_egd.training.decoding import GREEDY, Snapshot, across_ranks, sampled
from fairseq_egd.training.pair_repair import in_text_order, repair
from fairseq_egd.training.passes import LARGEST_PASS, Objective, Pacing, PassSchedule, rise_and_fall
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rewards import REWARDS, Judge
from fairseq_egd.training.shortlist import shortlist_for

log = logging.getLogger(__name__)

PHASE_NAMES = {KB2TXT: "txt2txt", TXT2KB: "kb2kb"}  # by the direction that learns
REWARD_NAMES = {KB2TXT: "arlg", TXT2KB: "arle"}
OTHER = {KB2TXT: TXT2KB, TXT2KB: KB2TXT}
RETELLING = sampled(0.7)  # varied texts teach the extractor more than the generator's favourite does
# Greedy search runs on into invented triples, from which the generator would learn to ignore its input.
READING = replace(GREEDY, beam=3, margin=MARGIN)
SHOWN = 3


@dataclass(frozen=True)
class Reinforcement:
    directions: tuple[str, ...] = DIRECTIONS  # those that learn from rewards
    reward: str = "allocated"
    temperature: float = 0.7  # at 1, label smoothing makes every tenth token a random one
    share: float = 0.25  # inputs sampled from, for each reconstruction example
    refresh: int = 25  # updates between two samplings


class DualLoop(PassSchedule):
    def __init__(
        self,
        model: Checkpoint,
        data: Prepared,
        pacing: Pacing,
        passes: int,
        repairing: bool,
        rl: Reinforcement,
        corpus: ReaderCorpus | None = None,
        directions: Sequence[str] = DIRECTIONS,
        completing: Completing = Completing(),  # noqa: B008 (immutable)
    ) -> None:
        super().__init__(model, data, pacing, corpus)
        self.passes, self.repairing, self.rl = passes, repairing, rl
        self.size = pacing.pass_size or min(len(self.texts), LARGEST_PASS)
        self._pass_batches = {
            one: self.batches_for(self.size, [one]) if one in directions else 0 for one in DIRECTIONS
        }
        reads = bool(self.corpus) and repairing
        self._alone = reads and KB2TXT not in directions  # no generator then retells lists for it
        self._completion = Completion(self, completing, self.size // (2 - self._alone)) if reads else None
        self._rounds = completing.rounds
        self._phase: tuple[int, str] | None = None
        self._pass: int | None = None
        self._repaired: tuple[int, list[Pair]] = (0, [])
        self._sampled: tuple[list[Any], float, list[list[Any]]] = ([], 0.0, [])  # block, mean reward, batches

    @property
    def batches(self) -> int:
        return self.passes * sum(self._pass_batches.values())

    def objectives(self, epoch: int, batch: int) -> list[Objective]:
        direction, at, length = self._locate(batch)
        if self._phase != (epoch, direction):
            self._begin_phase(epoch, direction)
        number, within = divmod(at, self._pass_batches[direction])
        if self._pass != number:
            rng = self.rng("pass", epoch, direction, number)
            examples = self._decoded + self.examples(self._pairs, direction, rng, vary=self.repairing)
            if self._completion and direction == TXT2KB:
                examples += self._completion.lessons(rng)
            self.note_words(shortlist_for(examples) if direction == KB2TXT else ())
            self._pass, self._batches = number, self.split(examples, self._pass_batches[direction], rng)
        objectives = [Objective(PHASE_NAMES[direction], direction, self._batches[within])]
        if direction in self.rl.directions:
            span = self.rl.refresh * self.pacing.update_freq * self.pacing.ranks
            if self._sampled[0] != (block := [epoch, direction, at // span]):
                self._sampled = block, *self._sample(direction, min(span, length - at // span * span), block)
            _, mean, batches = self._sampled
            samples = self._rewarded(direction, batches[at % span])
            objectives.append(Objective(REWARD_NAMES[direction], direction, samples, mean))
        return objectives

    def rate_factor(self, epoch: int, batch: int) -> float:
        _, at, length = self._locate(batch)
        if self._alone:  # its phases follow one another without a break
            return rise_and_fall(min(1.0, (epoch - 1 + (at + 1) / length) / self._rounds))
        return rise_and_fall((at + 1) / length)

    @property
    def completeness(self) -> float | None:
        return self._completion.completeness if self._completion else None

    def saved(self) -> dict[str, Any]:
        completed = {"completed": self._completion.saved()} if self._completion else {}
        return {"repaired": json.dumps(self._repaired), "sampled": json.dumps(self._sampled), **completed}

    def restore(self, saved: dict[str, Any]) -> None:
        epoch, pairs = json.loads(saved["repaired"])
        self._repaired = epoch, [Pair(tuple(Triple(*t) for t in triples), *rest) for triples, *rest in pairs]
        self._sampled = tuple(json.loads(saved["sampled"]))
        if self._completion and "completed" in saved:
            self._completion.restore(saved["completed"])

    def _of_reader(self, direction: str) -> bool:
        return direction not in self.model.transformers

    def _rewarded(self, direction: str, rows: list[Any]) -> list[Any]:
        """Samples are kept in a form that a checkpoint can hold."""
        if not (self._of_reader(direction) and self.corpus and self.model.reader):
            return [Example(*row) for row in rows]
        proposals = [(Labelled.from_row(row), rewards) for row, rewards in rows]
        return [
            lesson
            for one, rewards in proposals
            for lesson in self.corpus.lessons(
                self.model.reader, one, dict(zip(one.facts, rewards, strict=True))
            )
        ]

    def _locate(self, batch: int) -> tuple[str, int, int]:
        """The direction that learns, the batch's place in its phase, and the phase's length."""
        first = self.passes * self._pass_batches[KB2TXT]
        return (KB2TXT, batch, first) if batch < first else (TXT2KB, batch - first, self.batches - first)

    def _begin_phase(self, epoch: int, direction: str) -> None:
        """The other model is frozen for the phase, so its side is decoded once, in large batches."""
        self._phase, self._pass = (epoch, direction), None
        self._decoded: list[Example] = []
        self._pairs: list[Pair] = []
        if self._completion:
            self._completion.begin(epoch)
        if self._alone and direction not in self.rl.directions:
            return
        log.info(f"round {epoch}, {PHASE_NAMES[direction]}: decoding with the frozen model")
        subwords, frozen = self.model.subwords, self.snapshot(OTHER[direction])
        self._judge = Judge(frozen, subwords, direction)
        if self._alone:
            return
        if self.repairing:
            self._pairs = self._repair(epoch, frozen) if direction == KB2TXT else self._retell(epoch, frozen)
            shown = [(pair.triples, pair.text) for pair in self._pairs[:SHOWN]]
        else:
            if direction == KB2TXT:
                targets = subwords.encode_texts(self.draw(self.texts, self.size, epoch - 1, "texts"))
            else:
                targets = subwords.encode_lists(self.draw(self.lists, self.size, epoch - 1, "lists"))
            sources = frozen.decode(targets, READING if direction == KB2TXT else GREEDY)
            self._decoded, self._pairs = list(map(Example, sources, targets)), self.data.given()
            sides = [one[:2] if direction == KB2TXT else one[1::-1] for one in self._decoded[:SHOWN]]
            shown = [(subwords.decode_list(triples), subwords.decode_text(text)) for triples, text in sides]  # type: ignore[arg-type]
            if self._of_reader(direction):
                told = [
                    Pair(subwords.decode_list(list(one.target)), subwords.decode_text(one.source))
                    for one in self._decoded
                ]
                self._decoded, self._pairs = [], self._unhidden(told) + self._pairs
        for triples, text in shown:
            log.info(f"  {format_list(triples) or '(no triple)'}  <->  {text}")

    def _repair(self, epoch: int, extractor: Snapshot) -> list[Pair]:
        # The generator's verdicts move as it learns, so a run resumed within the round takes the saved ones.
        if self._repaired[0] != epoch:
            subwords, true = self.model.subwords, set(self.data.given())
            pairs = self.draw(self.grounded_and_given, self.size, epoch - 1, "pairs")
            extracted = extractor.decode(subwords.encode_texts([pair.text for pair in pairs]))
            judge = Judge(self.snapshot(KB2TXT), subwords, TXT2KB)
            mended = repair(pairs, list(map(subwords.decode_list, extracted)), judge, self.kb, self._lexicon)
            mended = [old if old in true else new for old, new in zip(pairs, mended, strict=True)]
            log.info(f"repaired {sum(map(operator.ne, pairs, mended)):,} of {len(pairs):,} grounded pairs")
            self._repaired = epoch, mended
        pairs = self._completion.pairs(self._repaired[1]) if self._completion else self._repaired[1]
        return self.usable(pairs, KB2TXT)

    def _retell(self, epoch: int, generator: Snapshot) -> list[Pair]:
        """Half the generator's texts for real lists, whose triples are complete, and half real texts."""
        subwords, lists = (
            self.model.subwords,
            self.draw(self.lists, math.ceil(self.size / 2), epoch - 1, "lists"),
        )
        told = generator.decode(
            subwords.encode_lists(lists), RETELLING, self.rng("retell", epoch).getrandbits(32)
        )
        pairs = [
            Pair(in_text_order(triples, text, self._lexicon), text)
            for triples, text in zip(lists, map(subwords.decode_text, told), strict=True)
        ]
        if self.corpus:  # the reader's real texts are its labelled passages
            return self._unhidden(pairs)
        real = self._repaired[1] or self.draw(self.grounded_and_given, self.size, epoch - 1, "pairs")
        return pairs + self.usable(real[: self.size // 2], TXT2KB)

    def _unhidden(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if self.corpus and self.corpus.hidden.isdisjoint(pair.triples)]

    def _sample(self, direction: str, batches: int, block: list[Any]) -> tuple[float, list[list[Any]]]:
        """Let the learning model decode real inputs, and have the frozen one reward what it wrote."""
        subwords, rng = self.model.subwords, self.rng("sample", *block)
        count = batches * math.ceil(self.rl.share * self.size / self._pass_batches[direction])
        if self._of_reader(direction) and self.corpus:
            count = math.ceil(count * min(1, len(self.corpus.train) / len(self.texts)))
            return self._propose([one.text for one in rng.choices(self.corpus.train, k=count)], batches, rng)
        if direction == TXT2KB:
            sources = subwords.encode_texts(rng.choices(self.texts, k=count))
        else:
            lists: list[Triples] = rng.choices(self.lists, k=count)
            if self.rl.reward == "allocated":
                lists = [(triple,) for triples in lists for triple in triples]
            sources = subwords.encode_lists(lists)
        policy = self.snapshot(direction, policy=True)
        samples = policy.decode(sources, sampled(self.rl.temperature), rng.getrandbits(32))
        rewards = REWARDS[self.rl.reward](self._judge, sources, samples)
        mean = sum(map(sum, rewards)) / sum(map(len, rewards))
        return mean, self.split(list(map(Example, sources, samples, rewards)), batches, rng)

    def _propose(self, texts: list[str], batches: int, rng: random.Random) -> tuple[float, list[list[Any]]]:
        """The reader's samples are triples drawn by their confidences. Each earns what its tokens would."""
        subwords = self.model.subwords
        found = across_ranks(lambda share: self.extractor.extract(texts[share]), len(texts))
        drawn = [
            (text, draw_facts(facts, self.rl.temperature, rng))
            for text, facts in zip(texts, found, strict=True)
        ]
        proposals = [as_labelled(text, facts) for text, facts in drawn if facts]
        sources = [
            tokens[:MAX_POSITIONS] for tokens in subwords.encode_texts([one.text for one in proposals])
        ]
        samples = subwords.encode_lists([one.facts for one in proposals])
        by_token = REWARDS[self.rl.reward](self._judge, sources, samples) if proposals else []
        rewards = [
            [row[span.start] for span in subwords.triple_spans(one)]
            for row, one in zip(by_token, samples, strict=True)
        ]
        rows = [[one._asdict(), some] for one, some in zip(proposals, rewards, strict=True)]
        mean = sum(map(sum, rewards)) / max(1, sum(map(len, rewards)))
        return mean, [rows[at::batches] for at in range(batches)]

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_json(self.model.lexicon_json)
