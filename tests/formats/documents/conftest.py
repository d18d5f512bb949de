import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.documents import sentences_of
from fairseq_egd.formats.streams import Source


@pytest.fixture
def read(save):
    def sentences(name, content, language="en", encoding="utf-8-sig"):
        return sentences_of(Source.at(save(name, content), encoding), language)

    return sentences


@pytest.fixture
def texts(read):
    return lambda *given, **options: [sentence.text for sentence in read(*given, **options)]


@pytest.fixture
def cause(read, tmp_path):
    """What the one-line refusal says after the file's name."""

    def message(name, content):
        with pytest.raises(UserError) as raised:
            read(name, content)
        assert "\n" not in str(raised.value) and str(raised.value).startswith(str(tmp_path / name))
        return str(raised.value).partition(": ")[2]

    return message
