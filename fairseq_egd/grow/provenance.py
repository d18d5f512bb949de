"""A new fact as RDF: the triple, labels for its new entities, and its evidence in PROV-O."""

from urllib.parse import quote

from fairseq_egd.errors import UserError
from fairseq_egd.formats.writing import NEW_NAMESPACE, rdf_terms
from fairseq_egd.grow.facts import NewFact, digest_of
from fairseq_egd.kb.datatypes import XSD
from fairseq_egd.kb.terms import IRI, literal
from fairseq_egd.kb.triples import Triple

RDF, RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
PROV, OA, SCHEMA = "http://www.w3.org/ns/prov#", "http://www.w3.org/ns/oa#", "https://schema.org/"
CONFIDENCE = "http://www.w3.org/2005/11/its/rdf#taConfidence"
MINTED = f"<{NEW_NAMESPACE}entity:"


def check_base(base: str | None) -> None:
    if base is not None and not IRI.fullmatch(f"<{base}>"):
        raise UserError(
            f"--base takes the start of an IRI, such as https://example.org/entity/, not {base!r}"
        )


def statements_of(fact: NewFact, base: str | None) -> list[Triple]:
    head, relation, tail = rdf_terms(fact.triple)
    minted = {
        term: name
        for term, name in zip((head, tail), fact.names[::2], strict=True)
        if term.startswith(MINTED)
    }
    opening = MINTED if base is None else f"<{base}{'' if base.endswith(tuple('/#:=_')) else '/'}"
    named = {term: opening + term.removeprefix(MINTED) for term in minted}
    triple, node = (
        Triple(named.get(head, head), relation, named.get(tail, tail)),
        f"{NEW_NAMESPACE}fact:{fact.id}",
    )
    about = [
        (node, f"{RDF}type", f"<{RDF}Statement>"),
        *(
            (node, RDF + part, term)
            for part, term in zip(("subject", "predicate", "object"), triple, strict=True)
        ),
        (node, CONFIDENCE, _number(fact.confidence)),
        *((node, f"{RDFS}comment", literal(f"Conflicts with the KB's {value}")) for value in fact.conflicts),
    ]
    for evidence in fact.evidence:
        # Named by its content, so that the outputs of several runs can share a store.
        passage = f"{node}:{digest_of(evidence[:4])}"
        document = f"{NEW_NAMESPACE}document:{quote(evidence.file, safe='/', errors='replace')}"
        about += [
            (node, f"{PROV}wasDerivedFrom", f"<{passage}>"),
            (passage, f"{PROV}value", literal(evidence.text)),
            (passage, f"{PROV}wasQuotedFrom", f"<{document}>"),
            (document, f"{RDFS}label", literal(evidence.file)),
        ]
        for place, count in ("pageStart", evidence.page), ("position", evidence.line):
            about += [(passage, SCHEMA + place, _number(count))] if count else []
        for end, span in ("head", evidence.head_span), ("tail", evidence.tail_span):
            if span:
                selector = f"{passage}:{end}"
                about += [
                    (passage, f"{OA}hasSelector", f"<{selector}>"),
                    (selector, f"{OA}start", _number(span[0])),
                    (selector, f"{OA}end", _number(span[1])),
                ]
    labels = [Triple(named[term], f"<{RDFS}label>", literal(name)) for term, name in minted.items()]
    return list(dict.fromkeys([triple, *labels, *(Triple(f"<{s}>", f"<{p}>", o) for s, p, o in about)]))


def _number(value: float) -> str:
    return literal(str(value), f"^^<{XSD}{'integer' if isinstance(value, int) else 'double'}>")
