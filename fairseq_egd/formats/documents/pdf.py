"""The paragraphs of a PDF."""

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents.blocks import Block
from fairseq_egd.formats.streams import Source


def pdf_blocks(source: Source, language: str) -> list[Block]:
    raise UserError(".pdf files are not read; save it as plain text", source.name)
