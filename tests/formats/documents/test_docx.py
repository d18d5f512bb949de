import io
import zipfile

import docx
import pytest

from fairseq_egd.formats.documents import Sentence

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def package(body, namespace=WORD, prolog="", **parts):
    def links(targets):
        rows = (f"<Relationship Type='x/{kind}' Target='{to}'/>" for kind, to in targets.items())
        return f"<Relationships>{''.join(rows)}</Relationships>"

    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", links({"officeDocument": "/word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", links({kind: f"{kind}.xml" for kind in parts}))
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            root = f"<w:{kind} xmlns:w='{namespace}' xmlns:mc='mc'>{xml}</w:{kind}>"
            archive.writestr(f"word/{kind}.xml", prolog + root)
    return saved.getvalue()


def test_a_document_as_a_library_writes_it(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "The Daily"
    document.add_heading("Oslo")
    paragraph = document.add_paragraph("It is in\tNor")
    paragraph.add_run("way. It is ﬁne.").bold = True
    document.add_comment(paragraph.runs, "Is it?")
    document.add_paragraph("fjords", "List Bullet")
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Mayor", "Ann Lee\nBob Ray"
    document.save(saved := io.BytesIO())
    numbers = {"Oslo": 1, "It is in Norway.": 2, "It is fine.": 2, "fjords": 3}
    numbers |= {"Mayor": 4, "Ann Lee": 5, "Bob Ray": 5}
    assert read("a.docx", saved.getvalue()) == [Sentence(text, None, n) for text, n in numbers.items()]


@pytest.mark.parametrize("namespace", [WORD, STRICT])
@pytest.mark.parametrize(
    "middle",
    [
        f"<w:hyperlink>{run('is')}</w:hyperlink>",
        f"<w:sdt><w:sdtPr/><w:sdtContent>{run('is')}</w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click here')}</w:sdt>{run('is')}",
        f"<w:del><w:r><w:delText>was</w:delText><w:br/></w:r></w:del><w:ins>{run('is')}</w:ins>",
        f"<w:moveFrom>{run('was')}</w:moveFrom><w:moveTo>{run('is')}</w:moveTo>",
        f"<w:r><w:instrText>REF x</w:instrText></w:r><w:fldSimple>{run('is')}</w:fldSimple>",
        run("was", "<w:vanish/>") + run("is", "<w:vanish w:val='0'/>"),
        f"{run('i')}<w:r><w:softHyphen/><w:lastRenderedPageBreak/></w:r>{run('s')}",
        f"{run('is')}<w:r><w:br w:type='page'/></w:r>",
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>{run('is')}",
    ],
)
def test_the_text_as_it_reads_with_changes_accepted(texts, middle, namespace):
    body = f"<w:p>{run('Oslo ')}{middle}{run(' cold.')}</w:p>"
    assert texts("a.docx", package(body, namespace)) == ["Oslo is cold."]


def test_boxes_and_notes_are_read_once_and_contents_and_deleted_rows_never(texts):
    box = f"<w:txbxContent><w:p>{run('In a box')}</w:p></w:txbxContent>"
    body = f"""<w:p><w:pPr><w:pStyle w:val='V1'/></w:pPr>{run("Oslo 1")}</w:p>
        <w:sdt><w:sdtContent><w:p>{run("Oslo is ")}<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>
        <mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>{run("cold.")}</w:p></w:sdtContent></w:sdt>
        <w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p>{run("Gone")}</w:p></w:tc></w:tr></w:tbl>"""
    styles = "<w:style w:styleId='V1'><w:name w:val='toc 1'/></w:style>"
    note = f"<w:footnote><w:p>{run('In winter.')}</w:p></w:footnote>"
    content = package(body, styles=styles, footnotes=note)
    assert texts("a.docx", content) == ["Oslo is cold.", "In a box", "In winter."]


def test_refusals(cause, save):
    whole, compound = package(f"<w:p>{run('Oslo')}</w:p>"), b"\xd0\xcf\x11\xe0"
    entity = f"<!DOCTYPE d [<!ENTITY x SYSTEM '{save('other.txt', 'Secret').as_uri()}'>]>"
    outside = package(f"<w:p>{run('&x;')}</w:p>", prolog=entity)
    for damaged in b"", b"Oslo", whole[:-30], package("<w:p>"), outside:
        assert cause("a.docx", damaged).startswith("not a Word document, or a damaged one")
    assert cause("a.docx", compound + "EncryptedPackage".encode("utf-16-le")).startswith("has a password")
    assert cause("a.docx", compound).startswith("is an old .doc file")
    assert cause("a.docx", package("<w:p/>")) == "has no text"
    assert "over the limit of 64 MiB" in cause("a.docx", package(" " * (65 << 20)))
