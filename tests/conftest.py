import io
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from fairseq_egd.cli.main import main


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("EGD_DATA"):
        pytest.skip("set EGD_DATA to a folder of the public data sets (see docs/development.md)")
    return Path(os.environ["EGD_DATA"]).resolve()


@pytest.fixture
def egd(capsys, monkeypatch):
    """Run the real command in this process and return its `status`, `out` and `err`."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
