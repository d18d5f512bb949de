"""Running a model over entries in both directions."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from tqdm import tqdm

from fairseq_egd.evaluation.system import Answer
from fairseq_egd.kb.triples import Entry, Triples, clean_text


def answer_all(model: Any, entries: Iterable[Entry], fast: bool = False) -> list[Answer]:
    """Ask an `EGD` about entries as files spell them. One that lacks triples or texts makes a round trip."""

    def readable(triples: Triples, entry: Entry) -> Triples:
        return tuple(model.names.readable(triple, entry.labels) for triple in triples)

    def describe(lists: Sequence[Triples]) -> list[str]:
        said = _progress(model.describe_all(lists, fast=fast), len(lists), "describing")
        return [description.text for description in said]

    def extract(texts: Sequence[str]) -> list[Triples]:
        return [
            found.triples
            for found in _progress(model.extract_all(texts, fast=fast), len(texts), "extracting")
        ]

    entries = list(entries)
    asked = [
        Entry(readable(entry.triples, entry), tuple(filter(None, map(clean_text, entry.texts))), entry.id)
        for entry in entries
    ]
    described = iter(describe([entry.triples for entry in asked if entry.triples]))
    answers = [Answer(entry, next(described) if entry.triples else "") for entry in asked]

    sources = [entry.texts or (description,) * bool(entry.triples) for entry, description, *_ in answers]
    extracted = iter(extract([text for texts in sources for text in texts]))
    # An entry may have its own label for an entity, and both sides must go by that.
    answers = [
        answer._replace(extractions=tuple(readable(found, entry) for found in islice(extracted, len(texts))))
        for answer, texts, entry in zip(answers, sources, entries, strict=True)
    ]

    unpaired = [() if answer.entry.triples else answer.extractions for answer in answers]
    retold = iter(describe([triples for lists in unpaired for triples in lists if triples]))
    return [
        answer._replace(retold=tuple(next(retold) if triples else "" for triples in lists))
        for answer, lists in zip(answers, unpaired, strict=True)
    ]


def _progress(outputs: Iterable[Any], total: int, doing: str) -> Iterable[Any]:
    return tqdm(outputs, doing, total, leave=False, disable=None) if total else ()
