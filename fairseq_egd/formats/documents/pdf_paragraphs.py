"""Putting a PDF's lines in reading order and into paragraphs, which the file does not mark."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from fairseq_egd.formats.documents.blocks import runs_on
from fairseq_egd.formats.documents.hyphens import BROKEN_WORD, UNSPACED
from fairseq_egd.formats.documents.pdf_lines import BULLET, FLUSH, LIST_MARK, Line

# Lengths are in ems, the size of the font.
_PROSE_WIDTH = 9  # a narrower line is a cell or a label
_COLUMN_HEIGHT = 4  # a cell is seldom as tall
_SLACK = 1  # a space, and what a typesetter may leave unfilled
_WIDEST_LEADING = 2.6  # double spacing
_USUAL_LEADING = 1.4
_PARAGRAPH_GAP = 1.2  # times the leading
_SAME_SIZE = 0.08  # as a share; a point more or less is a heading or a note
_COLUMN_ROWS = 2  # so many sentences running on side by side are columns, not a table
_MOST_COLUMNS = 8
_NEAR_LINES = 40  # how far to look for a line that shows the column's width
_NEAR_ITEMS = 5  # lines, within which a list has another item, or a table's row another cell
_FINISHED = re.compile(r"[.!?。！？]\W{0,3}$")


def _is_prose(line: Line) -> bool:
    return line.right - line.left >= _PROSE_WIDTH * line.size


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= _SAME_SIZE * one.size and one.turn == other.turn


def _overlap(one: Line, other: Line) -> bool:
    return one.left < other.right and other.left < one.right


def _is_under(above: Line, line: Line) -> bool:
    close = above.page == line.page and 0 < line.base - above.base <= _WIDEST_LEADING * line.size
    return close and not above.beside(line) and _same_size(above, line) and _overlap(above, line)


def _side_by_side(left: Line, right: Line) -> bool:
    level = abs(left.base - right.base) < _USUAL_LEADING * left.size
    return level and left.right < right.left and _is_prose(left) and _is_prose(right)


def in_reading_order(lines: list[Line], columns: int = _MOST_COLUMNS) -> list[Line]:
    """Most programs draw a page as it is read. Some draw its columns row by row, or the right one first."""
    ordered: list[Line] = []
    at = 0
    while at < len(lines):
        stop = at + 1
        if columns > 1 and stop < len(lines) and _side_by_side(lines[at], lines[stop]):
            gutter = lines[stop].left - min(lines[stop].left - lines[at].right, _SLACK * lines[at].size) / 2
            while stop < len(lines) and _goes_down_beside(lines[stop - 1], lines[stop], gutter):
                stop += 1
            left = [line for line in lines[at:stop] if line.right <= gutter]
            right = [line for line in lines[at:stop] if line.right > gutter]
            if min(map(_running_on, (left, right))) >= _COLUMN_ROWS:
                lines[at:stop] = [*left, *in_reading_order(right, columns - 1)]
        ordered += lines[at:stop]
        at = stop
    return _leftmost_first(ordered)


def _goes_down_beside(before: Line, line: Line, gutter: float) -> bool:
    # The right column's first line may be indented, so the others start before the gutter found by it.
    crosses = line.left < gutter - _PROSE_WIDTH / 2 * line.size and line.right > gutter
    return not crosses and line.base > before.base - _USUAL_LEADING * line.size


def _running_on(lines: Sequence[Line]) -> int:
    return sum(_is_prose(before) and runs_on(before.text, line.text) for before, line in pairwise(lines))


def _leftmost_first(lines: list[Line]) -> list[Line]:
    columns: list[list[Line]] = []
    for line in lines:
        if not columns or line.base < columns[-1][-1].base - _WIDEST_LEADING * line.size:
            columns.append([])
        columns[-1].append(line)
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return lines
    top = columns[1][0].base - _USUAL_LEADING * columns[1][0].size
    title = list(takewhile(lambda line: line.base < top, columns[0]))
    del columns[0][: len(title)]
    if min(map(_running_on, columns)) < _COLUMN_ROWS:
        return lines
    spans = sorted((min(x.left for x in one), max(x.right for x in one), n) for n, one in enumerate(columns))
    apart = all(right < left for (_, right, _), (left, _, _) in pairwise(spans))
    return title + [line for *_, n in spans for line in columns[n]] if apart else lines


def _has_room(line: Line, following: Line, edge: float) -> bool:
    """Whether the next word would have fitted, so that the line was ended on purpose."""
    word = following.size if UNSPACED.match(following.text) else following.first_word
    return line.right + word + _SLACK * line.size < edge


def _surely_wraps(line: Line, following: Line) -> bool:
    if not _is_under(line, following) or LIST_MARK.match(following.text):
        return False
    if BROKEN_WORD.search(line.text):
        return True
    flush = abs(line.right - following.right) < FLUSH * line.size and not _FINISHED.search(line.text)
    full = _is_prose(line) and not _has_room(line, following, following.right)
    return full and (runs_on(line.text, following.text) or (flush and not following.text[0].isupper()))


class _Layout:
    """The lines that surely wrap show their column's width and leading, by which the others are judged."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._wraps = [_surely_wraps(line, following) for line, following in pairwise(lines)] + [False]

    def _measures(self, at: int) -> tuple[float, float]:
        line, lines = self._lines[at], self._lines
        near = range(max(0, at - _NEAR_LINES), min(len(lines), at + _NEAR_LINES + 1))
        alike = [n for n in near if lines[n].turn == line.turn and _overlap(lines[n], line)]
        for n in sorted(alike, key=lambda n: (lines[n].page != line.page, abs(n - at))):
            if self._wraps[n] and _same_size(lines[n], line):
                return lines[n].right, lines[n + 1].base - lines[n].base
        # With nothing to go by, the right margin is taken to be like the left.
        margin = min(lines[n].left for n in near if lines[n].turn == line.turn) - line.page_span[0]
        edge = max([line.page_span[1] - margin, *(lines[n].right for n in alike)])
        return edge, _USUAL_LEADING * line.size

    def is_open(self, at: int) -> bool:
        """Whether the line fills its column and leaves a sentence unfinished."""
        line = self._lines[at]
        unfinished = _is_prose(line) and not _FINISHED.search(line.text)
        return unfinished and line.right + _PROSE_WIDTH / 2 * line.size > self._measures(at)[0]

    def _near(self, at: int) -> Sequence[Line]:
        return self._lines[max(0, at - _NEAR_ITEMS) : at + _NEAR_ITEMS + 2]

    def _starts_item(self, at: int, following: Line) -> bool:
        """A dash, or a number that ends a sentence, may start a line of prose too."""
        if not LIST_MARK.match(following.text):
            return False
        if BULLET.match(following.text) and following.text[0] not in "–-":
            return True
        others = (line for line in self._near(at) if line is not following)
        return not self.is_open(at) or any(LIST_MARK.match(line.text) for line in others)

    def _in_cell(self, at: int, following: Line) -> bool:
        """Tables are drawn cell by cell, so two lines with another cell beside them are one cell's."""
        line = self._lines[at]
        return any(
            other.page == line.page
            and line.base - line.size / 2 < other.base < following.base + line.size / 2
            and not (_overlap(other, line) or _overlap(other, following))
            for other in self._near(at)
        )

    def continues(self, at: int, following: Line) -> bool:
        line = self._lines[at]
        if not _same_size(line, following) or self._starts_item(at, following):
            return False
        if self._wraps[at] and self._lines[at + 1] is following:
            return True
        if line.beside(following):
            return False
        edge, leading = self._measures(at)
        full, going_on = not _has_room(line, following, edge), runs_on(line.text, following.text)
        if _is_under(line, following):
            close = following.base - line.base <= _PARAGRAPH_GAP * leading
            return close and (full or runs_on(line.text, "") or self._in_cell(at, following))
        full = full and _is_prose(line)
        if following.page == line.page and following.base > line.base:  # below a picture or a gap
            return full and _overlap(line, following) and following.text[0].islower()
        # A table's next cell is also up and to the right, but not far.
        far = following.page != line.page or line.base - following.base > _COLUMN_HEIGHT * line.size
        return bool(BROKEN_WORD.search(line.text)) or (full and (going_on or far))


def paragraphs(lines: Sequence[Line]) -> list[list[Line]]:
    layout = _Layout(lines)
    found: list[list[Line]] = []
    current: list[Line] = []
    waiting: tuple[int, list[Line]] | None = None  # a paragraph that footnotes or a caption cut short
    for at, line in enumerate(lines):
        if waiting and (_same_size(lines[waiting[0]], line) or line.page > lines[waiting[0]].page + 1):
            (last, cut), waiting = waiting, None
            smaller = all(one.size < line.size for one in lines[last + 1 : at])
            if (smaller or line.text[0].islower()) and layout.continues(last, line):
                current = cut
                current.append(line)
                continue
        if not at or not layout.continues(at - 1, line):
            if at and not waiting and not _same_size(lines[at - 1], line) and layout.is_open(at - 1):
                waiting = (at - 1, current) if len(current) > 1 or lines[at - 1].size > line.size else None
            found.append(current := [])
        current.append(line)
    return found
