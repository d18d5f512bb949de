"""RDF terms in a table's cells, and tables whose rows are RDF statements."""

import io
import logging
import re
from collections.abc import Sequence
from functools import partial

from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.terms import IRI, iri, language_in, literal, literal_parts
from fairseq_egd.kb.triples import Triple
from fairseq_egd.kb.vocabularies import LABELS, NAMES, OTHER_LABELS, SURNAMES
from fairseq_egd.kb.wikibase import use_of

log = logging.getLogger(__name__)

_ADDRESS = re.compile(r"(?:https?://|urn:)\S+")
_BLANK = re.compile(r"(?:_:|nodeID://)(\S+)")  # the second is Virtuoso's
_NAMING = re.compile(r"rdfs:label|skos:prefLabel|<?https?://www\.w3\.org/\S+#(?:label|prefLabel)>?")


def resource_in(cell: str) -> str | None:
    """The RDF term, if the cell is an IRI or a blank node."""
    if blank := _BLANK.fullmatch(cell):
        return f"_:{blank[1]}" if blank[1].isalnum() else f"_:n{blank[1].encode().hex()}"
    return cell if IRI.fullmatch(cell) else iri(cell) if _ADDRESS.fullmatch(cell) else None


def is_rdf(triples: Sequence[Triple], query: bool) -> bool:
    """Whether these are statements of an RDF graph, with something that only its reader knows how to take."""
    relations = {resource_in(relation) for relation in {triple.relation for triple in triples}}
    if not triples or None in relations or not all(map(resource_in, {triple.head for triple in triples})):
        return False
    special = any(_is_special(str(relation)) for relation in relations)
    return query or special or any(_BLANK.match(head) or _BLANK.match(tail) for head, _, tail in triples)


def _is_special(relation: str) -> bool:
    naming = (*LABELS, OTHER_LABELS, NAMES, SURNAMES)
    return use_of(relation) is not None or any(pattern.fullmatch(relation) for pattern in naming)


def as_ntriples(triples: Sequence[Triple], name: str) -> Source:
    lines, labels, rivals = [], dict[str, str](), set()
    for head, relation, tail in triples:
        parts = literal_parts(tail)
        value = literal(*parts) if parts else resource_in(tail) or literal(tail)
        lines.append(f"{resource_in(head)} {resource_in(relation)} {value} .\n")
        if not parts and relation.rstrip(">").endswith("#label") and labels.setdefault(head, tail) != tail:
            rivals.add(head)
    if rivals:
        advice = "to choose by language, save the results as TSV or JSON"
        log.warning("%s: %d subjects have several labels, and keep the first; %s", name, len(rivals), advice)
    content = "".join(lines).encode(errors="backslashreplace")
    return Source(name.removesuffix(".gz"), partial(io.BytesIO, content), "utf-8")


def take_labels(triples: Sequence[Triple], options: ReadOptions, labels: dict[str, str]) -> list[Triple]:
    """The facts, in a table that abbreviates its terms. Its `rdfs:label` rows go into `labels`."""
    naming = {relation for relation in {triple.relation for triple in triples} if _NAMING.fullmatch(relation)}
    for head, relation, tail in triples if naming else ():
        if relation in naming:
            value, suffix = literal_parts(tail) or (tail, "")
            if not (tag := language_in(suffix)) or options.speaks(tag):
                labels.setdefault(head, value)
                labels.setdefault(resource_in(head) or head, value)  # it may get its brackets later
    return [triple for triple in triples if triple.relation not in naming]
