"""The paper's pseudo data generators: a noisy source made from a real target."""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Triples
from fairseq_egd.text.words import split_at_spaces

ALPHA, KEEP, INSERT = 0.8, 0.2, 0.6  # the paper's


class PseudoData:
    """Noise words follow the frequencies of `texts`. The rates are the paper's α, β1 and β2."""

    def __init__(
        self, texts: Iterable[str], alpha: float = ALPHA, keep: float = KEEP, insert: float = INSERT
    ) -> None:
        if not (0 < alpha <= 1 and 0 <= keep <= 1 and 0 <= insert < 1):
            raise UserError("the PDG rates need 0 < alpha <= 1, 0 <= keep <= 1 and 0 <= insert < 1")
        self.alpha, self.keep, self.insert = alpha, keep, insert
        counts = Counter(word for text in texts for word in split_at_spaces(text))
        self._noise = list(counts)
        self._totals = list(accumulate(counts.values()))

    def text_for(self, triples: Triples, rng: random.Random) -> str:
        """The words of every head and tail, in order, among noise."""
        queue = [word for head, _, tail in triples for word in split_at_spaces(f"{head} {tail}")]
        return self._with_noise(queue, 1 - self.alpha, rng)

    def kb_for(self, text: str, rng: random.Random) -> str:
        """A few of the text's words, in order, among noise."""
        queue = [word for word in split_at_spaces(text) if rng.random() < self.keep]
        return self._with_noise(queue, self.insert, rng)

    def _with_noise(self, queue: list[str], rate: float, rng: random.Random) -> str:
        words = []
        for word in queue:
            while rng.random() < rate:
                words += rng.choices(self._noise, cum_weights=self._totals)
            words.append(word)
        return " ".join(words)
