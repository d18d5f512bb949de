"""Labels for the reader: where a text mentions the KB's entities, and which of their facts it states."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Pair, Triples, names_of
from fairseq_egd.pairing.english_frames import AUXILIARIES
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.dates import read_date
from fairseq_egd.text.mentions import Span, acronyms, loose_mention, overlap, without_qualifier
from fairseq_egd.text.name_finder import CONTENT
from fairseq_egd.text.numbers import find_numbers
from fairseq_egd.text.values import as_amount, value_of
from fairseq_egd.text.words import is_number, name_words, spans_of, words_of

# Where grounding accounts for this much of a text, it is believed about what the text leaves out too, and
# about names that are there only in part. A document says far more than grounding can choose.
WELL_EXPLAINED = 0.6
ROUNDING = Decimal("0.01")  # the share by which a text's number may differ from the KB's
_COPULA = re.compile(rf" (?:{'|'.join(AUXILIARIES)}) (?:an? |the )?")
UNCHOSEN = 0.99  # the score of a whole name that grounding did not choose: it loses only a tie
LAST_YEAR = 9999  # a whole number up to it may be a year, which is never rounded


class Labeller:
    def __init__(self, kb: KBIndex, lexicon: Lexicon, language: str) -> None:
        self.kb, self.lexicon, self.language = kb, lexicon, language

    def label_corpus(self, grounded: Sequence[Pair]) -> list[Labelled]:
        """Add to grounding's facts the KB's others between the same mentions, unless it ruled them out."""
        chosen = {triple for pair in grounded for triple in pair.triples}
        labelled = []
        for triples, text, explained in grounded:
            trusted = explained >= WELL_EXPLAINED
            mentions = self.mentions(text, triples, loosely=trusted)
            others = [t for t in self.kb.facts_among(one.entity for one in mentions) if t not in triples]
            if not trusted:
                triples = self._anchored(triples, mentions)
            # A fact that no text was grounded in has only texts like this one to state it.
            facts = [triple for triple in others if not trusted or triple not in chosen]
            labelled.append(Labelled(text, mentions, (*triples, *facts)))
        return labelled

    def label_pair(self, pair: Pair) -> Labelled:
        """For a text that states exactly these triples."""
        return Labelled(pair.text, self.mentions(pair.text, pair.triples), pair.triples, complete=True)

    def mentions(self, text: str, stated: Triples, loosely: bool = True) -> tuple[Mention, ...]:
        """Those of the stated triples' names, in any form, and of every other KB name that is there whole."""
        wanted = names_of(stated)
        sheet = _Sheet(text)
        whole = list(self._whole_names(sheet, wanted))
        related = self.kb.facts_among([*wanted, *(one.entity for one in whole)])
        linked = {*wanted, *(name for head, _, tail in related for name in (head, tail))}
        found = [(one, 1.0 if one.entity in wanted else UNCHOSEN) for one in whole if one.entity in linked]
        for name in wanted:
            found += [
                (_unpadded(Mention(*at[:2], name), text), at.score)
                for at in self.lexicon.find_all(name, text)
            ]
        # Of those on the same words, a name that the text has nowhere else goes first.
        places = Counter(entity for _, _, entity in {mention for mention, _ in found})
        found.sort(key=lambda one: (one[0].start - one[0].end, -one[1], places[one[0].entity]))
        for mention, _ in found:
            # In `Ithaca, New York` the state may be an entity of its own, with no other mention.
            inner = {
                other.entity for other, _ in found if places[other.entity] == 1 and overlap(other, mention)
            }
            after = text[mention.start : mention.end].partition(", ")[2]
            parted = after and any(
                name in wanted and name.startswith(after) for name in inner - {mention.entity}
            )
            sheet.mark(mention._replace(end=mention.end - len(after) - 2) if parted else mention)
        for name in wanted:
            if name not in sheet.entities and (span := self._other_form(name, sheet, loosely)):
                sheet.mark(Mention(*span, name))
        for mention in sorted(whole, key=lambda one: one.start - one.end):
            if sheet.stands_out(mention):
                sheet.mark(mention)
        self._mark_short_forms(sheet)
        return tuple(sorted(map(self.without_unit, sheet.mentions, [text] * len(sheet.mentions))))

    def _anchored(self, triples: Triples, mentions: Sequence[Mention]) -> Triples:
        named, flags = {mention.entity for mention in mentions}, self.lexicon.flags
        return tuple(t for t in triples if t.head in named and (t.tail in named or t.relation in flags))

    def _whole_names(self, sheet: "_Sheet", wanted: Collection[str]) -> Iterator[Mention]:
        text = sheet.text
        for first, last, names in self.kb.spot(sheet.words):
            start, end = sheet.spans[first][0], sheet.spans[last][1]
            written = text[start:end]
            name = max(names, key=lambda name: (name in wanted, name == written, written in name))
            if written.islower() and not name.islower() and not text.islower():
                continue  # `us` is not `US`
            if all(sign in name for sign in ",;()" if sign in written):
                opening = start - name.find(written)  # signs may stand around the words, as in `Tarvo Ltd.`
                if written in name and opening >= 0 and text.startswith(name, opening):
                    start, end = opening, opening + len(name)
                yield Mention(start, end, name)

    def _other_form(self, name: str, sheet: "_Sheet", loosely: bool) -> Span | None:
        """A date or a number in another spelling, or a name in part."""
        text = sheet.text
        if day := read_date(name, self.language):
            dates = self.lexicon.find_all(day.isoformat(), text)
            return next((at[:2] for at in dates if sheet.is_free(at)), None)
        if (value := value_of(name)) is not None:
            numbers = filter(sheet.is_free, find_numbers(text, self.language, self.lexicon.decimal_comma))
            slack = ROUNDING * abs(value) if loosely and (value % 1 or value > LAST_YEAR) else 0
            return next((one[:2] for one in numbers if abs(abs(one.value) - abs(value)) <= slack), None)
        if not loosely or any(name in values for values in self.lexicon.flags.values()):
            return None
        short = acronyms(name)
        for word, (start, end) in zip(sheet.words, sheet.spans, strict=True):
            if word in short and text[start:end].isupper() and sheet.is_free((start, end)):
                return start, end
        telling = [word for word in name_words(without_qualifier(name)) if self.lexicon.content(word) > 0]
        run = loose_mention(telling, sheet.words, list(map(sheet.is_free, sheet.spans)))
        return (sheet.spans[run[0]][0], sheet.spans[run[1]][1]) if run else None

    def without_unit(self, mention: Mention, text: str) -> Mention:
        """An amount is marked by its number alone, whether or not the KB spells out a unit."""
        amount = as_amount(mention.entity)
        if amount and amount.unit:
            for start, end, _ in find_numbers(text, self.language, self.lexicon.decimal_comma):
                if start == mention.start and end < mention.end:
                    return mention._replace(end=end)
        return mention

    def _mark_short_forms(self, sheet: "_Sheet") -> None:
        """A surname, a first name or an acronym stands for the last entity before it that has it."""
        owners: dict[str, str] = {}
        full = sorted(sheet.mentions, reverse=True)
        for at, (word, (start, end)) in enumerate(zip(sheet.words, sheet.spans, strict=True)):
            while full and full[-1].end <= start:
                mention = full.pop()
                written = sheet.text[mention.start : mention.end]
                if len(own := name_words(written)) > 1 and not any(map(is_number, own)):
                    owners |= dict.fromkeys((own[0], own[-1]), mention.entity)
                    owners |= dict.fromkeys(map(str.upper, acronyms(written)), mention.entity)
            written = sheet.text[start:end]
            owner = owners.get(word.upper()) if written.isupper() else None
            if written[0].isupper() and len(word) > 2 and self.lexicon.content(word) > CONTENT:
                owner = owner or owners.get(word)
            if owner and not sheet.runs_on(at, at):
                sheet.mark(Mention(start, end, owner))


