"""A trained model for use from Python."""

import io
import logging
import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.content_selection import Chooser, Chosen
from fairseq_egd.describe.describer import Describer, Request
from fairseq_egd.describe.phrasebook import VALUE_SIGN, Phrasebook
from fairseq_egd.describe.results import Check, Description
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.writer import Writer
from fairseq_egd.errors import UserError
from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.extract.results import MIN_CONFIDENCE, Extraction, Fact
from fairseq_egd.extract.seq2seq.beams import BeamReader
from fairseq_egd.extract.seq2seq.extractor import Seq2SeqExtractor
from fairseq_egd.extract.seq2seq.plain import extract_plainly
from fairseq_egd.formats.decisions import read_decisions
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.phrase_files import checked_phrase, read_phrases
from fairseq_egd.formats.python_files import as_paths, is_whole_kb, kb_files, named_texts, text_files
from fairseq_egd.formats.python_objects import TripleList, given_entry, given_pair, given_text
from fairseq_egd.formats.reading import read_kb, read_lists_and_graph
from fairseq_egd.grow.documents import Documents, Text
from fairseq_egd.grow.facts import NewFact
from fairseq_egd.grow.grower import Grower
from fairseq_egd.grow.journal import Journal
from fairseq_egd.grow.results import Growth
from fairseq_egd.grow.sightings import Extract, Sighting
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry, Triple, Triples, with_bracketed_iris
from fairseq_egd.kb.vocabularies import is_opaque
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.hardware import device_named
from fairseq_egd.nn.search import MARGIN, MAX_BEAM, Search
from fairseq_egd.nn.translator import Translator
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller

__all__ = ["EGD", "Check", "Description", "Extraction", "Fact", "Growth", "NewFact"]

log = logging.getLogger(__name__)

CPU_BATCH, GPU_BATCH = 1024, 8192  # inputs held at a time
USUAL_TEXT = 200  # characters
CLOSE = 0.5  # the likeness of a relation that is suggested for a mistyped one

Paths = str | Path | Sequence[str | Path]


