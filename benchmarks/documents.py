"""Are as many facts found in a web page, a PDF or a Word file as in the same plain text?

    python benchmarks/documents.py MODEL.pt REDOCRED_FOLDER [--keep FOLDER] [--text-only]

Saves Re-DocRED's 100 dev documents in each format, amid what such files hold besides their text, and reads
them back. `same_text` is the share whose sentences come back exactly as from the plain text. The model is one
that real_text.py trained, and the scores are that script's. Needs the `test` and `benchmarks` extras.
"""

import argparse
import json
import tempfile
from html import escape
from pathlib import Path

import docx
import matplotlib
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from real_text import redocred, scores
from reportlab.lib.enums import TA_JUSTIFY, TA_LEFT
from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Spacer

from fairseq_egd import EGD
from fairseq_egd.formats.documents import sentences_of
from fairseq_egd.formats.streams import Source
from fairseq_egd.text.sentences import join_sentences, split_sentences

SITE = "The Harbour Encyclopedia, published in Bristol by Ashgrove Press"  # facts, if it were read
MENU = ("Home", "United States", "France", "World War II", "About us")
SENTENCES_A_PARAGRAPH = 3
MARGIN, GUTTER = 50, 16  # points
LINES_ON_FIRST_PAGE = 5  # of each column, so that the text goes on overleaf


def paragraphs_of(text: str) -> list[str]:
    starts = [start for start, _ in split_sentences(text)][::SENTENCES_A_PARAGRAPH]
    return [text[start:stop].strip() for start, stop in zip(starts, [*starts[1:], None], strict=True)]


def save_txt(path: Path, paragraphs: list[str], number: int) -> None:
    path.write_text("\n\n".join(paragraphs), encoding="utf-8")


def save_html(path: Path, paragraphs: list[str], number: int) -> None:
    """Every other page has no HTML5 tags, and is in an old encoding."""

    def marked_up(word: str) -> str:
        return f'<a href="/wiki">{escape(word)}</a>' if word.istitle() else escape(word)

    note = '<sup><a href="#notes">[1]</a></sup>'
    text = "".join(f"<p>{' '.join(map(marked_up, one.split()))}{note}\n" for one in paragraphs)
    menu = "<ul>" + "".join(f'<li><a href="/">{item}</a>' for item in MENU) + "</ul>"
    modern = f"<header>{SITE}<nav>{menu}</nav></header><main>{text}</main><footer>© {SITE}</footer>"
    old = f'<div id="top">{menu}</div><div id="content">{text}</div><div class="footer">{menu}</div>'
    encoding = "windows-1252" if number % 2 else "utf-8"
    page = f"""<!DOCTYPE html><html><head><meta charset="{encoding}"><title>{SITE}</title>
        <style>.popup {{ display: none }}</style><script>let site = "<p>{SITE}</p>";</script></head>
        <body><div class="cookie-banner">Ashgrove Press uses cookies.<button>Accept</button></div>
        {old if number % 2 else modern}<div class="popup">Subscribe to {SITE}.</div></body></html>"""
    path.write_bytes(page.encode(encoding, "xmlcharrefreplace"))


def save_pdf(path: Path, paragraphs: list[str], number: int) -> None:
    """Hyphenated, in one column or two, justified or ragged."""
    width, height = A5
    columns, alignment = 1 + number % 2, (TA_JUSTIFY, TA_LEFT)[number // 2 % 2]
    style = ParagraphStyle(
        "text", fontName="Text", fontSize=10, leading=13, alignment=alignment, spaceAfter=6
    )
    style.hyphenationLang, style.embeddedHyphenation, style.allowOrphans = "en_US", 1, 1

    def margins(canvas, document) -> None:
        canvas.setFont("Text", 8)
        canvas.drawString(MARGIN, height - MARGIN / 2, SITE)
        canvas.drawCentredString(width / 2, MARGIN / 2, f"Page {document.page}")

    def template(name: str, tall: float) -> PageTemplate:
        step = (width - 2 * MARGIN + GUTTER) / columns
        frames = [Frame(MARGIN + n * step, MARGIN, step - GUTTER, tall, 0, 0, 0, 0) for n in range(columns)]
        return PageTemplate(name, frames, onPage=margins, autoNextPageTemplate="later")

    templates = [
        template("first", LINES_ON_FIRST_PAGE * style.leading),
        template("later", height - 2 * MARGIN),
    ]
    document = BaseDocTemplate(str(path), pagesize=A5, pageTemplates=templates)
    document.build([Spacer(0, 0), *(Paragraph(escape(text), style) for text in paragraphs)])


def save_docx(path: Path, paragraphs: list[str], number: int) -> None:
    """A word at a time is a link, a tracked insertion or a content control, or follows a deletion."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = document.sections[0].footer.paragraphs[0].text = SITE
    wrappers = [
        "<w:hyperlink {0} w:anchor='top'>{1}</w:hyperlink>",
        "<w:ins {0} w:id='1' w:author='A'>{1}</w:ins>",
        "<w:sdt {0}><w:sdtContent>{1}</w:sdtContent></w:sdt>",
        "<w:smartTag {0}><w:del w:id='2' w:author='A'><w:r><w:delText>Paris </w:delText></w:r></w:del>{1}"
        "</w:smartTag>",
    ]
    for at, text in enumerate(paragraphs):
        paragraph = document.add_table(1, 1).cell(0, 0).paragraphs[0] if at % 2 else document.add_paragraph()
        for count, word in enumerate(text.split()):
            run = f"<w:r><w:t xml:space='preserve'>{escape(word)} </w:t></w:r>"
            paragraph._p.append(parse_xml(wrappers[count % len(wrappers)].format(nsdecls("w"), run)))
        document.add_page_break()
    document.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder to leave the files in")
    parser.add_argument("--text-only", action="store_true", help="compare the text, and load no model")
    args = parser.parse_args()

    font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")  # PDF's own have few letters
    pdfmetrics.registerFont(ttfonts.TTFont("Text", font))
    rows = redocred(args.data, "dev")[1]
    model = None if args.text_only else EGD.load(args.model)
    found, plain = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for kind, save in {"txt": save_txt, "html": save_html, "pdf": save_pdf, "docx": save_docx}.items():
            texts = []
            for number, row in enumerate(rows):
                save(path := folder / f"{number}.{kind}", paragraphs_of(row.text), number)
                sentences = sentences_of(Source.at(path, "utf-8-sig"), "en")
                texts.append(join_sentences([sentence.text for sentence in sentences])[0])
            plain = plain or texts
            figures = {"format": kind, "same_text": sum(map(str.__eq__, texts, plain)) / len(rows)}
            if model:
                new = [text for text in texts if text not in found]  # the same text gives the same facts
                found |= {one.text: one.triples for one in model.extract_all(new)}
                figures |= scores(rows, [found[text] for text in texts])
                figures["plain_f1"] = scores(rows, [found[text] for text in plain])["f1"]
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
