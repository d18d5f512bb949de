"""Choosing what to say: of which subjects, which facts, and in what order."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from fairseq_egd.describe.describer import Request
from fairseq_egd.describe.graph import UNLABELLED, Graph, Said, Subject
from fairseq_egd.describe.style import Style
from fairseq_egd.errors import UserError
from fairseq_egd.formats.file_reader import check_length
from fairseq_egd.kb.bookkeeping import BOOKKEEPING, UNKNOWN
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.terms import term_name
from fairseq_egd.kb.triples import Entry, Triple, clean_entity, clean_relation
from fairseq_egd.kb.vocabularies import IS_A, TOOK_PLACE, WAS_A
from fairseq_egd.text.dates import iso_year

log = logging.getLogger(__name__)

VALUES = 3  # of one relation come before any value of a less wanted one
TRIED = 1000  # of the KB's subjects, for one like a graph's
SHOWN = 3  # ids in a message
ALIKE = 0.5  # the share of letters in common from which a name is suggested; a part of a name should do
SAME_DIGITS = 3  # of a measure that survive converting it from another unit
ADVICE = "give a file with their rdfs:label triples beside this one"
_STRING = re.compile(r'".*"(?:@[\w-]+)?')
_MEASURE = re.compile(r'"(-?\d+\.\d+(?:[eE]\d+)?)"\^\^<.*#double>')
_TIME_WORDS = re.compile(r"\b(?:year|date|day|time|of)\b")


@dataclass(frozen=True)
class Chosen(Entry):
    """A subject of a graph, with its triples already put in words."""

    worded: tuple[Triple, ...] = ()
    request: Request = Request(())  # noqa: RUF009 (immutable)


class Chooser:
    def __init__(
        self,
        names: Names,
        style: Style,
        subjects: Sequence[str] = (),
        relations: Sequence[str] = (),
        max_facts: int | None = None,
        all_facts: bool = False,
    ) -> None:
        if max_facts is not None and max_facts < 1:
            raise UserError("--max-facts must be at least 1")
        self._names, self._style, self._max_facts, self._all_facts = names, style, max_facts, all_facts
        self._subjects = {key: given for given in subjects for key in _keys(given)}
        self._relations = {key: given for given in relations for key in _keys(given, relation=True)}
        self._met: set[str] = set()  # of the subjects and relations asked for
        self._seen: dict[str, dict[str, None]] = {"subject": {}, "relation": {}}
        self._left_out: Counter[str] = Counter()

    @cached_property
    def _kb(self) -> KBIndex:
        return self._names.index

    def choose(self, inputs: Iterable[Entry | KnowledgeBase]) -> Iterator[Entry]:
        """A list keeps every triple that the options allow. A graph gives an entry for each subject."""
        for one in inputs:
            yield from self._of_list(one) if isinstance(one, Entry) else self._of_graph(one)
        self._report()
        self._refuse_unmet()

    def _of_list(self, entry: Entry) -> list[Entry]:
        if not (self._subjects or self._relations or self._max_facts):
            return [entry]
        facts = [Said(triple, self._names.readable(triple, entry.labels)) for triple in entry.triples]
        own = [fact for fact in facts if self._is_asked_for(fact.spelled.head, fact.readable.head)]
        kept = set(self._best(own, Counter()))
        triples = tuple(fact.spelled for fact in facts if fact in kept)
        return [Entry(triples, (), entry.id, entry.labels)] if own or not self._subjects else []

    def _of_graph(self, kb: KnowledgeBase) -> list[Entry]:
        graph, entries = Graph(kb, self._names.labels, self._style), list[Entry]()
        uses = Counter(triple.relation for triple in kb.flat)
        for subject in graph.subjects():
            if self._is_asked_for(subject.id, subject.name.removeprefix("the ")):
                facts = subject.facts if self._all_facts else _without_repeats(subject.facts)
                if facts := self._best(facts, uses):
                    entries.append(check_length(self._entry(subject, facts, graph)))
        if self._left_out[UNLABELLED]:
            ids = ", ".join(map(term_name, list(graph.unlabelled)[:SHOWN])) or "blank nodes"
            log.warning(f"{len(graph.unlabelled):,} ids lack labels, such as {ids}; {ADVICE}")
        self._report()
        if not entries:
            self._refuse_unmet()
        return entries

    def _entry(self, subject: Subject, facts: list[Said], graph: Graph) -> Chosen:
        facts = sorted(facts, key=lambda fact: self._style.habit(fact.readable.relation).place)
        worded = tuple(fact.readable for fact in facts)
        ends = (pair for fact in facts for pair in zip(fact.spelled[::2], fact.readable[::2], strict=True))
        opaque = frozenset(name for term, name in ends if graph.is_unnamed(term))
        short = {subject.name: subject.short_name} if subject.short_name else {}
        request = Request(tuple(dict.fromkeys(worded)), opaque, self._is_foreign(worded), True, short)
        return Chosen(tuple(fact.spelled for fact in facts), (), subject.id, worded=worded, request=request)

    def _is_foreign(self, triples: Sequence[Triple]) -> bool:
        """Whether no subject of the model's KB has all these relations. A film is not `in` its country."""
        relations = {triple.relation for triple in triples} - {IS_A, WAS_A}
        heads = sorted((self._kb.usage(relation).heads.keys() for relation in relations), key=len)
        return (
            not any(all(head in others for others in heads) for head in islice(heads[0], TRIED))
            if heads
            else False
        )

    def _is_asked_for(self, spelled: str, name: str) -> bool:
        if not self._subjects:
            return True
        self._seen["subject"][name] = None
        asked = {self._subjects[key] for key in {*_keys(spelled), *_keys(name)} if key in self._subjects}
        asked |= {self._subjects[key] for key in _keys(term_name(spelled)) if key in self._subjects}
        self._met |= asked
        return bool(asked)

    def _best(self, facts: list[Said], uses: Counter[str]) -> list[Said]:
        """The facts that the options allow. A relation that is asked for is wanted, whatever it is."""
        kept, nth, ranks = [], Counter[tuple[str, str]](), {}
        for fact in facts:
            (_, spelled, _), (head, relation, _), unwanted, path = fact
            if self._relations:
                self._seen["relation"][relation] = None
                names = (name for term in (spelled, *path) for name in (term, term_name(term)))
                keys = {relation, *(key for name in names for key in _keys(name, True))}
                self._met |= (asked := {self._relations[key] for key in keys if key in self._relations})
                excused = asked and unwanted not in (UNLABELLED, UNKNOWN, "repeats", "further types")
                unwanted = "" if excused else unwanted if asked else "other relations"
            if unwanted and not (self._all_facts and unwanted != "other relations"):
                self._left_out[unwanted] += 1
                continue
            kept.append(fact)
            nth[head, relation] += 1
            kind, wanted = relation in (IS_A, WAS_A, TOOK_PLACE), self._style.habit(relation).subjects
            free_text = bool(_STRING.fullmatch(fact.spelled.tail))  # less sure to fit in a sentence
            ranks[fact] = nth[head, relation] > VALUES, not kind, -wanted, free_text, -uses[spelled], relation
        best = set(sorted(kept, key=ranks.__getitem__)[: self._max_facts])
        self._left_out["beyond --max-facts"] += len(set(kept)) - len(best)
        return [fact for fact in kept if fact in best]

    def _report(self) -> None:
        if counts := ", ".join(f"{count:,} {why}" for why, count in (+self._left_out).most_common()):
            optional = set(+self._left_out) - {"other relations", "beyond --max-facts"}
            log.warning(f"left out: {counts}{'; --all-facts keeps everything' * bool(optional)}")
        self._left_out.clear()

    def _refuse_unmet(self) -> None:
        for kind, asked in ("subject", self._subjects), ("relation", self._relations):
            for given in (given for given in asked.values() if given not in self._met):
                near = get_close_matches(given, self._seen[kind], SHOWN, ALIKE)
                advice = f"; did you mean {' or '.join(map(repr, near))}?" * bool(near)
                raise UserError(f"the input has no {kind} {given!r}{advice}")


