"""What is known only once every file is read, since one may hold the labels or nodes for another."""

from functools import cached_property
from typing import TYPE_CHECKING

from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.property_graphs import PropertyGraph
from fairseq_egd.kb.knowledge_base import KnowledgeBase

if TYPE_CHECKING:
    from fairseq_egd.formats.rdf import RdfReader


class Gathered:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.graph = PropertyGraph()
        self.labels: dict[str, str] = {}

    @cached_property
    def rdf(self) -> "RdfReader":
        from fairseq_egd.formats.rdf import RdfReader  # rdflib is slow to import

        return RdfReader(self._options)

    def add_to(self, kb: KnowledgeBase, blank_nodes: bool) -> None:
        self.graph.add_to(kb)
        kb.labels.update(self.labels)
        if "rdf" in vars(self):
            self.rdf.add_to(kb, blank_nodes)
