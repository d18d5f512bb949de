"""How large a document may be. Each limit is far beyond a long book, and is checked before parsing."""

from contextlib import suppress
from os import fstat

from fairseq_egd.errors import UserError
from fairseq_egd.formats.streams import Source

MAX_FILE_BYTES = 512 << 20  # pictures make most of a large file, and they are not decoded
MAX_MARKUP_BYTES = 64 << 20  # of HTML, DOCX's XML or a PDF's stream, which grow manyfold when parsed
MAX_PAGES = 20_000
CHUNK_BYTES = 1 << 20  # unpacked at once, so that a bomb is caught before it fills the memory


def check_size(size: int, limit: int, name: str, what: str = "is") -> None:
    if size > limit:
        raise UserError(f"{what} over the limit of {limit >> 20:,} MiB; split it", name)


def content_of(source: Source, limit: int) -> bytes:
    chunks, size = [], 0
    with source.binary() as stream:
        with suppress(OSError):  # a packed file tells its size only by being read
            check_size(fstat(stream.fileno()).st_size, limit, source.name)
        while chunk := stream.read(CHUNK_BYTES):
            size += len(chunk)
            check_size(size, limit, source.name)
            chunks.append(chunk)
    return b"".join(chunks)
