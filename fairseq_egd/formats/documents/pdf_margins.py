"""Telling a PDF's running headers, footers and page numbers from its text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairseq_egd.formats.documents.pdf_lines import Line

_MARGIN = 0.2  # of the page's height, at either end; LaTeX's page numbers are that far in
_MOST_ROWS = 3  # in one header or footer
_APART = 1.5  # in ems, from one baseline to the next: more than lines of a paragraph
_HEADING = 1.15  # this many times the body's size is a heading, even if each page has it
_NEAR_PAGES = 2  # left and right pages have their own headers
_SAME_DEPTH = 0.01
_NUMERAL = r"\d{1,5}|(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3})"
_PAGE = r"(?:page|p\.|pg\.|seite|página|pagina|стр\.|第) ?"
_ALONE = re.compile(rf"[-–—\[( ]*(?:{_PAGE})?({_NUMERAL})(?: ?(?:/|\w{{1,4}} ) ?\d+)?[-–—\]) 页]*", re.I)
_WITH_TITLE = re.compile(
    rf"^(\d{{1,5}}) [|·•–—]|[|·•–—] (?:{_PAGE})?(\d{{1,5}})$|\b{_PAGE}(\d{{1,5}})(?: \w{{1,4}} \d+)?$", re.I
)
_ROMAN_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = [tens + ones for tens in ("", "x", "xx", "xxx") for ones in _ROMAN_ONES]


class _Row(NamedTuple):
    lines: list[Line]
    text: str
    offsets: set[int]  # by how much each number that may be the page's exceeds its place in the file


def _row(lines: list[Line]) -> _Row:
    offsets = set()
    for line in lines:
        if found := _ALONE.fullmatch(line.text) or _WITH_TITLE.search(line.text):
            numeral = found[found.lastindex or 1].casefold()
            if numeral.isdecimal() or numeral in _ROMAN:
                offsets.add((int(numeral) if numeral.isdecimal() else _ROMAN.index(numeral)) - line.page)
    return _Row(lines, " ".join(line.text for line in lines), offsets)


def _margin(page: Sequence[Line], at_top: bool, body_size: float) -> list[_Row]:
    """The outermost rows, as far in as the last one that stands apart from the rest of the page."""
    rows: list[list[Line]] = []
    upright = (line for line in page if line.turn == page[0].turn)
    for line in sorted(upright, key=lambda line: line.base, reverse=not at_top):
        if not rows or not rows[-1][0].beside(line):
            rows.append([])
        rows[-1].append(line)
    count = 0
    for at, (first, *_) in enumerate(rows[:_MOST_ROWS], 1):
        if (first.depth if at_top else 1 - first.depth) > _MARGIN or first.size > _HEADING * body_size:
            break
        inner = rows[at][0] if at < len(rows) else None
        if not inner or first.artifact or abs(inner.base - first.base) > _APART * min(body_size, first.size):
            count = at
    return [_row(sorted(row, key=lambda line: line.left)) for row in rows[:count]]


def _is_running(
    row: _Row, nearby: Sequence[_Row], offsets: set[int], texts: Counter[str], pages: int
) -> bool:
    first = row.lines[0]
    level = [other for other in nearby if abs(other.lines[0].depth - first.depth) < _SAME_DEPTH]
    if first.artifact:
        return True
    if row.text.endswith(".") and not _ALONE.fullmatch(row.text):
        # A footnote may share the page's number, and a short sentence may recur, but not on most pages.
        numbered = len(row.lines) > 1 and row.offsets & offsets and not row.text[0].isdigit()
        return bool(numbered) or texts[row.text] > max(1, pages / 2)
    alone = len(row.lines) == 1 or "/" in row.text
    return any(other.text == row.text for other in level) or bool(
        row.offsets & ({0} if alone and first.depth > 1 / 2 else set()) or row.offsets & offsets
    )


def _running(margins: Sequence[list[_Row]], others: Sequence[list[_Row]]) -> Iterator[Line]:
    texts = Counter(row.text for rows in margins for row in rows)
    for at, rows in enumerate(margins):
        near = [n for n in range(at - _NEAR_PAGES, at + _NEAR_PAGES + 1) if n != at and 0 <= n < len(margins)]
        nearby = [row for n in near for row in margins[n]]
        # A chapter's first page has its number at the foot, and the next ones at the head.
        offsets = {offset for n in near for row in (*margins[n], *others[n]) for offset in row.offsets}
        running = [_is_running(row, nearby, offsets, texts, len(margins)) for row in rows]
        for row, is_running in zip(rows, running, strict=True):
            yield from row.lines if is_running else ()


def without_running_lines(pages: Sequence[list[Line]]) -> list[list[Line]]:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages for line in page):
        sizes[round(line.size, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    heads, feet = ([_margin(page, at_top, body_size) for page in pages] for at_top in (True, False))
    running = {*_running(heads, feet), *_running(feet, heads)}
    return [[line for line in page if line not in running] for page in pages]
