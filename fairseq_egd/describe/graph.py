"""A graph as subjects, each with the facts that a reader would want, in words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import NamedTuple

from fairseq_egd.describe.handy_units import in_handy_units
from fairseq_egd.describe.name_phrases import noun_of
from fairseq_egd.describe.style import Style
from fairseq_egd.formats.reading import subject_of
from fairseq_egd.kb import vocabularies as terms
from fairseq_egd.kb.bookkeeping import BOOKKEEPING, Bookkeeping
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.labels import find_labels
from fairseq_egd.kb.links import web_addresses
from fairseq_egd.kb.nodes import Folded, fold_nodes
from fairseq_egd.kb.terms import WEB_ADDRESS, literal_parts, term_name
from fairseq_egd.kb.triples import Triple, clean_entity, clean_relation
from fairseq_egd.kb.vocabularies import DISAMBIGUATION
from fairseq_egd.kb.wikibase import entity_of, in_use, use_of
from fairseq_egd.text.dictionary import inflected, lemmas
from fairseq_egd.text.english import SORTS, is_common_phrase

UNLABELLED = "facts with an unlabelled id"
LONGEST_VALUE = 200  # characters; more is prose
# `Italian composer`, but not a sentence.
_NOUN_PHRASE = re.compile(
    r"(?!(?:[Aa]n?|[Tt]he|This|It) )[^\W\d](?:[\w'’-]*,? ){0,7}[\w'’-]+(?: \([^()]*\))?"
)
_AN_OCCASION = re.compile(r"\d{4}\S* |\w+ (?:of|on|at) ")  # takes `the`
_CODE = re.compile(
    r"(?=.*[A-Z])(?=.*\d)[A-Z\d.:/+-]+|[a-z]+\d\.\d|[A-Z]{2}|[+−][\d:]+|\d\d?:\d\d.*"
)  # `IUCN3.1`, `VU`, `+5:30`
_SPECIES = re.compile(rf"{re.escape(terms.DBPEDIA)}Species>")
_WIKIBASE_ID = re.compile(r"(?=.*\d)\S{5,}")  # a shorter one may be a volume or a page
_NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?([eE][-+]?\d\d?)?")  # of a size that can be written out
_REASONS = {
    terms.NAMES: "names",
    terms.SURNAMES: "names",
    terms.GIVEN_NAMES: "names",
    terms.LINKS: "links",
    terms.COORDINATES: "coordinates",
    terms.BOOKKEEPING: BOOKKEEPING,
    terms.PROSE: "long texts",
}


class Said(NamedTuple):
    spelled: Triple
    readable: Triple
    unwanted: str = ""  # why no reader would want it
    path: tuple[str, ...] = ()  # the relations of the nodes that it was folded from


class Subject(NamedTuple):
    id: str
    name: str
    facts: list[Said]
    short_name: str = ""  # `It`, or a surname


def _is_sister(name: str, occasion: str) -> bool:
    """Another year's."""
    return bool(re.match(r"\d{4}", name)) and name.split()[-1] == occasion.split()[-1] != name


def _is_common(name: str) -> bool:
    """`Kelby ambush` and `Grey heron`, unlike a Latin name."""
    last = name.split()[-1]
    return " " in name and last.islower() and "NOUN" in lemmas(last) and not name.startswith("The ")


def _labels(kb: KnowledgeBase, known: Mapping[str, str], language: str) -> dict[str, str]:
    """The input's own come before the model's, whose blank nodes are those of another file."""
    rows = (fact for fact in reversed(kb.flat) if fact.relation == "label")  # of a table
    cells = {head: term_name(tail) for head, _, tail in rows if not tail.startswith("<")}
    shared = {term: label for term, label in known.items() if not term.startswith("_:")}
    return cells | shared | find_labels(kb.flat, language) | kb.labels


