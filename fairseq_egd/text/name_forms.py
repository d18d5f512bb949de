"""The ways a name may be written that follow from its shape alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fairseq_egd.text.values import DATE, as_amount
from fairseq_egd.text.words import Words, is_number, words_of

Months = Mapping[int, Sequence[str]]

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_MIDNIGHT = re.compile(r"T00:00(?::00)?Z?$")
_BRACKETED = re.compile(r"\s*\([^()\d]*\)|\s+\([^()]*\)$")
# The scores of the forms that are less than the whole name.
RESPELLED, IN_FIGURES, BEFORE_COMMA = 0.95, 0.9, 0.8  # a bracket less or other marks; `3/4/1950`; `Albany`
MONTH_REACH = 4  # words before a year in which its day and month stand
AGREEMENT = 0.8  # of the dates beside a word must have one month, for it to be that month's name


class Form(NamedTuple):
    words: Words
    score: float  # 1 for the whole name, less for a shortened one
    qualifier: Words = ()  # what followed the comma, when that was left out
    indivisible: bool = False  # part of a date or number is another one


def forms_of(name: str, months: Months, decimal_comma: bool = False) -> list[Form]:
    """The forms of a name, fullest first."""
    forms = [Form(words_of(name), 1.0)]
    if date := _as_date(name):
        forms = list(_date_forms(int(date[1]), int(date[2]), int(date[3]), months))
    elif as_amount(name):
        forms += _amount_forms(forms[0].words[0], decimal_comma)
    else:
        bare = _BRACKETED.sub("", name) if "(" in name else name
        if bare != name:
            forms.append(Form(words_of(bare), RESPELLED))
        first, _, rest = bare.partition(", ")
        # A lower-case rest is more of a list (`rice, eggs`), and a number is never optional.
        if rest and not rest[0].islower() and not any(map(str.isdecimal, rest)):
            forms.append(Form(words_of(first), BEFORE_COMMA, words_of(rest)))
    distinct: dict[Words, Form] = {}
    for form in forms:
        if form.words:
            distinct.setdefault(form.words, form)
    return list(distinct.values())


def _as_date(name: str) -> re.Match[str] | None:
    return DATE.fullmatch(_MIDNIGHT.sub("", name))


def _date_forms(year: int, month: int, day: int, months: Months) -> Iterator[Form]:
    y, d = str(year), str(day)
    m = str(month)
    yield Form((y, m, d), 1.0, indivisible=True)
    for word in months.get(month, ()):
        yield from (Form(order, 1.0, indivisible=True) for order in ((d, word, y), (word, d, y)))
    yield from (Form(order, IN_FIGURES, indivisible=True) for order in ((d, m, y), (m, d, y)))


def _amount_forms(number: str, decimal_comma: bool) -> Iterator[Form]:
    yield Form((number,), 1.0)
    parts = re.fullmatch(r"(-?\d{1,30})(\.\d+)?", number)
    if parts:
        grouped = f"{int(parts[1]):,}{parts[2] or ''}" if parts[1] != "-0" else number
        yield Form(words_of(grouped.replace(",", " ")), RESPELLED, indivisible=True)
        if decimal_comma:
            yield Form(words_of(grouped.translate(str.maketrans(",.", ".,"))), RESPELLED)


def uses_decimal_comma(texts: Iterable[str]) -> bool:
    marks = Counter(mark for text in texts for mark in re.findall(r"\d([.,])\d\d?(?![.,]?\d)", text))
    return marks[","] > marks["."]


def learn_months(names: Iterable[str], texts: Iterable[Words]) -> dict[int, list[str]]:
    """English month names, and every word that stands for one month beside the day and year of KB dates."""
    months = {number: [word, word[:3]] for number, word in enumerate(_ENGLISH_MONTHS.split(), 1)}
    months[9].append("sept")
    known: dict[tuple[str, str], set[int]] = defaultdict(set)
    for date in filter(None, map(_as_date, names)):
        known[str(int(date[1])), str(int(date[3]))].add(int(date[2]))
    years = {year for year, _ in known}
    seen: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for words in texts:
        for end in (at for at, word in enumerate(words) if word in years):
            before = words[max(0, end - MONTH_REACH) : end]
            for at, day in enumerate(before):
                if (words[end], day) in known:
                    # The month stands between day and year, or else just before the day.
                    for word in before[at + 1 :] or before[at - 1 : at]:
                        seen[word].add((words[end], day))
    english = {word for words in months.values() for word in words}
    for word, dates in sorted(seen.items()):
        (month, votes), *others = Counter(month for date in dates for month in known[date]).most_common(2)
        agreed = votes >= AGREEMENT * len(dates) and not (others and others[0][1] == votes)
        if agreed and month in months and word not in english and not is_number(word) and len(word) > 2:
            months[month].append(word)
    return {month: list(dict.fromkeys(words)) for month, words in months.items()}
