"""The text of a web page. lxml parses it; no script is run and nothing is fetched."""

import codecs
import logging
import re
from collections.abc import Iterator

import webencodings
from lxml import etree

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents.blocks import LINE_BREAK, Block, Piece
from fairseq_egd.formats.documents.html_furniture import HEADINGS, Furniture, tags
from fairseq_egd.formats.documents.limits import MAX_MARKUP_BYTES, content_of
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.streams import Source

log = logging.getLogger(__name__)

_BLOCKS = HEADINGS | tags(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li main menu nav ol p pre section summary table td
    th tr ul"""
)
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_HEAD_BYTES = 1 << 16  # the standard says 1,024, but saved pages often declare later
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_DECLARED = re.compile(rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=[\s"']*([\w:.-]+)""", re.I)
_BROWSERS_GUESS = "cp1252"
# Browsers read on after these, but libxml2 drops the rest.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.I)
_BINARY = re.compile("[\0-\x08]")
_BINARY_SHARE = 0.01  # a stray control character is common, but not one in a hundred
_MAX_DEPTH = 2048  # libxml2's


def html_blocks(source: Source) -> list[Block]:
    text = _decoded(content_of(source, MAX_MARKUP_BYTES), source)
    if len(_BINARY.findall(text, 0, _HEAD_BYTES)) > _BINARY_SHARE * min(len(text), _HEAD_BYTES):
        raise UserError("not a web page, or a damaged one; if it is UTF-16, pass --encoding", source.name)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(_EARLY_END.sub("", _BINARY.sub("", text)).encode(), parser)
    for error in parser.error_log.filter_from_fatals():  # the rest of the page would be missing
        deep = f"nested deeper than the limit of {_MAX_DEPTH:,} elements"
        raise UserError(deep if "depth" in error.message else error.message.strip(), source.name, error.line)
    return [] if root is None else list(_blocks(root))


def _declared(content: bytes) -> str | None:
    marked = (encoding for mark, encoding in _MARKS.items() if content.startswith(mark))
    labels = _DECLARED.findall(_COMMENT.sub(b"", content[:_HEAD_BYTES]))
    names = (known.codec_info.name for label in labels if (known := webencodings.lookup(label.decode())))
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    usable = (
        "utf-8" if name.startswith("utf-16") else name
        for name in names
        if name not in ("replacement", "x-user-defined")
    )
    return next(marked, None) or next(usable, None)


def _decoded(content: bytes, source: Source) -> str:
    declared = _declared(content)
    encoding = declared or source.encoding
    try:
        return content.decode(encoding)
    except UnicodeError:
        if declared or source.encoding != ReadOptions.encoding:
            log.warning("%s: some characters are not %s, and were replaced", source.name, encoding)
            return content.decode(encoding, "replace")
        log.warning("%s: declares no encoding and is not UTF-8; read as %s", source.name, _BROWSERS_GUESS)
        return content.decode(_BROWSERS_GUESS, "replace")


def _blocks(root: etree._Element) -> Iterator[Block]:
    furniture = Furniture(root)
    block: Block = []
    line, preformatted, begun = 1, 0, False
    left_out = None  # it is still walked, to count its lines
    for event, element in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
        if event == "start":
            line = max(line, element.sourceline or line)
            if left_out is None and furniture.includes(element, begun):
                left_out = element
        elif event != "end":
            line += (element.text or "").count("\n")
        if element.tag == "pre":
            preformatted += 1 if event == "start" else -1
        if block and element.tag in _BLOCKS and (left_out is None or left_out is element):
            yield block
            block = []
        if element.tag == "br" and event == "start" and left_out is None:
            block.append(LINE_BREAK)
        if event == "end" and left_out is element:
            left_out = None
        text = (element.text if event == "start" else element.tail) or ""
        if text and left_out is None:
            begun = begun or not text.isspace()
            for below, part in enumerate(text.split("\n")):
                if below:
                    block.append(LINE_BREAK if preformatted else Piece(" "))
                block.append(Piece(part, line=line + below))
        line += text.count("\n")
    yield block
