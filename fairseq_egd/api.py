"""A trained model for use from Python."""

import logging
import re
import reprlib
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.content_selection import Chosen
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
from fairseq_egd.formats.file_reader import check_length
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.phrase_files import checked_phrase, read_phrases
from fairseq_egd.formats.rows import as_triple
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry, Triple, Triples, with_bracketed_iris
from fairseq_egd.kb.vocabularies import is_opaque
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.nn.hardware import best_device
from fairseq_egd.nn.search import MARGIN, Search
from fairseq_egd.nn.translator import Translator
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller

__all__ = ["EGD", "Check", "Description", "Extraction", "Fact"]

log = logging.getLogger(__name__)

MAX_BEAM = 100
CPU_BATCH, GPU_BATCH = 1024, 8192  # inputs held at a time
USUAL_TEXT = 200  # characters

TripleList = Iterable[Sequence[str | float]] | Entry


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
        self.device = _device(device)
        self.batch_size = GPU_BATCH if self.device.type == "cuda" else CPU_BATCH
        self._checkpoint, self._exact = checkpoint, exact
        self._search = Search(beam) if exact else Search(beam, margin=MARGIN)
        self._size = max(1, checkpoint.corpus["counts"]["longest_list"])
        self._language = checkpoint.corpus["source"]["language"]
        if isinstance(phrases, str | Path):
            phrases = read_phrases(Path(phrases), ReadOptions.encoding)
        self._given = {self._phrase_key(key): checked_phrase(key, p) for key, p in (phrases or {}).items()}
        self._warned = False

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> "EGD":
        """Takes `beam`, `exact` (fp32, and no pruning), `device` (default: a GPU, if any) and `phrases`."""
        return cls(Checkpoint.load(path), **options)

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
        return KBIndex(self.names.triples)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon.from_json(self._checkpoint.lexicon_json)

    def _translator(self, direction: str) -> Translator:
        return Translator(self._checkpoint.transformers[direction].to(self.device), self._exact)

    @cached_property
    def _beam_reader(self) -> BeamReader:
        if TXT2KB not in self._checkpoint.transformers:
            raise UserError("this model has only phrases; to extract or check, train one with --text")
        return BeamReader(self._translator(TXT2KB), self._checkpoint.subwords, self._search)

    @cached_property
    def _extractor(self) -> ReaderExtractor | Seq2SeqExtractor:
        if reader := self._checkpoint.reader:
            return ReaderExtractor(reader.to(self.device), self._kb, self._lexicon, self._exact)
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
        return Describer(writer, checker, self._phrasebook, self.style, self._search, self._size)

    def describe(self, triples: TripleList, *, fast: bool = False) -> Description:
        """A text that states these (head, relation, tail) triples. `fast` skips the checking."""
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

    def describe_all(self, lists: Iterable[TripleList], *, fast: bool = False) -> Iterator[Description]:
        """One description a list, in order. The lists are taken `batch_size` at a time."""
        entries = map(_entry, lists)
        while batch := list(islice(entries, self.batch_size)):
            worded = [one.worded if isinstance(one, Chosen) else self._readable(one) for one in batch]
            told = self._describer.describe(list(map(self._request, batch, worded)), fast)
            for entry, triples, (text, statuses) in zip(batch, worded, told, strict=True):
                yield Description(text, entry.triples, tuple(statuses[triple] for triple in triples))

    def check_all(self, pairs: Iterable[tuple[str, TripleList]]) -> Iterator[Check]:
        """One check for each text with its triples, in order."""
        given = map(_pair, pairs)
        while batch := list(islice(given, self.batch_size)):
            worded = [self._readable(entry) for _, entry in batch]
            texts = [
                Labelled(text, (), tuple(dict.fromkeys(t)))
                for (text, _), t in zip(batch, worded, strict=True)
            ]
            checked = self._checker.check(texts, self._extractor.extract([one.text for one in texts]))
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
        plainly = fast and not self._checkpoint.reader
        if min_confidence is None:
            min_confidence = 0 if plainly else MIN_CONFIDENCE
        if not 0 <= min_confidence <= 1:
            raise UserError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        wanted = None if relations is None else self._relations(relations)
        for batch in _batches(map(_text, texts), self.batch_size):
            found = (
                extract_plainly(batch, self._beam_reader, self._language)
                if plainly
                else self._extractor.extract(batch)
            )
            for text, facts in zip(batch, found, strict=True):
                facts = [fact for fact in facts if wanted is None or fact.triple.relation in wanted]
                yield Extraction(text, self._spelled([f for f in facts if f.confidence >= min_confidence]))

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
            wanted.add(readable := self.names.readable(Triple("a", _text(name), "b")).relation)
            if readable not in self._kb.relations:
                near = get_close_matches(readable, self._kb.relations, 3, 0.5)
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


def _device(name: str | None) -> torch.device:
    if name is None:
        return best_device()
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    usable += ["cuda"] * (len(usable) > 1)
    if str(name) not in usable:
        raise UserError(f"no device {name!r} here; choose from {', '.join(usable)}")
    return torch.device(name)


def _entry(triples: TripleList) -> Entry:
    if isinstance(triples, Entry):
        return triples
    if isinstance(triples, str | Mapping) or not isinstance(triples, Iterable):
        raise UserError(f"expected a list of (head, relation, tail), not {reprlib.repr(triples)}")
    return check_length(Entry(tuple(map(_triple, triples))))


def _pair(given: Any) -> tuple[str, Entry]:
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise UserError(f"expected a text and its triples, not {reprlib.repr(given)}")
    return _text(given[0]), _entry(given[1])


def _triple(given: Any) -> Triple:
    names = (
        [str(name) if isinstance(name, float) else name for name in given]
        if isinstance(given, tuple | list)
        else given
    )
    if not (triple := as_triple(names)):
        advice = "; put a single triple in a list" * isinstance(given, str)
        raise UserError(f"expected (head, relation, tail), none empty, not {reprlib.repr(given)}{advice}")
    return Triple(*map(_text, triple))


def _text(text: Any) -> str:
    if not isinstance(text, str):
        raise UserError(f"expected a text, not {reprlib.repr(text)}")
    try:
        text.encode()
    except UnicodeError:
        raise UserError(f"{ascii(text[:60])} holds half of a surrogate pair") from None
    return text
