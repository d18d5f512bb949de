"""Nodes and the edges between their ids, which may come in different files and in any order."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.terms import iri
from fairseq_egd.kb.triples import Triple

_SERIAL = re.compile(r"\d+|\d+:[\da-f-]+:\d+")  # a database's own number for a node, or Neo4j's element id


class Node(NamedTuple):
    space: str  # an id is unique only within it
    id: str


class PropertyGraph:
    def __init__(self) -> None:
        self._names: dict[Node, str] = {}
        self._facts: list[tuple[Node, str, Node | str]] = []
        self._listed_names: dict[str, set[str]] = {}
        self._listed_edges: list[Triple] = []

    def add_node(self, node: Node, name: str, properties: Iterable[tuple[str, str]] = ()) -> None:
        if name:
            self._names[node] = name
        self._facts += ((node, key, value) for key, value in properties)

    def add_edge(self, start: Node, relation: str, end: Node) -> None:
        self._facts.append((start, relation, end))

    def add_listed_node(self, id: str, name: str) -> None:
        """A row of any table with ids and names, which an edge list may refer to."""
        self._listed_names.setdefault(id, set()).add(name)

    def add_listed_edges(self, edges: Iterable[Triple]) -> None:
        """Their ends are ids if tables name both in one way, and otherwise names."""
        self._listed_edges += edges

    def add_to(self, kb: KnowledgeBase) -> None:
        uses = Counter(self._names.values())

        def spelled(node: Node) -> str:
            name = self._names.get(node) or ("" if _SERIAL.fullmatch(node.id) else node.id)
            if uses[name] > 1:  # two nodes of one name stay two subjects
                term = iri(f"urn:egd:node:{node.space}:{node.id}")
                kb.labels[term] = name
                return term
            return name

        for node, relation, value in self._facts:
            triple = Triple(spelled(node), relation, spelled(value) if isinstance(value, Node) else value)
            if all(triple):
                kb.flat.append(triple)
            else:
                kb.skipped["facts of a node without a name or title (is its node file given?)"] += 1
        names = {id: min(some) for id, some in self._listed_names.items() if len(some) == 1}
        for head, relation, tail in self._listed_edges:
            known = head in names and tail in names
            kb.flat.append(
                Triple(names[head], relation, names[tail]) if known else Triple(head, relation, tail)
            )
