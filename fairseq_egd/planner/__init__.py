"""A sentence planner that searches for a deep-syntax tree and realises it by rule."""

from fairseq_egd.planner.acts import Example, read_examples
from fairseq_egd.planner.crossval import cross_validate, random_folds, read_folds
from fairseq_egd.planner.model import Plan, Planner
from fairseq_egd.planner.scoring import score, slot_checker
from fairseq_egd.planner.settings import SYSTEMS, Settings

__all__ = [
    "SYSTEMS",
    "Example",
    "Plan",
    "Planner",
    "Settings",
    "cross_validate",
    "random_folds",
    "read_examples",
    "read_folds",
    "score",
    "slot_checker",
]
