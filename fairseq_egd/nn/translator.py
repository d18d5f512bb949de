"""Decoding and scoring any number of sequences at full speed, by a Transformer that is no longer changing."""

import copy
from collections.abc import Callable, Sequence
from itertools import batched

import torch

from fairseq_egd.errors import UserError
from fairseq_egd.nn.batching import Tokens, pad
from fairseq_egd.nn.engines import in_torch, on_runtime
from fairseq_egd.nn.graphs import Graphs
from fairseq_egd.nn.hardware import has_bf16, run_on
from fairseq_egd.nn.likelihood import token_log_probabilities
from fairseq_egd.nn.search import Hypothesis, Search, search
from fairseq_egd.nn.transformer import MAX_POSITIONS, Transformer

# Tokens in one batch, counting each hypothesis: a CPU wants its cache to hold them, a GPU wants few launches.
CPU_BATCH, GPU_BATCH = 20_000, 500_000
SMALLEST_SHARE = 2000  # tokens; less is not worth a core of its own
SCORING_COST = 10  # scoring a sequence takes the room of this many hypotheses
OVERHEAD = 8  # tokens' worth, of a sequence of any length
# A CPU pays for padding, so a batch of this many tokens ends where the inputs have got this much shorter.
WORTH_A_BATCH, SHORTER = 5000, 0.8


class Translator:
    def __init__(
        self,
        transformer: Transformer,
        exact: bool = False,
        shortlist: Sequence[int] = (),
        graphs: Graphs | None = None,
    ) -> None:
        """With `exact`, compute in fp32 instead of the hardware's fast format, and consider every token.

        Otherwise a CPU writes only the tokens of the source and of the `shortlist`, if there is one.
        """
        self.on_gpu, self.transformer = transformer.device.type == "cuda", transformer
        if self.on_gpu and not exact and has_bf16(transformer.device):
            self.transformer = copy.deepcopy(transformer).bfloat16()
        if exact or self.on_gpu:
            self.engine = in_torch(self.transformer)
        else:
            self.engine = on_runtime(transformer, shortlist, {} if graphs is None else graphs)

    def search(self, sources: Sequence[Tokens], how: Search, seed: int = 0) -> list[list[Hypothesis]]:
        """Hypotheses for each source, best first."""
        if how.sampling:
            drawn = self._search([source for source in sources for _ in range(how.beam)], how, 1, seed)
            groups = batched(drawn, how.beam)
            return [sorted((only for (only,) in group), key=lambda found: -found.score) for group in groups]
        keys = [tuple(source) for source in sources]
        distinct = list(dict.fromkeys(keys))
        found = dict(zip(distinct, self._search(distinct, how, how.beam, seed), strict=True))
        return [found[key] for key in keys]

    def score(self, sources: Sequence[Tokens], targets: Sequence[Tokens]) -> list[list[float]]:
        """The log-probability of each token of each target."""

        @torch.inference_mode()
        def work(batch: list[int]) -> list[list[float]]:
            source, target = (
                pad([side[i] for i in batch], self.transformer.device) for side in (sources, targets)
            )
            rows = token_log_probabilities(self.transformer, source, target)[0].tolist()
            return [row[: len(targets[index])] for index, row in zip(batch, rows, strict=True)]

        return self._in_batches(
            work, [max(len(s), len(t)) for s, t in zip(sources, targets, strict=True)], SCORING_COST
        )

    def _search(self, sources: Sequence[Tokens], how: Search, beam: int, seed: int) -> list[list[Hypothesis]]:
        def work(batch: list[int]) -> list[list[Hypothesis]]:
            return search(self.engine, [sources[index] for index in batch], how, hash((seed, batch[0])))

        return self._in_batches(work, [len(source) for source in sources], beam)

    def _room(self, tokens: int) -> int:
        """How many of a job's tokens one batch may hold."""
        if not self.on_gpu:  # a small job is still shared between the cores
            return min(CPU_BATCH, max(SMALLEST_SHARE, tokens // torch.get_num_threads()))
        # Keys and values, the source's and the output's, take up to five tokens' worth. They get a quarter.
        shape, memory = (
            self.transformer.shape,
            torch.cuda.get_device_properties(self.transformer.device).total_memory,
        )
        return min(
            GPU_BATCH, memory // 4 // (5 * 2 * shape.layers * shape.width * self.transformer.dtype.itemsize)
        )

    def _in_batches[Result](
        self, work: Callable[[list[int]], list[Result]], lengths: list[int], cost: int
    ) -> list[Result]:
        """Run `work` on batches of like length, longest first, and return the results in the given order."""
        if (longest := max(lengths, default=0)) > MAX_POSITIONS:
            raise UserError(
                f"an input has {longest:,} subword tokens; the model reads at most {MAX_POSITIONS:,}"
            )
        room = self._room((sum(lengths) + OVERHEAD * len(lengths)) * cost)
        batches: list[list[int]] = []
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            width = lengths[batches[-1][0]] + OVERHEAD if batches else 0
            full = len(batches[-1]) * width * cost / room if batches else 1
            if full >= 1 or (
                not self.on_gpu
                and full * room > WORTH_A_BATCH
                and lengths[index] + OVERHEAD < SHORTER * width
            ):
                batches.append([])
            batches[-1].append(index)
        outputs = run_on(self.transformer.device, work, batches)
        results = {
            i: r
            for batch, rows in zip(batches, outputs, strict=True)
            for i, r in zip(batch, rows, strict=True)
        }
        return [results[index] for index in range(len(lengths))]
