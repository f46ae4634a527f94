"""Arrays kept on disk under a digest of everything that they were made from."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from molspace.arrays import Array
from molspace.paths import cache_folder, replacing


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def cached_arrays(
    topic: str, key: Iterable[str], compute: Callable[[], dict[str, Array]]
) -> dict[str, Array]:
    name = f"{digest(key)}.npz"
    unreadable = suppress(OSError, ValueError, EOFError, zipfile.BadZipFile)
    with unreadable, np.load(cache_folder(topic) / name, allow_pickle=False) as stored:
        return dict(stored)
    arrays = compute()
    # A full or read-only disk costs only the time to compute them again.
    with suppress(OSError), replacing(cache_folder(topic) / name) as scratch:
        np.savez(scratch, **arrays)  # type: ignore[arg-type]
    return arrays
