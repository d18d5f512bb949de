"""Describing: draft, check, try again in smaller parts, and say by phrases what no draft got right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, filterfalse

from fairseq_egd.describe.aggregation import sentences_for
from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.kind_phrases import phrase_for_kind
from fairseq_egd.describe.name_phrases import NOTHING, neutral_phrase
from fairseq_egd.describe.paragraph import in_sentences, paragraph
from fairseq_egd.describe.phrasebook import Phrasebook
from fairseq_egd.describe.results import Status
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.subjects import IsPerson, Kind, kinds_in
from fairseq_egd.describe.writer import Draft, Writer
from fairseq_egd.kb.grouping import connected_groups
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple, Triples, names_of
from fairseq_egd.kb.vocabularies import IS_A, TOOK_PLACE, WAS_A
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.splitting import halves, list_parts
from fairseq_egd.pairing.pronouns import GENDERS

FINALISTS = 3  # drafts of one list that the extractor may be asked about
LEARNED = 3  # texts that must state a relation for the generator to be trusted with it
HALVED = 4  # triples; phrases join fewer better than drafts of one or two would
STRETCH = 1.25  # a list this much longer than training's longer ones is still drafted whole
FAST_STRETCH = 2  # and so without the check, where speed is what was asked for
DRAFTS_A_BEAM = 2  # a search finishes more drafts than its beam is wide, and words alone refuse many

Told = tuple[str, dict[Triple, Status]]


@dataclass(frozen=True)
class Request:
    triples: Triples  # readable and distinct
    opaque: frozenset[str] = frozenset()  # names that are only ids
    foreign: bool = False  # its subject is unlike those of the texts, whose wording may be false of it
    in_one_piece: bool = False  # for a paragraph: phrases join better than the drafts of its parts would
    short_names: Mapping[str, str] = field(default_factory=dict)  # pronouns or surnames, where a graph tells
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # of its subjects; the describer fills it in


@dataclass
class _Part:
    """Triples to state together. It ends with a text, with smaller parts, or with neither."""

    triples: Triples
    kinds: Mapping[str, Kind]
    retried: bool = False
    divisible: bool = True
    said: Labelled | None = None
    parts: list["_Part"] = field(default_factory=list)

    def texts(self) -> list[Labelled]:
        return [self.said] if self.said else [text for part in self.parts for text in part.texts()]


class Describer:
    def __init__(
        self,
        writer: Writer | None,
        checker: Checker | None,
        phrasebook: Phrasebook,
        style: Style,
        search: Search,
        size: int,
        greedy_first: bool = False,
        is_person: IsPerson | None = None,
    ) -> None:
        """`size` is the length of the longer lists in training."""
        self._greedy_first = greedy_first and search.beam > 1
        self._is_person = is_person
        self._writer, self._checker, self._phrasebook = writer, checker, phrasebook
        self._style, self._search, self._size = style, search, size

    def describe(self, requests: Sequence[Request], fast: bool = False) -> list[Told]:
        """`fast` takes the generator's first draft unchecked, and splits only very long lists."""
        requests = [
            replace(one, kinds=kinds_in(one.triples, self._style, self._is_person)) for one in requests
        ]
        twins = [{} if fast else self._twins(one) for one in requests]
        distinct = [
            replace(one, triples=tuple(t for t in one.triples if t not in same))
            for one, same in zip(requests, twins, strict=True)
        ]
        return [
            (text, {triple: statuses[same.get(triple, triple)] for triple in one.triples})
            for one, same, (text, statuses) in zip(requests, twins, self._told(distinct, fast), strict=True)
        ]

    def _twins(self, request: Request) -> dict[Triple, Triple]:
        """Each triple that texts would state in the very words of another, `in Kelby`, with that other."""
        firsts = dict[tuple[str, str], Triple]()
        drafted = (t for t in request.triples if self._may_draft(t, request, fast=False))
        placing = [t for t in drafted if self._style.gives_place(t) and not request.kinds[t.head].person]
        for triple in sorted(placing, key=lambda t: -self._style.habit(t.relation).texts):
            firsts.setdefault((triple.head, triple.tail), triple)
        return {t: first for t in placing if (first := firsts[t.head, t.tail]) != t}

    def _told(self, requests: Sequence[Request], fast: bool) -> list[Told]:
        wholes = [
            _Part(tuple(t for t in one.triples if self._may_draft(t, one, fast)), one.kinds)
            for one in requests
        ]
        if writer := self._writer:
            for whole, one in zip(wholes, requests, strict=True):
                length = len(whole.triples)
                size = length if length <= (FAST_STRETCH if fast else STRETCH) * self._size else self._size
                parts = list_parts(whole.triples, size, writer.subwords)
                divisible = fast or not one.in_one_piece
                whole.parts = [
                    _Part(part, one.kinds, divisible=divisible)
                    for part in parts
                    if divisible or len(parts) == 1
                ]
            pending = [part for whole in wholes for part in whole.parts]
            if self._greedy_first and not fast:  # most pass, and the beam is kept for the rest
                self._check_drafts(pending, writer, replace(self._search, beam=1))
                pending = [part for part in pending if not part.said]
            while pending:
                pending = self._take_first(pending, writer) if fast else self._attempt(pending, writer)
        drafts = [whole.texts() for whole in wholes]
        stated = [{triple for text in texts for triple in text.facts} for texts in drafts]
        left = [[t for t in one.triples if t not in done] for one, done in zip(requests, stated, strict=True)]
        self._phrasebook.confirm(triple for triples in left for triple in triples)
        return [
            (
                texts[0].text if fast and len(texts) == 1 and not rest else self._paragraph(one, texts, rest),
                dict.fromkeys(one.triples, "unchecked" if fast else "verified")
                | dict.fromkeys(rest, "fallback"),
            )
            for one, texts, rest in zip(requests, drafts, left, strict=True)
        ]

    def _may_draft(self, triple: Triple, request: Request, fast: bool) -> bool:
        if (
            request.foreign
            and not fast
            or self._phrasebook.given(triple)
            or not request.opaque.isdisjoint(triple[::2])
        ):
            return False
        if triple.tail.lower() in NOTHING:
            return False
        if not self._writer or fast and not self._writer.planned:
            return triple.relation not in (IS_A, WAS_A)
        if not self._style.habits:  # a model of format 1 did not count
            return triple.relation in self._writer.kb.usages
        return self._style.habit(triple.relation).texts >= LEARNED

    def _take_first(self, parts: list[_Part], writer: Writer) -> list[_Part]:
        for part, drafts in zip(parts, writer.write([p.triples for p in parts], self._search), strict=True):
            part.said = drafts[0].said if drafts and drafts[0].said.text else None
        return []

    def _check_drafts(
        self, parts: list[_Part], writer: Writer, how: Search
    ) -> tuple[list[list[Draft]], dict[int, list[Triple]]]:
        """Give each part its best draft that passes. Returns all drafts, and what each first one missed."""
        assert (checker := self._checker)
        beams = writer.write([part.triples for part in parts], how, retries=[part.retried for part in parts])
        sound = [
            filterfalse(partial(checker.flaw, kinds=part.kinds), (checker.mended(one.said) for one in beam))
            for part, beam in zip(parts, beams, strict=True)
        ]
        unread: dict[int, list[Triple]] = {}
        for _ in range(FINALISTS):  # a later draft is read only if the one before has failed
            tried = {
                at: one for at, part in enumerate(parts) if not part.said and (one := next(sound[at], None))
            }
            verdicts = checker.judge(list(tried.values()), drafts=True)
            for (at, one), verdict in zip(tried.items(), verdicts, strict=True):
                parts[at].said = one if verdict.passed else None
                unread.setdefault(at, verdict.missing)
        return beams, unread

    def _attempt(self, parts: list[_Part], writer: Writer) -> list[_Part]:
        """Try each part once, all in one batch, and return those still to state."""
        assert (checker := self._checker)
        how = replace(self._search, nbest=DRAFTS_A_BEAM * self._search.beam)
        beams, unread = self._check_drafts(parts, writer, how)
        failed = [(at, part) for at, part in enumerate(parts) if not part.said]
        for at, part in failed:
            # Where several subjects are mixed up, halves go better than the same list less a triple.
            simple = len({triple.head for triple in part.triples}) == 1 or len(part.triples) < HALVED
            if beams[at] and simple and (part.retried or not writer.planned):
                unread.setdefault(at, checker.misstated(checker.mended(beams[at][0].said)))
        apart = {at: self._with_their_like(unread.get(at, []), part.triples) for at, part in failed}
        return [new for at, part in failed for new in _retried(part, apart[at], writer.planned)]

    def _with_their_like(self, some: list[Triple], triples: Triples) -> list[Triple]:
        """A relation's values leave a draft together, unless they stand in a bracket that can take more."""
        topics = {_topic(triple) for triple in some if not self._style.is_bracketed(triple.relation)}
        return [triple for triple in triples if triple in some or _topic(triple) in topics]

    def _paragraph(self, request: Request, drafts: list[Labelled], rest: list[Triple]) -> str:
        style, kinds = self._style, request.kinds
        phrases = self._phrases(rest, request)
        short_names = {head: kind.short_name for head, kind in kinds.items() if kind.short_name}
        short_names |= {
            head: short
            for head, short in request.short_names.items()
            if short_names.get(head) not in GENDERS.values()
        }
        in_order = sorted(
            phrases, key=lambda t: (t.relation not in (IS_A, WAS_A), style.habit(t.relation).place)
        )
        heads = {head: at for at, head in reversed(list(enumerate(t.head for t in _walk(request.triples))))}
        in_order.sort(key=lambda triple: heads[triple.head])
        written = style.written_apart(names_of(request.triples))

        def sentences(opening: bool) -> list[Labelled]:
            some = {
                t: phrases[t] for t in in_order if (t.relation in (IS_A, WAS_A) and bool(drafts)) == opening
            }
            return list(sentences_for(some, style, written, short_names))

        runs = [[said] for said in (*sentences(True), *chain(*map(in_sentences, drafts)))]
        latest = {_heads(run[0]): run for run in runs}
        for said in sentences(False):  # each after what else is said of its subject alone
            if _heads(said) not in latest:
                runs.append(latest.setdefault(_heads(said), []))
            latest[_heads(said)].append(said)
        pieces = [said for run in runs for said in run]
        # The user's own words keep their tense.
        own = {triple.head for triple in phrases if self._phrasebook.given(triple)}
        past = {head: kind.past for head, kind in kinds.items() if head not in own}
        return paragraph(pieces, short_names, past, style)

    def _phrases(self, triples: list[Triple], request: Request) -> dict[Triple, str]:
        style, phrases = self._style, {}
        events = {head for head, relation, _ in request.triples if relation == TOOK_PLACE}
        for triple in triples:
            kind = request.kinds[triple.head]
            if given := self._phrasebook.given(triple):
                phrases[triple] = given
            elif not request.opaque.isdisjoint(triple[::2]):
                phrases[triple] = neutral_phrase(triple.relation)
            else:
                foreign = request.foreign or kind.person and style.is_placing(triple.relation)
                own = style.english and phrase_for_kind(triple, kind, triple.head in events, style)
                phrases[triple] = own or self._phrasebook.phrase(triple, foreign)
        return phrases


def _heads(one: Labelled) -> frozenset[str]:
    return frozenset(fact.head for fact in one.facts)


def _walk(triples: Triples) -> list[Triple]:
    return [triple for group in connected_groups(triples, len(triples) or 1) for triple in group]


def _retried(part: _Part, unread: list[Triple], planned: bool) -> list[_Part]:
    """Without the few triples that its best draft did not state, or in another way, or in halves."""
    if part.divisible and 0 < len(unread) <= len(part.triples) / 2:
        rest = tuple(t for t in part.triples if t not in unread)
        part.parts = [_Part(rest, part.kinds), _Part(tuple(unread), part.kinds, planned)]
    elif planned and not part.retried:
        part.retried = True
        return [part]
    elif part.divisible and len(part.triples) >= HALVED:
        first = set(map(_topic, halves(part.triples)[0]))
        sides = [tuple(t for t in part.triples if (_topic(t) in first) == side) for side in (True, False)]
        part.parts = [_Part(side, part.kinds) for side in sides] if all(sides) else []
    return part.parts


def _topic(triple: Triple) -> tuple[str, str]:
    """Triples that share one stay together, lest a text say `was born in` twice."""
    return triple.head, re.sub(r"\b(?:start|end)\b", "", triple.relation)
