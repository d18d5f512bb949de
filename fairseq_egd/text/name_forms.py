"""The ways a name may be written that follow from its shape alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fairseq_egd.text.words import Words, is_number, words_of

Months = Mapping[int, Sequence[str]]

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:T00:00(?::00)?Z?)?")
_AMOUNT = re.compile(r"-?\d[\d.,]*(?:[eE][-+]?\d+)?(?: \(.*\)| [^\W\dA-Z]{1,3})?")
_BRACKETED = re.compile(r"\s*\([^()\d]*\)|\s+\([^()]*\)$")


class Form(NamedTuple):
    words: Words
    score: float  # 1 for the whole name, less for a shortened one
    qualifier: Words = ()  # what followed the comma, when that was left out
    indivisible: bool = False  # part of a date or number is another one


def forms_of(name: str, months: Months, decimal_comma: bool = False) -> list[Form]:
    """The forms of a name, fullest first."""
    forms = [Form(words_of(name), 1.0)]
    if date := _DATE.fullmatch(name):
        forms = list(_date_forms(int(date[1]), int(date[2]), int(date[3]), months))
    elif _AMOUNT.fullmatch(name):
        forms += _amount_forms(forms[0].words[0], decimal_comma)
    else:
        bare = _BRACKETED.sub("", name) if "(" in name else name
        if bare != name:
            forms.append(Form(words_of(bare), 0.95))
        first, _, rest = bare.partition(", ")
        # A lower-case rest is more of a list (`rice, eggs`), and a number is never optional.
        if rest and not rest[0].islower() and not any(map(str.isdecimal, rest)):
            forms.append(Form(words_of(first), 0.8, words_of(rest)))
    distinct: dict[Words, Form] = {}
    for form in forms:
        if form.words:
            distinct.setdefault(form.words, form)
    return list(distinct.values())


def _date_forms(year: int, month: int, day: int, months: Months) -> Iterator[Form]:
    y, d = str(year), str(day)
    m = str(month)
    yield Form((y, m, d), 1.0, indivisible=True)
    for word in months.get(month, ()):
        yield from (Form(order, 1.0, indivisible=True) for order in ((d, word, y), (word, d, y)))
    yield from (Form(order, 0.9, indivisible=True) for order in ((d, m, y), (m, d, y)))


def _amount_forms(number: str, decimal_comma: bool) -> Iterator[Form]:
    yield Form((number,), 1.0)
    parts = re.fullmatch(r"(-?\d{1,30})(\.\d+)?", number)
    if parts:
        grouped = f"{int(parts[1]):,}{parts[2] or ''}" if parts[1] != "-0" else number
        yield Form(words_of(grouped.replace(",", " ")), 0.95, indivisible=True)
        if decimal_comma:
            yield Form(words_of(grouped.translate(str.maketrans(",.", ".,"))), 0.95)


def uses_decimal_comma(texts: Iterable[str]) -> bool:
    marks = Counter(mark for text in texts for mark in re.findall(r"\d([.,])\d\d?(?![.,]?\d)", text))
    return marks[","] > marks["."]


def learn_months(names: Iterable[str], texts: Iterable[Words]) -> dict[int, list[str]]:
    """English month names, and every word that stands for one month beside the day and year of KB dates."""
    months = {number: [word, word[:3]] for number, word in enumerate(_ENGLISH_MONTHS.split(), 1)}
    months[9].append("sept")
    known: dict[tuple[str, str], set[int]] = defaultdict(set)
    for date in filter(None, map(_DATE.fullmatch, names)):
        known[str(int(date[1])), str(int(date[3]))].add(int(date[2]))
    years = {year for year, _ in known}
    seen: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for words in texts:
        for end in (at for at, word in enumerate(words) if word in years):
            before = words[max(0, end - 4) : end]
            for at, day in enumerate(before):
                if (words[end], day) in known:
                    # The month stands between day and year, or else just before the day.
                    for word in before[at + 1 :] or before[at - 1 : at]:
                        seen[word].add((words[end], day))
    english = {word for words in months.values() for word in words}
    for word, dates in sorted(seen.items()):
        (month, votes), *others = Counter(month for date in dates for month in known[date]).most_common(2)
        agreed = votes >= 0.8 * len(dates) and not (others and others[0][1] == votes)
        if agreed and month in months and word not in english and not is_number(word) and len(word) > 2:
            months[month].append(word)
    return {month: list(dict.fromkeys(words)) for month, words in months.items()}
