"""Turtle, TriG, JSON-LD and RDF/XML. rdflib parses them, and is never let fetch anything."""

import io
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import rdflib
from rdflib.plugins.parsers import jsonld
from rdflib.plugins.parsers.notation3 import RDFSink, SinkParser
from rdflib.plugins.parsers.trig import TrigSinkParser
from rdflib.plugins.shared.jsonld.context import Context
from rdflib.store import Store

from fairseq_egd.errors import UserError

SHOWN_CHARACTERS = 160  # of an address or a parser's complaint, in a message
_TITLES = {"turtle": "Turtle", "trig": "TriG", "json-ld": "JSON-LD", "xml": "RDF/XML"}
_NUMBER_TYPES = {int: rdflib.XSD.integer, Decimal: rdflib.XSD.decimal, float: rdflib.XSD.double}
_JSON_LD_VERSION = 1.1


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


class _Turtle(SinkParser):
    def nodeOrLiteral(self, argstr: str, i: int, res: Any) -> int:
        """Keep a bare number as written: rdflib makes `7` of `007`, and `1.2E-7` of `0.00000012`."""
        end = super().nodeOrLiteral(argstr, i, res)
        if end >= 0 and (datatype := _NUMBER_TYPES.get(type(res[-1]))):
            res[-1] = rdflib.Literal(argstr[i:end].split()[-1], datatype=datatype)
        return end


class _TriG(_Turtle, TrigSinkParser):
    pass


class _JsonLd(jsonld.Parser):
    """Counts the keys that the standard has a parser pass over."""

    def __init__(self, skipped: Counter[str]) -> None:
        super().__init__()
        self._skipped = skipped

    def _key_to_graph(  # type: ignore[override]
        self, dataset: Any, graph: Any, context: Context, subject: Any, key: str, *more: Any, **named: Any
    ) -> None:
        if not key.startswith("@") and key not in context.terms and not context.expand(key):
            self._skipped["JSON-LD keys that no context defines"] += 1
        super()._key_to_graph(dataset, graph, context, subject, key, *more, **named)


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


def _without_remote_contexts(document: Any, name: str) -> Any:
    waiting = [(document, False)]
    while waiting:
        value, is_context = waiting.pop()
        if isinstance(value, dict):
            waiting += ((inner, key in ("@context", "@import")) for key, inner in value.items())
        elif isinstance(value, list):
            waiting += ((inner, is_context) for inner in value)
        elif is_context and isinstance(value, str):
            address = value[:SHOWN_CHARACTERS]
            raise UserError(f"the JSON-LD context {address!r} is never fetched; paste it into the file", name)
    return document


def parse_document(
    content: bytes | str, name: str, syntax: str, base: str, add: Callable[..., None], skipped: Counter[str]
) -> None:
    """Call `add` with the three rdflib terms of each statement."""
    graph = rdflib.Graph(_Sink(add))
    try:
        with _literals_as_written():
            if syntax == "json-ld":
                document = _without_remote_contexts(json.loads(content), name)
                _JsonLd(skipped).parse(document, Context(base=base, version=_JSON_LD_VERSION), graph)
            elif syntax == "xml":
                # As `data`, rdflib would take bytes for UTF-8 whatever the XML declares.
                given: Any = (
                    {"source": io.BytesIO(content)} if isinstance(content, bytes) else {"data": content}
                )
                graph.parse(**given, format="xml", publicID=base)
            else:
                if isinstance(content, str) and "\n" not in content:
                    content = content.replace("\r", "\n")  # rdflib does not take a lone CR for a line end
                parser = _TriG if syntax == "trig" else _Turtle
                parser(RDFSink(graph), baseURI=base, turtle=True).loadBuf(content)
    except UserError:
        raise
    except Exception as error:  # rdflib's parsers raise all kinds on bad input
        reason = " ".join(str(getattr(error, "_why", error)).split())[:SHOWN_CHARACTERS]
        raise UserError(f"broken {_TITLES[syntax]}: {reason}", name, _line_of(error)) from None


def _line_of(error: Any) -> int | None:
    """By its place in the text, since rdflib counts a line again each time that it backs up."""
    return error._str.decode()[: error._i].count("\n") + 1 if hasattr(error, "_i") else None
