"""Files, archive members and standard input as bytes, lines or text, within the limits."""

import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import MAX_LINE_CHARACTERS, MAX_UNPACKED_BYTES

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # surrogates stand for the bytes that did not decode
_HIDDEN = (".", "__MACOSX", "~$")  # Excel keeps a `~$` file beside an open workbook
_GZIP_SIZE_BYTES = 4  # a gzip file ends in its unpacked size
_BEST_DEFLATE_RATIO = 1032  # a larger size than this allows means a file cut short
_OPENING_CHARACTERS = 4096  # enough of a line to tell its format


def _check_unpacked(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UserError(f"unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB; unpack it first", name)


class _Gunzipped(io.RawIOBase):
    def __init__(self, packed: Any, name: str) -> None:
        # The trailer's size refuses at once, but it wraps at 4 GiB, so reading counts as well.
        if packed.seekable() and packed.seek(0, io.SEEK_END) >= _GZIP_SIZE_BYTES:
            packed.seek(-_GZIP_SIZE_BYTES, io.SEEK_END)
            size = int.from_bytes(packed.read(_GZIP_SIZE_BYTES), "little")
            if size <= packed.tell() * _BEST_DEFLATE_RATIO:
                _check_unpacked(size, name)
        if packed.seekable():
            packed.seek(0)
        self._unpacked, self._name = gzip.GzipFile(fileobj=packed), name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        _check_unpacked(self._unpacked.tell(), self._name)
        return self._unpacked.readinto(buffer)


@dataclass(frozen=True)
class Source:
    """Something to read, with the name that messages give it."""

    name: str
    opener: Callable[[], AbstractContextManager[Any]]
    encoding: str
    rereadable: bool = True  # a pipe is not
    place: PurePosixPath = PurePosixPath()  # inside its folder or archive

    @classmethod
    def at(cls, path: Path | None, encoding: str) -> "Source":
        if path is None:
            return cls("standard input", lambda: nullcontext(sys.stdin.buffer), encoding, rereadable=False)
        return cls(str(path), partial(open, path, "rb"), encoding, path.is_file())

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[Any]:
        try:
            with self.opener() as stream:
                packed = self.name.lower().endswith(".gz")
                yield io.BufferedReader(_Gunzipped(stream, self.name)) if packed else stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UserError(f"damaged archive ({error})", self.name) from None

    def _decoded(self, limit: int) -> Iterator[tuple[int, str]]:
        advice = "; name its encoding with --encoding, such as cp1252, cp1251 or utf-16"
        cause = f"not {self.encoding.removesuffix('-sig')} text{advice}"
        with self.binary() as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="surrogateescape", newline="")
            try:
                for number, line in enumerate(iter(partial(text.readline, limit), ""), 1):
                    if found := _NOT_TEXT.search(line):
                        nul = "holds a NUL character; if it is UTF-16, pass --encoding utf-16"
                        raise UserError(nul if found[0] == "\0" else cause, self.name, number)
                    yield number, line.removeprefix("\ufeff")  # joined files have one on inner lines too
            except UnicodeError:
                raise UserError(cause, self.name) from None
            finally:
                if not text.closed:
                    text.detach()  # or standard input would close with it

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines with their ends, each as soon as it arrives."""
        for number, line in self._decoded(MAX_LINE_CHARACTERS + len("\r\n")):
            if len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
                cause = f"line longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                raise UserError(cause, self.name, number)
            yield number, line

    def text(self) -> str:
        """The whole text, for formats that may well be one long line."""
        return "".join(line for _, line in self._decoded(-1))

    def opening(self) -> str:
        """The start of the first line that is not blank; nothing for a pipe, which can be read only once."""
        if not self.rereadable:
            return ""
        with closing(self._decoded(_OPENING_CHARACTERS)) as lines:  # type: ignore[type-var]
            return next((line.strip() for _, line in lines if line.strip()), "")


def file_at(path: str | Path | None) -> Path | None:
    """None for standard input, which is `-` or no path at all."""
    return None if path is None or str(path) == "-" else Path(path)


def check_holds(path: Path, files: Sequence[Source], suffixes: Sequence[str]) -> None:
    if not any(file.suffix in suffixes for file in files):
        raise UserError(f"holds no file ending in {', '.join(suffixes)}", path)


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def open_zip(file: Path | io.BytesIO, name: str) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise UserError("not a zip archive, or one cut short", name) from None
    with ExitStack() as refused:
        refused.enter_context(archive)
        _check_unpacked(sum(member.file_size for member in archive.infolist()), name)
        refused.pop_all()
    return archive


@contextmanager
def members(path: Path, encoding: str) -> Iterator[list[Source]]:
    """The files of a folder or zip archive, at any depth and sorted by name, without hidden ones."""
    openers: dict[str, Callable[[], Any]]
    with ExitStack() as stack:
        if path.is_dir():
            files = (file for file in path.rglob("*") if file.is_file())
            openers = {file.relative_to(path).as_posix(): partial(open, file, "rb") for file in files}
        else:
            archive = stack.enter_context(open_zip(path, str(path)))
            packed = [member for member in archive.infolist() if not member.is_dir()]
            if any(member.flag_bits & 1 for member in packed):
                raise UserError("the archive has a password; unpack it first", path)
            openers = {member.filename: partial(archive.open, member) for member in packed}
        yield [
            Source(f"{path}/{name}", opener, encoding, place=PurePosixPath(name))
            for name, opener in sorted(openers.items())
            if not any(part.startswith(_HIDDEN) for part in PurePosixPath(name).parts)
        ]
