"""N-Triples and N-Quads, a line at a time."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.ntriples import W3CNTriplesParser

from fairseq_egd.errors import UserError
from fairseq_egd.formats.streams import Source
from fairseq_egd.kb.terms import LANGUAGE_TAG, SCHEME, iri, literal, unescaped
from fairseq_egd.kb.triples import Triple

SHOWN_CHARACTERS = 60  # of a line, in a message

# The terminals of the W3C grammar, each with the white space that may follow it. An IRI may also hold the
# characters `{}|^` and the backquote, as in real dumps; they are percent-encoded.
_SPACE = r"[ \t]*"
_LETTERS = (
    r"A-Za-z0-9_:\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    r"\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_INNER = _LETTERS + r"\-\u00b7\u0300-\u036f\u203f\u2040"
_IRI = re.compile(rf'<([^\x00-\x20<>"]*)>{_SPACE}')
_BLANK = re.compile(rf"_:([{_LETTERS}](?:[{_INNER}.]*[{_INNER}])?){_SPACE}")
_LITERAL = re.compile(rf'"((?:[^"\\]++|\\.)*)"{_SPACE}(?:({LANGUAGE_TAG})|(\^\^))?{_SPACE}')
_END = re.compile(rf"\.{_SPACE}(?:#.*)?$")


class _LineParser(W3CNTriplesParser):
    """rdflib's parser, with terms spelled as ours.

    Its own patterns refuse valid lines: terms with no space between them, blank nodes with labels beyond
    ASCII, and IRIs with a no-break space or an escaped colon.
    """

    def __init__(self, blank_node: Callable[[str], str], quads: bool) -> None:
        super().__init__()
        self._blank_node, self._quads, self._iri = blank_node, quads, cache(_absolute)

    def statement(self, line: str) -> Triple:
        self.line = line
        terms: Any = self.subject(), self.predicate(), self.object()
        if self._quads and not self.uriref():
            self.nodeid()  # named graphs are read as one
        self.eat(_END)
        return Triple(*terms)

    def uriref(self) -> Any:
        return self.peek("<") and self._iri(self.eat(_IRI)[1])

    def nodeid(self, bnode_context: Any = None) -> Any:
        return self.peek("_") and self._blank_node(self.eat(_BLANK)[1])

    def literal(self) -> Any:
        if not self.peek('"'):
            return False
        value, tag, typed = self.eat(_LITERAL).groups()
        return literal(unescaped(value), f"^^{self._iri(self.eat(_IRI)[1])}" if typed else tag or "")


def _absolute(written: str) -> str:
    if not SCHEME.match(address := unescaped(written)):
        raise ParserError("a relative IRI")
    return iri(address)


def read_statements(source: Source, blank_node: Callable[[str], str], quads: bool) -> Iterator[Triple]:
    """`blank_node` spells the node that has this label in the file."""
    parser = _LineParser(blank_node, quads)
    for number, line in source.lines():
        if not (line := line.strip()) or line.startswith("#"):
            continue
        try:
            yield parser.statement(line)
        except ParserError:
            form = "N-Quads, '<head> <relation> <tail> <graph> .'"
            form = form if quads else "N-Triples, '<head> <relation> <tail> .'"
            raise UserError(
                f"expected {form}, not {line[:SHOWN_CHARACTERS]!r}", source.name, number
            ) from None
