"""A knowledge base's names: from its spelling to the readable form, and back."""

import json
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterable, KeysView, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from fairseq_egd.kb.datatypes import unit_name
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.links import is_link, web_addresses
from fairseq_egd.kb.terms import IRI, datatype_in, literal_parts, term_name, typed_like
from fairseq_egd.kb.triples import (
    Triple,
    Triples,
    clean_entity,
    clean_relation,
    readable,
    with_bracketed_iris,
)

_Columns = dict[str, list[Any]]


def _name_table(
    uses: Counter[str], names: Mapping[str, str], labels: Container[str], clean: Callable[[str], str]
) -> _Columns:
    """Spellings sorted by their readable name, and among equals the most used first."""
    rows = sorted((clean(names.get(name) or term_name(name)), -count, name) for name, count in uses.items())
    return {
        "readable": [name for name, _, _ in rows],
        "spelled": [spelled for _, _, spelled in rows],
        "labelled": [at for at, (_, _, spelled) in enumerate(rows) if spelled in labels],
    }


def _spellings(table: _Columns, name: str) -> range:
    return range(bisect_left(table["readable"], name), bisect_right(table["readable"], name))


def _literal_suffix(term: str) -> str | None:
    parts = literal_parts(term) if term.startswith('"') else None
    return parts[1] if parts else None


