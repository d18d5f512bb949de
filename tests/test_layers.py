"""Imports point down the table in docs/architecture.md, and the tests mirror the package."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "fairseq_egd"
ROWS = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text().split("\n## ")[1], re.M)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(\w+)(?:/|\.py)`", row)}
PARTS = sorted(path.stem for path in PACKAGE.iterdir() if not path.name.startswith("__"))
CODE = [part for part in PARTS if part not in ("sample", "py")]


def imported(part):
    for file in [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_page_lists_every_part():
    assert sorted(LEVELS) == CODE


@pytest.mark.parametrize("part", CODE)
def test_imports_point_down(part):
    names = [name.split(".") for name in imported(part)]
    ours = {name[1] for name in names if name[0] == "fairseq_egd"} - {"__version__"}
    assert {other for other in ours if LEVELS[other] < LEVELS[part]} == set()
    libraries = {name[0] for name in names}
    assert "fairseq" not in libraries or LEVELS[part] == LEVELS["tasks"]
    assert "torch" not in libraries or LEVELS[part] <= LEVELS["nn"]


def test_each_folder_of_tests_has_its_part():
    folders = {file.parent.relative_to(ROOT / "tests") for file in (ROOT / "tests").rglob("test_*.py")}
    assert {str(one) for one in folders if not (PACKAGE / one).is_dir()} == {"examples", "released"}
