"""Triples to text and text to triples, learned from a knowledge base and unaligned text."""

from typing import TYPE_CHECKING, Any

from fairseq_egd.errors import UserError

if TYPE_CHECKING:
    from fairseq_egd.api import EGD

__version__ = "0.2.0"
__all__ = ["EGD", "UserError", "__version__"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `egd --help` and the planner never pay for torch.
    if name == "EGD":
        from fairseq_egd.api import EGD

        return EGD
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
