"""A trained model for use from Python."""

import io
import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import batched, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch

from fairseq_egd.describe.content_selection import Chooser
from fairseq_egd.describe.model import DescribingModel
from fairseq_egd.describe.results import Check, Description
from fairseq_egd.describe.style import Style
from fairseq_egd.errors import UserError
from fairseq_egd.extract.model import ExtractingModel
from fairseq_egd.extract.results import Extraction, Fact
from fairseq_egd.formats.decisions import read_decisions
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.phrase_files import read_phrases
from fairseq_egd.formats.python_files import as_paths, is_whole_kb, kb_files, named_texts, text_files
from fairseq_egd.formats.python_objects import TripleList, given_entry, given_pair, given_text
from fairseq_egd.formats.reading import read_kb, read_lists_and_graph
from fairseq_egd.grow.documents import Documents, Text
from fairseq_egd.grow.facts import NewFact
from fairseq_egd.grow.grower import Grower
from fairseq_egd.grow.journal import Journal
from fairseq_egd.grow.results import Growth
from fairseq_egd.grow.sightings import Sighting
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry
from fairseq_egd.nn.checkpoint import TXT2KB, Checkpoint
from fairseq_egd.nn.hardware import device_named
from fairseq_egd.nn.search import MARGIN, MAX_BEAM, MAX_LENGTH_PENALTY, Search

__all__ = ["EGD", "Check", "Description", "Extraction", "Fact", "Growth", "NewFact"]

log = logging.getLogger(__name__)

CPU_BATCH, GPU_BATCH = 1024, 8192  # inputs held at a time

Paths = str | Path | Sequence[str | Path]


