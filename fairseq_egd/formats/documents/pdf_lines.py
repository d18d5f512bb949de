"""The lines of a PDF's page with their places, from the characters that PDFium finds on it."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

import pypdfium2 as pdfium
import pypdfium2.raw as raw

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃·∙➢►✓\ue000-\uf8ff]|[-–*](?= |$)")  # symbol fonts' are private characters
LIST_MARK = re.compile(rf"{BULLET.pattern}|\(?(?:\d{{1,2}}|[a-z])[.)](?= |$)")

_END_HYPHEN = "\x02"  # PDFium's sign for a hyphen at a line's end, after which it gives no line break
_WORD = re.compile(rf"[^\s{_END_HYPHEN}]+{_END_HYPHEN}?|{_END_HYPHEN}")
_NOTE_MARK = re.compile(r"(?:[^\W\d_]{3}|[^\s\d][.,;:”\")]|\d{4}[.,;:])(\d{1,3})[.,;:]?$")  # but not km2
# Old TeX fonts draw an accent by itself, before its letter.
_ACCENTS = dict(
    zip("¨´`ˆ˜˚ˇ˘˝¸", "\u0308\u0301\u0300\u0302\u0303\u030a\u030c\u0306\u030b\u0327", strict=True)
)
_LOOSE_ACCENT = re.compile(r"(?i:[¨´ˆ˚˝][aeiouyı]|(?<=[^\W\d_])`[aeiou]|˜[ano]|ˇ[cdenrstz]|˘[ag]|¸[cst])")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LEADER = re.compile(r"(?:[.·] ?){6,}")  # the dots that lead to a page number or a price
_MAX_CODE = 0x10FFFF

# Lengths are in ems, the size of the font.
_SAME_ROW = 0.6  # a superscript is raised less, and the next line is further
_RAISED = 0.2
_TOUCHING = 0.1  # narrower than any space
_CELL_GAP = 0.8  # a gap this wide parts cells, unless the row's other spaces are stretched as well,
_STRETCH = 2  # to within this factor
_SENTENCE_GAP = 1.6  # TeX widens the space after punctuation
_WIDEST_SPACE = 3
_WIDEST_STRETCH = 8  # of a justified line's spaces
FLUSH = 0.2  # justified lines end this close together
_PROSE_WORDS = 8  # a row of so many shows how the page draws its spaces
_STRAY_GAPS = 0.1  # as a share of those spaces


@dataclass(frozen=True, slots=True)
class Line:
    """A word, a line or a cell's line. Turned so that it reads to the right, and `base` grows downwards."""

    text: str
    left: float
    right: float
    base: float
    size: float
    turn: int  # in degrees
    spaced: bool = True  # a word follows a space that is in the file, rather than a mere gap
    first_word: float = 0  # its width
    page: int = 0
    depth: float = 0  # as a share of the page's height
    page_span: tuple[float, float] = (0, 0)  # its left and right edges
    artifact: bool = False  # the file itself marks it as no part of the content

    def beside(self, other: "Line") -> bool:
        near = abs(self.base - other.base) < _SAME_ROW * max(self.size, other.size)
        return near and (self.page, self.turn) == (other.page, other.turn)


def page_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    """In the order in which they are drawn."""
    characters = page.get_textpage()
    codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
    text = "".join(chr(code) if code <= _MAX_CODE else "\ufffd" for code in codes)
    text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
    mirrored = len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) / 2
    rows: list[list[Line]] = []
    artifacts = []
    for found in _WORD.finditer(text):
        if (word := _word(characters.raw, found, mirrored)) is None:
            continue
        if not rows or not rows[-1][-1].beside(word):
            rows.append([])
            artifacts.append(_is_artifact(characters.raw, found.start()))
        rows[-1].append(word)
    left, bottom, right, top = page.get_bbox()
    lines = []
    for row, cells, artifact in zip(rows, _cells_of(rows), artifacts, strict=True):
        corners = [_upright(x, y, row[0].turn) for x in (left, right) for y in (bottom, top)]
        sides, edges = [-x if mirrored else x for x, _ in corners], [y for _, y in corners]
        span = min(sides), max(sides)
        for cell in cells:
            line = _joined(cell)
            depth = (line.base - min(edges)) / (max(edges) - min(edges) or 1)
            lines.append(replace(line, page=number, depth=depth, page_span=span, artifact=artifact))
    # A stamp up the margin, or a watermark, must not come between two lines.
    turns = Counter(row[0].turn for row in rows for _ in row)
    return sorted(lines, key=lambda line: (-turns[line.turn], line.turn))


def _upright(x: float, y: float, turn: int) -> tuple[float, float]:
    if not turn:
        return x, -y
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    return x * cos + y * sin, x * sin - y * cos


