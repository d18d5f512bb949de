"""The paragraphs of a Word document, as it reads with its tracked changes accepted. lxml parses its XML."""

import io
import logging
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from itertools import count

from lxml import etree
from lxml.etree import _Element as Element

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents.blocks import LINE_BREAK, Block, Piece
from fairseq_egd.formats.documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, check_size, content_of
from fairseq_egd.formats.streams import Source

log = logging.getLogger(__name__)

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds an encrypted DOCX, or the older .doc
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_NOTES = ("footnotes", "endnotes")
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# Deleted and moved-away text, readings above Japanese words, and properties, whose `tab` is no character.
_NOT_TEXT = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr"}
_OFF = ("0", "false", "off")


def docx_blocks(source: Source) -> list[Block]:
    """The body with its tables and text boxes, then the footnotes and endnotes."""
    content = content_of(source, MAX_FILE_BYTES)
    if content.startswith(_COMPOUND_FILE):
        locked, old = "has a password; save it without one", "is an old .doc file; save it as .docx"
        raise UserError(locked if _ENCRYPTED in content else old, source.name)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            main = _related(archive, "", source.name)["officeDocument"]
            related = _related(archive, main, source.name)
            body = _part(archive, main, source.name)
            parts = {
                kind: _part(archive, related[kind], source.name)
                for kind in ("styles", *_NOTES)
                if related.get(kind) in archive.NameToInfo
            }
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, etree.LxmlError):
        raise UserError("not a Word document, or a damaged one; save it again", source.name) from None
    if _kind(body) != "document":
        raise UserError("not a Word document, though named as one", source.name)
    if body.find(".//{*}altChunk") is not None:
        log.warning("%s: skipped a file embedded in it; save it again in Word to merge them", source.name)
    reader = _Paragraphs(parts.pop("styles", None))
    return [block for part in (body, *parts.values()) for block in reader.blocks(part)]


def _part(archive: zipfile.ZipFile, path: str, name: str) -> Element:
    member = archive.getinfo(path)
    check_size(member.file_size, MAX_MARKUP_BYTES, name, "its text unpacks to")
    if member.flag_bits & 1:
        raise UserError("has a password; save it without one", name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # Word writes no other, and Python would unpack one without a bound
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with archive.open(member) as stream:
        root = etree.fromstring(stream.read(member.file_size), parser)
    if root.getroottree().docinfo.doctype:
        raise zipfile.BadZipFile  # the format forbids one, and with it entities
    return root


def _related(archive: zipfile.ZipFile, path: str, name: str) -> dict[str, str]:
    """The parts that this one refers to, by their kind."""
    folder, file = posixpath.split(path)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    links = _part(archive, listing, name) if listing in archive.NameToInfo else ()
    targets = {posixpath.basename(link.get("Type", "")): link.get("Target", "") for link in links}
    return {kind: posixpath.normpath(posixpath.join(folder, to)).lstrip("/") for kind, to in targets.items()}


def _kind(element: Element) -> str:
    """Without the namespace, which differs between the format's transitional and strict forms."""
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return element.get(element.tag.removesuffix(_kind(element)) + name, "")


def _setting(element: Element, path: str) -> str | None:
    found = element.find("/".join("{*}" + step for step in path.split("/")))
    return None if found is None else _attribute(found, "val")


class _Paragraphs:
    def __init__(self, styles: Element | None) -> None:
        self._numbers = count(1)
        self._hidden_styles, self._contents_styles = set(), set()
        for style in () if styles is None else styles.iterfind("{*}style"):
            if _setting(style, "rPr/vanish") not in (None, *_OFF):
                self._hidden_styles.add(_attribute(style, "styleId"))
            if (_setting(style, "name") or "").lower().rstrip("123456789") == "toc ":
                self._contents_styles.add(_attribute(style, "styleId"))

    def _is_text(self, element: Element) -> bool:
        match _kind(element):
            case "r" if element.find("{*}rPr") is not None:
                if (hidden := _setting(element, "rPr/vanish")) is not None:
                    return hidden in _OFF
                return _setting(element, "rPr/rStyle") not in self._hidden_styles
            case "tr":
                return _setting(element, "trPr/del") is None
            case "sdt":  # an unfilled control shows a prompt
                return _setting(element, "sdtPr/showingPlcHdr") in (None, *_OFF)
            case "Choice" | "Fallback":  # the same text box, for newer and older programs
                return element.getprevious() is None
            case kind:
                return kind not in _NOT_TEXT

    def blocks(self, parent: Element) -> Iterator[Block]:
        block: Block = []
        for child in filter(self._is_text, parent):
            if _kind(child) != "p":
                yield from self.blocks(child)
                continue
            number, style = next(self._numbers), _setting(child, "pPr/pStyle")
            boxes: list[Element] = []
            if style not in self._hidden_styles and style not in self._contents_styles:
                block += self._pieces(child, number, boxes)
            # Where the paragraph's end is deleted, or it is only a dropped capital, the next one goes on.
            capital = child.find("{*}pPr/{*}framePr")
            dropped = capital is not None and _attribute(capital, "dropCap") in ("drop", "margin")
            if not dropped and _setting(child, "pPr/rPr/del") is None:
                yield block
                block = []
            for box in boxes:
                yield from self.blocks(box)
        yield block

    def _pieces(self, parent: Element, number: int, boxes: list[Element]) -> Iterator[Piece]:
        for child in filter(self._is_text, parent):
            match _kind(child):
                case "t":
                    yield Piece(child.text or "", line=number)
                case "br" if _attribute(child, "type") in ("page", "column"):
                    yield Piece(" ", line=number)
                case "br" | "cr":
                    yield LINE_BREAK
                case "txbxContent":
                    boxes.append(child)
                case kind if kind in _CHARACTERS:
                    yield Piece(_CHARACTERS[kind], line=number)
                case _:
                    yield from self._pieces(child, number, boxes)
