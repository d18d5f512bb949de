"""RDF files as facts and labels. rdflib parses them, and is never let fetch anything."""

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rdflib
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.ntriples import W3CNTriplesParser
from rdflib.store import Store

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.terms import iri, literal, literal_parts
from fairseq_egd.kb.triples import Triple

log = logging.getLogger(__name__)

_BASE = "http://example.org/"  # for relative IRIs, which rdflib would resolve against the working folder
_LABEL_RANKS = {
    "<http://www.w3.org/2000/01/rdf-schema#label>": 0,
    "<http://www.w3.org/2004/02/skos/core#prefLabel>": 1,
    "<http://schema.org/name>": 2,
    "<https://schema.org/name>": 2,
}
_OTHER_LABELS = {f"<http://www.w3.org/2004/02/skos/core#{kind}Label>" for kind in ("alt", "hidden")}


class _Sink(Store):
    """Hands on each statement in the file's order, where a real store would index and reorder them."""

    context_aware = graph_aware = formula_aware = True

    def __init__(self, triple: Callable[..., None]) -> None:
        super().__init__()
        self.triple = triple

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        self.triple(*triple)

    def add_graph(self, graph: Any) -> None:
        """Named graphs are read as one."""


@contextmanager
def _literals_as_written() -> Iterator[None]:
    """Stop rdflib rewriting "1.50" as "1.5", and logging a traceback for each value it cannot convert."""
    terms_log = logging.getLogger("rdflib.term")
    before = rdflib.NORMALIZE_LITERALS, terms_log.disabled
    rdflib.NORMALIZE_LITERALS, terms_log.disabled = False, True
    try:
        yield
    finally:
        rdflib.NORMALIZE_LITERALS, terms_log.disabled = before


def _value(node: rdflib.Literal) -> str:
    """Join surrogates: some exporters escape one character as two, which rdflib leaves apart."""
    return node.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _refuse_remote_contexts(document: Any, name: str) -> None:
    waiting = [(document, False)]
    while waiting:
        value, is_context = waiting.pop()
        if isinstance(value, dict):
            waiting += ((inner, key in ("@context", "@import")) for key, inner in value.items())
        elif isinstance(value, list):
            waiting += ((inner, is_context) for inner in value)
        elif is_context and isinstance(value, str):
            raise UserError(
                f"the JSON-LD context {value[:80]!r} is never fetched; paste it into the file", name
            )


class RdfReader:
    """Gathers the statements of several files, since one may hold the labels for another."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._facts: list[Triple] = []
        self._labels: dict[str, tuple[tuple[int, int], str]] = {}  # the best so far, with its rank
        self._label_languages: Counter[str] = Counter()
        self._spellings: dict[Any, str] = {}
        self._sink = _Sink(self._add)

    def _spell(self, node: Any) -> str:
        if isinstance(node, rdflib.Literal):
            suffix = (
                f"@{node.language}" if node.language else f"^^{iri(node.datatype)}" if node.datatype else ""
            )
            return literal(_value(node), suffix)
        if (spelled := self._spellings.get(node)) is None:
            blank = isinstance(node, rdflib.BNode)  # rdflib's own ids for them are random
            spelled = self._spellings[node] = f"_:b{len(self._spellings)}" if blank else iri(str(node))
        return spelled

    def _add(self, subject: Any, predicate: Any, value: Any) -> None:
        head, relation = self._spell(subject), self._spell(predicate)
        if relation in _LABEL_RANKS and isinstance(value, rdflib.Literal):
            tag = (value.language or "mul").lower()  # "mul" marks a label that is the same in all languages
            self._label_languages[tag] += 1
            if (self._options.speaks(tag) or tag == "mul") and str(value).strip():
                closeness = 0 if tag == self._options.language.lower() else 1 if tag == "mul" else 2
                label = (_LABEL_RANKS[relation], closeness), _value(value)
                self._labels[head] = min(label, self._labels.get(head, label), key=lambda ranked: ranked[0])
        elif relation not in _OTHER_LABELS:
            self._facts.append(Triple(head, relation, self._spell(value)))

    def read_ntriples(self, source: Source) -> None:
        parser = W3CNTriplesParser(self._sink)  # type: ignore[arg-type]
        with _literals_as_written():
            for number, line in source.lines():
                parser.line = line.strip()
                try:
                    parser.parseline()
                except (ParserError, ValueError):
                    cause = f"expected N-Triples, '<head> <relation> <tail> .', not {line.strip()[:60]!r}"
                    raise UserError(cause, source.name, number) from None

    def read_document(self, content: bytes | str, name: str, syntax: str) -> None:
        """Read "turtle", "json-ld", or "xml" that has passed `safe_xml`."""
        if syntax == "json-ld":
            _refuse_remote_contexts(json.loads(content), name)
        if syntax == "turtle" and isinstance(content, str) and "\n" not in content:
            content = content.replace("\r", "\n")  # rdflib does not take a lone CR for a line end
        try:
            with _literals_as_written():
                # As `data`, rdflib would take bytes for UTF-8 whatever the XML declares.
                given: Any = (
                    {"source": io.BytesIO(content)} if isinstance(content, bytes) else {"data": content}
                )
                rdflib.Graph(self._sink).parse(**given, format=syntax, publicID=_BASE)
        except Exception as error:  # rdflib's parsers raise all kinds on bad input
            line = error.lines + 1 if hasattr(error, "lines") else None
            reason = " ".join(str(getattr(error, "_why", error)).split())[:160]
            title = {"turtle": "Turtle", "json-ld": "JSON-LD", "xml": "RDF/XML"}[syntax]
            raise UserError(f"broken {title}: {reason}", name, line) from None

    def _tag(self, term: str) -> str:
        suffix = "" if term.endswith(('"', ">")) else (literal_parts(term) or ("", ""))[1]
        return suffix[1:]

    def add_to(self, kb: KnowledgeBase, blank_nodes: bool) -> None:
        """`blank_nodes` keeps the triples of those that have no label."""
        labels = {term: label for term, (_, label) in self._labels.items()}
        for relation in {fact.relation for fact in self._facts} - labels.keys():
            # Wikibase labels a property's entity, not the predicate that statements use.
            if label := labels.get(relation.replace("/prop/direct/", "/entity/")):
                labels[relation] = label
        if self._label_languages and not labels:
            found = ", ".join(tag for tag, _ in self._label_languages.most_common(5))
            log.warning(
                "no label is in %s, only in %s; choose with --language", self._options.language, found
            )
        speaks = self._options.speaks
        translated = {fact[:2] for fact in self._facts if speaks(self._tag(fact.tail))}
        for fact in self._facts:
            if not blank_nodes and any(term.startswith("_:") and term not in labels for term in fact[::2]):
                kb.skipped["triples with an unlabelled blank node"] += 1
            elif re.match(r'"\s*"', fact.tail):
                kb.skipped["triples with an empty value"] += 1
            elif fact[:2] in translated and (tag := self._tag(fact.tail)) and not speaks(tag):
                kb.skipped["values in other languages"] += 1
            else:
                kb.flat.append(fact)
        kb.labels.update(labels)
