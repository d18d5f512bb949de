"""The dates, numbers and names that a text holds."""

import datetime
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairseq_egd.extract.seq2seq.passage import Passage, similarity
from fairseq_egd.kb.index import Kind
from fairseq_egd.kb.triples import clean_text
from fairseq_egd.text.mentions import overlap
from fairseq_egd.text.words import is_number, words_of

NEAR_MISS = 0.6  # the similarity from which a span is taken for a garbled or shortened name
WITHIN_NAME = re.compile(r"\s*[-–'’&/]?\s*")
_AFTER_INITIAL = re.compile(r"\.\s*")


class Value(NamedTuple):
    start: int
    end: int
    kind: Kind
    name: str  # a date in ISO form, a plain number, or words as written


def dates_and_numbers(passage: Passage) -> list[Value]:
    dates = list(_dates(passage))
    numbers = [
        Value(*span, "number", word)
        for word, span in zip(passage.words, passage.spans, strict=True)
        if is_number(word) and not any(overlap(span, date) for date in dates)
    ]
    return dates + numbers


def _dates(passage: Passage) -> Iterator[Value]:
    months = {word: str(month) for month, words in passage.lexicon.months.items() for word in words}
    # Short words between the parts are passed over: `the 3rd of May`, `3 de mayo de 1983`.
    kept = [at for at, word in enumerate(passage.words) if is_number(word) or word in months or len(word) > 3]
    end = 0
    for places in zip(kept, kept[1:], kept[2:], strict=False):
        a, b, c = (passage.words[at] for at in places)
        start = passage.spans[places[0]][0]
        if (
            start < end
            or places[2] - places[0] > 4
            or not all(is_number(w) or w in months for w in (a, b, c))
        ):
            continue
        written = passage.text[start : passage.spans[places[2]][1]]
        if a in months or b in months or re.fullmatch(r"\d+([-/.])\d+\1\d+", written):
            for year, month, day in ((a, b, c), (c, b, a), (c, a, b)):
                if date := _iso(year, months.get(month, month), day):
                    end = start + len(written)
                    yield Value(start, end, "date", date)
                    break


def _iso(year: str, month: str, day: str) -> str | None:
    try:
        return datetime.date(int(year), int(month), int(day)).isoformat() if len(year) == 4 else None
    except (ValueError, OverflowError):
        return None


def name_runs(passage: Passage) -> list[Value]:
    """Runs of capitalised words."""
    runs: list[tuple[int, int]] = []
    for at in filter(passage.looks_like_name, range(len(passage.words))):
        start, end = passage.spans[at]
        if runs and runs[-1][1] == passage.spans[at - 1][1]:
            gap = passage.text[runs[-1][1] : start]
            if (
                WITHIN_NAME.fullmatch(gap)
                or len(passage.words[at - 1]) == 1
                and _AFTER_INITIAL.fullmatch(gap)
            ):
                start = runs.pop()[0]
        runs.append((start, end))
    return [Value(start, end, "name", clean_text(passage.text[start:end])) for start, end in runs]


def nearest_span(name: str, passage: Passage, taken: Sequence[tuple]) -> Value | None:
    """The free words that are most like a name, if any come near it."""
    own, ordinary = words_of(name), passage.knowledge.ordinary_words
    free = [not any(overlap(span, other) for other in taken) for span in passage.spans]
    ends = [
        at
        for at, word in enumerate(passage.words)
        if free[at]
        and (
            passage.looks_like_name(at)
            or word not in ordinary
            or word in own
            and passage.lexicon.content(word)
        )
    ]
    spans = [
        (passage.spans[first][0], passage.spans[last][1])
        for first in ends
        for last in ends
        if first <= last <= first + len(own) + 1 and all(free[first:last])
    ]
    closeness, start, end = max(
        (
            (similarity(name, passage.text[start:end]), start, end)
            for start, end in spans
            if 0.4 < (end - start) / len(name) < 2.5  # any other length is too unlike
        ),
        default=(0, 0, 0),
    )
    return Value(start, end, "name", clean_text(passage.text[start:end])) if closeness >= NEAR_MISS else None