class EGD:
    """Describes triples, extracts them and checks texts. A mistake in the input raises `UserError`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        *,
        beam: int = 5,
        length_penalty: float = 1.0,
        exact: bool = False,
        device: str | None = None,
        phrases: Mapping[str, str] | str | Path | None = None,
    ) -> None:
        if not 1 <= beam <= MAX_BEAM:
            raise UserError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
        if not 0 <= length_penalty <= MAX_LENGTH_PENALTY:
            raise UserError(f"the length penalty is from 0 to {MAX_LENGTH_PENALTY}, not {length_penalty}")
        if checkpoint.networks and TXT2KB not in checkpoint.networks:
            raise UserError("this checkpoint has no extractor; train one with `egd train --from`")
        self.device = device_named(device)
        self.batch_size = GPU_BATCH if self.device.type == "cuda" else CPU_BATCH
        search = Search(beam) if exact else Search(beam, margin=MARGIN)
        if isinstance(phrases, str | Path):
            phrases = read_phrases(Path(phrases), ReadOptions.encoding)
        self._checkpoint = checkpoint
        self._extracting = ExtractingModel(checkpoint, self.device, search, exact)
        self._describing = DescribingModel(self._extracting, phrases or {}, length_penalty)
        self._options: dict[str, Any] = {
            "beam": beam,
            "length_penalty": length_penalty,
            "exact": exact,
            "device": device,
            "phrases": phrases,
        }
        self._reading = ReadOptions(language=self._extracting.language)

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> "EGD":
        """Takes `beam`, `length_penalty`, `exact` (fp32, and no pruning), `device` and `phrases`."""
        return cls(Checkpoint.load(path), **options)

    @classmethod
    def train(
        cls,
        kb: Any,
        texts: Any = None,
        *,
        out: str | Path,
        recipe: str | None = None,
        from_scratch: bool = False,
        from_model: str | Path | None = None,
        only: Literal["extract"] | None = None,
        encoder: str | None = None,
        pretrained: str | None = None,
        decisions: Paths | None = None,
        language: str = ReadOptions.language,
        seed: int = 1,
        work: str | Path | None = None,
    ) -> "EGD":
        """As `egd train`. The KB is paths, triples, a DataFrame or a Graph; texts are paths or strings."""
        from fairseq_egd.training.corpora import Sources
        from fairseq_egd.training.initialisation import Start
        from fairseq_egd.training.pipeline import train
        from fairseq_egd.training.recipes import RECIPES

        if recipe not in (None, *RECIPES) or only not in (None, "extract"):
            raise UserError(f"`recipe` is one of {', '.join(RECIPES)}, and `only` can be 'extract'")
        model, folder = (None if path is None else Path(path) for path in (from_model, work))
        start = Start(from_scratch, pretrained, model, encoder=encoder, only_extract=bool(only))
        with TemporaryDirectory() as scratch:
            sources = Sources(
                kb=tuple(kb_files(kb, Path(scratch))),
                text=() if texts is None else tuple(text_files(texts, Path(scratch))),
                options=ReadOptions(language=language),
                seed=seed,
                allow_ungrounded=recipe == "paper",
                decisions=_paths(decisions),
            )
            train(sources, Path(out), recipe, folder, start)
        return cls.load(out)

    def __reduce__(self) -> tuple[Any, ...]:
        """As the bytes of a model file, since a decoder's packed weights cannot be pickled."""
        stored = io.BytesIO()
        torch.save(self._checkpoint.state_dict(), stored)
        return _unpickled, (type(self), stored.getvalue(), self._options, self._extracting.trained_on)

    def with_kb(self, kb: Any, options: ReadOptions | None = None) -> "EGD":
        """The same model, which names things and tells new facts by this KB in place of its own."""
        with TemporaryDirectory() as scratch:
            newer = read_kb(kb_files(kb, Path(scratch)), options or self._reading)
        for reason, count in sorted(newer.skipped.items()):
            log.warning(f"Of the KB, skipped {count:,}: {reason}")
        names = Names.from_kb(replace(newer, labels=self.names.labels | newer.labels))
        model = type(self)(replace(self._checkpoint, names_json=names.to_json()), **self._options)
        model._extracting.trained_on = self._extracting.trained_on
        return model

    @property
    def names(self) -> Names:
        """The KB that the model was trained on."""
        return self._extracting.names

    @property
    def history(self) -> list[dict[str, Any]]:
        """One row for each validation in training."""
        return self._checkpoint.history

    @property
    def estimate(self) -> dict[str, Any]:
        """How the reader did on held-out texts whose facts were hidden from it; empty without a reader."""
        return self._checkpoint.estimate

    @property
    def phrases(self) -> dict[str, str]:
        """For each relation, what is said where no draft passes."""
        return self._describing.phrasebook.table()

    @property
    def style(self) -> Style:
        return self._describing.style

    def describe(self, triples: TripleList | Any, *, fast: bool = False) -> Description:
        """A text that states these (head, relation, tail) triples. `fast` skips the checking.

        A file, a DataFrame or a Graph gets a paragraph for each of its subjects or lists.
        """
        if is_whole_kb(triples):
            said = list(self.describe_all(triples, fast=fast))
            statuses = tuple(status for one in said for status in one.statuses)
            return Description(
                "\n\n".join(one.text for one in said), tuple(t for one in said for t in one.triples), statuses
            )
        return next(self.describe_all([triples], fast=fast))

    def extract(
        self,
        text: str,
        *,
        fast: bool = False,
        min_confidence: float | None = None,
        relations: Collection[str] | None = None,
    ) -> Extraction:
        """The triples that a text of any length states, of all relations or of some."""
        return next(self.extract_all([text], fast=fast, min_confidence=min_confidence, relations=relations))

    def check(self, text: str, triples: TripleList) -> Check:
        """Whether anyone's text states each of these triples, and what else it says."""
        return next(self.check_all([(text, triples)]))

    def describe_all(self, lists: Iterable[TripleList] | Any, *, fast: bool = False) -> Iterator[Description]:
        """One description a list, in order. The lists are taken `batch_size` at a time."""
        entries = self._entries_of(lists) if is_whole_kb(lists) else map(given_entry, lists)
        for batch in batched(entries, self.batch_size):
            yield from self._describing.describe(batch, fast)

    def check_all(self, pairs: Iterable[tuple[str, TripleList]]) -> Iterator[Check]:
        """One check for each text with its triples, in order."""
        for batch in batched(map(given_pair, pairs), self.batch_size):
            yield from self._describing.check(batch)

    def extract_all(
        self,
        texts: Iterable[str],
        *,
        fast: bool = False,
        min_confidence: float | None = None,
        relations: Collection[str] | None = None,
    ) -> Iterator[Extraction]:
        """One extraction a text, in order. `fast` skips the checking of a seq2seq extractor's output."""
        if isinstance(texts, str):
            raise UserError("extract_all takes many texts; for one, call extract")
        find = self._extracting.finder(min_confidence, relations, fast)
        yield from self._extracting.extractions(map(given_text, texts), find, self.batch_size)

    def grow(
        self,
        documents: Any,
        *,
        kb: Any = None,
        relations: Collection[str] | None = None,
        min_confidence: float | None = None,
        decisions: Paths | None = None,
        options: ReadOptions | None = None,
        journal: Journal | None = None,
    ) -> Growth:
        """The facts that the KB lacks. Documents are paths, strings, strings by name, or a DataFrame."""
        model = self if kb is None else self.with_kb(kb, options)
        decided = read_decisions(*_paths(decisions)) if decisions else None
        read = Documents(_inputs(documents), options or self._reading)
        found = model._grower.sightings(read, model._extracting.finder(min_confidence, relations), journal)
        growth = model._grower.growth(found, decided)
        if read.unreadable and not read.read:
            raise UserError(f"no document could be read ({read.unreadable[0]})")
        return replace(growth, unreadable=tuple(read.unreadable))

    def sightings(
        self,
        documents: Any,
        *,
        shard: tuple[int, int] = (0, 1),
        relations: Collection[str] | None = None,
        min_confidence: float | None = None,
    ) -> list[Sighting]:
        """The first half of `grow`. The `shard` (n, count) is the nth file and every `count`th after it."""
        read = Documents(_inputs(documents), self._reading, shard)
        return list(self._grower.sightings(read, self._extracting.finder(min_confidence, relations)))

    def merge(self, sightings: Iterable[Sighting]) -> Growth:
        """The second half, for the sightings of all shards in any order."""
        return self._grower.growth(sightings)

    @cached_property
    def _grower(self) -> Grower:
        return Grower(self.names, self._extracting.trained_on, self._extracting.language)

    def _entries_of(self, kb: Any) -> Iterator[Entry]:
        with TemporaryDirectory() as scratch:
            read = read_lists_and_graph(
                kb_files(kb, Path(scratch)), self._reading, "triples", blank_nodes=True
            )
            yield from Chooser(self.names, self.style).choose(read)


def _paths(given: Paths | None) -> tuple[Path, ...]:
    return tuple(map(Path, [given] if isinstance(given, str | Path) else given or ()))


def _inputs(documents: Any) -> Iterable[Path | Text]:
    return as_paths(documents) or starmap(Text, named_texts(documents))


def _unpickled(kind: type[EGD], stored: bytes, options: dict[str, Any], trained_on: Names) -> EGD:
    checkpoint = Checkpoint.apart(lambda: torch.load(io.BytesIO(stored), "cpu", weights_only=True))
    model = kind(checkpoint, **options)
    model._extracting.trained_on = trained_on
    return model
