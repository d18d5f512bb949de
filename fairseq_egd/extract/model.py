"""A checkpoint set up to extract: its extractor of either kind, the filters, and the KB's spellings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import torch

from fairseq_egd.errors import UserError
from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.extract.results import MIN_CONFIDENCE, Extract, Extraction, Fact
from fairseq_egd.extract.seq2seq.beams import BeamReader
from fairseq_egd.extract.seq2seq.extractor import Seq2SeqExtractor
from fairseq_egd.extract.seq2seq.plain import extract_plainly
from fairseq_egd.formats.python_objects import given_text
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.checkpoint import TXT2KB, Checkpoint
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.translator import Translator
from fairseq_egd.pairing.grounding import Lexicon

USUAL_TEXT = 200  # characters
CLOSE = 0.5  # the likeness of a relation that is suggested for a mistyped one


@dataclass
class ExtractingModel:
    """Each part is built on first use, so that a command pays only for what it needs."""

    checkpoint: Checkpoint
    device: torch.device
    search: Search
    exact: bool

    @property
    def language(self) -> str:
        return self.checkpoint.corpus["source"]["language"]

    @property
    def longest_list(self) -> int:
        return max(1, self.checkpoint.corpus["counts"]["longest_list"])

    @cached_property
    def names(self) -> Names:
        return Names.from_json(self.checkpoint.names_json)

    @cached_property
    def trained_on(self) -> Names:
        """Set it where the checkpoint was given a newer KB."""
        return self.names

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_json(self.checkpoint.lexicon_json)

    def translator(self, direction: str) -> Translator:
        self.checkpoint.transformers[direction].to(self.device)
        return self.checkpoint.translator(direction, self.exact)

    @cached_property
    def extractor(self) -> ReaderExtractor | Seq2SeqExtractor:
        model, kb = self.checkpoint, self.names.index
        if model.reader:
            reader = model.reader.to(self.device)
            return ReaderExtractor(reader, kb, self.lexicon, self.exact, graphs=model.graphs)
        beam_reader, counts = self._beam_reader, model.corpus["counts"]
        words = counts["words"] / counts["texts"]
        return Seq2SeqExtractor(beam_reader, kb, self.lexicon, self.language, self.longest_list, words)

    @cached_property
    def _beam_reader(self) -> BeamReader:
        if TXT2KB not in self.checkpoint.transformers:
            raise UserError("this model has only phrases; to extract or check, train one with --text")
        return BeamReader(self.translator(TXT2KB), self.checkpoint.subwords, self.search)

    def finder(self, least: float | None, relations: Collection[str] | None, fast: bool = False) -> Extract:
        plainly = fast and not self.checkpoint.reader
        least = (0 if plainly else MIN_CONFIDENCE) if least is None else least
        if not 0 <= least <= 1:
            raise UserError(f"the minimum confidence must be from 0 to 1, not {least}")
        wanted = None if relations is None else self._relations(relations)

        def is_wanted(fact: Fact) -> bool:
            return fact.confidence >= least and (wanted is None or fact.triple.relation in wanted)

        def find(texts: Sequence[str]) -> list[list[Fact]]:
            found = (
                extract_plainly(texts, self._beam_reader, self.language)
                if plainly
                else self.extractor.extract(texts, least)
            )
            return [list(filter(is_wanted, facts)) for facts in found]

        return find

    def extractions(self, texts: Iterable[str], find: Extract, size: int) -> Iterator[Extraction]:
        for batch in _batches(texts, size):
            yield from map(Extraction, batch, map(self._spelled, find(batch)))

    def _relations(self, given: Collection[str]) -> set[str]:
        """The readable names of the KB's relations, from any spelling of them."""
        wanted = set()
        for name in [given] if isinstance(given, str) else given:
            wanted.add(readable := self.trained_on.readable(Triple("a", given_text(name), "b")).relation)
            if readable not in self.trained_on.relations:
                near = get_close_matches(readable, self.trained_on.relations, cutoff=CLOSE)
                advice = f"; did you mean {' or '.join(map(repr, near))}?" * bool(near)
                raise UserError(f"the model's KB has no relation {name!r}{advice}")
        return wanted

    def _spelled(self, facts: list[Fact]) -> tuple[Fact, ...]:
        spelled, holds = self.names.restore_list(fact.triple for fact in facts), self.names.index.holds
        return tuple(
            fact._replace(triple=triple, confidence=round(fact.confidence, 3), known=holds(fact.triple))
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
