"""Find the best molecule in the fewest experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from molspace.errors import MolspaceError

if TYPE_CHECKING:
    from molspace.campaigns.backtest import backtest
    from molspace.campaigns.settings import Objective
    from molspace.libraries.filters import Filters
    from molspace.libraries.importing.columns import Columns
    from molspace.libraries.shapes import persistence_image
    from molspace.studies.recipes import Recipe
    from molspace.studies.study import Study
    from molspace.workspace.workspace import Workspace

# Loaded on first use, so that the launcher and worker processes start quickly.
_MODULES = {
    "Columns": "libraries.importing.columns",
    "Filters": "libraries.filters",
    "Objective": "campaigns.settings",
    "Recipe": "studies.recipes",
    "Study": "studies.study",
    "Workspace": "workspace.workspace",
    "backtest": "campaigns.backtest",
    "persistence_image": "libraries.shapes",
}
__all__ = [
    "Columns",
    "Filters",
    "MolspaceError",
    "Objective",
    "Recipe",
    "Study",
    "Workspace",
    "backtest",
    "persistence_image",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'molspace' has no attribute '{name}'")
    return getattr(import_module(f"molspace.{_MODULES[name]}"), name)