def _unpadded(mention: Mention, text: str) -> Mention:
    """`Angola is in Indiana` has all the words of `Angola, Indiana`, but only the first is its mention."""
    first, comma, _ = mention.entity.partition(", ")
    written = text[mention.start : mention.end]
    if (verb := _COPULA.search(written)) and verb[0] not in mention.entity:  # `the language is Spanish`
        parts = (
            mention._replace(end=mention.start + verb.start()),
            mention._replace(start=mention.start + verb.end()),
        )
        return parts[written[0].islower()]
    if comma and written.startswith(first) and not written.startswith(f"{first},") and written != first:
        rest = written[len(first) :]
        if rest.startswith(". ") or any(
            word.islower() and word not in mention.entity.split() for word in rest.split()
        ):
            return mention._replace(end=mention.start + len(first))
    return mention


class _Sheet:
    """A text, and the mentions marked in it so far."""

    def __init__(self, text: str) -> None:
        self.text, self.words, self.spans = text, words_of(text), spans_of(text)
        self.mentions: list[Mention] = []
        self.entities: set[str] = set()
        self._taken = bytearray(len(text))

    def is_free(self, span: tuple) -> bool:
        return not self._taken.count(1, span[0], span[1])

    def mark(self, mention: Mention) -> None:
        if self.is_free(mention):
            self._taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            self.mentions.append(mention)
            self.entities.add(mention.entity)

    def stands_out(self, mention: Mention) -> bool:
        """Whether words that match a name are one without a fact to show it, as `no` and `12` are not."""
        inner = [at for at, (start, _) in enumerate(self.spans) if mention.start <= start < mention.end]
        written = self.text[mention.start : mention.end]
        return len(written) > 2 and bool(inner) and not self.runs_on(inner[0], inner[-1])

    def runs_on(self, first: int, last: int) -> bool:
        """Whether a capitalised word beside these makes them part of a longer name. `Mr.` does not."""
        text, spans = self.text, self.spans
        beside = [(first - 1, first - 1)] * (first > 1) + [(last + 1, last)] * (last + 1 < len(spans))
        return any(
            text[spans[other][0]].isupper()
            and self.is_free(spans[other])
            and text[spans[gap][1] : spans[gap + 1][0]] in (" ", "-")
            and (other > last or "." not in text[spans[other - 1][1] : spans[other][0]])
            for other, gap in beside
        )
