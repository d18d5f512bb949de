import gzip

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents import Sentence, sentences_of
from fairseq_egd.formats.streams import Source


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_sentence_has_the_line_where_it_starts(read, end):
    text = "# Oslo\n\nOslo is in\n  Norway. It is cold.\n\n- Fjords\n- Hills".replace("\n", end)
    lines = {"Oslo": 1, "Oslo is in Norway.": 3, "It is cold.": 4, "Fjords": 6, "Hills": 7}
    assert read("a.md", text) == [Sentence(text, None, line) for text, line in lines.items()]


def test_an_empty_text_is_no_mistake(read):
    assert read("a.txt", "") == []


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_gzipped_document(texts, name):
    assert texts(f"{name}.gz", gzip.compress(b"Oslo is cold.")) == ["Oslo is cold."]


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.pdf", "a.docx"])
def test_a_huge_file_is_refused_unread(tmp_path, name):
    with open(tmp_path / name, "wb") as sparse:
        sparse.truncate(1 << 30)
    with pytest.raises(UserError, match=r"is over the limit of \d+ MiB"):
        sentences_of(Source.at(tmp_path / name, "utf-8"), "en")


def test_a_long_text_is_split_as_a_short_one(texts):
    assert texts("a.md", "# Oslo\nIt is cold. Dr. Lee\nlives there.\n" * 4000) == [
        *("Oslo", "It is cold.", "Dr. Lee lives there.") * 4000
    ]