def _keys(name: str, relation: bool = False) -> list[str]:
    """By which a name or an IRI is matched, however it is typed."""
    if "://" in name or name.startswith("<"):
        return [name.strip("<>")]
    return [clean_relation(name) if relation else clean_entity(name).casefold()]


def _without_repeats(facts: list[Said]) -> list[Said]:
    """Marks a year beside its own date, a value given twice or within another, and any `as of`."""
    wanted = [fact.readable for fact in facts if not fact.unwanted]
    dates = {(_event(relation), year) for _, relation, tail in wanted if (year := iso_year(tail))}
    kinds = {tail.casefold() for _, relation, tail in wanted if relation in (IS_A, WAS_A)}
    within = {(relation, part) for _, relation, tail in wanted for part in tail.split(", ")[1:]}
    seen, marked = set(), []
    for fact in facts:
        head, relation, tail = fact.readable
        measure = _MEASURE.fullmatch(fact.spelled.tail)
        key = _event(relation), f"{float(measure[1]):.{SAME_DIGITS}g}" if measure else tail.casefold()
        repeats = (
            key in seen
            or (relation, tail) in within
            or key in dates
            or tail == head
            and "name" in relation.split()
            or tail.casefold() in kinds
            and relation not in (IS_A, WAS_A)
        )
        if not fact.unwanted:
            seen.add(key)
            fact = fact._replace(unwanted="repeats" if repeats else BOOKKEEPING * relation.endswith(" as of"))
        marked.append(fact)
    return marked


def _event(relation: str) -> str:
    """`birth`, of both `birth year` and `date of birth`."""
    return " ".join(_TIME_WORDS.sub("", relation).split())
