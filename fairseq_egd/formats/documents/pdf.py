"""The paragraphs of a PDF. PDFium parses it, and runs no script."""

import logging
import re
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby, pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents.blocks import Block, Piece
from fairseq_egd.formats.documents.hyphens import Unwrapper
from fairseq_egd.formats.documents.limits import (
    MAX_FILE_BYTES,
    MAX_MARKUP_BYTES,
    MAX_PAGES,
    check_size,
    content_of,
)
from fairseq_egd.formats.documents.pdf_lines import BULLET, Line, page_lines
from fairseq_egd.formats.documents.pdf_margins import without_running_lines
from fairseq_egd.formats.documents.pdf_paragraphs import in_reading_order, paragraphs
from fairseq_egd.formats.streams import Source

log = logging.getLogger(__name__)

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads, even on different files
_STREAM = re.compile(rb">>\s{0,64}stream\r?\n?")
_DICTIONARY_BYTES = 2048  # enough to hold a stream's description
_NOT_PARSED = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")
_MOST_FILTERS = 4  # real files pack a stream once
_GIBBERISH = re.compile("[\0-\x1f\ue000-\uf8ff\ufffd]")  # from a font that does not name its letters
_GIBBERISH_SHARE = 0.3  # bullets and formulas come to far less
_STAMP_CHARACTERS = 80  # a scanner's or an archive's stamp is no longer
_SCAN_SHARE = 0.7  # of the page, that a scan covers
_OUTLINED_SHAPES = 100  # so many on a page without text are likely letters drawn as shapes
_ADVICE = "if it is a scan, recognise its text first (OCR)"


def pdf_blocks(source: Source, language: str) -> list[Block]:
    drawn, pictured = _pages(content_of(source, MAX_FILE_BYTES), source.name)
    pages = without_running_lines(drawn)
    if not any(pages) and not pictured:
        pages = drawn  # what every page repeats is all there is
    if pictured and all(number in pictured or not page for number, page in enumerate(pages, 1)):
        raise UserError(f"has no text; {_ADVICE}", source.name)
    if pictured:
        log.warning("%s: no text on %s; %s", source.name, _listed(pictured), _ADVICE)
    found = paragraphs([line for page in pages for line in in_reading_order(page)])
    unwrapper = Unwrapper([[line.text for line in lines] for lines in found], language)
    return [_block(lines, unwrapper) for lines in found]


def _block(lines: Sequence[Line], unwrapper: Unwrapper) -> Block:
    texts = [*(unwrapper.ended(line.text, after.text) for line, after in pairwise(lines)), lines[-1].text]
    texts[0] = texts[0][bool(BULLET.match(texts[0])) :]
    return [Piece(text, page=line.page) for text, line in zip(texts, lines, strict=True)]


def _listed(pages: set[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(pages)), lambda at: at[1] - at[0])]
    spans = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' * (len(pages) > 1)} {', '.join(spans)}"


def _pages(content: bytes, name: str) -> tuple[list[list[Line]], set[int]]:
    """Each page's lines, and the numbers of the pages that show something other than readable text."""
    damaged = UserError("not a PDF, or a damaged one; save it again", name)
    if b"%%EOF" not in content:
        raise damaged  # PDFium would read a file cut short as far as it goes
    _check_streams(content, name)
    pages, pictured = [], set()
    try:
        with _ONE_AT_A_TIME, pdfium.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise UserError(f"is over the limit of {MAX_PAGES:,} pages; split it", name)
            for number in range(1, len(document) + 1):
                with closing(document[number - 1]) as page:
                    lines = page_lines(page, number)
                    text = "".join(line.text for line in lines)
                    unreadable = len(_GIBBERISH.findall(text)) > _GIBBERISH_SHARE * len(text)
                    if unreadable or (len(text) <= _STAMP_CHARACTERS and _is_picture(page, bool(text))):
                        pictured.add(number)
                    pages.append([] if unreadable else lines)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UserError("has a password; save it without one", name) from None
        raise damaged from None
    return pages, pictured


def _is_picture(page: pdfium.PdfPage, has_text: bool) -> bool:
    drawn = list(page.get_objects())
    images = [one.get_bounds() for one in drawn if one.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not has_text:
        return bool(images) or len(drawn) >= _OUTLINED_SHAPES
    width, height = page.get_size()
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return covered >= _SCAN_SHARE * width * height


def _streams(content: bytes) -> Iterator[bytes]:
    """Those that PDFium may parse for a page's text."""
    at = 0
    while (found := _STREAM.search(content, at)) and (end := content.find(b"endstream", found.end())) > 0:
        before = content[max(at, found.start() - _DICTIONARY_BYTES) : found.start()]
        if not _NOT_PARSED.search(before.rpartition(b" obj")[2]):
            yield content[found.end() : end]
        at = end


def _check_streams(content: bytes, name: str) -> None:
    """PDFium unpacks a stream of up to 1 GB, and has no setting for less."""
    total = 0
    for stream in _streams(content):
        with suppress(zlib.error):
            for _ in range(_MOST_FILTERS):
                stream = zlib.decompressobj().decompress(stream, MAX_MARKUP_BYTES + 1)
                check_size(len(stream), MAX_MARKUP_BYTES, name, "a part of it unpacks to")
                total += len(stream)
        check_size(total, MAX_FILE_BYTES, name, "unpacks to")
