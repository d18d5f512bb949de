"""A checkpoint set up to describe and to check, for triples in the KB's spellings."""

import logging
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.content_selection import Chosen
from fairseq_egd.describe.describer import Describer, Request
from fairseq_egd.describe.person_names import PersonNames
from fairseq_egd.describe.phrasebook import VALUE_SIGN, Phrasebook
from fairseq_egd.describe.results import Check, Description
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.writer import Writer
from fairseq_egd.extract.model import ExtractingModel
from fairseq_egd.formats.phrase_files import checked_phrase
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Entry, Triple, Triples, with_bracketed_iris
from fairseq_egd.kb.vocabularies import is_opaque
from fairseq_egd.nn.checkpoint import KB2TXT
from fairseq_egd.nn.hardware import run_apart
from fairseq_egd.pairing.reader_labels import Labeller

log = logging.getLogger(__name__)


class DescribingModel:
    def __init__(self, model: ExtractingModel, phrases: Mapping[str, str], length_penalty: float) -> None:
        self._model, self._warned = model, False
        self._search = replace(model.search, length_penalty=length_penalty)
        self._given = {self._phrase_key(key): checked_phrase(key, phrase) for key, phrase in phrases.items()}

    @cached_property
    def style(self) -> Style:
        return Style.from_json(self._model.checkpoint.style_json, self._model.language)

    @cached_property
    def phrasebook(self) -> Phrasebook:
        checker = self._checker if self._model.checkpoint.networks else None
        return Phrasebook(self.style, self._model.names.index, checker, self._given)

    @cached_property
    def _checker(self) -> Checker:
        model = self._model
        labeller = Labeller(model.names.index, model.lexicon, model.language)
        return Checker(labeller, model.extractor.weigh, self.style)

    @cached_property
    def _describer(self) -> Describer:
        model, stored, writer, checker = self._model, self._model.checkpoint, None, None
        if KB2TXT in stored.transformers:
            translator = model.translator(KB2TXT)
            writer = Writer(translator, stored.subwords, self.style, model.names.index, stored.planned)
            checker = self._checker
        is_person = stored.reader and PersonNames(model.names.index, self.style, self._embed)
        search, size = self._search, model.longest_list
        return Describer(
            writer, checker, self.phrasebook, self.style, search, size, not model.exact, is_person
        )

    def _embed(self, names: Sequence[str]) -> np.ndarray:
        assert (reader := self._model.checkpoint.reader)
        return run_apart(lambda: np.stack([reader.meaning_of(name).cpu().numpy() for name in names]))

    def describe(self, entries: Sequence[Entry], fast: bool) -> Iterator[Description]:
        worded = [one.worded if isinstance(one, Chosen) else self._readable(one) for one in entries]
        told = self._describer.describe(list(map(self._request, entries, worded)), fast)
        for entry, triples, (text, statuses) in zip(entries, worded, told, strict=True):
            yield Description(text, entry.triples, tuple(statuses[triple] for triple in triples))

    def check(self, pairs: Sequence[tuple[str, Entry]]) -> Iterator[Check]:
        worded = [self._readable(entry) for _, entry in pairs]
        texts = [
            Labelled(text, (), tuple(dict.fromkeys(triples)))
            for (text, _), triples in zip(pairs, worded, strict=True)
        ]
        checked = self._checker.check(texts, self._model.extractor.extract_and_weigh)
        restore = self._model.names.restore
        for (text, entry), triples, (one, unread, claims) in zip(pairs, worded, checked, strict=True):
            missing = set(unread) - self.phrasebook.said_in(one, unread)
            yield Check(
                text,
                entry.triples,
                tuple("missing" if triple in missing else "verified" for triple in triples),
                tuple(claim._replace(triple=claim.triple and restore(claim.triple)) for claim in claims),
            )

    def _readable(self, entry: Entry) -> Triples:
        return tuple(self._model.names.readable(triple, entry.labels) for triple in entry.triples)

    def _request(self, entry: Entry, worded: Triples) -> Request:
        if isinstance(entry, Chosen):
            return entry.request
        ends = (
            pair
            for spelled, readable in zip(entry.triples, worded, strict=True)
            for pair in zip(with_bracketed_iris(spelled)[::2], readable[::2], strict=True)
        )
        labelled = ChainMap(dict(entry.labels), self._model.names.labels)
        opaque = frozenset(name for term, name in ends if is_opaque(term) and term not in labelled)
        if opaque and not self._warned:
            self._warned = True
            log.warning(
                f"ids without labels, such as {min(opaque)}, are not put in prose; give rows `labels`"
            )
        return Request(tuple(dict.fromkeys(worded)), opaque, self._model.names.index.is_unlike(worded))

    def _phrase_key(self, given: str) -> str:
        relation, *value = re.split(r"\s*=\s*", given, maxsplit=1) if "://" not in given else [given]
        _, relation, tail = self._model.names.readable(Triple("a", relation or given, "".join(value) or "b"))
        return relation + f"{VALUE_SIGN}{tail.lower()}" * bool(value)
