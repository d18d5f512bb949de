"""Reading documents for sightings: each time that one states a fact which the KB lacks."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fairseq_egd.extract.results import Extract, Fact
from fairseq_egd.grow.documents import Document
from fairseq_egd.kb.triples import Triple
from fairseq_egd.text.mentions import Span
from fairseq_egd.text.sentences import join_sentences, space_after

GAP = " … "  # stands for the sentences between those of a fact's two ends
CONTEXT = 600  # characters kept on each side of a mention, in a sentence without end such as a table
FIRST_BATCH, LARGEST_BATCH = 5_000, 100_000  # characters; small at first, so that progress shows early


class Evidence(NamedTuple):
    file: str
    page: int | None
    line: int | None
    text: str  # the sentence that completes the fact, after that of the other end
    head_span: Span | None
    tail_span: Span | None
    confidence: float


class Sighting(NamedTuple):
    triple: Triple  # readable
    evidence: Evidence


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, held, size = [], 0, FIRST_BATCH
    for document in documents:
        batch.append(document)
        held += 1 + sum(len(sentence.text) for sentence in document.sentences)
        if held >= size:
            yield batch
            batch, held, size = [], 0, min(2 * size, LARGEST_BATCH)
    yield from [batch] * bool(batch)


def sightings_in(documents: Sequence[Document], extract: Extract) -> list[list[Sighting]]:
    joined = [join_sentences([sentence.text for sentence in one.sentences]) for one in documents]
    found = extract([text for text, _ in joined])
    return [
        [Sighting(fact.triple, _evidence(fact, document, starts)) for fact in facts]
        for document, (_, starts), facts in zip(documents, joined, found, strict=True)
    ]


def _evidence(fact: Fact, document: Document, starts: Sequence[int]) -> Evidence:
    ends = [span for span in (fact.head_span, fact.tail_span) if span]
    text, moved, done, last = "", dict[Span | None, Span](), 0, None
    for span in sorted(ends):
        for at in range(bisect_right(starts, span[0]) - 1, bisect_right(starts, span[1] - 1)):
            sentence, begins = document.sentences[at].text, starts[at]
            first, stop = max(begins, span[0] - CONTEXT, done), min(begins + len(sentence), span[1] + CONTEXT)
            if last is not None and first > done:
                text += space_after(text) if at == last + 1 and first == begins else GAP
            if span[0] >= begins:
                opening = len(text) + span[0] - first
            text += sentence[first - begins : stop - begins]
            done, last = max(done, stop), at
        moved[span] = opening, len(text) - max(0, done - span[1])
    _, page, line = document.sentences[last or 0]
    spans = moved.get(fact.head_span), moved.get(fact.tail_span)
    return Evidence(document.file, page, line, text, *spans, round(fact.confidence, 3))
