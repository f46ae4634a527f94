"""The errors that molspace raises on purpose. Each message names the cause and the remedy."""

import importlib
from types import ModuleType


class MolspaceError(Exception):
    """Something the user can put right. The operation that raised it changed nothing."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import a heavy optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MolspaceError(
            f"This needs {module.partition('.')[0]}, which is not installed. "
            f'In the molspace folder, run: pip install ".[{extra}]"'
        ) from error
