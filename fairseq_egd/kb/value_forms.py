"""Putting a date or an amount of a text in the form that the KB uses for a relation."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.triples import clean_relation
from fairseq_egd.text.dates import ISO, date_in, date_patterns, write_date
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.numbers import Number, find_numbers, is_below_zero, plain
from fairseq_egd.text.units import Unit, unit_at, units_in
from fairseq_egd.text.values import Amount, as_amount
from fairseq_egd.text.words import words_of

USED = 0.2  # the share of a relation's values from which a form is one that the KB uses
UNIT_REACH = 60  # characters after a number that may spell its unit


class ValueForms:
    def __init__(self, kb: KBIndex, language: str, decimal_comma: bool) -> None:
        self.kb, self.language, self.decimal_comma = kb, language, decimal_comma
        self._date_patterns = cache(self._count_date_patterns)
        self._units_named = cache(self._units_in_name)

    def date(self, written: str, relation: str, text: str) -> str | None:
        """None if the words are not a day. `text` may show the order of its days and months."""
        if not (day := date_in(text, written, self.language)):
            return None
        patterns, typical = self._date_patterns(relation), self.kb.usage(relation).typical
        if not patterns:
            years = sum(bool(re.fullmatch(r"\d{4}", tail)) for tail in typical)
            return str(day.year) if years > len(typical) / 2 else write_date(day, ISO, self.language)
        (commonest, most), *_ = patterns.most_common(1)
        worded = any(map(str.isalpha, written))  # figures alone may be in the other order
        if worded and any(patterns[one] >= USED * most for one in date_patterns(written, self.language)):
            return written
        return write_date(day, commonest, self.language)

    def amount(self, span: Span, relation: str, text: str) -> tuple[str, str, Span] | None:
        """The relation, the value and its whole span; None unless a number is what the relation takes."""
        usage = self.kb.usage(relation)
        if len(usage.amounts) <= len(usage.typical) / 2 or not (number := self._number(span, text)):
            return None
        unit = unit_at(text, number.end, self.language)
        if span[1] > (unit or number).end + 1 and self._number((number.end, span[1]), text):
            return None  # a range or a code
        if is_below_zero(text, (unit or number).end) and not re.search(r"below|depth", relation):
            number = number._replace(value=-abs(number.value))
        relation = self._with_unit(relation, unit)
        amounts = self.kb.usage(relation).amounts or usage.amounts
        spelled = self._unit(number, unit, relation, text)
        alike = [one for one in amounts if one.unit == spelled] or amounts
        digits = _digits(number, text, alike)
        if spelled:
            digits += (
                f" ({spelled})" if any(one.bracketed or not one.unit for one in alike) else f" {spelled}"
            )
        return relation, digits, number[:2]

    def spellings(self, value: str, heads: Iterable[str], relation: str) -> list[str]:
        """How the KB may have this very value for these heads: `25 m` as `25.0 (metres)`, or as `25.0`."""
        if not (amount := as_amount(value)):
            return [value]

        def is_same(known: Amount | None) -> bool:
            if not known or words_of(known.number) != words_of(amount.number):
                return False
            own = self._unit_key(known.unit) if known.unit else self._units_named(relation)[1]
            return not (amount.unit and own) or self._unit_key(amount.unit) == own

        tails = (tail for head in heads for tail in self.kb.tails_of(head, relation))
        return [tail for tail in tails if is_same(as_amount(tail))]

    def _unit_key(self, spelled: str) -> tuple[str, ...]:
        unit = unit_at(clean_relation(spelled), 0, self.language)
        return unit.key if unit else (spelled,)

    def _number(self, span: Span, text: str) -> Number | None:
        numbers = find_numbers(text, self.language, self.decimal_comma)
        return next((number for number in numbers if overlap(number, span)), None)

    def _with_unit(self, relation: str, unit: Unit | None) -> str:
        """`elevation (in feet)` for `elevation (in metres)`, if that is what the text measures in."""
        rest, own = self._units_named(relation)
        if unit and own and own != unit.key:
            return next(
                (other for other in self.kb.usages if self._units_named(other) == (rest, unit.key)), relation
            )
        return relation

    def _units_in_name(self, relation: str) -> tuple[str, tuple[str, ...]]:
        """The name without its last word or bracket, and the unit there, if that is one."""
        for unit in units_in(relation, self.language):
            if (
                unit.start
                and not relation[unit.end :].strip(")")
                and unit.key[0] not in ("year", "month", "day")
            ):
                return relation[: unit.start], unit.key
        return relation, ()

    def _unit(self, number: Number, unit: Unit | None, relation: str, text: str) -> str | None:
        """The text's unit, spelled as the KB has it. If it gives none, the only one that could be meant."""
        amounts = self.kb.usage(relation).amounts
        units = dict.fromkeys(one.unit for one in amounts)
        if unit:
            named = self._units_named(relation)[1]
            if named == unit.key or not (named or any(units)):
                return None
            known = [*units, *(one.unit for usage in self.kb.usages.values() for one in usage.amounts)]
            for spelled in filter(None, dict.fromkeys(known)):
                if self._unit_key(spelled) == unit.key:
                    return spelled
            return text[unit.start : unit.end]
        following = clean_relation(text[number.end : number.end + UNIT_REACH]).lstrip("(")
        if written := [
            one for one in units if one and following.startswith(clean_relation(one).removesuffix("s"))
        ]:
            return written[0]  # such as a currency, which is no unit of measurement
        sizes = [len(one.number.partition(".")[0].replace(",", "")) for one in amounts]
        plausible = min(sizes) - 1 <= len(str(int(number.value))) <= max(sizes) + 1
        return next(iter(units)) if len(units) == 1 and plausible else None

    def _count_date_patterns(self, relation: str) -> Counter[str]:
        typical = self.kb.usage(relation).typical
        return Counter(pattern for tail in typical for pattern in sorted(date_patterns(tail, self.language)))


def _digits(number: Number, text: str, alike: list[Amount]) -> str:
    """With the decimal point and the commas that these amounts have."""
    digits = plain(number.value)
    whole = [one.number for one in alike if re.fullmatch(r"-?\d+(\.0)?", one.number)]
    pointed = sum("." in one for one in whole)
    if "." not in digits and pointed and (2 * pointed >= len(whole) or text.endswith(".0", 0, number.end)):
        return f"{digits}.0"
    long = ["," in one.number for one in alike if re.match(r"-?\d(,?\d){3}", one.number)]
    grouped = sum(long) / max(1, len(long))
    if grouped > 1 - USED or grouped >= USED and "," in text[number.start : number.end]:
        return f"{number.value.normalize():,f}"
    return digits
