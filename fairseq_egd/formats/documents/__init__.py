"""Documents as sentences, each with its place: plain text, Markdown, HTML, PDF and DOCX."""

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents.blocks import Sentence, split_blocks
from fairseq_egd.formats.documents.plain import plain_sentences
from fairseq_egd.formats.streams import Source

__all__ = ["PLAIN_SUFFIXES", "RICH_SUFFIXES", "Sentence", "sentences_of"]

PLAIN_SUFFIXES = (".txt", ".text", ".md", ".markdown")
RICH_SUFFIXES = (".html", ".htm", ".xhtml", ".pdf", ".docx")


def sentences_of(source: Source, language: str) -> list[Sentence]:
    """In reading order. A file that cannot be read, or a rich one without text, is a `UserError`."""
    try:
        if source.suffix in RICH_SUFFIXES:
            return _rich_sentences(source, language)
        return plain_sentences(source, language)
    except OSError as error:
        raise UserError(error.strerror or str(error), source.name) from None


def _rich_sentences(source: Source, language: str) -> list[Sentence]:
    if source.suffix == ".pdf":
        from fairseq_egd.formats.documents.pdf import pdf_blocks

        blocks = pdf_blocks(source, language)
    elif source.suffix == ".docx":
        from fairseq_egd.formats.documents.docx import docx_blocks

        blocks = docx_blocks(source)
    else:
        from fairseq_egd.formats.documents.html import html_blocks

        blocks = html_blocks(source)
    if sentences := split_blocks(blocks, language):
        return sentences
    raise UserError("has no text", source.name)
