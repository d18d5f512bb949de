import io
import zlib
from pathlib import Path

import pytest
import reportlab
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from fairseq_egd.formats.documents import Sentence

pdfmetrics.registerFont(ttfonts.TTFont("Vera", Path(reportlab.__file__).parent / "fonts/Vera.ttf"))

SCAN = "scan"
STORY = [
    "The harbour of Oslo was rebuilt after the great fire by King Christian Frederick Augustus and his men.",
    "It served the timber trade with Holland for two centuries, until the railway came to the town.",
    "Today the ferries to Kiel and Copenhagen leave from its eastern side on every day of the year.",
    "A museum of the sea has stood on its western side since the last of the old yards was closed.",
]


def pdf(*pages, turned=False, **options):
    """Each page is a list of (x, distance from the top, text) with an optional size, or of SCAN."""
    canvas = Canvas(saved := io.BytesIO(), (800, 600) if turned else (600, 800), **options)
    for page in pages:
        if turned:
            canvas.transform(0, 1, -1, 0, 800, 0)
        for drawn in page:
            if drawn == SCAN:
                canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 600, 800)
            else:
                x, y, text, size = (*drawn, 10)[:4]
                canvas.setFont("Vera", size)
                canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def column(lines, x=60, y=100):
    return [(x, y + 12 * at, line) for at, line in enumerate(lines)]


def wrapped(width=220):
    return simpleSplit(" ".join(STORY), "Vera", 10, width)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("cut", range(1, 9))
def test_a_sentence_runs_on_over_a_page_break_wherever_it_falls(read, cut, turned):
    def page(lines, number):
        return [(60, 40, "The Harbour Review", 8), *column(lines), (290, 760, f"Page {number} of 2")]

    lines = wrapped()
    found = read("a.pdf", pdf(page(lines[:cut], 1), page(lines[cut:], 2), turned=turned))
    first = len(" ".join(lines[:cut]))
    assert found == [Sentence(one, 1 + (" ".join(STORY).index(one) > first), None) for one in STORY]


def test_a_sentence_runs_on_past_a_footnote(texts):
    lines = wrapped()
    pages = [*column(lines[:4]), (60, 700, "See the town's records.", 7)], column(lines[4:])
    assert texts("a.pdf", pdf(*pages)) == [*STORY, "See the town's records."]


@pytest.mark.parametrize("order", ["as read", "row by row", "right first"])
def test_two_columns(texts, order):
    lines = wrapped(180)
    left, right = column(lines[:6]), column(lines[6:], x=310)
    drawn = {"as read": left + right, "right first": right + left}
    drawn["row by row"] = sorted(left + right, key=lambda line: line[1])
    assert texts("a.pdf", pdf([(60, 70, "The harbour", 16), *drawn[order]])) == ["The harbour", *STORY]


def test_headings_items_and_cells_end_a_sentence(texts):
    rows = [("Name", "Born"), ("Ann Lee", "1932"), ("Bob Ray", "1930")]
    cells = [
        (x, 300 + 12 * n, cell) for n, row in enumerate(rows) for x, cell in zip((60, 130), row, strict=True)
    ]
    page = column(["History", *wrapped(400), "Its trades", "• timber", "• ﬁsh and ﬂour", "ice"])
    expected = ["History", *STORY, "Its trades", "timber", "fish and flour", "ice"]
    assert texts("a.pdf", pdf(page + cells)) == [*expected, *(cell for row in rows for cell in row)]


def test_a_hyphenated_word_is_whole(texts):
    lines = ["The harbour was rebuilt, and the new har-", "bour served the trade with the Austro-"]
    pages = column(lines), column(["Hungarian fleet."])
    whole = "The harbour was rebuilt, and the new harbour served the trade with the Austro-Hungarian fleet."
    assert texts("a.pdf", pdf(*pages), language="xx") == [whole]


@pytest.mark.parametrize(
    "margin",
    [
        lambda n: [(290, 760, f"- {n + 40} -")],
        lambda n: [(290, 760, "i" * n)],
        lambda n: [(60, 40, f"Chapter {'ABCD'[n]}"), (520, 40, str(n + 7))],
        lambda n: [(60, 760, f"Report of {2000 + n % 2} | {n}")] if n < 3 else [(290, 40, "3")],
        lambda n: [(60, 750, "© Ashgrove Press."), (60, 760, "All rights reserved")],
    ],
)
def test_running_lines(texts, margin):
    assert texts("a.pdf", pdf(*([(60, 100, STORY[n]), *margin(n)] for n in (1, 2, 3)))) == STORY[1:]


@pytest.mark.parametrize(
    "lines",
    [
        [(60, 40, f"Town {n} was founded in {1800 + n}.") for n in (1, 2, 3)],
        [(60, 40, f"Founded in {1800 + n}") for n in (1, 2, 3)],
        [(60, 40, "Oslo is cold.")] * 2,
        [(60, 760, "1932")],
    ],
)
def test_short_pages_are_text(texts, lines):
    assert texts("a.pdf", pdf(*([line] for line in lines))) == [line[2] for line in lines]


def test_scanned_pages_are_named_and_blank_ones_are_not(texts, caplog):
    text = [(60, 100, STORY[0])]
    assert texts("a.pdf", pdf([SCAN], text, [], [SCAN], [SCAN])) == STORY[:1]
    assert "a.pdf: no text on pages 1, 4-5;" in caplog.text


def test_a_recognised_scan_is_read(texts, caplog):
    assert texts("a.pdf", pdf([SCAN, *column(wrapped())])) == STORY
    assert not caplog.text


def test_refusals(cause, monkeypatch):
    page = [(60, 100, STORY[0])]
    for scan in pdf([SCAN]), pdf([SCAN, (60, 780, "Scanned by Acme")], []), pdf([]):
        assert cause("a.pdf", scan).startswith("has no text")
    assert cause("a.pdf", pdf(page, encrypt="secret")).startswith("has a password")
    for damaged in b"", b"%PDF-1.4\n%%EOF", pdf(page)[:-200]:
        assert cause("a.pdf", damaged).startswith("not a PDF, or a damaged one")
    bomb = b"%PDF-1.4\n1 0 obj<<>>stream\n" + zlib.compress(zlib.compress(b" " * (65 << 20), 1))
    assert "over the limit of 64 MiB" in cause("a.pdf", bomb + b"endstream\n%%EOF")
    monkeypatch.setattr("fairseq_egd.formats.documents.pdf.MAX_PAGES", 1)
    assert "over the limit of 1 pages" in cause("a.pdf", pdf(page, page))