class Names:
    """Knows each triple of a KB in both forms.

    Everything is kept in sorted columns and found by bisection, so loading builds no index.
    """

    def __init__(self, entities: _Columns, relations: _Columns, facts: _Columns) -> None:
        self._entities, self._relations, self._facts = entities, relations, facts
        self._heads, self._links, self._tails = (facts[part] for part in Triple._fields)

    @classmethod
    def from_kb(cls, kb: KnowledgeBase) -> "Names":
        uses = Counter(chain(chain.from_iterable(kb.lists), kb.flat))
        relation_uses = Counter(triple.relation for triple in uses)
        entity_uses = Counter(name for head, _, tail in uses for name in (head, tail))
        entity_uses.update({name: 0 for name in kb.labels if name not in relation_uses})
        addresses = web_addresses(uses, kb.labels)
        # Only a subject's address is kept as its label: another graph may mean a thing by the others.
        pages = {head for head, _, _ in uses if head in addresses}
        entities = _name_table(entity_uses, kb.labels | addresses, kb.labels.keys() | pages, clean_entity)
        relations = _name_table(relation_uses, kb.labels, kb.labels, clean_relation)

        # For each RDF relation whose values are mostly literals, their usual language or datatype.
        kinds: dict[str, Counter[str | None]] = {
            name: Counter() for name in relation_uses if IRI.fullmatch(name)
        }
        for _, relation, tail in uses:
            if relation in kinds:
                kinds[relation][_literal_suffix(tail)] += 1
        relations["suffix"] = [
            kinds[name].most_common(1)[0][0] if name in kinds else None for name in relations["spelled"]
        ]

        entity, link = ({name: at for at, name in enumerate(t["spelled"])} for t in (entities, relations))
        rows = [
            (entity[head], link[relation], entity[tail]) for (head, relation, tail), _ in uses.most_common()
        ]
        names, wordings = entities["readable"], relations["readable"]
        rows.sort(key=lambda row: (names[row[0]], wordings[row[1]], names[row[2]]))
        facts = {part: [row[at] for row in rows] for at, part in enumerate(Triple._fields)}
        return cls(entities, relations, facts)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what was built on first use."""
        return Names, (self._entities, self._relations, self._facts)

    def to_json(self) -> str:
        tables = {"entities": self._entities, "relations": self._relations, "facts": self._facts}
        return json.dumps(tables, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Names":
        return cls(**json.loads(text))

    @cached_property
    def triples(self) -> list[Triple]:
        """The distinct readable triples, sorted."""
        return list(dict.fromkeys(Triple(*self._readable_at(at)) for at in range(len(self._heads))))

    @cached_property
    def index(self) -> KBIndex:
        return KBIndex(self.triples)

    @cached_property
    def relations(self) -> KeysView[str]:
        return dict.fromkeys(self._relations["readable"]).keys()

    @cached_property
    def labels(self) -> dict[str, str]:
        """The readable name of each spelling that the KB labels."""
        tables = (self._relations, self._entities)
        return {table["spelled"][at]: table["readable"][at] for table in tables for at in table["labelled"]}

    @cached_property
    def _tail_uses(self) -> set[tuple[int, int]]:
        return set(zip(self._links, self._tails, strict=True))

    @cached_property
    def _unit_suffixes(self) -> dict[str, str]:
        """Each datatype of the KB that is a unit, by the words with which a readable value ends."""
        suffixes = sorted(filter(None, set(map(_literal_suffix, self._entities["spelled"]))))
        return {f"({unit})": suffix for suffix in suffixes if (unit := unit_name(datatype_in(suffix)))}

    def _readable_at(self, at: int) -> tuple[str, str, str]:
        names = self._entities["readable"]
        return names[self._heads[at]], self._relations["readable"][self._links[at]], names[self._tails[at]]

    def _starting(self, *names: str) -> range:
        """The facts whose readable form starts with these names."""
        facts = range(len(self._heads))
        start = stop = bisect_left(facts, names, key=self._readable_at)
        if start < len(facts) and self._readable_at(start)[: len(names)] == names:
            stop = bisect_right(facts, names, lo=start, key=lambda at: self._readable_at(at)[: len(names)])
        return range(start, stop)

    def readable(self, triple: Triple, labels: Mapping[str, str] | None = None) -> Triple:
        """The readable form of any triple. Labels that came with it win over the KB's."""
        triple, given = with_bracketed_iris(Triple(*triple)), labels or {}
        named = {name: given.get(name) or self.labels.get(name, "") for name in triple}
        if is_link(triple, named) and self._is_a_thing(triple.tail):
            named[triple.tail] = term_name(triple.tail)
        return readable(triple, named)

    def _is_a_thing(self, term: str) -> bool:
        """Whether the KB knows an IRI by its last part, not as an address."""
        known = _spellings(self._entities, clean_entity(term_name(term)))
        return term in self._entities["spelled"][known.start : known.stop]

    def restore(self, triple: Triple) -> Triple:
        """The KB's spelling of a readable triple. A new value takes its relation's datatype."""
        return self.restore_list([triple])[0]

    def restore_list(self, triples: Iterable[Triple]) -> Triples:
        """Restore triples together: where two entities share a name, the rest tell which is meant."""
        known = [(triple, self._starting(*triple)) for triple in triples]
        meant = Counter(end[at] for _, facts in known for end in (self._heads, self._tails) for at in facts)
        spelled, restored = self._entities["spelled"], []
        for triple, facts in known:
            if facts:
                at = max(facts, key=lambda at: meant[self._heads[at]] + meant[self._tails[at]])
                relation = self._relations["spelled"][self._links[at]]
                restored.append(Triple(spelled[self._heads[at]], relation, spelled[self._tails[at]]))
            else:
                restored.append(self._restore_new(triple, meant))
        return tuple(restored)

    def _restore_new(self, triple: Triple, meant: Counter[int]) -> Triple:
        """Spell each name as the nearest known facts do: those with this head and relation, or this head."""
        head, relation, tail = triple
        nearest = self._starting(head, relation)[:1] or self._starting(head)[:1]
        head = self._restore_head(head, {self._heads[at] for at in nearest}, meant)
        links = _spellings(self._relations, relation)
        if not links:
            return Triple(head, relation, self._restore_tail(tail, None, meant))
        link = next((self._links[at] for at in nearest if self._links[at] in links), links[0])
        return Triple(head, self._relations["spelled"][link], self._restore_tail(tail, link, meant))

    def _restore_head(self, name: str, subjects: set[int], meant: Counter[int]) -> str:
        spelled = self._entities["spelled"]
        known = _spellings(self._entities, name)
        fitting = [at for at in known if at in subjects or _literal_suffix(spelled[at]) is None]
        return spelled[max(fitting, key=lambda at: (meant[at], at in subjects))] if fitting else name

    def _restore_tail(self, name: str, link: int | None, meant: Counter[int]) -> str:
        spelled, known = self._entities["spelled"], list(_spellings(self._entities, name))
        suffix = None if link is None else self._relations["suffix"][link]
        if link is not None and IRI.fullmatch(self._relations["spelled"][link]):
            # A spelling fits an RDF relation if it is of the usual kind, or the relation has had it before.
            known = [
                at for at in known if _literal_suffix(spelled[at]) == suffix or (link, at) in self._tail_uses
            ]
        if len(known) > 1:
            return spelled[max(known, key=lambda at: (meant[at], (link, at) in self._tail_uses))]
        if known:
            return spelled[known[0]]
        if suffix and unit_name(datatype_in(suffix)):  # one relation may have metres and kilometres
            suffix = self._unit_suffixes.get(name.partition(" ")[2], suffix)
        return name if suffix is None else typed_like(name, suffix)
