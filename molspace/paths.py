"""Where molspace finds its own files and keeps the user's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATA_FOLDER = APP_FOLDER / "data"


def default_workspace() -> Path:
    return Path(os.environ.get("MOLSPACE_HOME") or platformdirs.user_data_dir("molspace", False))


def cache_folder(topic: str) -> Path:
    """A folder for files that can be made again, and so may be deleted at any time."""
    root = os.environ.get("MOLSPACE_CACHE") or platformdirs.user_cache_dir("molspace", False)
    folder = Path(root) / topic
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` on success, so no reader sees half a file."""
    scratch = target.with_name(f".{uuid4().hex}-{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
