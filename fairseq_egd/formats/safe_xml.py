"""Streaming XML that never opens another file and holds nesting and entities to the limits."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import MAX_ENTITY_CHARACTERS, MAX_XML_DEPTH, ReadOptions
from fairseq_egd.formats.streams import Source

_CHUNK = 1 << 20  # parsed at once, so that few elements wait in memory


def xml_content(source: Source) -> bytes | str:
    """Bytes, so that the file's own declaration names its encoding, unless the user named one."""
    if source.encoding != ReadOptions.encoding:
        return source.text().lstrip()
    with source.binary() as stream:
        return stream.read().lstrip()


def root_tag(content: bytes | str, name: str) -> str:
    return next(elements(content, name, None))[1].tag


def elements(content: bytes | str, name: str, wanted: str | None) -> Iterator[tuple[int, Element]]:
    """Each whole `wanted` element with its line. With None, every element as it opens, without children."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    found: list[tuple[int, Element]] = []
    lines: list[int] = []  # where each open element began
    building: list[tuple[int, TreeBuilder]] = []  # the depth and builder of the open wanted element
    sizes = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)

    def refuse(cause: str, *_: Any) -> Any:
        raise UserError(cause, name, parser.CurrentLineNumber)

    def declare(entity: str, _is_parameter: bool, value: str | None, *_: Any) -> None:
        if value is None:
            refuse(f"the XML entity {entity!r} points outside the file, which is never followed")
            return
        inner = (sizes.get(use, MAX_ENTITY_CHARACTERS) for use in re.findall(r"&([^#;&]+);", value))
        sizes[entity] = len(value) + sum(inner)
        if sizes[entity] > MAX_ENTITY_CHARACTERS:
            refuse(
                f"the XML entity {entity!r} expands past the limit of {MAX_ENTITY_CHARACTERS:,} characters"
            )

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines.append(parser.CurrentLineNumber)
        if len(lines) > MAX_XML_DEPTH:
            refuse(f"XML nested deeper than the limit of {MAX_XML_DEPTH}")
        if wanted is None:
            found.append((lines[-1], Element(tag)))
        elif tag == wanted and not building:
            building.append((len(lines), TreeBuilder()))
        if building:
            building[0][1].start(tag, attributes)

    def end(tag: str) -> None:
        if building:
            element = building[0][1].end(tag)
            if building[0][0] == len(lines):
                found.append((lines[-1], element))
                building.clear()
        lines.pop()

    def characters(text: str) -> None:
        if building:
            building[0][1].data(text)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = characters, declare
    parser.SkippedEntityHandler = partial(refuse, "an XML entity is not defined in this file")
    try:
        for at in range(0, len(content) + 1, _CHUNK):
            parser.Parse(content[at : at + _CHUNK], at + _CHUNK > len(content))
            yield from found
            found.clear()
    except expat.ExpatError as error:
        cause = f"broken XML: {expat.ErrorString(error.code)}"
        if "invalid token" in cause:
            cause += "; escape & and <, or name the file's encoding with --encoding"
        raise UserError(cause, name, error.lineno) from None
    except (LookupError, ValueError) as error:
        if isinstance(error, UserError):
            raise
        raise UserError(f"{error}; name the file's encoding with --encoding", name, 1) from None
