"""Triples, and the readable form of their names that the models see."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fairseq_egd.kb.links import is_link
from fairseq_egd.kb.terms import IRI, WEB_ADDRESS, term_name


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


Triples = tuple[Triple, ...]


class Pair(NamedTuple):
    """Readable triples and a text taken to state them."""

    triples: Triples
    text: str
    weight: float = 1.0  # how fully the triples explain the text, 0-1; the generator's loss is scaled by it


@dataclass(frozen=True)
class Entry:
    """One record of a file: a triple list as the file spells it, texts, or both."""

    triples: Triples = ()
    texts: tuple[str, ...] = ()
    id: Any = None
    labels: Mapping[str, str] = field(default_factory=dict)  # names for opaque spellings, such as IRIs
    document: object = None  # if its text is a sentence of a document: what that document's entries share


def names_of(triples: Iterable[Triple]) -> list[str]:
    """The heads and tails, each once, in order."""
    return list(dict.fromkeys(name for head, _, tail in triples for name in (head, tail)))


def clean_text(text: str) -> str:
    # SentencePiece writes a space as U+2581, so it cannot tell the two apart.
    return " ".join(unicodedata.normalize("NFC", text).replace("\u2581", " ").split())


def clean_entity(name: str) -> str:
    """`Abilene,_Texas` becomes `Abilene, Texas`, and `"8820.0"(minutes)` becomes `8820.0 (minutes)`."""
    unquoted = clean_text(name.replace('"(', " (").replace('"', ""))
    if "_" not in name or WEB_ADDRESS.fullmatch(unquoted):
        return unquoted or clean_text(name)
    return clean_text(unquoted.replace("_", " ")) or clean_text(name)


def clean_relation(name: str) -> str:
    """`birthPlace` becomes `birth place`, in any script that has letter case."""
    spaced = re.sub(
        r"(\w)(?=(\w))",
        lambda pair: pair[1] + " " * (pair[2].isupper() and not pair[1].isupper()),
        clean_entity(name),
    )
    return spaced.lower()


def with_bracketed_iris(triple: Triple) -> Triple:
    """Spell bare IRIs as RDF terms. A relation that is one tells them from values that are web addresses."""
    if not triple.relation.startswith(("http://", "https://")):
        return triple
    return Triple(*(f"<{name}>" if "://" in name and IRI.fullmatch(f"<{name}>") else name for name in triple))


def readable(triple: Triple, labels: Mapping[str, str]) -> Triple:
    head, relation, tail = (labels.get(name) or term_name(name) for name in triple)
    if is_link(triple, labels):
        tail = triple[2].strip("<>")
    return Triple(clean_entity(head), clean_relation(relation), clean_entity(tail))
