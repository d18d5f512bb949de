"""The libraries of the optional `planner` extra, imported when first used."""

import importlib
from typing import Any

from fairseq_egd.errors import UserError


def require(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        advice = 'in the project\'s folder, run: pip install ".[planner]"'
        raise UserError(f"the planner needs {error.name}; {advice}") from None
