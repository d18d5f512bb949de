import json
from importlib.resources import files
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def sample_folder():
    return Path(str(files("fairseq_egd") / "sample"))


@pytest.fixture
def write(tmp_path):
    """Write a file of lines; dictionaries become JSON."""

    def write_lines(name, rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write_lines


@pytest.fixture
def towns():
    """Sixty spelled facts, and the text that states each."""
    names = [
        start + end for start in ("Ash", "Bel", "Cor", "Dun", "Öst") for end in ("by", "ford", "holm", "wick")
    ]
    rows = []
    for at, town in enumerate(names):
        rows += [
            (
                [f"New_{town}", "populationTotal", str(4100 + at)],
                f"New {town} has a population of {4100 + at}.",
            ),
            ([f"New_{town}", "foundingYear", str(1800 + at)], f"New {town} was founded in {1800 + at}."),
            ([f"New_{town}", "country", "Veldora"], f"New {town} is a town in Veldora."),
        ]
    return rows