def _base(characters: object, at: int, turn: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(characters, at, x, y)
    return _upright(x.value, y.value, turn)[1]


def _word(characters: object, found: re.Match[str], mirrored: bool) -> Line | None:
    first, last = found.start(), found.end() - 1
    matrix, box = raw.FS_MATRIX(), raw.FS_RECTF()
    raw.FPDFText_GetMatrix(characters, first, matrix)
    size = abs(raw.FPDFText_GetFontSize(characters, first)) * math.hypot(matrix.c, matrix.d)
    if not math.isfinite(size + matrix.a + matrix.b):
        return None
    angle = math.degrees(math.atan2(matrix.b, matrix.a))
    turn = round(angle / 45) * 45 % 360  # a recognised scan's lines are all slightly askew
    across = []
    for at in (first, last):
        raw.FPDFText_GetLooseCharBox(characters, at, box)
        across += [_upright(box.left, box.bottom, turn)[0], _upright(box.right, box.top, turn)[0]]
    text, base = found[0], _base(characters, first, turn)
    if (mark := _NOTE_MARK.search(text)) and base - _base(characters, first + mark.start(1), turn) > (
        _RAISED * size
    ):
        text = text[: mark.start(1)] + text[mark.end(1) :]
    left, right = (-max(across), -min(across)) if mirrored else (min(across), max(across))
    spaced = not first or raw.FPDFText_IsGenerated(characters, first - 1) != 1
    return Line(text, left, right, base, size or 1, turn, spaced)


def _is_artifact(characters: object, at: int) -> bool:
    drawn = raw.FPDFText_GetTextObject(characters, at)
    name, length = (ctypes.c_ushort * len("Artifact\0"))(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(drawn) if drawn else 0):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(drawn, index), name, ctypes.sizeof(name), length)
        if bytes(name).decode("utf-16-le", "ignore") == "Artifact\0":
            return True
    return False


def _gap(before: Line, after: Line) -> float:
    return max(after.left - before.right, before.left - after.right) / max(before.size, after.size)


def _cells_of(rows: Sequence[list[Line]]) -> list[list[list[Line]]]:
    # Where prose has its spaces in the file, as from Word or a browser, a mere gap of any width parts cells.
    prose = [word.spaced for row in rows if len(row) >= _PROSE_WORDS for word in row[1:]]
    has_spaces = prose.count(False) < _STRAY_GAPS * len(prose)
    parted = [list(_cells(row, has_spaces)) for row in rows]
    for at, row in enumerate(rows):
        neighbours = (cells[0] for cells in parted[max(0, at - 1) : at + 2] if len(cells) == 1)
        if len(parted[at]) > 1 and any(_is_justified(row, other) for other in neighbours):
            parted[at] = [row]
    return parted


def _is_justified(row: Sequence[Line], neighbour: Sequence[Line]) -> bool:
    """In a narrow column, two or three words may be stretched as far apart as cells."""
    gaps = [_gap(before, after) for before, after in pairwise(row)]
    flush = abs(row[-1].right - neighbour[-1].right) < FLUSH * row[0].size
    within = row[0].left > neighbour[0].left - _WIDEST_SPACE * row[0].size
    return flush and within and max(gaps) - min(gaps) < FLUSH and max(gaps) < _WIDEST_STRETCH


def _cells(row: Sequence[Line], has_spaces: bool) -> Iterator[list[Line]]:
    gaps = [_gap(before, after) for before, after in pairwise(row)]
    space = min((gap for gap in gaps if gap > _TOUCHING), default=0) if len(gaps) > 1 else 0
    cell = [row[0]]
    for gap, word in zip(gaps, row[1:], strict=True):
        widest = max(_SENTENCE_GAP if cell[-1].text[-1] in ".,;:?!" else _CELL_GAP, _STRETCH * space)
        if has_spaces and not word.spaced and word.size == cell[-1].size:
            widest = _STRETCH * _TOUCHING
        marked = len(cell) == 1 and LIST_MARK.fullmatch(cell[0].text)
        if gap > _WIDEST_SPACE or (gap > widest and not marked):
            yield cell
            cell = []
        cell.append(word)
    yield cell


def _accented(loose: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", loose[0][1].replace("ı", "i") + _ACCENTS[loose[0][0]])


def _joined(words: Sequence[Line]) -> Line:
    text = " ".join(word.text for word in words).replace(_END_HYPHEN, "-")
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")  # pairs the surrogates
    return Line(
        _LOOSE_ACCENT.sub(_accented, text),
        min(word.left for word in words),
        max(word.right for word in words),
        median_low(word.base for word in words),
        median_low(word.size for word in words for _ in word.text),
        words[0].turn,
        first_word=words[0].right - words[0].left,
    )