class Graph:
    def __init__(self, kb: KnowledgeBase, known_labels: Mapping[str, str], style: Style) -> None:
        self._style, self._facts = style, list(dict.fromkeys(kb.flat))
        self._labels = _labels(kb, known_labels, style.language)
        self._bookkeeping = Bookkeeping(self._facts, self._labels)
        self._labels |= web_addresses(self._facts, self._labels)
        self._instances = Counter(
            tail for _, relation, tail in self._facts if terms.TYPES.fullmatch(relation)
        )
        self._parents = {(head, tail) for head, relation, tail in self._facts if relation == terms.SUBCLASS}
        relations = {fact.relation for fact in self._facts}
        self._linked_ids = {
            in_use(one, "direct/") for one in relations if use_of(one) == "direct-normalized/"
        }
        self._reason_of = cache(self._reason_for_relation)
        self.unlabelled: dict[str, None] = {}  # the ids for whose sake facts are left out

    def is_unnamed(self, term: str) -> bool:
        return not self._label(term) and terms.is_opaque(term)

    def subjects(self) -> Iterator[Subject]:
        about: dict[str, list[Folded]] = defaultdict(list)
        for fact in fold_nodes(self._facts, self.is_unnamed):
            about[subject_of(fact.triple)].append(fact)
        return map(self._subject, about.values())

    def _subject(self, facts: list[Folded]) -> Subject:
        head = facts[0].triple.head
        types = [fact.triple.tail for fact in facts if terms.TYPES.fullmatch(fact.triple.relation)]
        if head in self._bookkeeping.subjects or any(map(terms.MACHINERY.fullmatch, types)):
            return Subject(
                head, self._name(head), [Said(f.triple, self._readable(f), BOOKKEEPING) for f in facts]
            )
        name = DISAMBIGUATION.sub("", self._name(head)) if head.startswith("<") else self._name(head)
        event = self._style.english and any(map(terms.EVENTS.fullmatch, types))
        if event and _AN_OCCASION.match(name):
            name = f"the {name}"
        elif (event or any(map(_SPECIES.fullmatch, types))) and self._style.english and _is_common(name):
            name = f"the {name.lower() if not event and is_common_phrase(name) else name}"
        dead = any(terms.DEATHS.fullmatch(fact.triple.relation) for fact in facts)
        telling, said = self._telling(facts, name), []
        for fact in facts:
            readable = self._readable(fact)._replace(head=name)
            if fact is telling:
                readable = Triple(name, terms.WAS_A if dead else terms.IS_A, self._kind(fact))
            elif event and terms.SETTINGS.fullmatch(fact.triple.relation) and not fact.path:
                readable = Triple(name, terms.TOOK_PLACE, DISAMBIGUATION.sub("", readable.tail))
            elif fact.triple.relation == terms.TYPE:
                readable = readable._replace(relation=terms.IS_A, tail=self._kind(fact))
            elif name.startswith("the ") and _is_sister(readable.tail, name):
                readable = readable._replace(tail=f"the {readable.tail}")
            elif fact.triple.tail.startswith("<") and DISAMBIGUATION.sub("", readable.tail) != name:
                readable = readable._replace(
                    tail=self._uncapitalised(fact, DISAMBIGUATION.sub("", readable.tail))
                )
            said.append(Said(fact.triple, readable, self._reason(fact, readable, fact is telling), fact.path))
        surnames = [self._name(f.triple.tail) for f in facts if terms.SURNAMES.fullmatch(f.triple.relation)]
        personal = dead or surnames or any(map(terms.PEOPLE.fullmatch, types))
        # Only a vocabulary that has a class for people shows, by not using it, that this is none.
        thing = any(
            re.match(r"<https?://(dbpedia\.org/ontology|schema\.org|www\.wikidata\.org)/", t) for t in types
        )
        short = next((s for s in surnames if name.endswith(f" {s}")), "") if personal else "It" * thing
        return Subject(head, name, said, short)

    def _uncapitalised(self, fact: Folded, name: str) -> str:
        """Wikipedia gives every title a capital: `Hard rock`."""
        titled = self._style.english and "dbpedia.org/resource/" in fact.triple.tail
        sort = noun_of(self._relation(fact.triple.relation)) in SORTS
        return name.lower() if titled and is_common_phrase(name, sort) else name

    def _telling(self, facts: list[Folded], name: str) -> Folded | None:
        """What the subject is: its short description, or else its narrowest class."""
        for fact in facts:
            words = term_name(fact.triple.tail)
            described = terms.DESCRIPTIONS.fullmatch(fact.triple.relation) and _NOUN_PHRASE.fullmatch(words)
            if (
                described
                and name not in words
                and not re.search(r" (is|was|are|were|has) | [a-z]+[^siu]s$", words)
            ):
                return fact
        typed = [
            fact
            for fact in facts
            if terms.TYPES.fullmatch(fact.triple.relation)
            and not terms.UPPER_CLASSES.fullmatch(fact.triple.tail)
            and not self.is_unnamed(fact.triple.tail)
            and not self._bookkeeping.reason(fact.triple)
        ]

        def breadth(fact: Folded) -> tuple[bool, int, bool, int]:
            kind = fact.triple.tail
            above = (
                any((other.triple.tail, kind) in self._parents for other in typed) if self._parents else False
            )
            broad = above or bool(terms.BROAD_CLASSES.fullmatch(kind))
            return broad, self._instances[kind], "schema.org" in kind, -len(kind)

        return min(typed, key=breadth, default=None)

    def _kind(self, fact: Folded) -> str:
        tail = fact.triple.tail
        if not tail.startswith('"'):
            words = self._label(tail) or clean_relation(term_name(tail))
            return words.lower() if words.istitle() and " " not in words else words
        words = DISAMBIGUATION.sub("", re.sub(r" \([\d–-]+\)$", "", self._name(tail)))
        first, *rest = words.split()
        common = (
            (
                self._style.english
                and first.istitle()
                and rest[:1] in ([], ["of"])
                and "NOUN" in lemmas(first.lower())
            )
            or self._style.english
            and is_common_phrase(words)
        )
        return " ".join([first.lower(), *rest]) if common else words

    def _reason(self, fact: Folded, readable: Triple, telling: bool) -> str:
        head, relation, tail = fact.triple
        if not telling:
            if reason := self._bookkeeping.reason(fact.triple) or self._reason_of(relation):
                return reason
            value, suffix = literal_parts(tail) or ("", "-")
            if terms.CATEGORY.fullmatch(tail):
                return "categories"
            if WEB_ADDRESS.fullmatch(self._name(tail)):
                return "links"
            if use_of(relation) and not suffix and _WIKIBASE_ID.fullmatch(value):
                return "identifiers"
            if relation.startswith(terms.DBPEDIA) and not suffix.startswith("^") and _CODE.fullmatch(value):
                return "identifiers"
            if len(value) > LONGEST_VALUE:
                return "long texts"
            if re.search(r"^[#(]|(?:^| )\*|\n|\b\d+px|\[\[|\{\{", value):
                return "values with markup"
        worded = telling or self._style.habit(readable.relation).texts  # texts may show what an id means
        ids = [term for term in (head, *fact.path, *[relation] * (not worded), tail) if self.is_unnamed(term)]
        self.unlabelled |= dict.fromkeys(term for term in ids if not term.startswith("_:"))
        return UNLABELLED if ids else ""

    def _reason_for_relation(self, relation: str) -> str:
        if terms.TYPES.fullmatch(relation):
            return "further types"
        if terms.DESCRIPTIONS.fullmatch(relation):
            return "descriptions"
        if relation in self._linked_ids or terms.is_identifier(self._relation(relation)):
            return "identifiers"
        reasons = (reason for pattern, reason in _REASONS.items() if pattern.fullmatch(relation))
        return next(reasons, "names" if relation == "label" else "")

    def _readable(self, fact: Folded) -> Triple:
        head, relation, tail = fact.triple
        steps = " ".join(map(self._relation, (*fact.path, relation))).split()
        words = " ".join(word for word, _ in groupby(steps))  # `address`, `addressLocality`
        details = [
            f"{self._relation(one.relation)}: {self._style.written(self._value(Folded(one)))}"
            for one in fact.details
            if not self._reason_of(in_use(one.relation, "direct/"))
            and not self.is_unnamed(one.relation)
            and not self.is_unnamed(one.tail)
        ]
        value = self._value(fact)
        if details:
            value = f"{self._style.written(value)} [{'; '.join(details)}]"
        return Triple(self._name(head), words, value)

    def _value(self, fact: Folded) -> str:
        _, relation, tail = fact.triple
        if tail.startswith("<") and not self._label(tail) and terms.LINKS.fullmatch(relation):
            return tail.strip("<>")
        name, unit = self._name(tail), terms.unit_of(relation, tail)
        if not _NUMBER.fullmatch(value := name.removesuffix(f" ({unit})")):
            return name
        label = term_name(fact.unit) if fact.unit.startswith('"') else self._label(fact.unit)
        if label not in ("", "1"):
            return f"{value} ({inflected(label, 'NNS') if self._style.english and lemmas(label) else label})"
        return in_handy_units(value, unit) if unit and self._style.english else name

    def _label(self, term: str) -> str:
        return self._labels.get(term) or self._labels.get(entity_of(term), "")

    def _name(self, term: str) -> str:
        return clean_entity(self._label(term) or term_name(term))

    def _relation(self, term: str) -> str:
        return clean_relation(self._label(term) or term_name(term))
