"""The generator at the level of lists and texts, with or without slots."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fairseq_egd.describe.ordering import likely_orders
from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.slots import filled, marked_list, written_list
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triples, names_of
from fairseq_egd.nn.batching import Tokens
from fairseq_egd.nn.search import Hypothesis, Search
from fairseq_egd.nn.splitting import MAX_TOKENS
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.translator import Translator
from fairseq_egd.text.values import kind_of


class Draft(NamedTuple):
    said: Labelled  # its mentions are the slots that were filled
    score: float  # log-probability a token


class Writer:
    """A `planned` generator is given the triples in the order to state them, with the names as slots.

    T5 copies names well, and would need many examples to learn slots, so it gets them as texts spell them.
    """

    def __init__(
        self, translator: Translator, subwords: Subwords, style: Style, kb: KBIndex, planned: bool
    ) -> None:
        self.translator, self.subwords, self.style, self.kb = translator, subwords, style, kb
        self.planned, self._slots = planned, planned and not translator.transformer.shape.t5
        self.score: Callable[..., list[list[float]]] = translator.score

    def write(
        self, lists: Sequence[Triples], how: Search, retries: Sequence[bool] = (), seed: int = 0
    ) -> list[list[Draft]]:
        """Drafts for each list, best first; none for one that is too long.

        A list that is retried is given in another order, and its slots without their names.
        """
        plans = list(map(self._plan, lists, retries or [False] * len(lists)))
        encoded = self.subwords.encode_lists([given for _, given in plans])
        sources = {at: one for at, one in enumerate(encoded) if len(one) <= MAX_TOKENS}
        beams = dict(zip(sources, self.translator.search(list(sources.values()), how, seed), strict=True))
        return [
            [Draft(said, one.score) for one in beams.get(at, ()) if (said := self._text(one.tokens, triples))]
            for at, (triples, _) in enumerate(plans)
        ]

    def _plan(self, triples: Triples, again: bool) -> tuple[Triples, Triples]:
        """The triples in order, and what the generator is given for them."""
        if not self.planned:
            return triples, triples
        narrow_first = sorted(triples, key=lambda triple: self.style.breadth(triple.tail))
        triples = likely_orders(tuple(narrow_first), self.style.order)[: 1 + again][-1]
        if not self._slots:
            return triples, written_list(triples, self.style)
        # A name tells the generator something only if it has met it.
        shown = {n for n in names_of(triples) if kind_of(n) == "name" and n in self.kb.entities and not again}
        closed = {tail for _, relation, tail in triples if self.kb.is_closed_value(relation, tail)}
        return triples, marked_list(triples, self.style, shown | closed)

    def search(self, sources: Sequence[Tokens], how: Search, seed: int = 0) -> list[list[Hypothesis]]:
        """As a `Translator` would. Where names were put in, all tokens share the text's score."""
        if not self.planned:
            return self.translator.search(sources, how, seed)
        beams = self.write(list(map(self.subwords.decode_list, sources)), how, seed=seed)
        return [[self._hypothesis(one) for one in beam or [Draft(Labelled(""), 0.0)]] for beam in beams]

    def _hypothesis(self, draft: Draft) -> Hypothesis:
        (tokens,) = self.subwords.encode_texts([draft.said.text])
        return Hypothesis(tokens=tokens, token_scores=[draft.score] * len(tokens), score=draft.score)

    def _text(self, tokens: Tokens, triples: Triples) -> Labelled | None:
        text = self.subwords.decode_text(tokens)
        if not self._slots:
            return Labelled(text, (), triples)
        return (said := filled(text, triples, self.style)) and tidied(said, self.style)
