"""Categorize a large pile of short texts from a few well-chosen labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.errors import UserError
    from pipeline.evaluation.experiment.runs import Plan
    from pipeline.files.records import ReadOptions
    from pipeline.model.model import Model
    from pipeline.project import Project
    from stores.errors import StoreError

__all__ = ["Model", "Plan", "Project", "ReadOptions", "StoreError", "UserError"]
_HOMES = {
    "Model": "pipeline.model.model",
    "Plan": "pipeline.evaluation.experiment.runs",
    "Project": "pipeline.project",
    "ReadOptions": "pipeline.files.records",
    "StoreError": "stores.errors",
    "UserError": "pipeline.errors",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `--help` does not wait for numpy."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
