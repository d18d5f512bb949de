import zipfile

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from fairseq_egd.errors import UserError
from fairseq_egd.formats.reading import by_document, read_entries, read_kb, read_texts

TEXT = "Oslo is cold. It is in Norway."
NAMES = ["a.docx", "a.html", "a.md", "a.pdf"]


@pytest.fixture
def folder(save):
    folder = save("docs/a.md", TEXT).parent
    save("docs/a.html", f"<p>{TEXT}")
    word, pdf = docx.Document(), Canvas(str(folder / "a.pdf"))
    word.add_paragraph(TEXT)
    word.save(folder / "a.docx")
    pdf.drawString(60, 600, TEXT)
    pdf.save()
    return folder


def documents(entries):
    return [[(entry.id, *entry.texts) for entry in group] for group in by_document(entries)]


EXPECTED = [[(f"{name}#1", "Oslo is cold."), (f"{name}#2", "It is in Norway.")] for name in NAMES]


def test_in_a_folder_in_a_zip_or_by_themselves(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "docs.zip", "w") as archive:
        for name in NAMES:
            archive.write(folder / name, name)
    for paths in [folder], [tmp_path / "docs.zip"], [folder / name for name in NAMES]:
        assert documents(read_texts(paths)) == EXPECTED


def test_a_lone_txt_is_one_text_a_line(save):
    assert documents(read_texts([save("a.txt", TEXT)])) == [[(None, TEXT)]]


def test_an_unreadable_document_stops_no_other(folder, save, caplog):
    broken = save("docs/a.broken.pdf", "%PDF")
    assert documents(read_entries(folder, expect="text")) == EXPECTED
    assert f"skipped {broken}: not a PDF" in caplog.text and "unreadable documents: 1" in caplog.text
    with pytest.raises(UserError, match="not a PDF"):
        list(read_texts([broken]))


def test_a_document_is_no_knowledge_base(folder):
    with pytest.raises(UserError, match="a.pdf: expected triples, but this is a document"):
        read_kb([folder / "a.pdf"])