class EGD:
    """Describes triples, extracts them and checks texts. A mistake in the input raises `UserError`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        *,
        beam: int = 5,
        exact: bool = False,
        device: str | None = None,
        phrases: Mapping[str, str] | str | Path | None = None,
    ) -> None:
        if not 1 <= beam <= MAX_BEAM:
            raise UserError(f"the beam must be from 1 to {MAX_BEAM}, not {beam}")
        if checkpoint.networks and TXT2KB not in checkpoint.networks:
            raise UserError("this checkpoint has no extractor; train one with `egd train --from`")
        self.device = device_named(device)
        self.batch_size = GPU_BATCH if self.device.type == "cuda" else CPU_BATCH
        self._checkpoint, self._exact = checkpoint, exact
        self._search = Search(beam) if exact else Search(beam, margin=MARGIN)
        self._size = max(1, checkpoint.corpus["counts"]["longest_list"])
        self._language = checkpoint.corpus["source"]["language"]
        if isinstance(phrases, str | Path):
            phrases = read_phrases(Path(phrases), ReadOptions.encoding)
        self._given = {self._phrase_key(key): checked_phrase(key, p) for key, p in (phrases or {}).items()}
        self._warned = False
        self._options: dict[str, Any] = {"beam": beam, "exact": exact, "device": device, "phrases": phrases}
        self._reading = ReadOptions(language=self._language)

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> "EGD":
        """Takes `beam`, `exact` (fp32, and no pruning), `device` (default: a GPU, if any) and `phrases`."""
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
        return _unpickled, (type(self), stored.getvalue(), self._options), {"_trained_on": self._trained_on}

    def with_kb(self, kb: Any, options: ReadOptions | None = None) -> "EGD":
        """The same model, which names things and tells new facts by this KB in place of its own."""
        with TemporaryDirectory() as scratch:
            newer = read_kb(kb_files(kb, Path(scratch)), options or self._reading)
        for reason, count in sorted(newer.skipped.items()):
            log.warning(f"Of the KB, skipped {count:,}: {reason}")
        names = Names.from_kb(replace(newer, labels=self.names.labels | newer.labels))
        model = type(self)(replace(self._checkpoint, names_json=names.to_json()), **self._options)
        model._trained_on = self._trained_on
        return model

    @cached_property
    def _trained_on(self) -> Names:
        return self.names

    @cached_property
    def names(self) -> Names:
        """The KB that the model was trained on."""
        return Names.from_json(self._checkpoint.names_json)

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
        return self._phrasebook.table()

    @cached_property
    def style(self) -> Style:
        return Style.from_json(self._checkpoint.style_json, self._language)

    @cached_property
    def _kb(self) -> KBIndex:
        return self.names.index

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_json(self._checkpoint.lexicon_json)

    def _translator(self, direction: str) -> Translator:
        self._checkpoint.transformers[direction].to(self.device)
        return self._checkpoint.translator(direction, self._exact)

    @cached_property
    def _beam_reader(self) -> BeamReader:
        if TXT2KB not in self._checkpoint.transformers:
            raise UserError("this model has only phrases; to extract or check, train one with --text")
        return BeamReader(self._translator(TXT2KB), self._checkpoint.subwords, self._search)

    @cached_property
    def _extractor(self) -> ReaderExtractor | Seq2SeqExtractor:
        if reader := self._checkpoint.reader:
            return ReaderExtractor(
                reader.to(self.device), self._kb, self._lexicon, self._exact, graphs=self._checkpoint.graphs
            )
        beam_reader, counts = self._beam_reader, self._checkpoint.corpus["counts"]
        words = counts["words"] / counts["texts"]
        return Seq2SeqExtractor(beam_reader, self._kb, self._lexicon, self._language, self._size, words)

    @cached_property
    def _checker(self) -> Checker:
        labeller = Labeller(self._kb, self._lexicon, self._language)
        return Checker(labeller, self._extractor.weigh, self.style)

    @cached_property
    def _phrasebook(self) -> Phrasebook:
        checker = self._checker if self._checkpoint.networks else None
        return Phrasebook(self.style, self._kb, checker, self._given)

    @cached_property
    def _describer(self) -> Describer:
        model, writer, checker = self._checkpoint, None, None
        if KB2TXT in model.transformers:
            writer = Writer(self._translator(KB2TXT), model.subwords, self.style, self._kb, model.planned)
            checker = self._checker
        return Describer(
            writer, checker, self._phrasebook, self.style, self._search, self._size, not self._exact
        )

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
        while batch := list(islice(entries, self.batch_size)):
            worded = [one.worded if isinstance(one, Chosen) else self._readable(one) for one in batch]
            told = self._describer.describe(list(map(self._request, batch, worded)), fast)
            for entry, triples, (text, statuses) in zip(batch, worded, told, strict=True):
                yield Description(text, entry.triples, tuple(statuses[triple] for triple in triples))

    def check_all(self, pairs: Iterable[tuple[str, TripleList]]) -> Iterator[Check]:
        """One check for each text with its triples, in order."""
        given = map(given_pair, pairs)
        while batch := list(islice(given, self.batch_size)):
            worded = [self._readable(entry) for _, entry in batch]
            texts = [
                Labelled(text, (), tuple(dict.fromkeys(t)))
                for (text, _), t in zip(batch, worded, strict=True)
            ]
            checked = self._checker.check(
                texts, self._extractor.extract([one.text for one in texts], MIN_CONFIDENCE)
            )
            for (text, entry), triples, (one, unread, claims) in zip(batch, worded, checked, strict=True):
                missing = set(unread) - self._phrasebook.said_in(one, unread)
                spelled = (c._replace(triple=c.triple and self.names.restore(c.triple)) for c in claims)
                yield Check(
                    text,
                    entry.triples,
                    tuple("missing" if t in missing else "verified" for t in triples),
                    tuple(spelled),
                )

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
        find = self._finder(min_confidence, relations, fast)
        for batch in _batches(map(given_text, texts), self.batch_size):
            yield from map(Extraction, batch, map(self._spelled, find(batch)))

    def _finder(self, least: float | None, relations: Collection[str] | None, fast: bool = False) -> Extract:
        """From texts to their readable facts."""
        plainly = fast and not self._checkpoint.reader
        least = (0 if plainly else MIN_CONFIDENCE) if least is None else least
        if not 0 <= least <= 1:
            raise UserError(f"the minimum confidence must be from 0 to 1, not {least}")
        wanted = None if relations is None else self._relations(relations)

        def find(texts: Sequence[str]) -> list[list[Fact]]:
            found = (
                extract_plainly(texts, self._beam_reader, self._language)
                if plainly
                else self._extractor.extract(texts, least)
            )
            return [
                [
                    fact
                    for fact in facts
                    if fact.confidence >= least and (wanted is None or fact.triple.relation in wanted)
                ]
                for facts in found
            ]

        return find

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
        found = model._grower.sightings(read, model._finder(min_confidence, relations), journal)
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
        return list(self._grower.sightings(read, self._finder(min_confidence, relations)))

    def merge(self, sightings: Iterable[Sighting]) -> Growth:
        """The second half, for the sightings of all shards in any order."""
        return self._grower.growth(sightings)

    @cached_property
    def _grower(self) -> Grower:
        return Grower(self.names, self._kb, self._trained_on, self._language)

    def _entries_of(self, kb: Any) -> Iterator[Entry]:
        with TemporaryDirectory() as scratch:
            read = read_lists_and_graph(
                kb_files(kb, Path(scratch)), self._reading, "triples", blank_nodes=True
            )
            yield from Chooser(self.names, self.style).choose(read)

    def _readable(self, entry: Entry) -> Triples:
        return tuple(self.names.readable(triple, entry.labels) for triple in entry.triples)

    def _request(self, entry: Entry, worded: Triples) -> Request:
        if isinstance(entry, Chosen):
            return entry.request
        ends = (
            pair
            for spelled, readable in zip(entry.triples, worded, strict=True)
            for pair in zip(with_bracketed_iris(spelled)[::2], readable[::2], strict=True)
        )
        labelled = ChainMap(dict(entry.labels), self.names.labels)
        opaque = frozenset(name for term, name in ends if is_opaque(term) and term not in labelled)
        if opaque and not self._warned:
            self._warned = True
            log.warning(
                f"ids without labels, such as {min(opaque)}, are not put in prose; give rows `labels`"
            )
        return Request(tuple(dict.fromkeys(worded)), opaque, self._kb.is_unlike(worded))

    def _phrase_key(self, given: str) -> str:
        relation, *value = re.split(r"\s*=\s*", given, maxsplit=1) if "://" not in given else [given]
        _, relation, tail = self.names.readable(Triple("a", relation or given, "".join(value) or "b"))
        return relation + f"{VALUE_SIGN}{tail.lower()}" * bool(value)

    def _relations(self, given: Collection[str]) -> set[str]:
        """The readable names of the KB's relations, from any spelling of them."""
        wanted = set()
        for name in [given] if isinstance(given, str) else given:
            wanted.add(readable := self._trained_on.readable(Triple("a", given_text(name), "b")).relation)
            if readable not in self._trained_on.relations:
                near = get_close_matches(readable, self._trained_on.relations, cutoff=CLOSE)
                advice = f"; did you mean {' or '.join(map(repr, near))}?" * bool(near)
                raise UserError(f"the model's KB has no relation {name!r}{advice}")
        return wanted

    def _spelled(self, facts: list[Fact]) -> tuple[Fact, ...]:
        spelled = self.names.restore_list(fact.triple for fact in facts)
        return tuple(
            fact._replace(
                triple=triple, confidence=round(fact.confidence, 3), known=self._kb.holds(fact.triple)
            )
            for fact, triple in zip(facts, spelled, strict=True)
        )


def _paths(given: Paths | None) -> tuple[Path, ...]:
    return tuple(map(Path, [given] if isinstance(given, str | Path) else given or ()))


def _inputs(documents: Any) -> Iterable[Path | Text]:
    return as_paths(documents) or starmap(Text, named_texts(documents))


def _unpickled(kind: type[EGD], stored: bytes, options: dict[str, Any]) -> EGD:
    return kind(Checkpoint.apart(lambda: torch.load(io.BytesIO(stored), "cpu", weights_only=True)), **options)


def _batches(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    """Of `size` texts, or fewer if they are documents."""
    batch, characters = [], 0
    for text in texts:
        batch.append(text)
        characters += len(text)
        if len(batch) == size or characters > size * USUAL_TEXT:
            yield batch
            batch, characters = [], 0
    yield from [batch] * bool(batch)
