"""A trained model for use from Python."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from fairseq_egd.data.names import Names
from fairseq_egd.data.triples import Entry, Triple
from fairseq_egd.inference.plain import describe_plainly, extract_plainly
from fairseq_egd.inference.results import Description, Extraction, Fact
from fairseq_egd.inference.translators import Translators
from fairseq_egd.nn.checkpoint import Checkpoint
from fairseq_egd.nn.hardware import best_device
from fairseq_egd.nn.search import MARGIN, Search

__all__ = ["EGD", "Description", "Extraction", "Fact"]

TripleList = Iterable[Sequence[str]] | Entry


class EGD:
    """Describes triples and extracts them."""

    def __init__(
        self, checkpoint: Checkpoint, *, beam: int = 5, exact: bool = False, device: str | None = None
    ) -> None:
        self._checkpoint = checkpoint
        self.device = torch.device(device) if device else best_device()
        self._translators = Translators(checkpoint, self.device, exact)
        self._search = Search(beam) if exact else Search(beam, margin=MARGIN)
        self._size = checkpoint.corpus["counts"]["longest_list"]
        self._language = checkpoint.corpus["source"]["language"]
        self.batch_size = 8192 if self.device.type == "cuda" else 1024

    @classmethod
    def load(
        cls, path: str | Path, *, beam: int = 5, exact: bool = False, device: str | None = None
    ) -> "EGD":
        return cls(Checkpoint.load(path), beam=beam, exact=exact, device=device)

    @cached_property
    def names(self) -> Names:
        return Names.from_json(self._checkpoint.names_json)

    @property
    def history(self) -> list[dict[str, Any]]:
        return self._checkpoint.history

    def describe(self, triples: TripleList, *, fast: bool = False) -> Description:
        return next(self.describe_all([triples], fast=fast))

    def extract(self, text: str, *, fast: bool = False, min_confidence: float | None = None) -> Extraction:
        return next(self.extract_all([text], fast=fast, min_confidence=min_confidence))

    def describe_all(self, lists: Iterable[TripleList], *, fast: bool = False) -> Iterator[Description]:
        entries = (one if isinstance(one, Entry) else Entry(tuple(Triple(*t) for t in one)) for one in lists)
        while batch := list(islice(entries, self.batch_size)):
            readable = [[self.names.readable(t, entry.labels) for t in entry.triples] for entry in batch]
            distinct = [tuple(dict.fromkeys(triples)) for triples in readable]
            told = describe_plainly(
                distinct, self._translators, self._checkpoint.subwords, self._size, self._search
            )
            for entry, triples, (text, statuses) in zip(batch, readable, told, strict=True):
                yield Description(text, entry.triples, tuple(statuses[triple] for triple in triples))

    def extract_all(
        self, texts: Iterable[str], *, fast: bool = False, min_confidence: float | None = None
    ) -> Iterator[Extraction]:
        texts = iter(texts)
        while batch := list(islice(texts, self.batch_size)):
            found = extract_plainly(
                batch, self._translators, self._checkpoint.subwords, self._language, self._search
            )
            for text, facts in zip(batch, found, strict=True):
                spelled = self.names.restore_list(fact.triple for fact in facts)
                yield Extraction(
                    text,
                    tuple(
                        f._replace(triple=t, known=self.names.holds(f.triple))
                        for f, t in zip(facts, spelled, strict=True)
                    ),
                )
