"""RDF files as one graph, in which blank nodes and relative IRIs belong to their file."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import rdflib

from fairseq_egd.formats.ntriples import read_statements
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.rdf_documents import parse_document
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.statements import add_statements
from fairseq_egd.kb.terms import SCHEME, iri, literal, suffix_for, whole_characters
from fairseq_egd.kb.triples import Triple

_DIGEST_BYTES = 6  # enough that no two of a million files are likely to share a base


def _base_of(content: bytes | str) -> str:
    """For relative IRIs: the file's own, whatever its name, its place among the files, or its line ends."""
    data = content if isinstance(content, bytes) else content.encode()
    digest = hashlib.blake2b(data.translate(None, b" \t\r\n"), digest_size=_DIGEST_BYTES)
    return f"http://{digest.hexdigest()}.example.org/"


class RdfReader:
    """Gathers the statements of several files, since one may hold the labels for another."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._statements: list[Triple] = []
        self._skipped: Counter[str] = Counter()
        self._blank_nodes = count()

    def _new_scope(self) -> Callable[[str], str]:
        """Spells one file's blank nodes. They are numbered, as rdflib's own ids for them are random."""
        return cache(lambda label: f"_:b{next(self._blank_nodes)}")

    def read_ntriples(self, source: Source) -> None:
        self._statements += read_statements(source, self._new_scope(), quads=False)

    def read_nquads(self, source: Source) -> None:
        self._statements += read_statements(source, self._new_scope(), quads=True)

    def read_document(self, content: bytes | str, name: str, syntax: str) -> None:
        """Read "turtle", "trig", "json-ld", or "xml" that has passed `safe_xml`."""
        base, blank_node = _base_of(content), self._new_scope()

        @cache
        def absolute(address: str) -> str:
            # rdflib takes `<#a:b>` for absolute.
            return iri(whole_characters(address if SCHEME.match(address) else base + address))

        def spell(node: Any) -> str:
            if type(node) is rdflib.Literal:
                datatype = absolute(str(node.datatype)) if node.datatype else None
                return literal(whole_characters(node), suffix_for(node.language, datatype))
            return blank_node(str(node)) if type(node) is rdflib.BNode else absolute(str(node))

        def add(head: Any, relation: Any, tail: Any) -> None:
            self._statements.append(Triple(spell(head), spell(relation), spell(tail)))

        parse_document(content, name, syntax, base, add, self._skipped)

    def add_to(self, kb: KnowledgeBase, blank_nodes: bool) -> None:
        """`blank_nodes` keeps the graph whole: nodes that have no label, further names and bookkeeping."""
        add_statements(kb, self._statements, self._options.language, whole=blank_nodes)
        kb.skipped += self._skipped
