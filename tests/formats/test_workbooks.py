"""Excel and OpenDocument workbooks, written here with the least XML that each format needs."""

import datetime
import io
import zipfile

import pytest

from fairseq_egd.formats import streams
from fairseq_egd.formats.reading import read_kb, read_texts

OOXML = "http://schemas.openxmlformats.org"
ODF = "urn:oasis:names:tc:opendocument:xmlns"
PEOPLE = [
    ["name", "born", "height", "code"],
    ["Ann", datetime.date(1924, 2, 10), 1.625, "007"],
    ["Bo", "", 2, ""],
]
FACTS = ["Ann | born | 1924-02-10", "Ann | height | 1.625", "Ann | code | 007", "Bo | height | 2"]


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def xlsx(sheets, hidden=(), after=""):
    def cell(value):
        if isinstance(value, datetime.date):
            return f'<c s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
        if not isinstance(value, str):
            return f"<c><v>{value}</v></c>"
        return (
            f'<c t="e"><v>{value}</v></c>'
            if "#" in value
            else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        )

    files, listed, links = {}, "", ""
    for at, (name, rows) in enumerate(sheets.items(), 1):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{at}.xml"] = f"<worksheet><sheetData>{data}</sheetData>{after}</worksheet>"
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{at}" state="{state}" r:id="r{at}"/>'
        kind = f"{OOXML}/officeDocument/2006/relationships/worksheet"
        links += f'<Relationship Id="r{at}" Type="{kind}" Target="worksheets/{at}.xml"/>'
    kind = f"{OOXML}/officeDocument/2006/relationships"
    book = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    files["_rels/.rels"] = f"<Relationships>{book}</Relationships>"
    files["xl/workbook.xml"] = f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    files["xl/styles.xml"] = (
        '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="15"/></cellXfs></styleSheet>'
    )
    return zipped(files)


def ods(sheets):
    def cell(value):
        kind = {str: "string", datetime.date: "date"}.get(type(value), "float")
        stored = {"string": "", "date": f'office:date-value="{value}"', "float": f'office:value="{value}"'}[
            kind
        ]
        shown = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}" {stored}>{shown}</table:table-cell>'

    tables = ""
    for name, rows in sheets.items():
        data = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        tables += f'<table:table table:name="{name}">{data}</table:table>'
    spaces = " ".join(f'xmlns:{space}="{ODF}:{space}:1.0"' for space in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


@pytest.mark.parametrize("write", [xlsx, ods])
def test_typed_cells_need_no_guess(facts_of, caplog, write):
    assert facts_of({f"a.{write.__name__}": write({"People": PEOPLE})}) == FACTS and not caplog.text


@pytest.mark.parametrize("write", [xlsx, ods])
def test_every_sheet_is_read_or_named(save, facts_of, caplog, write):
    sheets = {"Notes": [["By Cy"]], "People": PEOPLE, "Empty": [], "More": [["Cy", "knows", "Bo"]]}
    name, book = f"a.{write.__name__}", write(sheets | {"Texts": [["text"], ["Ann is tall."]]})
    assert facts_of({name: book}) == [*FACTS, "Cy | knows | Bo"]
    assert f"{name}[Notes]" in caplog.text and f"{name}[Texts]" in caplog.text and "Empty" not in caplog.text
    assert [entry.texts for entry in read_texts([save(name, book)])] == [("Ann is tall.",)]


def test_merged_cells_errors_and_hidden_sheets(kb_of):
    rows = [["s", "p", "o"], ["Ann", "size", 0.1 + 0.2], ["", "age", 31], ["Bo", "age", "#DIV/0!"]]
    merged = '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    kb = kb_of("a.xlsx", xlsx({"Facts": rows, "Old": PEOPLE}, ["Old"], merged))
    assert kb.flat == [("Ann", "size", "0.3"), ("Ann", "age", "31")]
    assert kb.skipped["hidden sheets"] == 1 and kb.skipped.total() == 2


def test_a_date_before_1900_is_read_or_pointed_out(facts_of, caplog):
    sheets = {"S": [["name", "born", "age"], ["Ann", datetime.date(1850, 3, 4), 3]]}
    assert facts_of({"a.ods": ods(sheets)}) == ["Ann | born | 1850-03-04", "Ann | age | 3"]
    assert facts_of({"a.xlsx": xlsx(sheets)}) == ["Ann | age | 3"]
    assert "a.xlsx[S]:2: skipped dates before 1900: 1" in caplog.text


def test_a_folder_of_workbooks(save, caplog):
    save("kb/a.xlsx", xlsx({"People": PEOPLE}))
    save("kb/~$a.xlsx", "Excel's lock")
    save("kb/b.ods", ods({"More": [["Cy", "knows", "Bo"]]}))
    kb = read_kb([folder := save("kb/c.xlsx", xlsx({"Texts": [["text"], ["Ann is tall."]]})).parent])
    assert (len(kb.lists), len(kb.flat)) == (2, 1) and "c.xlsx[Texts]" in caplog.text
    assert [entry.texts for entry in read_texts([folder])] == [("Ann is tall.",)]


def test_a_mistake_names_its_sheet_and_row(refusal, monkeypatch):
    book = xlsx({"Good": PEOPLE, "Bad": [[], ["name", "age"], ["", 3]]})
    assert refusal("a.xlsx", book).startswith("a.xlsx[Bad]:3: the record has no name")
    assert refusal("a.ods", ods({"Sums": [[1, 2]]})).startswith("a.ods[Sums]:1: expected 3 columns")
    monkeypatch.setattr(streams, "MAX_UNPACKED_BYTES", 100)
    assert "unpacks to over the limit" in refusal("a.xlsx", book)
