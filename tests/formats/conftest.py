import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.reading import ReadOptions, read_entries, read_kb
from fairseq_egd.kb.triples import readable


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def kb_of(save):
    return lambda name, content, **options: read_kb([save(name, content)], ReadOptions(**options))


@pytest.fixture
def facts_of(save):
    """The readable facts of some files, given by name, each as `head | relation | tail`."""

    def read(files, **options):
        kb = read_kb([save(name, content) for name, content in files.items()], ReadOptions(**options))
        return [" | ".join(readable(fact, kb.labels)) for facts in (*kb.lists, kb.flat) for fact in facts]

    return read


@pytest.fixture
def entries_of(save):
    def read(name, content, expect="any", **options):
        return list(read_entries(save(name, content), ReadOptions(**options), expect))

    return read


@pytest.fixture
def refusal(entries_of, tmp_path):
    """The one-line message that reading a file gives, from the file's name on."""

    def message(name, content, expect="triples", **options):
        with pytest.raises(UserError) as raised:
            entries_of(name, content, expect, **options)
        assert "\n" not in str(raised.value)
        return str(raised.value).removeprefix(f"{tmp_path}/")

    return message


@pytest.fixture
def awkward_name():
    """Draws names from the pieces that formats use as separators, quotes and markers."""
    pieces = [
        *"ab Z|;,\t\n\r\"'\\_=+-@#%<>[]{}é中Ж😀\u2028",
        " | ",
        " ; ",
        "<h>",
        "<r>",
        "<t>",
        "1.50",
        "</s>",
    ]

    def draw(rng):
        name = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        return name if name.strip() else draw(rng)

    return draw
